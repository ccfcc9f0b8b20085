package cluster

import (
	"github.com/passlens/passlens/core/analysis"
	"github.com/passlens/passlens/core/dialect/device"
	"github.com/passlens/passlens/core/dialect/funcs"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/pass"
	"github.com/passlens/passlens/core/passes/internal/move"
)

const clusterExample = `
func.func @main(%x: tensor<4xf32>) -> tensor<4xf32> {
  %two = "tf.Const"() {value = dense<2.0> : tensor<f32>} : () -> tensor<f32>
  %0 = "tf_device.cluster"() ({
    %1 = "tf.Mul"(%x, %two) : (tensor<4xf32>, tensor<f32>) -> tensor<4xf32>
    tf_device.return %1 : tensor<4xf32>
  }) : () -> tensor<4xf32>
  return %0 : tensor<4xf32>
}`

// outlinedNameAttr tells which function a cluster was made from.
const outlinedNameAttr = "_cluster_outlined_function_name"

var ConstantSinking = pass.Pass{
	Name: "tf-device-constant-sinking", Class: "ClusterConstantSinkingPass", On: funcs.Func, Run: sinkConstants,
	Roots:   []string{"tf.Const"},
	Summary: "Copy constants into the clusters that use them",
	Doc: `A constant outside a cluster would become an argument when the cluster is outlined, and XLA could not see
		its value. Each cluster gets its own copy, and an original that nothing else uses is erased.`,
	Example: clusterExample,
}

var ClusterOutlining = pass.Pass{
	Name: "tf-device-cluster-outlining", Class: "ClusterOutliningPass", On: pass.Module, Run: outlineClusters,
	Roots:   []string{"tf_device.cluster"},
	Summary: "Turn each cluster into a function and a call",
	Doc: `Moves the body of each tf_device.cluster into a private function, whose arguments are the values that it
		used from outside, and leaves a tf_device.cluster_func that calls it. That function is what XLA will compile.`,
	Example: clusterExample,
}

func sinkConstants(c *pass.Context, fn *ir.Op) error {
	c.OtherwiseRoots(fn, "sink constant", "no cluster uses it from outside")
	for _, cluster := range fn.Find(device.Cluster) {
		for _, value := range ir.Captures(cluster.Region(0)) {
			constant := value.Def()
			if !constant.Is("tf.Const") {
				continue
			}
			c.Rewrite("sink constant", constant, cluster)
			if value.AnyUse(func(use ir.Use) bool { return !cluster.Contains(use.Op) }) {
				value.ReplaceUsesIn(cluster.Region(0), ir.AtStart(cluster.Body()).Clone(constant, nil).Result(0))
			} else {
				cluster.Body().Prepend(constant)
			}
		}
	}
	return nil
}

func outlineClusters(c *pass.Context, module *ir.Op) error {
	symbols := analysis.SymbolsOf(module)
	for _, cluster := range module.Find(device.Cluster) {
		c.Rewrite("outline cluster", cluster)
		captured := ir.Captures(cluster.Region(0))
		name := cluster.Attr(outlinedNameAttr).Str()
		if name == "" {
			name = "_func"
		}
		fn := symbols.Insert(move.Outline(ir.AtEnd(module.Body()).From(cluster), name, cluster.Region(0), captured))
		call := ir.Before(cluster).Op(device.ClusterFunc, captured, cluster.ResultTypes(), cluster.Attrs().Without(outlinedNameAttr).With("func", funcs.Ref(fn))...)
		cluster.Replace(call.Results()...)
	}
	return nil
}
