// Package shape has tf-shape-inference. The rules for single ops are in their specs.
package shape

import (
	"strconv"
	"strings"

	"github.com/passlens/passlens/core/analysis"
	"github.com/passlens/passlens/core/dialect/funcs"
	"github.com/passlens/passlens/core/dialect/tf"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/pass"
	"github.com/passlens/passlens/core/rewrite"
)

const defaultSweeps = 10

var Inference = pass.Pass{
	Name: "tf-shape-inference", Class: "TensorFlowShapeInferencePass", On: pass.Module, Run: run,
	Summary: "Work out the shapes of tensors",
	Doc: `Gives each result the most precise type that follows from its operands, through loops, branches and calls. Constants
		are evaluated on the side, since a shape is often computed, but no op is replaced. XLA compiles only static shapes, and
		an imported graph has almost none. A module without tf.versions is left alone.`,
	Options: []pass.Option{
		{Name: "max-iterations", Kind: pass.IntOption, Default: strconv.Itoa(defaultSweeps), Help: "Sweeps over a function before the pass gives up"},
		{Name: "input-arg-shapes", Help: "Shapes for the arguments of @main, such as 8,224,224,3:8"},
		{Name: "ops-to-skip", Kind: pass.ListOption, Help: "Names of ops whose results stay as they are"},
		{Name: "enable-stablehlo-propagation", Kind: pass.BoolOption, Default: "false", Help: "Accepted; StableHLO modules in attributes are not refined"},
	},
	Example: `
module attributes {tf.versions = {producer = 2129 : i32}} {
  func.func @main(%x: tensor<4x6xf32>, %w: tensor<6x8xf32>) -> tensor<*xf32> {
    %0 = "tf.MatMul"(%x, %w) {transpose_a = false, transpose_b = false} : (tensor<4x6xf32>, tensor<6x8xf32>) -> tensor<*xf32>
    %flat = "tf.Const"() {value = dense<-1> : tensor<1xi32>} : () -> tensor<1xi32>
    %1 = "tf.Reshape"(%0, %flat) : (tensor<*xf32>, tensor<1xi32>) -> tensor<*xf32>
    return %1 : tensor<*xf32>
  }
}`,
}

// inference is the state of the pass over one module.
type inference struct {
	*rewrite.Trace
	symbols *analysis.Symbols
	sweeps  int
	skipped ir.Set[string]
	// needsAttrs gives up where TensorFlow does for want of an attribute, though that has a default.
	needsAttrs bool
	// callers lists the ops that refer to each function, once for each reference.
	callers map[*ir.Op][]*ir.Op
	// known holds the values that have been evaluated.
	known map[*ir.Value]*ir.Attr
	// notesCopies says that known also has the copies of constants, so that no chain of them need be followed.
	notesCopies bool
	// queue holds the functions that are still to be visited, and active those that are being visited.
	queue          []*ir.Op
	queued, active map[*ir.Op]bool
	err            error
}

func run(c *pass.Context, module *ir.Op) error {
	if module.Attr("tf.versions").Get("producer") == nil {
		c.Otherwise(module, "refine types", "the module has no tf.versions with a producer")
		return nil
	}
	n := newInference(c.Trace, module)
	n.needsAttrs = true
	n.sweeps = int(c.Int("max-iterations"))
	n.skipped.AddAll(c.List("ops-to-skip")...)
	if text := c.String("input-arg-shapes"); text != "" {
		if err := specialize(module, n.symbols.Lookup("main"), text); err != nil {
			return err
		}
	}
	err := n.inferModule()
	if err == nil && c.OnOtherwise != nil {
		n.explain(module)
	}
	return err
}

// Infer refines the types in a module, whether or not it has tf.versions.
func Infer(module *ir.Op) error { return newInference(&rewrite.Trace{}, module).inferModule() }

func newInference(trace *rewrite.Trace, module *ir.Op) *inference {
	n := &inference{
		Trace: trace, symbols: analysis.SymbolsOf(module), sweeps: defaultSweeps, callers: map[*ir.Op][]*ir.Op{},
		known: map[*ir.Value]*ir.Attr{}, queued: map[*ir.Op]bool{}, active: map[*ir.Op]bool{},
	}
	for op := range module.Walk() {
		for _, use := range analysis.OwnSymbolUses(op) {
			if fn := n.symbols.Resolve(use.Reference); fn != nil {
				n.callers[fn] = append(n.callers[fn], op)
			}
		}
	}
	return n
}

func (n *inference) inferModule() error {
	if main := n.symbols.Lookup("main"); main.Is(funcs.Func) {
		n.enqueue(main)
	}
	for _, fn := range funcs.In(n.symbols.Module()) {
		n.enqueue(fn)
	}
	for visits := 4 * len(n.queue); len(n.queue) > 0 && visits >= 0 && n.err == nil; visits-- {
		fn := n.queue[0]
		if !n.inferFunction(fn) && n.err == nil {
			return fn.Errorf("has shapes that still change after %d sweeps", n.sweeps)
		}
		n.queue, n.queued[fn] = n.queue[1:], false
	}
	return n.err
}

func (n *inference) enqueue(fn *ir.Op) {
	if fn != nil && !n.queued[fn] {
		n.queue, n.queued[fn] = append(n.queue, fn), true
	}
}

// inferFunction refines a function's body and results, and reports whether they came to rest.
func (n *inference) inferFunction(fn *ir.Op) bool {
	if fn.Body() == nil || n.active[fn] {
		return true
	}
	n.active[fn] = true
	defer delete(n.active, fn)
	settled := n.inferRegion(fn.Region(0))
	n.inferResults(fn)
	return settled
}

// inferRegion sweeps over a region until nothing changes, and reports whether it got there.
func (n *inference) inferRegion(region *ir.Region) bool {
	for range n.sweeps {
		changed := false
		for op := range region.WalkPost() {
			changed = n.err == nil && n.inferOp(op) || changed
		}
		if !changed {
			return true
		}
	}
	return false
}

// inferResults gives a function the types of what it returns, less the casts that only hide a shape.
func (n *inference) inferResults(fn *ir.Op) {
	var returns []*ir.Op
	for _, block := range fn.Region(0).Blocks() {
		if block.Last().Is(funcs.Return) {
			returns = append(returns, block.Last())
		}
	}
	if len(returns) != 1 {
		return
	}
	n.Rewrite("refine the function's results", fn)
	for i, returned := range returns[0].Operands() {
		cast := returned.Def()
		if !cast.Is("tf.Cast", "tensor.cast") {
			continue
		}
		source := cast.Operand(0)
		if refined := tf.Meet(returned.Type(), source.Type()); refined != returned.Type() {
			if tf.DropSubtypes(source.Type().Elem()) != tf.DropSubtypes(refined.Elem()) {
				source = tf.CastTo(ir.Before(returns[0]), source, refined)
			}
			if returns[0].SetOperand(i, source); cast.Unused() {
				cast.Erase()
			}
		}
	}
	before := funcs.Type(fn)
	if funcs.SetType(fn, ir.TypesOf(fn.Body().Args()), returns[0].OperandTypes()); funcs.Type(fn) != before {
		for _, caller := range n.callers[fn] {
			n.enqueue(caller.Enclosing(funcs.Func))
		}
	}
}

// specialize gives the arguments of main the shapes in a text like "8,224,224,3:8".
func specialize(module, main *ir.Op, text string) error {
	texts := strings.Split(text, ":")
	if !main.Is(funcs.Func) || main.Body() == nil || len(texts) != len(main.Body().Args()) {
		return module.Errorf("needs a function @main with the %d arguments that input-arg-shapes describes", len(texts))
	}
	for i, argument := range main.Body().Args() {
		var dims []int64
		for field := range strings.FieldsSeq(strings.ReplaceAll(strings.ReplaceAll(texts[i], "?", "-1"), ",", " ")) {
			size, err := strconv.ParseInt(field, 10, 64)
			if err != nil || size < ir.Dynamic {
				return module.Errorf("cannot take the shape %q from input-arg-shapes: want sizes with commas between them", texts[i])
			}
			dims = append(dims, size)
		}
		given := argument.Type().WithShape(dims...)
		if !ir.CompatibleShapes(given, argument.Type()) {
			return main.Errorf("has argument %d of type %s, which cannot have the shape %v", i, argument.Type(), dims)
		}
		argument.SetType(tf.Meet(argument.Type(), given))
	}
	funcs.SetType(main, ir.TypesOf(main.Body().Args()), funcs.Type(main).Results())
	return nil
}
