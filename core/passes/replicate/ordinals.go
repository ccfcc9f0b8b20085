package replicate

import (
	"slices"

	"github.com/passlens/passlens/core/dialect/funcs"
	"github.com/passlens/passlens/core/dialect/tf"
	"github.com/passlens/passlens/core/dialect/tpu"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/pass"
)

var ReplicaIDToDeviceOrdinal = pass.Pass{
	Name: "tf-replica-id-to-device-ordinal", Class: "ReplicaIDToDeviceOrdinalPass",
	On: funcs.Func, Run: setOrdinals,
	Summary: "Tell each embedding enqueue which TPU of its host it feeds",
	Doc: `Once replicas are written out, each enqueue op knows its replica. Its device_ordinal, the number of the TPU
		on its own host, follows from that.`,
	Example: `
module attributes {tf.devices = ["/job:a/replica:0/task:0/device:TPU:0", "/job:a/replica:0/task:0/device:TPU:1"]} {
  func.func @main(%mode: tensor<!tf_type.string>) {
    "tf.EnqueueTPUEmbeddingArbitraryTensorBatch"(%mode) {device_ordinal = -1, _xla_replica_id = 3}
      : (tensor<!tf_type.string>) -> ()
    return
  }
}`,
}

func setOrdinals(c *pass.Context, fn *ir.Op) error {
	devices, err := tpu.Devices(fn.Parent())
	devices = slices.DeleteFunc(devices, func(name tf.DeviceName) bool { return name.Type != "TPU" })
	if len(devices) == 0 {
		c.Otherwise(fn, "set device_ordinal", "the module lists no TPU in tf.devices")
		return err
	}
	c.Otherwise(fn, "set device_ordinal", "it lacks _xla_replica_id or device_ordinal, or has the right ordinal")
	host := devices[0].Host()
	perHost := len(slices.DeleteFunc(devices, func(name tf.DeviceName) bool { return name.Host() != host }))
	for op := range fn.Walk() {
		if replica := op.Attr("_xla_replica_id"); replica != nil && op.HasAttr("device_ordinal") {
			c.Rewrite("set device_ordinal", op)
			op.SetAttr("device_ordinal", ir.Int64(replica.Int()%int64(perHost)))
		}
	}
	return nil
}
