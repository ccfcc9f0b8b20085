package tpu

import (
	"strings"

	"github.com/passlens/passlens/core/interp"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/tensor"
)

// handler executes an op that deals with devices, and so cannot be evaluated by its spec alone.
type handler struct {
	run func(t thread, c *call) ([]*tensor.Tensor, error)
	// waits says that the op may wait for another device, and exchanges that it moves data between devices.
	waits, exchanges bool
	// runsOthers says that the op only runs a program or a function.
	runsOthers bool
}

// handlers has them by the names of their ops.
type handlers map[string]handler

// add gives a handler to ops, named with spaces between them.
func (h handlers) add(names string, shared handler) {
	for name := range strings.FieldsSeq(names) {
		h[name] = shared
	}
}

func allHandlers() handlers {
	h := handlers{}
	placementHandlers(h)
	programHandlers(h)
	partitionHandlers(h)
	collectiveHandlers(h)
	transferHandlers(h)
	return h
}

// call is one execution of an op that has a handler.
type call struct {
	op       *ir.Op
	frame    *interp.Frame
	operands []*tensor.Tensor
}

func (c *call) inputs(name string) []*tensor.Tensor {
	start, end := c.op.InputRange(name)
	return c.operands[start:end:end]
}

func (c *call) input(name string) *tensor.Tensor { return c.inputs(name)[0] }

// canBlock reports whether op, or anything that it holds or calls, can wait for another device.
func (t thread) canBlock(op *ir.Op) bool {
	answer, known := t.blocking[op]
	if known {
		return answer
	}
	t.blocking[op] = false // A function may call itself.
	for inner := range op.Walk() {
		answer = answer || t.handlers[inner.Name()].waits
	}
	for _, callee := range t.code.Symbols.Referenced(op) {
		answer = answer || t.canBlock(callee)
	}
	t.blocking[op] = answer
	return answer
}
