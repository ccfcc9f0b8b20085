package sim

import (
	"path"
	"slices"

	"github.com/passlens/passlens/core/analysis"
	"github.com/passlens/passlens/core/dialect/tf"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/tensor"
)

// maxCallDepth stops a recursion that does not end.
const maxCallDepth = 200

type loopKey struct {
	loop    *ir.Op
	replica int
}

func init() {
	handle(func(t thread, _ *frame, op *ir.Op, inputs []*tensor.Tensor) ([]*tensor.Tensor, error) {
		return t.callSymbol(op, op.Attr(analysis.CalleeAttr(op)), inputs)
	}, "func.call", "tf.PartitionedCall", "tf.StatefulPartitionedCall", "tf.LegacyCall")
	handle(func(t thread, _ *frame, op *ir.Op, inputs []*tensor.Tensor) ([]*tensor.Tensor, error) {
		return t.callSymbol(op, op.Attr("f"), inputs[:len(inputs)-1])
	}, "tf.TPUPartitionedCall")
	handle(func(t thread, _ *frame, op *ir.Op, inputs []*tensor.Tensor) ([]*tensor.Tensor, error) {
		if inputs[0].IsTrue() {
			return t.callSymbol(op, op.Attr("then_branch"), inputs[1:])
		}
		return t.callSymbol(op, op.Attr("else_branch"), inputs[1:])
	}, "tf.If", "tf.StatelessIf")
	handle(func(t thread, f *frame, op *ir.Op, inputs []*tensor.Tensor) ([]*tensor.Tensor, error) {
		if inputs[0].IsTrue() {
			return t.runRegion(f, op.Region(0), nil)
		}
		return t.runRegion(f, op.Region(1), nil)
	}, "tf.IfRegion", "tfl.if")
	handle(func(t thread, _ *frame, op *ir.Op, inputs []*tensor.Tensor) ([]*tensor.Tensor, error) {
		branches := op.Attr("branches")
		return t.callSymbol(op, branches.At(branchIndex(inputs[0], branches.Len())), inputs[1:])
	}, "tf.Case", "tf.StatelessCase")
	handle(func(t thread, f *frame, op *ir.Op, inputs []*tensor.Tensor) ([]*tensor.Tensor, error) {
		return t.runRegion(f, op.Region(branchIndex(inputs[0], len(op.Regions()))), nil)
	}, "tf.CaseRegion")
	handle(func(t thread, _ *frame, op *ir.Op, inputs []*tensor.Tensor) ([]*tensor.Tensor, error) {
		return t.loop(op, inputs, func(part int, state []*tensor.Tensor) ([]*tensor.Tensor, error) {
			return t.callSymbol(op, op.Attr([]string{"cond", "body"}[part]), state)
		})
	}, "tf.While", "tf.StatelessWhile")
	handle(func(t thread, f *frame, op *ir.Op, inputs []*tensor.Tensor) ([]*tensor.Tensor, error) {
		return t.loop(op, inputs, func(part int, state []*tensor.Tensor) ([]*tensor.Tensor, error) {
			return t.runRegion(f, op.Region(part), state)
		})
	}, "tf.WhileRegion", "tfl.while")
	handle(func(t thread, f *frame, op *ir.Op, inputs []*tensor.Tensor) ([]*tensor.Tensor, error) {
		return t.runRegion(f, op.Region(0), inputs)
	}, "tfl.custom_tf")
	handle(variableHandle, "tf.VarHandleOp", "tfl.var_handle")
}

func scalar(elem *ir.Type, n int) *tensor.Tensor { return tensor.Of(elem, nil, n) }

// branchIndex picks one of some branches. An index out of range means the last.
func branchIndex(index *tensor.Tensor, branches int) int {
	picked := index.Ints()
	if len(picked) == 1 && picked[0] >= 0 && picked[0] < int64(branches) {
		return int(picked[0])
	}
	return branches - 1
}

func (t thread) callSymbol(op *ir.Op, symbol *ir.Attr, arguments []*tensor.Tensor) ([]*tensor.Tensor, error) {
	fn := t.module.Resolve(symbol)
	if fn == nil || fn.Body() == nil {
		return nil, t.fault(op, "calls %s, which has no body here", symbol)
	}
	return t.call(op, fn, arguments)
}

func (t thread) call(caller, fn *ir.Op, arguments []*tensor.Tensor) ([]*tensor.Tensor, error) {
	if t.depth++; t.depth > maxCallDepth {
		return nil, t.fault(caller, "is in a recursion more than %d calls deep", maxCallDepth)
	}
	return t.runRegion(nil, fn.Region(0), arguments)
}

// loop alternates between part 0, the condition, and part 1, the body. A condition may pass a new state on.
func (t thread) loop(op *ir.Op, state []*tensor.Tensor, run func(part int, state []*tensor.Tensor) ([]*tensor.Tensor, error)) ([]*tensor.Tensor, error) {
	for key := (loopKey{op, t.replica}); ; t.iterations[key]++ {
		answer, err := run(0, state)
		if err != nil {
			return nil, err
		}
		if len(answer) > 1 {
			state = answer[1:]
		}
		if len(answer) == 0 || !answer[0].IsTrue() {
			return slices.Clone(state), nil
		}
		if t.iterations[key] >= t.MaxIterations {
			return nil, t.fault(op, "looks like an endless loop: it has not ended after %d iterations", t.MaxIterations)
		}
		if state, err = run(1, state); err != nil {
			return nil, err
		}
	}
}

// anonymousName is the shared_name with which TensorFlow asks for a new variable each time.
const anonymousName = "cd2c89b7-88b7-44c8-ad83-06c2a9158347"

func variableHandle(t thread, _ *frame, op *ir.Op, _ []*tensor.Tensor) ([]*tensor.Tensor, error) {
	shared := op.Attr("shared_name").Str()
	if shared == "" || shared == anonymousName {
		return []*tensor.Tensor{tf.Handle(&tensor.Variable{})}, nil
	}
	name := path.Join(op.Attr("container").Str(), shared)
	if t.variables[name] == nil {
		t.variables[name] = &tensor.Variable{}
		if t.Stored != nil && op.NumResults() == 1 {
			t.variables[name].Value = t.Stored(name, contentType(op.Result(0)))
		}
	}
	return []*tensor.Tensor{tf.Handle(t.variables[name])}, nil
}
