package history

import (
	"errors"
	"fmt"

	"github.com/passlens/passlens/core/aside"
	"github.com/passlens/passlens/core/ir"
)

// Run is a source of steps: a pipeline of ours, or the log or the folder that another compiler wrote. Steps count from
// 0, which is the input. A run need not be safe for concurrent use.
type Run interface {
	// Len returns the number of steps.
	Len() int
	// Heading tells of a step without reading its IR.
	Heading(step int) Heading
	// Step reads a step. Until the run is whole, steps that were read apart may give one op different IDs.
	Step(step int) *Step
	// Alone is Step for one who goes through a run of any size. Its IDs may mean nothing in another step, and it does
	// not disturb those that Step gives. It is quickest in order.
	Alone(step int) *Step
	// Size is the number of bytes of text that the steps are read from, or 0. Whole takes several times as many.
	Size() int
	// Printed returns the stretches of that text that a step has and the one before it lacks, without parsing them.
	Printed(step int) []string
	// Whole returns all steps, whatever that costs. To add to them, branch off first.
	Whole() *Timeline
	// AtHand is Whole if that is cheap, and otherwise nil.
	AtHand() *Timeline
	// Caveat says what a run of this kind cannot prove, or is "".
	Caveat() string
}

// Heading is what is known of a step without its IR.
type Heading struct {
	Name    string
	Changed bool
	// Function is the one function that the pass ran on, or "". Nested says that it ran inside another pass.
	Function string
	Nested   bool
	// Group is the pipeline that the pass is of, or "". InnerGroup says that this ran inside another.
	Group      string
	InnerGroup bool
	// Note says what is unknown about the step. A step with a note cannot be called unchanged.
	Note string
	// NoBefore and NoAfter say that the dump lacks the IR that the pass was given, or some of that which it left.
	NoBefore, NoAfter bool
	// Problem is what the compiler said of a pass that failed, or says that its output is cut off.
	Problem string
	// Said is what a log says of the step besides its IR, or nil.
	Said *aside.Pass
	// Against runs our pass of the same name on the step's input. The step that it returns leads from our result to
	// this step's, so its diff is empty if they agree. It is nil if there is nothing to compare.
	Against func() (*Step, error)
}

// Heading tells of the step in brief.
func (s *Step) Heading() Heading {
	if s.Printed != nil {
		return *s.Printed
	}
	return Heading{Name: s.Name, Changed: s.Changed()}
}

// Problem says in words why the step failed or cannot be read, or is "".
func (s *Step) Problem() string {
	if unreadable, is := errors.AsType[*FileError](s.Err); is {
		return unreadable.Error()
	}
	if fault := s.Fault(); fault != nil {
		return fault.Message
	}
	return s.Heading().Problem
}

// FileError is a fault in one of the files that a run was read from.
type FileError struct {
	File  string
	Cause ir.Error
}

func (e *FileError) Error() string { return fmt.Sprintf("%s:%v", e.File, &e.Cause) }

func (e *FileError) Unwrap() error { return &e.Cause }

// Len is that of [Run].
func (t *Timeline) Len() int { return len(t.Steps) }

// Heading is that of [Run].
func (t *Timeline) Heading(step int) Heading { return t.Steps[step].Heading() }

// Step is that of [Run].
func (t *Timeline) Step(step int) *Step { return t.Steps[step] }

// Alone is that of [Run].
func (t *Timeline) Alone(step int) *Step { return t.Steps[step] }

// Size returns 0, since the steps are there.
func (t *Timeline) Size() int { return 0 }

// Printed returns nothing.
func (t *Timeline) Printed(int) []string { return nil }

// Whole returns t.
func (t *Timeline) Whole() *Timeline { return t }

// AtHand returns t.
func (t *Timeline) AtHand() *Timeline { return t }

// Caveat returns "", since nothing happens between the steps of a timeline.
func (t *Timeline) Caveat() string { return "" }
