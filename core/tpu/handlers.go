package tpu

import (
	"strings"

	"github.com/passlens/passlens/core/dialect/xla"
	"github.com/passlens/passlens/core/interp"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/tensor"
)

// handler says how the machine treats an op that its spec alone does not describe.
type handler struct {
	// run, if set, executes the op in place of its spec.
	run func(t thread, c *call) ([]*tensor.Tensor, error)
	// waits says that the op may wait for another device, and exchanges that it moves data between devices.
	waits, exchanges bool
	// runsOthers says that the op only runs regions, functions or a program.
	runsOthers bool
	// applies says that its computations are on single elements, and part of its own work.
	applies bool
	// fuses says that the op is charged in place of those that it runs.
	fuses bool
	// isLocal says that each partition runs the op for itself, and joins that all get the same results from it.
	isLocal, joins bool
	// exchange is the kind of one of XLA's collectives.
	exchange Exchange
}

// handlers has them by the names of their ops. Those of XLA go by the names of their instructions, and custom calls by
// their targets after an @.
type handlers map[string]handler

// add gives a handler to ops, named with spaces between them.
func (h handlers) add(names string, shared handler) {
	for name := range strings.FieldsSeq(names) {
		h[name] = shared
	}
}

// role is the handler of one op, with what is worked out once for it.
type role struct {
	handler
	// in is nil for an op that is not XLA's.
	in *xla.Instruction
	// ways and isOfAll are those of [spmd.waysOf], once it has been asked.
	ways     int
	isOfAll  bool
	seating  *seating
	boundary *boundary
}

// roles finds and keeps those of a program's ops.
type roles struct {
	handlers handlers
	known    map[*ir.Op]*role
}

func newRoles() roles {
	h := handlers{}
	placementHandlers(h)
	programHandlers(h)
	partitionHandlers(h)
	collectiveHandlers(h)
	transferHandlers(h)
	instructionHandlers(h)
	processHandlers(h)
	tokenHandlers(h)
	shardyHandlers(h)
	manualHandlers(h)
	return roles{h, map[*ir.Op]*role{}}
}

func (rs roles) roleOf(op *ir.Op) *role {
	if known := rs.known[op]; known != nil {
		return known
	}
	r := &role{}
	rs.known[op] = r
	if xla.Owns(op) {
		r.in, _ = xla.InstructionOf(op) // Its evaluator tells what is wrong.
	}
	var isNamed bool
	r.handler, isNamed = rs.handlers[op.Name()]
	if !isNamed && r.in != nil {
		r.handler = rs.handlers[handlerName(r.in)]
	}
	hasCode := runsOthers(op) || r.in != nil && len(r.in.Computations) > 0
	r.runsOthers = r.runsOthers || hasCode && !r.applies
	r.isLocal = r.isLocal || isManual(op)
	return r
}

func handlerName(in *xla.Instruction) string {
	if in.Name == "custom_call" {
		return "@" + in.Attrs.Get("call_target_name").Str()
	}
	return in.Name
}

func instructionHandlers(h handlers) {
	h.add("reduce reduce_window scatter select_and_scatter sort map", handler{applies: true})
	h.add("@TopK @ApproxTopK @PartialReduce", handler{applies: true})
	h.add("fusion", handler{fuses: true})
}

// call is one execution of an op that has a handler.
type call struct {
	*role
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
		answer = answer || t.roleOf(inner).waits
	}
	for _, callee := range t.code.Symbols.Referenced(op) {
		answer = answer || t.canBlock(callee)
	}
	t.blocking[op] = answer
	return answer
}
