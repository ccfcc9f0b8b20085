package dump

import (
	"strings"

	"github.com/passlens/passlens/core/aside"
	"github.com/passlens/passlens/core/history"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/match"
	"github.com/passlens/passlens/core/pass"
)

// A dump is at hand as a whole, without being asked for, up to so many ops over all its steps and so many bytes. Its
// input may be small, and its lowerings huge.
const (
	maxEagerOps   = 40_000
	maxEagerBytes = 16 << 20
)

// Dump is a [history.Run] over an index of passes, whose IR is parsed when it is asked for.
type Dump struct {
	Passes []Pass
	caveat string
	// said has, for each step, what the log says of it besides its IR.
	said []*aside.Pass
	// files has that of each step, if they are programs without banners.
	files []string
	// whole is nil until every step has been parsed. isLarge is set once that is known to be costly.
	whole   *history.Timeline
	isLarge bool
	size    int

	// view opens the steps that are shown, and apart those that are only looked at in passing.
	view, apart *cursor
}

// Pass is what is known of a step without parsing it.
type Pass struct {
	// Name is the pass's flag, or its class if the dump gives no flag. Options is the text between its braces.
	Name, Options string
	// Function is the one function that it ran on, or "".
	Function string
	// Depth counts the passes that it ran inside of. They follow it in the list.
	Depth   int
	Changed bool
	// Group is the pipeline that it is of, or "". InnerGroup says that this ran inside another.
	Group      string
	InnerGroup bool
	// Blind is set if the dump has no IR from before the pass. It counts as changed, but its diff is empty.
	Blind bool
	// Unprinted is set if work that the dump does not show may have been done since the step before.
	Unprinted bool
	// Note says what the dump leaves unknown about the pass, or is "". A pass with a note cannot be called unchanged.
	Note string
	// Problem is the diagnostics of a pass that failed, or says that the dump is cut off; or it is "".
	Problem string

	failed        bool
	onOps         bool // it ran on ops inside the program
	inexact       bool // its two IRs are not just what it was given and what it left
	before, after *state
	records       []*record // those under its own banners
}

func (p Pass) lastFile() string { return p.records[len(p.records)-1].file }

// Len counts the input and the passes.
func (d *Dump) Len() int { return 1 + len(d.Passes) }

// Caveat says what a log of this kind cannot prove, or is "".
func (d *Dump) Caveat() string { return d.caveat }

// Heading tells of a step without parsing it.
func (d *Dump) Heading(n int) history.Heading {
	if n == 0 {
		return history.Heading{Name: history.InputName, Said: d.said[0]}
	}
	p := &d.Passes[n-1]
	heading := history.Heading{
		Name: p.Name, Changed: p.Changed, Function: p.Function, Nested: p.Depth > 0, Note: p.Note, Problem: p.Problem,
		Group: p.Group, InnerGroup: p.InnerGroup, Said: d.said[n],
	}
	heading.NoBefore = p.Blind || strings.Contains(p.Note, noteRevealed)
	heading.NoAfter = strings.Contains(p.Note, noteNoAfter) || strings.Contains(p.Note, notePartly)
	if !p.inexact && pass.Lookup(p.Name) != nil {
		heading.Against = func() (*history.Step, error) { return d.againstOurs(n) }
	}
	return heading
}

// Step returns the input for 0, and otherwise the step of Passes[n-1]. If the step's IR cannot be read, its Err is an
// *[history.FileError] and it shows the last IR that could.
func (d *Dump) Step(n int) *history.Step {
	if d.whole != nil {
		return d.whole.Steps[n]
	}
	return d.viewer().step(n)
}

func (d *Dump) viewer() *cursor {
	if d.view == nil {
		d.view = newCursor(d, viewBytes)
	}
	return d.view
}

// Alone is that of [history.Run].
func (d *Dump) Alone(n int) *history.Step {
	if d.whole != nil {
		return d.whole.Steps[n]
	}
	if d.apart == nil || d.apart.hasHighIDs() {
		d.apart = newCursor(d, 0)
	}
	return d.apart.step(n)
}

// Size is that of [history.Run].
func (d *Dump) Size() int { return d.size }

// Printed is that of [history.Run].
func (d *Dump) Printed(n int) (texts []string) {
	earlier := map[*record]bool{}
	if n > 0 {
		for _, p := range d.stateAfter(n - 1).pieces() {
			earlier[p.record] = true
		}
	}
	for _, p := range d.stateAfter(n).pieces() {
		if !earlier[p.record] {
			texts = append(texts, p.String())
		}
	}
	return texts
}

func (d *Dump) stateAfter(step int) *state {
	if step == 0 {
		return d.Passes[0].before
	}
	return d.Passes[step-1].after
}

func emptyModule() *ir.Snapshot {
	module := ir.NewOp(ir.State{Def: ir.Lookup("builtin.module")})
	module.AddRegion().AddBlock()
	return ir.NewProgram(module).Freeze()
}

// AtHand returns all steps if they have been parsed, or are few and small.
func (d *Dump) AtHand() *history.Timeline {
	if d.whole != nil || d.isLarge {
		return d.whole
	}
	ops, changed := 0, 0
	for range d.Step(0).After.Root.Walk() {
		ops++
	}
	for _, p := range d.Passes {
		if p.Changed {
			changed++
		}
	}
	d.isLarge = ops*changed > maxEagerOps || d.size > maxEagerBytes
	if d.isLarge {
		return nil
	}
	return d.Whole()
}

// Whole parses every step. An op has one ID through all of them, which is the one that it had in the step that was
// last asked for.
func (d *Dump) Whole() *history.Timeline {
	if d.whole == nil {
		d.whole = &history.Timeline{Steps: d.viewer().all()}
		d.view, d.apart = nil, nil
	}
	return d.whole
}

// againstOurs is [history.Heading.Against].
func (d *Dump) againstOurs(n int) (*history.Step, error) {
	p, theirs := d.Passes[n-1], d.Step(n)
	if theirs.Err != nil {
		return nil, theirs.Err
	}
	pipeline, err := pass.Parse(p.Name + "{" + p.Options + "}")
	if err != nil {
		return nil, err
	}
	timeline := history.Start(theirs.Before.Thaw())
	if timeline.Run(pipeline...); timeline.Last().Err != nil {
		return nil, timeline.Last().Err
	}
	ours := timeline.Last().After
	step := history.NewStep(p.Name, ours, match.Renumber(ours, theirs.After))
	step.Printed = theirs.Printed
	return step, nil
}
