package tpu

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/passlens/passlens/core/analysis"
	"github.com/passlens/passlens/core/dialect/executor"
	"github.com/passlens/passlens/core/dialect/funcs"
	"github.com/passlens/passlens/core/dialect/tf"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
	"github.com/passlens/passlens/core/passes/shape"
	"github.com/passlens/passlens/core/tensor"
)

// estimator walks a program once, and costs each op from its types.
type estimator struct {
	*ledger
	roles
	spmd
	snapshot *ir.Snapshot
	core     []*Device
	// calling holds the functions that the walk is in.
	calling map[*ir.Op]bool
	// live has the results whose uses the walk has yet to pass, and aliases those that are in the memory of others.
	live                     map[*ir.Value]*liveResult
	aliases                  map[*ir.Value][]*ir.Value
	loops, branches, dynamic int
	exchanges, onHost        int
	opaque                   int
	visits                   int
}

// walkPlace is where the walk is.
type walkPlace struct {
	symbols *analysis.Symbols
	// site stands for the ops of a foreign module.
	site *ir.Op
	// times is how often the ops run, and sharers the number of cores that share their work.
	times   float64
	sharers int
}

// maxVisits stops a walk through functions that each call the next several times.
const maxVisits = 10_000_000

// Estimate costs a function from its shapes, without computing it: as if it ran on one core, or for a program of XLA's
// the share of one. The report has no results, and its Caveats say what the shapes left open.
func Estimate(snapshot *ir.Snapshot, options Options) (*Report, error) {
	program := snapshot.Thaw()
	main, err := function(program.Root(), options.Function)
	if err != nil {
		return nil, err
	}
	if err := shape.Infer(program.Root()); err != nil {
		return nil, err
	}
	e := estimator{
		ledger: newLedger(options.Chip), roles: newRoles(), snapshot: snapshot,
		calling: map[*ir.Op]bool{}, live: map[*ir.Value]*liveResult{}, aliases: map[*ir.Value][]*ir.Value{},
	}
	if e.spmd, err = spmdOf(program.Root()); err != nil {
		return nil, err
	}
	at := walkPlace{symbols: analysis.SymbolsOf(program.Root()), times: 1, sharers: int(e.grid.Partitions)}
	if e.isPartitioned {
		at.sharers = 1
	}
	if e.grid.Size() > 1 {
		e.note(fmt.Sprintf("the figures are those of one of the %d cores", e.grid.Size()))
	}
	e.core = e.coresOf(singleCore, 0)
	e.core[0].liveBytes = totalBytes(flat(shapesOf(main.Body().Args())...), paddedBytes) / int64(at.sharers)
	if err := e.walk(main, at); err != nil {
		return nil, err
	}
	e.caveat(e.loops, "loops are counted as one iteration")
	e.caveat(e.branches, "conditionals are counted with all their branches")
	e.caveat(e.dynamic, "ops have a result whose shape is not known; an unknown dimension is counted as 1")
	if e.isXLA {
		e.caveat(e.exchanges, "sends, receives and feeds are left out")
	} else {
		e.caveat(e.exchanges, "collectives and transfers to and from the host are left out")
	}
	e.caveat(e.opaque, "custom calls are counted by the bytes of their operands and results alone, so their work is left out")
	e.caveat(e.onHost, "ops that run on the host are counted as if on the core")
	return e.close(program.Root()), nil
}

func (e *estimator) caveat(count int, what string) {
	if count > 0 {
		e.report.Caveats = append(e.report.Caveats, fmt.Sprintf("%s (%d)", what, count))
	}
}

// walk costs everything in a function.
func (e *estimator) walk(fn *ir.Op, at walkPlace) error {
	if e.calling[fn] {
		return nil
	}
	e.calling[fn] = true
	defer delete(e.calling, fn)
	return e.walkInside(fn, at)
}

// walkInside costs the regions of an op, or else what it calls.
func (e *estimator) walkInside(op *ir.Op, at walkPlace) error {
	for _, region := range op.Regions() {
		for _, block := range region.Blocks() {
			for inner := range block.Ops() {
				if err := e.visit(inner, at); err != nil {
					return err
				}
			}
		}
	}
	if len(op.Regions()) > 0 {
		return nil
	}
	for _, callee := range at.symbols.Referenced(op) {
		if err := e.walk(callee, at); err != nil {
			return err
		}
	}
	return nil
}

func (e *estimator) visit(op *ir.Op, at walkPlace) (err error) {
	if e.visits++; e.visits > maxVisits {
		return cmp.Or(at.site, op).Errorf("is reached after more than %d ops, which is too many to estimate", maxVisits)
	}
	r := e.roleOf(op)
	if r.isLocal && e.grid.Partitions > 1 {
		at.sharers = e.sharersAt(r, op, at.sharers)
	}
	switch {
	case op.Has(ir.Loop):
		turns, isKnown := e.tripCount(op, at.symbols)
		if isKnown {
			at.times *= turns
		} else {
			e.loops++
		}
	case op.Is(executor.LoopCond):
		e.loops++
	case op.Has(ir.Chooses):
		e.branches++
	case op.Is("tf._TPUCompileMlir"):
		err = e.walkCompiled(op, at)
	case op.Is(xlaCallModule) && namedEntry(op) == nil:
		err = e.walkCalledModule(op, at)
	case r.exchange != "":
		err = e.exchange(r, op, at)
	case r.exchanges:
		e.exchanges++
	case r.run != nil || isStructure(op):
	case opspec.Of(op).Eval == nil:
		err = noCost(op, at.site)
	case !r.runsOthers || r.fuses:
		e.cost(op, at)
		if r.in != nil && r.in.IsOpaque() || op.Is("tfl.custom") {
			e.opaque++
		}
	}
	if e.isXLA && op.NumResults() > 0 && !slices.ContainsFunc(op.Results(), e.isLive) {
		e.passOn(op)
	}
	e.passUses(op)
	if err != nil || r.applies || r.fuses {
		return err
	}
	return e.walkInside(op, at)
}

// isStructure reports whether an op only holds other ops or passes values on.
func isStructure(op *ir.Op) bool {
	return op.Has(ir.Terminator) || op.Dialect() == "tf_executor" ||
		op.Is(funcs.Func, "tf.TPUReplicatedInput", "tf.TPUReplicatedOutput")
}

func noCost(op, site *ir.Op) error {
	if site != nil {
		return site.Errorf("holds a program in which '%s' op has no cost in the simulator", op.Name())
	}
	return op.Errorf("has no cost in the simulator, so the program's time cannot be estimated")
}

// runsOnHost reports whether the IR places op on the host.
func runsOnHost(op *ir.Op) bool {
	for at := op; at != nil; at = at.Parent() {
		if at.HasAttr(tf.OutsideAttr) || isHost(tf.Device(at)) {
			return true
		}
	}
	return false
}

func (e *estimator) walkCompiled(compile *ir.Op, at walkPlace) error {
	root, foreign, err := compiledModule(e.snapshot, compile)
	if err != nil {
		return err
	}
	main, err := entryFunction(root)
	if err != nil {
		return compile.Errorf("holds a program without a function @main")
	}
	at.symbols, at.site = analysis.SymbolsOf(root), nil
	if foreign {
		at.site = compile
	}
	return e.walk(main, at)
}

func (e *estimator) cost(op *ir.Op, at walkPlace) {
	inputs := shapesOf(op.Operands())
	for i, operand := range op.Operands() {
		if tf.IsResource(operand.Type()) {
			inputs[i] = tf.Handle(&tensor.Variable{Value: inputs[i]})
		}
	}
	w, costs := workOf(op, inputs, shapesOf(op.Results()))
	if !costs {
		return
	}
	if slices.ContainsFunc(flatTypes(op.ResultTypes()...), func(t *ir.Type) bool { return !t.IsStatic() }) {
		e.dynamic++
	}
	if runsOnHost(op) {
		e.onHost++
	}
	if at.sharers > 1 {
		e.note(unpartitionedCaveat)
	}
	e.charge(op, at, e.shared(w, at.sharers, at.times))
	e.holdResults(op, at)
}

// charge books all runs of an op as one event.
func (e *estimator) charge(op *ir.Op, at walkPlace, event Event) {
	event.Op, event.Name = cmp.Or(at.site, op).ID(), op.Name()
	event.Duration *= at.times
	e.book(e.core, 0, event)
}

// shapeOf returns a tensor without elements for a value, or for the variable that it refers to.
func shapeOf(v *ir.Value) *tensor.Tensor {
	t := v.Type()
	if subtypes := tf.Subtypes(t); len(subtypes) == 1 {
		t = subtypes[0]
	}
	return shaped(t)
}

func shapesOf(values []*ir.Value) []*tensor.Tensor { return ir.Map(values, shapeOf) }
