package interp

import (
	"errors"
	"fmt"

	"github.com/passlens/passlens/core/ir"
)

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
