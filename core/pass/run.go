package pass

import (
	"errors"
	"fmt"
	"runtime/debug"

	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/rewrite"
	"github.com/passlens/passlens/core/syntax"
	"github.com/passlens/passlens/core/verify"
)

// Crash is a panic in a pass: a fault of ours, and not of the input. It unwraps to an *ir.Error on the op that the pass
// last worked on.
type Crash struct {
	Located error
	Stack   string
}

func (c *Crash) Error() string { return c.Located.Error() }

func (c *Crash) Unwrap() error { return c.Located }

// Run runs each step until one fails.
func (p Pipeline) Run(program *ir.Program) error {
	for _, step := range p {
		if err := step.Run(program, rewrite.Trace{}); err != nil {
			return err
		}
	}
	return nil
}

// Run runs the pass on a valid program, and verifies what it leaves. The error is or wraps an *ir.Error, and the program
// then stays as the pass left it.
func (s Step) Run(program *ir.Program, trace rewrite.Trace) (err error) {
	current, before := program.Root(), program.Changes()
	watcher := trace.OnRewrite
	trace.OnRewrite = func(name string, matched []*ir.Op) {
		if len(matched) > 0 && matched[0] != nil {
			current = matched[0]
		}
		if watcher != nil {
			watcher(name, matched)
		}
	}
	defer func() {
		switch failure := recover().(type) {
		case nil:
		case ir.LostWeights:
			err = current.Errorf("%v", failure)
		default:
			err = &Crash{current.Errorf("caused an internal error in %s: %v", s.Pass.Name, failure), string(debug.Stack())}
		}
	}()
	c := &Context{Trace: &trace, step: s}
	for _, op := range s.Targets(program.Root()) {
		c.Rewrite(s.Pass.Summary, op)
		if err := s.Pass.Run(c, op); err != nil {
			if located := new(ir.Error); !errors.As(err, &located) {
				return current.Errorf("%s", err)
			}
			return err
		}
	}
	if program.Changes() == before {
		return c.left
	}
	if located, invalid := errors.AsType[*ir.Error](verify.Changed(program)); invalid {
		located.Message += fmt.Sprintf(" (after %s)", s.Pass.Name)
		return located
	}
	return c.left
}

// Targets returns the ops that the step runs its pass on.
func (s Step) Targets(root *ir.Op) []*ir.Op {
	ops := []*ir.Op{root}
	for _, anchor := range s.Nest {
		var inner []*ir.Op
		for _, outer := range ops {
			for op := range outer.Body().Ops() {
				if op.Body() != nil && (op.Is(string(anchor)) || anchor == Any && op.Has(ir.IsolatedFromAbove)) {
					inner = append(inner, op)
				}
			}
		}
		ops = inner
	}
	return ops
}

// Load parses a text and verifies it. If it parses but is not valid, both the program and the error are returned.
func Load(source string) (*ir.Program, error) {
	program, err := syntax.Parse(source)
	if err != nil {
		return nil, err
	}
	return program, verify.Program(program)
}

// Unfinished is the error of a pass that left an op as it was and did the rest. The IR is valid.
type Unfinished struct{ error }

func (u Unfinished) Unwrap() error { return u.error }

// Leave notes an op's error that does not keep the pass from going on. The step fails with the first of them.
func (c *Context) Leave(err error) {
	if c.left == nil {
		c.left = Unfinished{err}
	}
}
