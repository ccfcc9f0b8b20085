package interp

import (
	"errors"
	"fmt"
	"slices"

	"github.com/passlens/passlens/core/analysis"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
	"github.com/passlens/passlens/core/tensor"
)

// Thread is a place in a run. It is passed by value, so a change lasts for what is called with it.
type Thread struct {
	*Run
	// Symbols are those of the module that is running.
	Symbols  *analysis.Symbols
	Settings *opspec.Settings
	// Host is nil if each op is simply evaluated.
	Host Host
	// Site, if set, stands for the ops of the module, which the user cannot see.
	Site *ir.Op
	// Party tells apart threads that run the same ops side by side. Each has its own random numbers.
	Party int

	callers *Caller
	isInner bool
}

// Inner returns a thread on which regions and functions run as part of the op that has them, as a reducer does: without
// the host, without pauses, and without leaving their values.
func (t Thread) Inner() Thread {
	t.Host, t.isInner = nil, true
	return t
}

// Host is a machine on which ops run.
type Host interface {
	// Execute runs an op that is no terminator, usually by [Thread.Evaluate], and fills in c.Out.
	Execute(t Thread, f *Frame, c *opspec.Call) error
	// Defined is told of each new value, and whether a frame keeps it. Released follows for each object that was kept.
	Defined(name *ir.Value, value Value, kept bool)
	Released(value Value)
	// Own returns the share that the running op has of a value which one of its regions or callees gives it.
	Own(value Value) Value
	// PassesOn reports whether an op only hands its operands to one region or function, and gives that one's results.
	PassesOn(op *ir.Op) bool
}

// ErrNoEvaluator is the cause of the error on an op whose spec does not say what it computes.
const ErrNoEvaluator = tensor.Unsupported("has no kernel in the simulator")

var errNeverComputed = errors.New("needs a value that was never computed")

// Call runs a function for an op that calls it.
func (t Thread) Call(caller, fn *ir.Op, arguments []Value) ([]Value, error) {
	call := &Caller{Op: caller, Outer: t.callers, Depth: 1}
	if t.callers != nil {
		call.Depth += t.callers.Depth
	}
	if call.Depth > maxCallDepth {
		return nil, t.Faultf(caller, "is in a recursion more than %d calls deep", maxCallDepth)
	}
	t.callers = call
	mark := t.Space.Mark()
	results, err := t.Region(nil, fn.Region(0), arguments)
	if err == nil {
		t.Space.Unwind(mark)
	}
	return results, err
}

// CallSymbol is Call for the function that a symbol names.
func (t Thread) CallSymbol(caller *ir.Op, symbol *ir.Attr, arguments []Value) ([]Value, error) {
	fn := t.Symbols.Resolve(symbol)
	if fn == nil || fn.Body() == nil {
		return nil, t.Fault(caller, tensor.Unsupported(fmt.Sprintf("calls %s, which has no body here", symbol)))
	}
	return t.Call(caller, fn, arguments)
}

// Region runs a region, block by block, and returns the operands of the terminator that leaves it.
func (t Thread) Region(parent *Frame, region *ir.Region, arguments []Value) ([]Value, error) {
	return t.runPlan(parent, t.planOf(region), arguments)
}

func (t *Thread) runPlan(parent *Frame, p *plan, arguments []Value) ([]Value, error) {
	if len(p.blocks) == 0 {
		return nil, t.Faultf(p.region.Parent(), "has no body to run")
	}
	b := p.blocks[0]
	if len(arguments) != len(b.Args()) {
		return nil, t.Faultf(p.region.Parent(), "has a block of %d arguments that gets %d", len(b.Args()), len(arguments))
	}
	f := t.enter(parent, p, arguments)
	for len(b.steps) > 0 {
		last, steps := &b.steps[len(b.steps)-1], b.steps
		if last.call < 0 {
			steps = steps[:len(steps)-1]
		}
		err := t.runSteps(f, steps)
		switch {
		case err != nil:
		case len(b.next) == 0:
			return t.leaveBy(f, last)
		case last.call >= 0:
			b, err = t.follow(f, b, &f.calls[last.call].Call)
		default:
			b, err = t.branch(f, b, last)
		}
		if err != nil {
			return nil, err
		}
	}
	return nil, t.Faultf(p.region.Parent(), "has an empty block")
}

// leaveBy ends a region. A terminator that has an evaluator may act or fail first, which a direct one has done.
func (t *Thread) leaveBy(f *Frame, terminator *Step) ([]Value, error) {
	if terminator.call >= 0 {
		t.end(f)
		if operands := f.calls[terminator.call].In; len(operands) > 0 {
			return slices.Clone(operands), nil
		}
		return nil, nil
	}
	if !terminator.Op.Def().Known {
		return nil, t.faultAt(terminator, ErrNoEvaluator)
	}
	c := t.borrow()
	defer t.giveBack(c)
	err := t.prepare(f, terminator, c)
	if err == nil && terminator.eval != nil {
		err = t.evaluate(f, terminator, c)
	}
	if err != nil {
		return nil, err
	}
	if terminator.eval == nil {
		t.drop(c.In...) // Leave claims them anew.
	}
	return t.Leave(f, terminator)
}

// branch runs a terminator that has successors, and is not direct.
func (t *Thread) branch(f *Frame, from *block, step *Step) (*block, error) {
	c := t.borrow()
	defer t.giveBack(c)
	if err := t.prepare(f, step, c); err != nil {
		return nil, err
	}
	if err := t.evaluate(f, step, c); err != nil {
		return nil, err
	}
	t.Finish(f, step, nil)
	return t.follow(f, from, &c.Call)
}

// follow hands the successor that a branch has chosen its arguments.
func (t *Thread) follow(f *Frame, from *block, c *opspec.Call) (*block, error) {
	if err := t.smallTurn(); err != nil {
		return nil, t.Fault(c.Op, err)
	}
	for _, next := range from.next {
		if next.Block == c.Next && len(c.Passed) == len(next.Args()) {
			t.enterBlock(f, next, c.Passed)
			return next, nil
		}
	}
	return nil, t.Faultf(c.Op, "hands %d values to a block that takes another number", len(c.Passed))
}
