package cluster

import (
	"slices"

	"github.com/passlens/passlens/core/dialect/device"
	"github.com/passlens/passlens/core/dialect/funcs"
	"github.com/passlens/passlens/core/dialect/tf"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/pass"
)

var VerifyClusteringPass = pass.Pass{
	Name: "verify-clustering-pass", Class: "VerifyClusteringPass", On: funcs.Func, Run: verifyClustering,
	Summary: "Check that clustering left only what the runtime lowering knows",
	Doc: `Ends the clustering half of the bridge. Every op must be of the tf, tf_device, func or builtin dialect,
		and none may still wait for outside compilation.`,
	Example: `
func.func @main(%x: tensor<!tf_type.string>) {
  "tf.PrintV2"(%x) {_xla_outside_compilation = "host"} : (tensor<!tf_type.string>) -> ()
  return
}`,
}

var VerifyNoOutsideCompilationMarkers = pass.Pass{
	Name: "verify-no-outside-compilation-markers", Class: "VerifyNoOutsideCompilationMarkersPass",
	On: funcs.Func, Run: verifyNoMarkers,
	Summary: "Check that no launch is left inside a cluster",
	Doc: `A launch inside a cluster stands for work on the host. Outside compilation must have moved each one out,
		since XLA cannot compile it.`,
	Example: `
func.func @main() {
  "tf_device.cluster"() ({
    "tf_device.launch"() ({ tf_device.return }) {device = "/device:CPU:0"} : () -> ()
    tf_device.return
  }) : () -> ()
  return
}`,
}

func verifyClustering(c *pass.Context, fn *ir.Op) error {
	c.Otherwise(fn, "verify", "this pass only checks, and changes nothing")
	for op := range fn.WalkPost() {
		if !slices.Contains([]string{"tf", "tf_device", "func", "builtin"}, op.Dialect()) {
			return op.Errorf("is of the dialect %s, which may not remain after clustering", op.Dialect())
		}
		if op.HasAttr(tf.OutsideAttr) {
			return op.Errorf("still has %s after clustering", tf.OutsideAttr)
		}
	}
	return nil
}

func verifyNoMarkers(c *pass.Context, fn *ir.Op) error {
	c.Otherwise(fn, "verify", "this pass only checks, and changes nothing")
	for _, launch := range fn.Find(device.Launch) {
		if launch.Parent().Is(device.Cluster) {
			return launch.Errorf("is still inside a cluster; outside compilation should have moved it to the host")
		}
	}
	return nil
}
