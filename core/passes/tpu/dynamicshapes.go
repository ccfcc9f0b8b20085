package tpu

import (
	"fmt"
	"slices"
	"strings"

	"github.com/passlens/passlens/core/analysis"
	"github.com/passlens/passlens/core/dialect/device"
	"github.com/passlens/passlens/core/dialect/funcs"
	"github.com/passlens/passlens/core/dialect/tf"
	"github.com/passlens/passlens/core/dialect/tpu"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/pass"
	"github.com/passlens/passlens/core/passes/internal/move"
)

var AnnotateDynamicShapeInputs = pass.Pass{
	Name: "tf-tpu-annotate-dynamic-shape-inputs", Class: "TPUAnnotateDynamicShapeInputsPass",
	On: pass.Module, Run: annotateDynamicInputs,
	Roots:   []string{"tf_device.cluster_func", "tf.TPUAnnotateTensorsWithDynamicShape"},
	Summary: "Mark the inputs whose size is only bounded",
	Doc: `An input that went through tf.TPUAnnotateTensorsWithDynamicShape may be shorter than its type says. Its
		argument gets a bounded dynamic type, and the cluster lists all such inputs in _dynamic_arg_index.`,
	Example: `
func.func @main(%ids: tensor<64xi32>) {
  %0 = "tf.TPUAnnotateTensorsWithDynamicShape"(%ids) : (tensor<64xi32>) -> tensor<64xi32>
  "tf_device.cluster_func"(%0) {func = @step, _replication_info = "step"} : (tensor<64xi32>) -> ()
  return
}
func.func private @step(%ids: tensor<64xi32>) { return }`,
}

var ExtractTPUCopyWithDynamicShapeOp = pass.Pass{
	Name: "tf-extract-tpu-copy-with-dynamic-shape-op", Class: "ExtractTPUCopyWithDynamicShapeOpPass",
	On: funcs.Func, Run: extractDynamicCopies,
	Roots:   []string{"tf.TPUCopyWithDynamicShape"},
	Summary: "Run each TPUCopyWithDynamicShape on the TPU",
	Doc: `The op arrives among the host's work, but it copies to the TPU, and must be placed there. It gets a launch
		of its own behind that of the host.`,
	Example: `
func.func @main(%ids: tensor<64xi32>, %n: tensor<i32>) -> tensor<64xi32> {
  %0 = "tf_device.launch"() ({
    %1 = "tf.TPUCopyWithDynamicShape"(%ids, %n) {operandSegmentSizes = array<i32: 1, 1>} : (tensor<64xi32>, tensor<i32>) -> tensor<64xi32>
    tf_device.return %1 : tensor<64xi32>
  }) {device = "TPU_REPLICATED_HOST_0"} : () -> tensor<64xi32>
  return %0 : tensor<64xi32>
}`,
}

const annotateOp = "tf.TPUAnnotateTensorsWithDynamicShape"

func annotateDynamicInputs(c *pass.Context, module *ir.Op) error {
	symbols := analysis.SymbolsOf(module)
	for _, call := range module.Find(device.ClusterFunc) {
		if !call.HasAttr(tf.ReplicationAttr) {
			c.Decline(call, "list dynamic inputs", "it is no replicated TPU cluster")
			continue
		}
		c.Otherwise(call, "list dynamic inputs", "they are listed already")
		c.Rewrite("list dynamic inputs", call)
		var indices []*ir.Attr
		for i, operand := range call.Operands() {
			if operand.Def().Is(device.Launch) {
				operand = operand.Def().Body().Last().Operand(operand.Index())
			}
			if fn := symbols.Callee(call); operand.Def().Is(annotateOp) && fn.Body() != nil {
				indices = append(indices, ir.Int32(i))
				fn.Body().Arg(i).SetType(bounded(fn.Body().Arg(i).Type()))
				funcs.SyncType(fn)
			}
		}
		call.SetAttr(dynamicArgsAttr, ir.Array(indices...))
	}
	for _, op := range module.Find(annotateOp) {
		c.Rewrite("remove annotation", op)
		op.Replace(op.Operands()...)
	}
	return nil
}

// bounded returns t with its sizes as mere bounds.
func bounded(t *ir.Type) *ir.Type {
	if !t.IsStatic() {
		return t
	}
	bounds := strings.ReplaceAll(fmt.Sprint(t.Shape()), " ", ", ")
	return ir.EncodedTensor(t.Elem(), slices.Repeat([]int64{ir.Dynamic}, t.Rank()), ir.Opaque("#mhlo.type_extensions<bounds = "+bounds+">", nil))
}

func extractDynamicCopies(c *pass.Context, fn *ir.Op) error {
	const name = "extract copy"
	for _, op := range fn.Find("tf.TPUCopyWithDynamicShape") {
		host := op.Parent()
		if !host.Is(device.Launch) || slices.ContainsFunc(op.Users(), func(user *ir.Op) bool { return !user.Is(device.Return) }) {
			c.Decline(op, name, "it is in no launch, or the host goes on to use its results")
			continue
		}
		if err := device.CheckReturn(host); err != nil {
			return err
		}
		core := tf.CoreAlias(0)
		if tf.Device(host) != tf.HostAlias(0) {
			devices, _ := tpu.Devices(fn.Parent())
			first := slices.IndexFunc(devices, func(name tf.DeviceName) bool { return name.Type == "TPU" })
			if first < 0 || devices[first].Host().String() != tf.Device(host) {
				return op.Errorf("is on %s, which is not the host of the first TPU", tf.Device(host))
			}
			core = devices[first].String()
		}
		c.Rewrite(name, op)
		end := host.Body().Last()
		copied := ir.Map(end.Operands(), func(value *ir.Value) bool { return value.Def() == op })
		op.MoveAfter(host)
		for i, value := range end.Operands() {
			if copied[i] {
				host.Result(i).ReplaceUses(value)
			}
		}
		end.EraseOperands(func(i int) bool { return copied[i] })
		host.EraseResults(func(i int) bool { return copied[i] })
		for i, operand := range op.Operands() {
			if host.Region(0).Defines(operand) {
				op.SetOperand(i, move.Export(host, operand))
			}
		}
		device.WrapInLaunch(op, core)
	}
	return nil
}
