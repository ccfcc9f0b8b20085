package tpu

import (
	"cmp"
	"slices"

	"github.com/passlens/passlens/core/analysis"
	"github.com/passlens/passlens/core/dialect/funcs"
	"github.com/passlens/passlens/core/dialect/sdy"
	"github.com/passlens/passlens/core/dialect/tf"
	"github.com/passlens/passlens/core/dialect/xla"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/passes/shape"
	shardings "github.com/passlens/passlens/core/sharding"
)

// Reshard is the Kind of a [Transit] for which XLA has yet to choose collectives.
const Reshard Exchange = "reshard"

// Transit is a collective or a reshard in a program's text.
type Transit struct {
	Op   *ir.Op
	Kind Exchange
	// Bytes are those of one device, or -1 if they are not known.
	Bytes int64
	// Devices is the number that work together, or 0 if it is not known.
	Devices int
	// Groups lists them if the op does; for a permute it has the pairs. Axes are those of a mesh that they lie along.
	Groups [][]int64
	Axes   []shardings.Axis
	// From and To are the shardings of a reshard, of which From may be nil. Like is the collective that it comes down to.
	From, To *shardings.Sharding
	Like     Exchange
	// Microseconds is the estimate for one run of the op, or -1.
	Microseconds float64
	Repeats
}

// Repeats says how often an op runs.
type Repeats struct {
	// Runs counts calls, and the turns of loops for which they are known. Any other loop counts as one turn.
	Runs float64
	// InLoop says that a loop is around the op or a call of it, and Uncounted that its turns are not known.
	InLoop, Uncounted bool
}

// Total is the time of all runs, or negative if it is not known.
func (t Transit) Total() float64 {
	if t.Microseconds < 0 {
		return -1
	}
	return t.Microseconds * t.Runs
}

// trafficLister finds the transits of one module.
type trafficLister struct {
	roles
	survey  *sdy.Survey
	symbols *analysis.Symbols
	grid    xla.Grid
	uses    map[string][]analysis.SymbolUse
	repeats map[*ir.Op]Repeats
	moves   map[[2]*shardings.Sharding]move
	// parties has the Groups, Devices and Axes that collectives of XLA have in common.
	parties map[partyKey]Transit
	// replicas is the number that a TensorFlow program states, or 0.
	replicas int
	// hasEntry says that some function is public, so that a private one runs only if it is called.
	hasEntry bool
}

// Traffic lists the collectives and reshards of a program, the dearest on a chip first. An asynchronous pair is listed
// by its start.
func Traffic(snapshot *ir.Snapshot, survey *sdy.Survey, chip *Chip) []Transit {
	root := snapshot.Thaw().Root()
	transits := transitsIn(root, snapshot, survey, 0)
	// TensorFlow's graphs come without shapes.
	lacksShape := func(t Transit) bool { return t.Bytes < 0 && tf.Owns(t.Op) }
	if slices.ContainsFunc(transits, lacksShape) && shape.Infer(root) == nil {
		transits = transitsIn(root, snapshot, survey, 0)
	}
	for i, t := range transits {
		transits[i].Microseconds = -1
		if t.Bytes >= 0 && t.Devices > 0 {
			transits[i].Microseconds = chip.CollectiveTime(cmp.Or(t.Like, t.Kind), t.Bytes, t.Devices)
		}
	}
	slices.SortStableFunc(transits, func(a, b Transit) int {
		return cmp.Or(cmp.Compare(b.Total(), a.Total()), cmp.Compare(b.Bytes, a.Bytes))
	})
	return transits
}

func transitsIn(module *ir.Op, snapshot *ir.Snapshot, survey *sdy.Survey, replicas int) (transits []Transit) {
	l := &trafficLister{
		roles: newRoles(), survey: survey, grid: gridOf(module.Attrs()), replicas: cmp.Or(replicasIn(module), replicas),
		symbols: analysis.SymbolsOf(module),
		uses:    map[string][]analysis.SymbolUse{}, repeats: map[*ir.Op]Repeats{},
		moves: map[[2]*shardings.Sharding]move{}, parties: map[partyKey]Transit{},
	}
	for op := range module.Walk() {
		l.hasEntry = l.hasEntry || op.Is(funcs.Func) && ir.IsPublic(op)
		for _, use := range analysis.OwnSymbolUses(op) {
			l.uses[use.Reference.Str()] = append(l.uses[use.Reference.Str()], use)
		}
	}
	for op := range module.Walk() {
		found := l.reshardsOf(op)
		if t, isCollective := l.collective(op); isCollective {
			found = append(found, t)
		}
		for _, t := range found {
			t.Op, t.Repeats = op, l.repeatsOf(op)
			if t.Runs > 0 {
				transits = append(transits, t)
			}
		}
		if snapshot.Embedded(op.Attr("mlir_module")) != nil {
			compiled, _, _ := compiledModule(snapshot, op) // Only one that came as text can fail.
			transits = append(transits, transitsIn(compiled, snapshot, survey, l.replicas)...)
		}
	}
	return transits
}

// repeatsOf goes outward through regions and callers.
func (l *trafficLister) repeatsOf(op *ir.Op) Repeats {
	r, isKnown := l.repeats[op]
	if isKnown {
		return r
	}
	l.repeats[op] = Repeats{} // A function may call itself.
	uses := l.uses[ir.SymbolName(op)]
	for _, use := range uses {
		each := l.repeatsInside(use.User)
		r = Repeats{r.Runs + each.Runs, r.InLoop || each.InLoop, r.Uncounted || each.Uncounted}
	}
	switch {
	case len(uses) > 0 || l.hasEntry && !ir.IsPublic(op):
	case op.Parent() != nil:
		r = l.repeatsInside(op.Parent())
	default:
		r.Runs = 1
	}
	l.repeats[op] = r
	return r
}

// repeatsInside is for what an op holds or calls.
func (l *trafficLister) repeatsInside(op *ir.Op) Repeats {
	r := l.repeatsOf(op)
	if !op.Has(ir.Loop) {
		return r
	}
	if turns, isKnown := l.tripCount(op, l.symbols); isKnown {
		return Repeats{r.Runs * turns, true, r.Uncounted}
	}
	return Repeats{r.Runs, true, true}
}

// localBytes sums up the bytes that some values take on one device. It gives -1 if a shape is not known.
func (l *trafficLister) localBytes(values []*ir.Value) int64 {
	return bytesOfTypes(ir.Map(values, func(v *ir.Value) *ir.Type {
		return cmp.Or(l.survey.Of(v.ID()).LocalType(v.Type()), v.Type())
	}))
}

func bytesOfTypes(types []*ir.Type) (sum int64) {
	for _, t := range types {
		bytes := int64(-1)
		if t.Kind() == ir.TupleKind {
			bytes = bytesOfTypes(t.Params())
		} else if t.IsStatic() {
			bytes = plainBytes(shaped(t))
		}
		if bytes < 0 {
			return -1
		}
		sum += bytes
	}
	return sum
}
