package controlflow

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/passlens/passlens/core/analysis"
	"github.com/passlens/passlens/core/dialect/funcs"
	"github.com/passlens/passlens/core/dialect/tf"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/pass"
	"github.com/passlens/passlens/core/passes/internal/move"
)

var RegionControlFlowToFunctional = pass.Pass{
	Name: "tf-region-control-flow-to-functional", Class: "RegionControlFlowToFunctionalPass",
	On: pass.Module, Run: ToFunctions,
	Roots:   []string{"tf.IfRegion", "tf.CaseRegion", "tf.WhileRegion", "tf.GeneratorDatasetRegion"},
	Summary: "Give branches and loops functions instead of regions",
	Doc: `A GraphDef has no regions. Each is moved into a function, and the values that it used from outside become
		arguments. A region that does nothing but call a function is replaced by that function.`,
	Example: `
func.func @main(%p: tensor<i1>, %x: tensor<f32>) -> tensor<f32> {
  %0 = "tf.IfRegion"(%p) ({
    %1 = "tf.Exp"(%x) : (tensor<f32>) -> tensor<f32>
    "tf.Yield"(%1) : (tensor<f32>) -> ()
  }, {
    "tf.Yield"(%x) : (tensor<f32>) -> ()
  }) {is_stateless = true} : (tensor<i1>) -> tensor<f32>
  return %0 : tensor<f32>
}`,
}

// outliner turns the regions of control flow into functions of one module.
type outliner struct {
	*pass.Context
	symbols *analysis.Symbols
	// taken counts the ops that have had each name, after which their functions are called.
	taken    map[string]int
	worklist []*ir.Op
}

// ToFunctions is the pass tf-region-control-flow-to-functional.
func ToFunctions(c *pass.Context, module *ir.Op) error {
	o := &outliner{Context: c, symbols: analysis.SymbolsOf(module), taken: map[string]int{}, worklist: funcs.In(module)}
	for len(o.worklist) > 0 {
		fn := o.worklist[len(o.worklist)-1]
		o.worklist = o.worklist[:len(o.worklist)-1]
		for _, op := range fn.Find(tf.IfRegion, tf.CaseRegion, tf.WhileRegion, generatorRegion) {
			c.Rewrite("give functions", op)
			switch op.Name() {
			case tf.WhileRegion:
				if err := o.loop(op); err != nil {
					return err
				}
			case generatorRegion:
				o.generator(op)
			default:
				o.branch(op)
			}
		}
	}
	return nil
}

// nameFor returns a name that no other op has had: that of its location, or else of its kind.
func (o *outliner) nameFor(op *ir.Op) string {
	return o.unique(cmp.Or(op.Loc().Name(), op.Name()))
}

func (o *outliner) unique(name string) string {
	if o.taken[name]++; o.taken[name] > 1 {
		return fmt.Sprint(name, o.taken[name]-1)
	}
	return name
}

// onlyCall returns the call that a region consists of, apart from casts of its arguments, with those arguments.
func onlyCall(region *ir.Region, allowToBool bool) (call *ir.Op, arguments []*ir.Value) {
	block := region.Entry()
	call, yielded := block.Last().Prev(), block.Last().Operands()
	if allowToBool {
		if yielded = yielded[:1]; call.Is("tf.ToBool") && call.Result(0) == yielded[0] {
			call, yielded = call.Prev(), call.Operands()
		}
	}
	if !call.Is(funcs.Call) || !slices.Equal(call.Results(), yielded) {
		return nil, nil
	}
	for op := call.Prev(); op != nil; op = op.Prev() {
		if !op.Is("tf.Cast") || !tf.CastCompatible(op.Input("x").Type(), op.Result(0).Type()) {
			return nil, nil
		}
	}
	return call, ir.Map(call.Operands(), func(value *ir.Value) *ir.Value {
		for value.Def().Is("tf.Cast") && value.Def().Block() == block {
			value = value.Def().Input("x")
		}
		return value
	})
}

// callsWithOwnArguments returns the function that a region just calls with the block's arguments, or nil.
func callsWithOwnArguments(region *ir.Region, allowToBool bool) *ir.Attr {
	if call, arguments := onlyCall(region, allowToBool); call != nil && slices.Equal(arguments, region.Entry().Args()) {
		return call.Attr("callee")
	}
	return nil
}

// capturedVariables gives each region its own copies of the constants that it uses, and returns what else they use.
func capturedVariables(regions ...*ir.Region) []*ir.Value {
	for _, region := range regions {
		copies := ir.Mapping{}
		for _, value := range ir.Captures(region) {
			if value.Def().Has(ir.ConstantLike) {
				ir.AtStart(region.Entry()).Clone(value.Def(), copies)
			}
		}
		move.Remap(region, copies)
	}
	return ir.Captures(regions...)
}

func (o *outliner) outline(region *ir.Region, name string, captured []*ir.Value, returnCaptured bool) *ir.Attr {
	own := len(region.Entry().Args())
	fn := move.Outline(ir.AtStart(o.symbols.Module().Body()).From(region.Parent()), name, region, captured)
	if returnCaptured {
		fn.Body().Last().AddOperands(fn.Body().Args()[own:]...)
		funcs.SyncType(fn)
	}
	return funcs.Ref(o.symbols.Insert(fn))
}

func replaceByFunctional(op *ir.Op, name string, operands []*ir.Value, extra []*ir.Type, attrs ir.Attrs, functions []*ir.Attr) {
	made := ir.Before(op).Op(name, operands, append(op.ResultTypes(), extra...), attrs...)
	if made.Is("tf.Case") {
		made.SetAttr("branches", ir.Array(functions...))
	}
	for i, function := range functions {
		tf.SetBranch(made, i, function)
	}
	tf.CopyPlacement(op, made)
	made.SetAttr("_xla_propagate_compile_time_consts", ir.Bool(true))
	op.Replace(made.Results()[:op.NumResults()]...)
}

func (o *outliner) branch(op *ir.Op) {
	var functions []*ir.Attr
	_, arguments := onlyCall(op.Region(0), false)
	for _, region := range op.Regions() {
		if call, own := onlyCall(region, false); call != nil && op.Is(tf.IfRegion) && slices.Equal(own, arguments) && !slices.ContainsFunc(own, region.Defines) {
			functions = append(functions, call.Attr("callee"))
		}
	}
	if len(functions) < len(op.Regions()) {
		functions, arguments = nil, capturedVariables(op.Regions()...)
		for i, name := range o.branchNames(op) {
			functions = append(functions, o.outline(op.Region(i), name, arguments, false))
		}
	}
	name, selector := "tf.Case", op.Operand(0)
	if op.Is(tf.IfRegion) {
		if name = "tf.If"; selector.Def().Is("tf.ToBool") {
			defer eraseIfUnused(selector.Def())
			selector = selector.Def().Input("input")
		}
	}
	replaceByFunctional(op, name, append(ir.Values(selector), arguments...), nil, ir.Lookup(name).PropertiesIn(op.Attrs()), functions)
}

func eraseIfUnused(op *ir.Op) {
	if op.Unused() {
		op.Erase()
	}
}

func (o *outliner) branchNames(op *ir.Op) (names []string) {
	var base string
	for i := range op.Regions() {
		suffix, given := fmt.Sprint("_branch", i), ""
		if op.Is(tf.IfRegion) {
			suffix, given = [...]string{"_then", "_else"}[i], op.Attr([...]string{thenNameAttr, elseNameAttr}[i]).Str()
		}
		if given == "" {
			if base == "" {
				base = o.nameFor(op)
			}
			given = base + suffix
		} else {
			given = o.unique(given)
		}
		names = append(names, given)
	}
	return names
}

func (o *outliner) loop(op *ir.Op) error {
	condition := op.Region(0).Entry()
	if forwarded := condition.Last().Operands()[1:]; len(forwarded) > 0 && !slices.Equal(forwarded, condition.Args()) {
		return op.Errorf("has a condition that changes the values which it forwards, and tf.While cannot say that")
	}
	var captured []*ir.Value
	functions := []*ir.Attr{callsWithOwnArguments(op.Region(0), true), callsWithOwnArguments(op.Region(1), false)}
	if slices.Contains(functions, nil) {
		condition.Last().SetOperands(condition.Last().Operand(0))
		name := o.nameFor(op)
		captured = capturedVariables(op.Regions()...)
		functions[0] = o.outline(op.Region(0), name+"_cond", captured, false)
		functions[1] = o.outline(op.Region(1), name+"_body", captured, true)
	}
	replaceByFunctional(op, "tf.While", append(op.Operands(), captured...), ir.TypesOf(captured), loopAttrs(op, "tf.While"), functions)
	return nil
}

func (o *outliner) generator(op *ir.Op) {
	attrs, name := ir.Lookup(generator).PropertiesIn(op.Attrs()), ""
	var operands []*ir.Value
	var sizes []int
	for i, region := range op.Regions() {
		function, own := callsWithOwnArguments(region, false), op.Inputs(op.Def().Operands[i].Name)
		if function == nil {
			if name == "" {
				name = o.nameFor(op)
			}
			captured := capturedVariables(region)
			function, own = o.outline(region, name+[...]string{"_init", "_next", "_finalize"}[i], captured, false), append(own, captured...)
		}
		attrs, operands, sizes = attrs.With(generatorFunctions[i], function), append(operands, own...), append(sizes, len(own))
	}
	op.Replace(ir.Before(op).Op(generator, operands, op.ResultTypes(), attrs.With(ir.OperandSegmentsAttr, ir.Segments(sizes...))...).Results()...)
}
