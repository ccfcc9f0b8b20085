package interp

import (
	"errors"
	"fmt"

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

	depth int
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
}

// ErrNoEvaluator is the cause of the error on an op whose spec does not say what it computes.
const ErrNoEvaluator = tensor.Unsupported("has no kernel in the simulator")

// Call runs a function for an op that calls it.
func (t Thread) Call(caller, fn *ir.Op, arguments []Value) ([]Value, error) {
	t.depth++
	if t.depth > maxCallDepth {
		return nil, t.Faultf(caller, "is in a recursion more than %d calls deep", maxCallDepth)
	}
	defer t.Space.Unwind(t.Space.Mark())
	return t.Region(nil, fn.Region(0), arguments)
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
	entry := region.Entry()
	if entry == nil {
		return nil, t.Faultf(region.Parent(), "has no body to run")
	}
	if len(arguments) != len(entry.Args()) {
		return nil, t.Faultf(region.Parent(), "has a block of %d arguments that gets %d", len(entry.Args()), len(arguments))
	}
	f := t.Enter(parent, region, arguments)
	for steps := f.Steps(); len(steps) > 0; {
		last := &steps[len(steps)-1]
		for i := range len(steps) - 1 {
			if err := t.Step(f, &steps[i]); err != nil {
				return nil, err
			}
		}
		if len(last.Op.Successors()) == 0 {
			return t.leaveBy(f, last)
		}
		next, err := t.branch(f, last)
		if err != nil {
			return nil, err
		}
		steps = f.plan.blocks[next]
	}
	return nil, t.Faultf(region.Parent(), "has an empty block")
}

// leaveBy ends a region. A terminator that has an evaluator may act or fail first.
func (t Thread) leaveBy(f *Frame, terminator *Step) ([]Value, error) {
	if !terminator.Op.Def().Known {
		return nil, t.Fault(terminator.Op, ErrNoEvaluator)
	}
	if terminator.eval != nil {
		c := t.borrow()
		defer t.giveBack(c)
		if err := t.evaluateStep(f, terminator, c); err != nil {
			return nil, err
		}
	}
	return t.Leave(f, terminator)
}

// branch runs a terminator that has successors, and hands the chosen one its arguments.
func (t Thread) branch(f *Frame, step *Step) (*ir.Block, error) {
	t.branches++
	if limit := t.MaxIterations * branchesPerIteration; t.branches > limit {
		return nil, t.Faultf(step.Op, "looks like an endless loop: the program has not ended after %d branches", limit)
	}
	c := t.borrow()
	defer t.giveBack(c)
	if err := t.evaluateStep(f, step, c); err != nil {
		return nil, err
	}
	if len(c.Passed) != len(c.Next.Args()) {
		return nil, t.Faultf(step.Op, "hands %d values to a block of %d arguments", len(c.Passed), len(c.Next.Args()))
	}
	t.Finish(f, step, nil)
	t.visit(c.Next)
	if len(c.Passed) > 0 {
		t.define(f, t.slots[c.Next.Arg(0)], c.Next.Args(), c.Passed)
	}
	return c.Next, nil
}

// Step runs one op that is no terminator.
func (t Thread) Step(f *Frame, step *Step) error {
	c := t.borrow()
	defer t.giveBack(c)
	var err error
	if t.Host == nil {
		err = t.evaluateStep(f, step, c)
	} else if err = t.prepare(f, step, c); err == nil {
		err = t.Host.Execute(t, f, &c.Call)
	}
	if err == nil {
		t.Finish(f, step, c.Out)
	}
	return err
}

// prepare fills in a call's op and operands.
func (t Thread) prepare(f *Frame, step *Step, c *invocation) (err error) {
	t.ops++
	if t.ops%opsBetweenPolls == 0 {
		if err := t.poll(); err != nil {
			return err
		}
	}
	c.Op = step.Op
	c.Out = append(c.Out, make([]Value, step.Op.NumResults())...)
	c.In, err = t.Operands(f, step, c.In)
	return err
}

func (t Thread) evaluateStep(f *Frame, step *Step, c *invocation) error {
	if err := t.prepare(f, step, c); err != nil {
		return err
	}
	c.Keep = &step.eval
	return t.evaluate(f, step.eval, &c.Call, &c.site)
}

// Evaluate runs an op by its spec. The call needs only its op, its operands and room for its results.
func (t Thread) Evaluate(f *Frame, c *opspec.Call) error {
	spare := t.borrow()
	defer t.giveBack(spare)
	return t.evaluate(f, opspec.Of(c.Op).Eval, c, &spare.site)
}

func (t Thread) evaluate(f *Frame, eval opspec.Evaluator, c *opspec.Call, at *site) error {
	if eval == nil {
		return t.Fault(c.Op, ErrNoEvaluator)
	}
	*at = site{t, f, c.Op}
	c.Settings, c.Machine = t.Settings, at
	if err := eval(c); err != nil {
		return t.Fault(c.Op, err)
	}
	return nil
}

// invocation is the memory of one call, which is used again so that a scalar op allocates nothing.
type invocation struct {
	opspec.Call
	site site
}

func (r *Run) borrow() *invocation {
	last := len(r.spare) - 1
	if last < 0 {
		return &invocation{}
	}
	c := r.spare[last]
	r.spare = r.spare[:last]
	return c
}

func (r *Run) giveBack(c *invocation) {
	clear(c.In)
	clear(c.Out)
	c.Call = opspec.Call{In: c.In[:0], Out: c.Out[:0]}
	r.spare = append(r.spare, c)
}

// Blame returns the op that the user knows as op.
func (t Thread) Blame(op *ir.Op) *ir.Op {
	if t.Site != nil {
		return t.Site
	}
	return op
}

// Fault places an error on an op, unless it has a place or is the caller's. The result still tells errors.Is its cause.
func (t Thread) Fault(op *ir.Op, cause error) error {
	if errors.As(cause, new(*ir.Error)) || errors.As(cause, new(interruption)) {
		return cause
	}
	if t.Site != nil {
		return Because(t.Site.Errorf("runs a program in which '%s' op %v", op.Name(), cause), cause)
	}
	return Because(op.Errorf("%v", cause), cause)
}

// Faultf is Fault for a message.
func (t Thread) Faultf(op *ir.Op, format string, arguments ...any) error {
	return t.Fault(op, fmt.Errorf(format, arguments...))
}

// Because returns an error that reads as fault, and that errors.Is and errors.As also take for its cause.
func Because(fault, cause error) error { return &causedError{fault, cause} }

type causedError struct {
	error
	cause error
}

func (e *causedError) Unwrap() []error { return []error{e.error, e.cause} }
