package tpu

import (
	"fmt"
	"slices"
	"strings"

	"github.com/passlens/passlens/core/dialect/device"
	"github.com/passlens/passlens/core/dialect/tf"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/tensor"
)

func placementHandlers(h handlers) {
	h.add(device.Replicate, handler{run: replicate})
	h.add(device.ParallelExecute, handler{run: parallelExecute})
	h.add(device.Launch+" "+device.Cluster, handler{run: launch})
	h.add(device.LaunchFunc+" "+device.ClusterFunc, handler{run: launchFunction, runsOthers: true})
	h.add("tf.XlaReplicaId", handler{run: replicaNumber(ir.I32)})
	h.add("tf._TPUDeviceOrdinalPlaceholder", handler{run: replicaNumber(ir.I64)})
}

func replicaNumber(elem *ir.Type) func(thread, *call) ([]*tensor.Tensor, error) {
	return func(t thread, _ *call) ([]*tensor.Tensor, error) {
		return []*tensor.Tensor{tensor.Scalar(elem, max(t.replica, 0))}, nil
	}
}

func launch(t thread, c *call) ([]*tensor.Tensor, error) { return t.placedBy(c.op).region(c, 0, nil) }

func launchFunction(t thread, c *call) ([]*tensor.Tensor, error) {
	fn := t.code.Symbols.Resolve(c.op.Attr("func"))
	if fn == nil || fn.Body() == nil || len(fn.Body().Args()) != len(c.operands) {
		return nil, fmt.Errorf("calls %s, which has no body for %d arguments here", c.op.Attr("func"), len(c.operands))
	}
	return t.placedBy(c.op).function(c.op, fn, c.operands)
}

// placedBy returns the thread on which the inside of a cluster or a launch runs.
func (t thread) placedBy(op *ir.Op) thread {
	if op.Is(device.Cluster, device.ClusterFunc) {
		t.cluster, t.onCore = t.describedBy(op, t.replicas), true
	} else if isHost(tf.Device(op)) {
		t.onCore = false
	}
	return t
}

func isHost(device string) bool {
	return strings.Contains(device, "CPU") || strings.Contains(device, "HOST")
}

func replicate(t thread, c *call) ([]*tensor.Tensor, error) {
	op, n := c.op, device.Replicas(c.op)
	if n > maxCores {
		return nil, fmt.Errorf("runs on more than %d replicas", maxCores)
	}
	results := make([]*tensor.Tensor, op.NumResults())
	return results, t.fork(n, func(t thread, replica int) error {
		t.replica, t.replicas = replica, n
		arguments := make([]*tensor.Tensor, len(op.Body().Args()))
		for i := range arguments {
			arguments[i] = c.operands[device.OperandIndex(op, i, replica)]
			if isPacked := i >= device.NumReplicated(op); isPacked && arguments[i].Variable != nil {
				arguments[i] = t.mirror(arguments[i])
			}
		}
		own, err := t.region(c, 0, arguments)
		for i, result := range own {
			results[i*n+replica] = result
		}
		return err
	})
}

func parallelExecute(t thread, c *call) ([]*tensor.Tensor, error) {
	results := make([][]*tensor.Tensor, len(c.op.Regions()))
	err := t.fork(len(results), func(t thread, i int) (err error) {
		results[i], err = t.region(c, i, nil)
		return err
	})
	return slices.Concat(results...), err
}
