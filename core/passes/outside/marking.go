// Package outside has the passes of outside compilation, which runs the ops of a cluster that XLA cannot on the host.
package outside

import (
	_ "embed"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/passlens/passlens/core/dialect/device"
	"github.com/passlens/passlens/core/dialect/tf"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/pass"
	"github.com/passlens/passlens/core/passes/internal/move"
)

var MarkOpsForOutsideCompilation = pass.Pass{
	Name: "tf-mark-ops-for-outside-compilation", Class: "MarkOpsForOutsideCompilationPass",
	On: pass.Module, Run: mark,
	Summary: "Mark the ops of a cluster that XLA cannot compile",
	Doc: `An op that has no XLA lowering, or that handles strings, must run on the host. With allow_soft_placement it
		gets _xla_outside_compilation, and without it the pass fails. A variant cannot travel between host and device,
		so the ops that share one with a marked op are marked too.`,
	Example: `
func.func @main(%x: tensor<f32>) -> tensor<f32> {
  %0 = "tf_device.cluster"() ({
    %square = "tf.Square"(%x) : (tensor<f32>) -> tensor<f32>
    %text = "tf.AsString"(%square) : (tensor<f32>) -> tensor<!tf_type.string>
    "tf.PrintV2"(%text) : (tensor<!tf_type.string>) -> ()
    tf_device.return %square : tensor<f32>
  }) {allow_soft_placement = true} : () -> tensor<f32>
  return %0 : tensor<f32>
}`,
}

// compilableText lists the tf ops that TensorFlow leaves in a cluster.
//
//go:embed compilable.txt
var compilableText string

var compilable = sync.OnceValue(func() (names *ir.Set[string]) {
	names = new(ir.Set[string])
	for name := range strings.FieldsSeq(compilableText) {
		names.Add("tf." + name)
	}
	return names
})

func isMarked(op *ir.Op) bool { return op.HasAttr(tf.OutsideAttr) }

// isBoundForHost reports whether op, or an op around it, is marked.
func isBoundForHost(op *ir.Op) bool {
	for op != nil && !isMarked(op) {
		op = op.Parent()
	}
	return op != nil
}

func mark(c *pass.Context, module *ir.Op) error {
	c.Otherwise(module, "mark for the host", "it is in no cluster")
	for _, cluster := range module.Find(device.Cluster) {
		marked, soft := 0, cluster.Attr("allow_soft_placement").Bool()
		for op := range cluster.Region(0).WalkPost() {
			switch reason := whyNotCompilable(op); {
			case reason == "":
				c.Decline(op, "mark for the host", "XLA can compile it")
			case soft:
				c.Rewrite("mark for the host", op)
				op.SetAttr(tf.OutsideAttr, ir.String(fmt.Sprint("auto", marked)))
				marked++
			case !isBoundForHost(op):
				return op.Errorf("%s; set allow_soft_placement on the cluster to run it on the host", reason)
			default:
				c.Decline(op, "mark for the host", "it is bound for the host already")
			}
		}
		followVariants(c, cluster)
		for op := range cluster.Region(0).Walk() {
			if isMarked(op) && isBoundForHost(op.Parent()) {
				c.Rewrite("unmark inside a marked op", op)
				op.RemoveAttr(tf.OutsideAttr)
			}
		}
	}
	return nil
}

func whyNotCompilable(op *ir.Op) string {
	switch {
	case !tf.Owns(op) || op.Is("tf.Assert"): // XLA's lowering drops an Assert with its message
		return ""
	case slices.ContainsFunc(op.OperandTypes(), holdsStrings) || slices.ContainsFunc(op.ResultTypes(), holdsStrings):
		return "handles strings, which XLA does not have"
	case !compilable().Has(op.Name()):
		return "cannot be compiled by XLA"
	}
	return ""
}

func holdsStrings(t *ir.Type) bool {
	return t.Elem() == tf.String || slices.ContainsFunc(tf.Subtypes(t), holdsStrings)
}

func followVariants(c *pass.Context, cluster *ir.Op) {
	queue := slices.DeleteFunc(slices.Collect(cluster.WalkPost()), func(op *ir.Op) bool { return !isMarked(op) })
	for ; len(queue) > 0; queue = queue[1:] {
		var sharing []*ir.Op
		for _, input := range move.Inputs(queue[0]) {
			if tf.IsVariant(input.Type()) && !input.IsArg() {
				sharing = append(sharing, input.Def())
			}
		}
		for _, result := range queue[0].Results() {
			if tf.IsVariant(result.Type()) {
				sharing = append(sharing, result.Users()...)
			}
		}
		for _, op := range sharing {
			if !op.Has(ir.Terminator) && !isBoundForHost(op) {
				c.Rewrite("keep a variant on the host", op, queue[0])
				op.SetAttr(tf.OutsideAttr, ir.String("auto"))
				queue = append(queue, op)
			}
		}
	}
}
