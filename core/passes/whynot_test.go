package passes

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/passlens/passlens/core/history"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/pass"
)

const bridge = "tf-replicated-clustering-bridge-v2,tfrt-lower-cluster-to-runtime-ops-tpu,tf-dialect-to-executor-v2"

func modelExample(t *testing.T, name string) string {
	t.Helper()
	text, err := os.ReadFile("../../assets/examples/" + name + ".mlir")
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// checkAccounts holds that a step accounts for each op, and that its rewrites start from the roots that it declares.
func checkAccounts(t *testing.T, step *history.Step) {
	t.Helper()
	if step.Err != nil {
		return
	}
	details, roots := step.Details(), step.Pass.Pass.Roots
	var silent ir.Set[string]
	for node := range step.Before.Root.Walk() {
		account := details.Account(node.ID)
		if len(account.Rewrites)+len(account.Declines) == 0 {
			silent.Add(node.Name())
		}
	}
	if silent.Len() > 0 {
		t.Errorf("%s gives no reason for %v", step.Name, silent.Items())
	}
	isRoot := func(op ir.ID) bool {
		node := step.Before.Find(op)
		return node == nil || slices.Contains(roots, node.Name())
	}
	for _, r := range details.Rewrites {
		if len(roots) > 0 && !slices.ContainsFunc(r.Matched, isRoot) {
			t.Errorf("%s: %q starts from none of %v", step.Name, r.Name, roots)
		}
	}
}

func TestThePipelinesAccountForEveryOp(t *testing.T) {
	pipelines := map[string]string{
		"mlp_train": bridge, "branch": bridge, "cnn_infer": bridge, "device_loop": bridge, "host_loop": bridge,
		"outside_compilation": bridge, "sharded_matmul": bridge, "quantized_cnn": "tf-to-tflite-int8",
	}
	for name, pipeline := range pipelines {
		_, timeline := outcome(t, modelExample(t, name), pipeline)
		for _, step := range timeline.Steps[1:] {
			checkAccounts(t, step)
		}
	}
}

// Each pass's example is a program of another kind, so all of them together show a pass most of what it may meet.
func TestEveryPassAccountsForEveryOp(t *testing.T) {
	for _, example := range pass.All() {
		_, own := outcome(t, example.Example, example.ExamplePipeline())
		checkAccounts(t, own.Last())
		for _, p := range pass.All() {
			pipeline, err := pass.Parse(p.ExamplePipeline())
			if err != nil {
				t.Fatal(err)
			}
			timeline := own.Branch(1)
			timeline.Run(pipeline...)
			checkAccounts(t, timeline.Last())
		}
	}
}

func TestReasons(t *testing.T) {
	const unknownShape = `module attributes {tf.versions = {producer = 1 : i32}} {
	  func.func @main(%x: tensor<*xf32>) -> tensor<*xf32> {
	    %0 = "tf.Relu"(%x) : (tensor<*xf32>) -> tensor<*xf32>
	    return %0 : tensor<*xf32>
	  }
	}`
	mlp := modelExample(t, "mlp_train")
	for _, c := range []struct{ input, pass, op, want string }{
		{mlp, "tf-executor-graph-pruning", "tf.MatMul", "fetch depends on it"},
		{mlp, "tf-fused-kernel-matcher", "tf.MatMul", "an island of its own"},
		{mlp, "tf-device-cluster-outlining", "tf.MatMul", "starts only from tf_device.cluster"},
		{unknownShape, "tf-shape-inference", "tf.Relu", "#0 is only known as tensor<*xf32>"},
	} {
		_, timeline := outcome(t, c.input, c.pass)
		step := timeline.Last()
		ops := slices.Collect(step.Before.Root.Walk())
		op := ops[slices.IndexFunc(ops, func(node *ir.Node) bool { return node.Name() == c.op })]
		declines := step.Details().Account(op.ID).Declines
		if len(declines) == 0 || !strings.Contains(declines[0].Reason, c.want) {
			t.Errorf("%s says %v of %s, want %q", c.pass, declines, c.op, c.want)
		}
	}
}
