package history

import (
	"slices"

	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/rewrite"
)

// Rewrite is one unit of a step's work: a pattern applied, a cluster formed.
type Rewrite struct {
	Name string
	// Matched are the ops that it started from.
	Matched, Made, Erased, Moved, Modified []ir.ID
	// Attrs are the attributes that it set or removed. A new op has those set in which it differs from its origin.
	Attrs []AttrChange
}

// Decline is a check that looked at an op and left it alone.
type Decline struct {
	Op            ir.ID
	Check, Reason string
}

// Details is all that a step tells when it is run again.
type Details struct {
	Rewrites []Rewrite
	// Declines has each reason once, in the order in which it was first given.
	Declines []Decline
	step     *Step
	// otherwise holds the reasons that also stand for the ops inside theirs.
	otherwise map[ir.ID]Decline
	targets   []ir.ID
	// names and origins are those of all ops, also of those that lived only during the step.
	names   map[ir.ID]string
	origins map[ir.ID]ir.ID
}

// Details runs the step again to list its rewrites and its reasons for declining. Keep the answer; it costs a run.
func (s *Step) Details() *Details {
	if s.apply == nil {
		return &Details{step: s}
	}
	program := s.Before.Thaw()
	details := &Details{step: s, otherwise: map[ir.ID]Decline{}, names: map[ir.ID]string{}, origins: map[ir.ID]ir.ID{}}
	if s.Pass != nil {
		details.targets = ir.Map(s.Pass.Targets(program.Root()), (*ir.Op).ID)
	}
	d := &detailer{Details: details, attrs: map[ir.ID]ir.Attrs{}}
	for op := range program.Root().Walk() {
		d.attrs[op.ID()], d.names[op.ID()] = op.Attrs(), op.Name()
	}
	r := &recorder{lineage: newLineage(s.Before), details: d}
	_ = r.run(program, s.apply) // the step has this error already
	details.Declines = d.declines.Items()
	return details
}

// Name returns the name of an op that the step found or made.
func (d *Details) Name(op ir.ID) string { return d.names[op] }

// Replay returns the IR before and after one rewrite, counted from 0. In the middle of a pass it need not be valid.
func (s *Step) Replay(index int) (before, after *ir.Snapshot) {
	if s.apply == nil {
		return s.Before, s.After
	}
	program := s.Before.Thaw()
	r := &recorder{lineage: newLineage(s.Before)}
	r.betweenRewrites = func() {
		if r.count == index && before == nil {
			before = program.Freeze()
		} else if r.count == index+1 && after == nil {
			after = program.Freeze()
		}
	}
	r.betweenRewrites()
	_ = r.run(program, s.apply) // the step has this error already
	r.betweenRewrites()
	if before == nil || after == nil {
		return s.After, s.After
	}
	return before, after
}

// recorder listens to one run of a step, and cuts its changes into rewrites.
type recorder struct {
	lineage         lineage
	count           int
	name            string
	matched         []*ir.Op
	begun           bool // the current rewrite has changed something
	details         *detailer
	betweenRewrites func()
	remarks         []Remark
}

func (r *recorder) run(program *ir.Program, apply func(*ir.Program, rewrite.Trace) error) error {
	defer program.Listen(r.notice)()
	trace := rewrite.Trace{OnRewrite: r.announce}
	trace.OnRemark = func(op *ir.Op, text string) { r.remarks = append(r.remarks, Remark{op.ID(), text}) }
	if r.details != nil {
		trace.OnDecline = func(op *ir.Op, check, reason string) { r.details.declines.Add(Decline{op.ID(), check, reason}) }
		trace.OnOtherwise = func(op *ir.Op, check, reason string) {
			r.details.otherwise[op.ID()] = Decline{op.ID(), check, reason}
		}
	}
	return apply(program, trace)
}

func (r *recorder) announce(name string, matched []*ir.Op) {
	if r.begun && r.betweenRewrites != nil {
		r.betweenRewrites()
	}
	r.name, r.matched, r.begun = name, append(r.matched[:0], matched...), false
}

func (r *recorder) notice(event ir.Event) {
	if !r.begun {
		if r.begun, r.count = true, r.count+1; r.details != nil {
			r.details.begin(r.name, r.matched)
		}
	}
	if r.lineage.notice(event); r.details != nil {
		r.details.notice(event)
	}
}

type detailer struct {
	*Details
	declines ir.Set[Decline]
	attrs    map[ir.ID]ir.Attrs // as last seen
	told     map[*ir.Op]uint8   // a bit for each kind of event that the current rewrite has listed
}

func (d *detailer) begin(name string, matched []*ir.Op) {
	matched = slices.DeleteFunc(slices.Clone(matched), func(op *ir.Op) bool { return op == nil })
	d.Rewrites = append(d.Rewrites, Rewrite{Name: name, Matched: ir.Map(matched, (*ir.Op).ID)})
	d.told = map[*ir.Op]uint8{}
}

func (d *detailer) notice(event ir.Event) {
	r, op := &d.Rewrites[len(d.Rewrites)-1], event.Op
	isNew := d.told[op]&(1<<ir.Inserted) != 0
	list := func(ids *[]ir.ID, op *ir.Op) {
		if d.told[op]&(1<<event.Kind) == 0 {
			*ids = append(*ids, op.ID())
		}
		d.told[op] |= 1 << event.Kind
	}
	switch {
	case event.Kind == ir.Inserted:
		for inner := range op.Walk() {
			if _, known := d.attrs[inner.ID()]; !known {
				list(&r.Made, inner)
				d.adopt(r, inner)
			}
		}
	case event.Kind == ir.Erased:
		list(&r.Erased, op)
	case event.Kind == ir.Moved && !isNew:
		list(&r.Moved, op)
	case event.Kind == ir.Modified:
		if !isNew {
			list(&r.Modified, op)
		}
		r.Attrs = appendAttrChanges(r.Attrs, op.ID(), d.attrs[op.ID()], op.Attrs())
	}
	d.attrs[op.ID()] = op.Attrs()
}

// adopt takes note of an op that a rewrite has made.
func (d *detailer) adopt(r *Rewrite, op *ir.Op) {
	id := op.ID()
	for _, change := range AttrChanges(id, d.attrs[op.Origin()], op.Attrs()) {
		if change.New != nil {
			r.Attrs = append(r.Attrs, change)
		}
	}
	d.attrs[id], d.names[id], d.origins[id] = op.Attrs(), op.Name(), op.Origin()
}
