package tpu

import (
	"fmt"
	"slices"

	"github.com/passlens/passlens/core/analysis"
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
	snapshot *ir.Snapshot
	handlers handlers
	core     []*Device
	// calling holds the functions that the walk is in.
	calling map[*ir.Op]bool
	// readers counts the uses of each live result that the walk has yet to pass.
	readers                  map[*ir.Value]int
	loops, branches, dynamic int
	exchanges, onHost        int
	visits                   int
}

// maxVisits stops a walk through functions that each call the next several times.
const maxVisits = 10_000_000

// Estimate costs a function from its shapes, as if it ran on one core, without computing it. The report has no
// results, and its Caveats say what the shapes left open.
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
		ledger: newLedger(options.Chip), snapshot: snapshot, handlers: allHandlers(),
		calling: map[*ir.Op]bool{}, readers: map[*ir.Value]int{},
	}
	e.core = e.coresOf(singleCore, 0)
	e.core[0].liveBytes = totalBytes(shapesOf(main.Body().Args()), paddedBytes)
	if err := e.walk(analysis.SymbolsOf(program.Root()), main, nil); err != nil {
		return nil, err
	}
	e.caveat(e.loops, "loops are counted as one iteration")
	e.caveat(e.branches, "conditionals are counted with all their branches")
	e.caveat(e.dynamic, "ops have a result whose shape is not known; an unknown dimension is counted as 1")
	e.caveat(e.exchanges, "collectives and transfers to and from the host are left out")
	e.caveat(e.onHost, "ops that run on the host are counted as if on the core")
	return e.close(program.Root()), nil
}

func (e *estimator) caveat(count int, what string) {
	if count > 0 {
		e.report.Caveats = append(e.report.Caveats, fmt.Sprintf("%s (%d)", what, count))
	}
}

// walk costs everything in a function. If that is in a foreign module, site stands for its ops.
func (e *estimator) walk(symbols *analysis.Symbols, fn, site *ir.Op) error {
	if e.calling[fn] {
		return nil
	}
	e.calling[fn] = true
	defer delete(e.calling, fn)
	for op := range fn.Walk() {
		blamed := op
		if site != nil {
			blamed = site
		}
		if e.visits++; e.visits > maxVisits {
			return blamed.Errorf("is reached after more than %d ops, which is too many to estimate", maxVisits)
		}
		handler, isHandled := e.handlers[op.Name()]
		switch {
		case op.Has(ir.Loop):
			e.loops++
		case op.Has(ir.Chooses):
			e.branches++
		case op.Is("tf._TPUCompileMlir"):
			if err := e.walkCompiled(op); err != nil {
				return err
			}
		case handler.exchanges:
			e.exchanges++
		case isHandled || isStructure(op):
		case opspec.Of(op).Eval == nil:
			return noCost(op, site)
		case !runsOthers(op):
			e.cost(op, blamed)
		}
		e.passUses(op)
		if len(op.Regions()) > 0 {
			continue
		}
		for _, callee := range symbols.Referenced(op) {
			if err := e.walk(symbols, callee, site); err != nil {
				return err
			}
		}
	}
	return nil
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

func (e *estimator) walkCompiled(compile *ir.Op) error {
	root, foreign, err := compiledModule(e.snapshot, compile)
	if err != nil {
		return err
	}
	main, err := entryFunction(root)
	if err != nil {
		return compile.Errorf("holds a program without a function @main")
	}
	if !foreign {
		compile = nil
	}
	return e.walk(analysis.SymbolsOf(root), main, compile)
}

func (e *estimator) cost(op, blamed *ir.Op) {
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
	if slices.ContainsFunc(op.ResultTypes(), func(t *ir.Type) bool { return !t.IsStatic() }) {
		e.dynamic++
	}
	if runsOnHost(op) {
		e.onHost++
	}
	event := e.shared(w, 1)
	event.Op, event.Name = blamed.ID(), op.Name()
	e.book(e.core, 0, event)
	for _, result := range op.Results() {
		e.hold(result)
	}
}

// hold counts a result as alive until the walk has passed its uses. Those of an island's result are the ones that count.
func (e *estimator) hold(result *ir.Value) {
	core, bytes := e.core[0], paddedBytes(shapeOf(result))
	core.PeakBytes = max(core.PeakBytes, core.liveBytes+bytes)
	if user := result.OnlyUser(); user.Is("tf_executor.yield") {
		result = user.Parent().Result(result.Uses()[0].Index)
	}
	if uses := len(result.Uses()); uses > 0 {
		e.readers[result], core.liveBytes = uses, core.liveBytes+bytes
	}
}

func (e *estimator) passUses(op *ir.Op) {
	for _, operand := range op.Operands() {
		if e.readers[operand] > 1 {
			e.readers[operand]--
		} else if e.readers[operand] == 1 {
			delete(e.readers, operand)
			e.core[0].liveBytes -= paddedBytes(shapeOf(operand))
		}
	}
}

// shapeOf returns a tensor without elements for a value, or for the variable that it refers to.
func shapeOf(v *ir.Value) *tensor.Tensor {
	t := v.Type()
	if subtypes := tf.Subtypes(t); len(subtypes) == 1 {
		t = subtypes[0]
	}
	return &tensor.Tensor{Elem: t.Elem(), Shape: ir.Map(t.Shape(), func(size int64) int64 { return max(size, -size) })}
}

func shapesOf(values []*ir.Value) []*tensor.Tensor { return ir.Map(values, shapeOf) }
