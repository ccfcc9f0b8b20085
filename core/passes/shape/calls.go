package shape

import (
	"slices"

	"github.com/passlens/passlens/core/dialect/funcs"
	"github.com/passlens/passlens/core/dialect/tf"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/pass"
	"github.com/passlens/passlens/core/rewrite"
)

// functionsOf returns the functions that some attributes name, alone or in arrays.
func (n *inference) functionsOf(op *ir.Op, attrs ...string) (functions []*ir.Op) {
	for _, name := range attrs {
		symbols := []*ir.Attr{op.Attr(name)}
		if op.Attr(name).Kind() == ir.ArrayAttr {
			symbols = op.Attr(name).Elems()
		}
		for _, symbol := range symbols {
			if fn := n.symbols.Resolve(symbol); fn.Is(funcs.Func) {
				functions = append(functions, fn)
			}
		}
	}
	return functions
}

func (n *inference) branchesOf(op *ir.Op) []*ir.Op {
	return n.functionsOf(op, "then_branch", "else_branch", "branches")
}

// enterCallees hands the types of op's operands to the functions and regions that receive them.
func (n *inference) enterCallees(op *ir.Op) {
	switch {
	case op.Is("tf.If", "tf.Case"):
		n.enterFunctions(op.OperandTypes()[1:], n.branchesOf(op)...)
	case op.Is("tf.While"):
		if parts := n.functionsOf(op, "cond", "body"); len(parts) == 2 {
			n.enterFunctions(loopTypes(op, funcs.Type(parts[1]).Inputs()), parts...)
		}
	case op.Is(tf.WhileRegion):
		types := loopTypes(op, ir.TypesOf(op.Region(1).Entry().Args()))
		for _, region := range op.Regions() {
			n.Rewrite("refine arguments", op)
			setTypes(region.Entry().Args(), types)
			n.inferRegion(region)
		}
	case op.Has(ir.Call):
		n.enterCall(op)
	case op.Is("tf.XlaReduceWindow", "tf.XlaSelectAndScatter", "tf.XlaVariadicReduceV2", "tf.XlaVariadicSort"):
		for _, fn := range n.functionsOf(op, "computation", "select", "scatter", "reducer", "comparator") {
			n.enterFunctions(ir.Map(funcs.Type(fn).Inputs(), func(t *ir.Type) *ir.Type { return t.WithShape() }), fn)
		}
	case op.Is("tf.XlaHostCompute"):
		n.enterHostGraph(op)
	case op.Is("tf.MapDataset", "tf.TakeWhileDataset", "tf.ReduceDataset"):
		n.enterDataset(op)
	}
}

func setTypes(arguments []*ir.Value, types []*ir.Type) {
	for i, argument := range arguments {
		argument.SetType(types[i])
	}
}

// enterFunctions gives functions new argument types, unless their callers disagree.
func (n *inference) enterFunctions(types []*ir.Type, functions ...*ir.Op) {
	for _, fn := range functions {
		callers := n.callers[fn]
		if fn.Body() == nil || n.active[fn] || len(fn.Body().Args()) != len(types) || len(callers) == 0 {
			continue
		}
		if slices.ContainsFunc(callers[1:], func(other *ir.Op) bool {
			return !other.Has(ir.Call) || !slices.Equal(other.OperandTypes(), callers[0].OperandTypes())
		}) {
			n.Decline(fn, "refine arguments", "it has %d users, which may pass different types", len(callers))
			continue
		}
		n.Rewrite("refine arguments", fn)
		setTypes(fn.Body().Args(), types)
		funcs.SetType(fn, types, funcs.Type(fn).Results())
		n.inferFunction(fn)
	}
}

// enterCall also carries constants into a function that has one caller, and out of any function.
func (n *inference) enterCall(call *ir.Op) {
	fn := n.symbols.Callee(call)
	if !fn.Is(funcs.Func) || fn.Body() == nil || len(fn.Body().Args()) > call.NumOperands() {
		return
	}
	arguments := fn.Body().Args()
	for i, argument := range arguments {
		if constant := n.Constant(call.Operand(i)); constant != nil && len(n.callers[fn]) == 1 {
			n.known[argument] = constant
		}
	}
	n.enterFunctions(call.OperandTypes()[:len(arguments)], fn)
	if end := fn.Body().Last(); end.Is(funcs.Return) && end.NumOperands() == call.NumResults() {
		for i, returned := range end.Operands() {
			if constant := n.Constant(returned); constant != nil {
				n.known[call.Result(i)] = constant
			}
		}
	}
}

func (n *inference) inferCall(call *ir.Op) bool {
	fn := n.symbols.Callee(call)
	return fn.Is(funcs.Func) && n.refineAll(call.Results(), funcs.Type(fn).Results())
}

// inferBranches refines each result for which all branches give one type.
func (n *inference) inferBranches(op *ir.Op) bool {
	branches := ir.Map(n.branchesOf(op), func(fn *ir.Op) []*ir.Type { return funcs.Type(fn).Results() })
	for _, region := range op.Regions() {
		branches = append(branches, region.Entry().Last().OperandTypes())
	}
	if len(branches) == 0 {
		return false
	}
	common := slices.Clone(branches[0])
	for i := range common {
		if slices.ContainsFunc(branches, func(types []*ir.Type) bool { return i >= len(types) || types[i] != branches[0][i] }) {
			common[i] = nil
		}
	}
	return n.refineAll(op.Results(), common)
}

// withSubtypeOf gives a resource or variant that is not known to hold anything what another holds.
func withSubtypeOf(t, other *ir.Type) *ir.Type {
	if len(tf.Subtypes(t)) == 0 && len(tf.Subtypes(other)) > 0 && t.Elem().Name() == other.Elem().Name() {
		return t.WithElem(other.Elem())
	}
	return t
}

// loopTypes returns the types that hold in every iteration. With shape_invariant, shapes may change from one to the
// next, so only what the operand and the result agree on is kept.
func loopTypes(loop *ir.Op, declared []*ir.Type) []*ir.Type {
	types := loop.OperandTypes()
	if !loop.HasAttr("shape_invariant") || len(declared) != len(types) || loop.NumResults() != len(types) {
		return types
	}
	for i, operand := range types {
		result := loop.Result(i).Type()
		switch {
		case operand == result:
		case operand.HasRank() && operand.Rank() == result.Rank():
			dims := slices.Clone(operand.Shape())
			for axis := range dims {
				if dims[axis] != result.Dim(axis) {
					dims[axis] = ir.Dynamic
				}
			}
			types[i] = withSubtypeOf(result.WithShape(dims...), operand)
		default:
			types[i] = withSubtypeOf(declared[i], operand)
		}
	}
	return types
}

func (n *inference) inferLoop(loop *ir.Op) bool {
	if !loop.HasAttr("shape_invariant") {
		return n.refineAll(loop.Results(), loop.OperandTypes())
	}
	var next []*ir.Type
	if loop.Is(tf.WhileRegion) {
		next = loop.Region(1).Entry().Last().OperandTypes()
	} else if body := n.functionsOf(loop, "body"); body != nil {
		next = slices.Clone(funcs.Type(body[0]).Results())
	}
	for i := range min(len(next), loop.NumResults()) {
		if result := loop.Result(i).Type(); isAtLeastAsPrecise(next[i], result) {
			next[i] = withSubtypeOf(next[i].WithElem(result.Elem()), next[i])
		} else {
			next[i] = withSubtypeOf(result, loop.Operand(i).Type())
		}
	}
	return n.refineAll(loop.Results(), next)
}

func isAtLeastAsPrecise(t, than *ir.Type) bool {
	return !than.HasRank() || t.HasRank() && slices.EqualFunc(t.Shape(), than.Shape(), func(a, b int64) bool { return a == b || b == ir.Dynamic })
}

// inferHostCompute infers the function that the op carries as text.
func (n *inference) inferHostCompute(op *ir.Op) bool {
	program, err := pass.Load(op.Attr("host_mlir_module").Str())
	if err != nil {
		return n.Decline(op, "refine types", "its module cannot be read: %v", err)
	}
	host := newInference(&rewrite.Trace{}, program.Root())
	fn := host.symbols.Lookup("host_func")
	if !fn.Is(funcs.Func) || fn.Body() == nil || len(fn.Body().Args()) != op.NumOperands() {
		return n.Decline(op, "refine types", "its module has no @host_func that takes its operands")
	}
	setTypes(fn.Body().Args(), op.OperandTypes())
	host.inferFunction(fn)
	return n.refineAll(op.Results(), funcs.Type(fn).Results())
}

// enterHostGraph hands types and constants to the function that describes the host's side of an outside compilation.
func (n *inference) enterHostGraph(op *ir.Op) {
	for _, fn := range n.functionsOf(op, "shape_inference_graph") {
		for _, receive := range fn.Find("tf._XlaRecvAtHost") {
			for i, received := range receive.Results() {
				if constant := op.Operand(i).Def(); constant.Is("tf.Const") && !received.Unused() {
					received.ReplaceUses(ir.Before(receive.Block().First()).Clone(constant, nil).Result(0))
				}
			}
		}
		n.enterFunctions(op.OperandTypes(), fn)
	}
}

// enterDataset refines the function of a dataset op. That takes a state, an element of the dataset, and what the op captures.
func (n *inference) enterDataset(op *ir.Op) {
	functions := n.functionsOf(op, "f", "predicate")
	if len(functions) != 1 {
		return
	}
	given, state := op.OperandTypes()[1:], op.NumResults()
	if !op.Is("tf.ReduceDataset") {
		state = 0
	}
	types, dataset := slices.Clone(funcs.Type(functions[0]).Inputs()), source(op.Input("input_dataset")).Def()
	elements := len(types) - len(given)
	if elements < 0 || state > len(given) {
		return
	}
	known := make([]*ir.Type, elements)
	for i := range known {
		if dataset != nil && dataset.Attr("output_shapes").Len() == elements {
			known[i] = dataset.Attr("output_shapes").At(i).Type()
		}
	}
	for i, t := range slices.Concat(make([]*ir.Type, state), known, given[state:]) {
		types[i] = tf.Meet(types[i], t)
	}
	n.enterFunctions(types, functions...)
}
