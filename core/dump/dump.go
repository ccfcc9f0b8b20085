package dump

import (
	"slices"
	"strings"

	"github.com/passlens/passlens/core/aside"
	"github.com/passlens/passlens/core/history"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/match"
	"github.com/passlens/passlens/core/pass"
)

// maxEagerOps is the most ops, over all its steps, of a dump that is at hand as a whole without being asked for.
const maxEagerOps = 40_000

// Dump is a [history.Run] over an index of passes, whose IR is parsed when it is asked for.
type Dump struct {
	Passes []Pass
	caveat string
	// said has, for each step, what the log says of it besides its IR.
	said []*aside.Pass
	// whole is nil until every step has been parsed. isLarge is set once that is known to be costly.
	whole   *history.Timeline
	isLarge bool

	numberer match.Numberer
	// latest was opened last; a step far from all that are open takes its IDs from there.
	latest     *ir.Snapshot
	latestStep int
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
	step          *history.Step
}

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
		Said: d.said[n],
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
	if n == 0 {
		input := d.Step(1).Before
		step := history.NewStep(history.InputName, input, input)
		step.Printed, step.Err = new(d.Heading(0)), d.Passes[0].before.err
		return step
	}
	p := &d.Passes[n-1]
	before, after := d.readable(n-1), p.after
	if before.snapshot == nil && after.snapshot != nil {
		d.open(before, after.snapshot)
	}
	if !d.open(after, before.snapshot) {
		after = before
	}
	if before.snapshot == nil {
		before = after
	}
	if after.snapshot == nil {
		after = &state{snapshot: d.numberer.Renumber(nil, emptyModule())}
		before = after
	}
	if before != after && !slices.Contains(before.links, after.snapshot) && !slices.Contains(after.links, before.snapshot) {
		d.link(after, after.snapshot, before.snapshot)
	}
	d.latest, d.latestStep = after.snapshot, n
	if p.step == nil || p.step.Before != before.snapshot || p.step.After != after.snapshot {
		p.step = match.NewStep(p.Name, before.snapshot, after.snapshot)
		p.step.Printed, p.step.Unprinted = new(d.Heading(n)), p.Unprinted
		if p.step.Err = p.after.err; p.failed {
			p.step.Err = &ir.Error{Pos: ir.Pos{Line: 1, Col: 1}, Op: culprit(after.snapshot, p.Problem), Message: p.Problem}
		}
	}
	return p.step
}

// readable opens the state before Passes[i], or the latest earlier one that can be read. If none can, the state that it
// returns has no snapshot.
func (d *Dump) readable(i int) *state {
	neighbour := d.Passes[i].after.snapshot
	for ; ; i-- {
		if s := d.Passes[i].before; d.open(s, neighbour) || i == 0 {
			return s
		}
	}
}

// open parses a state if that has not been done, and reports whether it has a snapshot.
func (d *Dump) open(s *state, neighbour *ir.Snapshot) bool {
	if s.snapshot == nil && s.err == nil {
		var parsed *ir.Snapshot
		if parsed, s.err = s.parse(); s.err == nil {
			if neighbour == nil {
				neighbour = d.latest
			}
			d.link(s, parsed, neighbour)
		}
	}
	return s.err == nil
}

func (d *Dump) link(s *state, content, neighbour *ir.Snapshot) {
	s.snapshot, s.links = d.numberer.Renumber(neighbour, content), []*ir.Snapshot{neighbour}
}

func emptyModule() *ir.Snapshot {
	module := ir.NewOp(ir.State{Def: ir.Lookup("builtin.module")})
	module.AddRegion().AddBlock()
	return ir.NewProgram(module).Freeze()
}

// culprit returns the op that a diagnostic names, if there is only one of that name; otherwise 0.
func culprit(snapshot *ir.Snapshot, diagnostics string) (op ir.ID) {
	quoted, _, _ := strings.Cut(diagnostics, "' op ")
	name := quoted[strings.LastIndexByte(quoted, '\'')+1:]
	for node := range snapshot.Root.Walk() {
		if node.Name() == name {
			if op != 0 {
				return 0
			}
			op = node.ID
		}
	}
	return op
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
	d.isLarge = ops*changed > maxEagerOps
	if d.isLarge {
		return nil
	}
	return d.Whole()
}

// Whole parses every step. An op has one ID through all of them, which is the one that it had in the step that was
// last asked for.
func (d *Dump) Whole() *history.Timeline {
	if d.whole != nil {
		return d.whole
	}
	from := max(d.latestStep, 1)
	steps := make([]*history.Step, len(d.Passes)+1)
	steps[from] = d.Step(from)
	follow := func(s *state, neighbour *ir.Snapshot) *ir.Snapshot {
		if !d.open(s, neighbour) {
			return neighbour
		}
		if s.snapshot != neighbour && !slices.Contains(s.links, neighbour) {
			d.link(s, s.snapshot, neighbour)
		}
		return s.snapshot
	}
	for n := from + 1; n < len(steps); n++ {
		follow(d.Passes[n-1].after, follow(d.Passes[n-1].before, steps[n-1].After))
		steps[n] = d.Step(n)
	}
	for n := from - 1; n > 0; n-- {
		follow(d.Passes[n-1].before, follow(d.Passes[n-1].after, steps[n+1].Before))
		steps[n] = d.Step(n)
	}
	steps[0] = d.Step(0)
	d.whole = &history.Timeline{Steps: steps}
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
