package export

import (
	"fmt"
	"slices"
	"strings"

	"github.com/passlens/passlens/core/analysis"
	"github.com/passlens/passlens/core/dialect/funcs"
	"github.com/passlens/passlens/core/dialect/tf"
	"github.com/passlens/passlens/core/dialect/tfr"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
	"github.com/passlens/passlens/core/pass"
	"github.com/passlens/passlens/core/rewrite"
)

var TFRRaiseToTF = pass.Pass{
	Name: "tfr-raise-to-tf", Class: "RaiseToTFOpsPass", On: pass.Any, Run: raiseCalls,
	Summary: "Turn the calls that a decomposition left into TensorFlow ops",
	Doc: `A tfr.call of @tf__some_op becomes tf.SomeOp. The declaration @tf__some_op_ says which operands are attributes,
		and from which of them the results take their element types. A cast to a known shape becomes tf.EnsureShape.`,
	Example: `
tfr.func @tf__my_op_(!tfr.tensor<T>, i64 {tfr.name = "axis"}) -> !tfr.tensor<T> attributes {T}
func.func @main(%x: tensor<4xf32>) -> tensor<4xf32> {
  %axis = arith.constant 0 : i64
  %0 = "tfr.cast"(%x) : (tensor<4xf32>) -> !tfr.tensor
  %1 = tfr.call @tf__my_op(%0, %axis) : (!tfr.tensor, i64) -> !tfr.tensor
  %2 = "tfr.cast"(%1) : (!tfr.tensor) -> tensor<4xf32>
  return %2 : tensor<4xf32>
}`,
}

func raiseCalls(c *pass.Context, root *ir.Op) error {
	c.Otherwise(root, "raise a call", "it is not inside a func.func")
	symbols := analysis.SymbolsOf(root)
	raise := func(r *rewrite.Rewriter, call *ir.Op) bool {
		raised, reason := planRaising(call, symbols)
		return reason == "" && raised.build(r, call) || r.Decline("it %s", reason)
	}
	for _, fn := range root.Find(funcs.Func) {
		if err := pass.Applying([]rewrite.Pattern{
			rewrite.On("raise a call", raise, tfr.Call),
			rewrite.On("join two casts", joinCasts, tfr.Cast),
			rewrite.On("pick from a list", pickFromList, tfr.GetElement),
		})(c, fn); err != nil {
			return err
		}
		for _, call := range fn.Find(tfr.Call) {
			_, reason := planRaising(call, symbols)
			c.Leave(call.Errorf("%s", reason))
		}
	}
	return nil
}

// raising is a TensorFlow op that is about to stand for a call.
type raising struct {
	operands []*ir.Value
	attrs    ir.Attrs
	// results has the types for each result of the call; a list has several.
	results [][]*ir.Type
	// bound has what the operands tell of the names in the signature's types.
	bound map[string]*ir.Attr
}

func planRaising(call *ir.Op, symbols *analysis.Symbols) (plan raising, reason string) {
	declared := symbols.Lookup(call.Attr("callee").Str() + "_")
	if !declared.Is(tfr.Func) || len(funcs.Type(declared).Inputs()) != call.NumOperands() || len(funcs.Type(declared).Results()) != call.NumResults() {
		return plan, fmt.Sprintf("needs a tfr.func @%s_ with as many arguments and results", call.Attr("callee").Str())
	}
	plan = raising{attrs: call.Attrs().Without("callee"), bound: map[string]*ir.Attr{}}
	for name, t := range map[string]*ir.Type{"i32_": ir.I32, "i64_": ir.I64, "f32_": ir.F32, "i1_": ir.I1} {
		plan.bound[name] = ir.OfType(t)
	}
	for i, t := range funcs.Type(declared).Inputs() {
		if !plan.bind(call.Operand(i), t, funcs.ArgAttrs(declared, i)) {
			return plan, fmt.Sprintf("has operand %d, which is neither a cast of a tensor nor a constant", i)
		}
	}
	for _, t := range funcs.Type(declared).Results() {
		_, names := tfr.Kind(t)
		types, count := ir.Types(), int64(1)
		for _, name := range names {
			switch value := plan.bound[name]; value.Kind() {
			case ir.TypeAttr:
				types = append(types, ir.Unranked(value.Type()))
			case ir.IntAttr:
				count = min(max(value.Int(), 0), 1<<16)
			default:
				return plan, fmt.Sprintf("has a result of the type %s, which no operand tells and which is not built in", name)
			}
		}
		if len(types) != 1 {
			return plan, fmt.Sprintf("has the result %s, which does not name one element type", t)
		}
		plan.results = append(plan.results, slices.Repeat(types, int(count)))
	}
	return plan, ""
}

func (plan *raising) bind(operand *ir.Value, declared *ir.Type, declaration ir.Attrs) bool {
	kind, names := tfr.Kind(declared)
	if kind != "tensor" && kind != "tensor_list" {
		if !operand.Def().Is(tfr.Constant, "arith.constant") {
			return false
		}
		name, value := declaration.Get("tfr.name").Str(), operand.Def().Attr("value")
		if declaration.Get("tfr.type").Str() == "tensor" && value.Kind() == ir.FloatAttr {
			value = ir.Dense(ir.Tensor(value.Type()), value.Float())
		} else if declaration.Get("tfr.type").Str() == "tensor" && value.Kind() == ir.IntAttr {
			value = ir.Dense(ir.Tensor(value.Type()), value.Int())
		}
		if plan.bound[name] = value; declaration.Get("tfr.type").Str() != "dtype" {
			plan.attrs = plan.attrs.With(name, value)
		}
		return true
	}
	members := ir.Values(operand)
	if operand.Def().Is(tfr.BuildList) {
		members = operand.Def().Operands()
	}
	for _, member := range members {
		if !member.Def().Is(tfr.Cast) || !member.Def().Input("input").Type().IsTensor() {
			return false
		}
		plan.operands = append(plan.operands, member.Def().Input("input"))
		for i, name := range names {
			if plan.bound[name] = ir.Int32(len(members)); i == len(names)-1 {
				plan.bound[name] = ir.OfType(member.Def().Input("input").Type().Elem())
			}
		}
	}
	return true
}

func (plan *raising) build(r *rewrite.Rewriter, call *ir.Op) bool {
	name := "tf."
	for word := range strings.FieldsFuncSeq(strings.TrimPrefix(call.Attr("callee").Str(), "tf__"), func(r rune) bool { return r == '_' }) {
		name += strings.ToUpper(word[:1]) + word[1:]
	}
	types := slices.Concat(plan.results...)
	if name == "tf.Const" && plan.attrs.Get("value").Kind() == ir.DenseAttr {
		types = ir.Types(plan.attrs.Get("value").Type())
	}
	made := r.Op(name, plan.operands, types, plan.attrs...).Results()
	for i, result := range call.Results() {
		wrapped := ir.Map(made[:len(plan.results[i])], func(value *ir.Value) *ir.Value {
			return r.Value(tfr.Cast, ir.Values(value), ir.OpaqueType("!tfr.tensor"))
		})
		if kind, _ := tfr.Kind(result.Type()); kind == "tensor_list" || len(wrapped) != 1 {
			result.ReplaceUses(r.Value(tfr.BuildList, wrapped, result.Type()))
		} else {
			result.ReplaceUses(wrapped[0])
		}
		made = made[len(wrapped):]
	}
	return r.Erase()
}

func joinCasts(r *rewrite.Rewriter, op *ir.Op) bool {
	first, want := op.Input("input").Def(), op.Result(0).Type()
	if !first.Is(tfr.Cast) || !want.IsTensor() || first.Input("input").Type().Elem() != want.Elem() {
		return r.Decline("it does not undo a cast of a tensor of the same elements")
	}
	if source := first.Input("input"); source.Type() == want || !want.HasRank() {
		return r.Replace(tf.CastTo(r.Builder, source, want))
	}
	return r.ReplaceWithOp("tf.EnsureShape", first.Operands(), ir.Named("shape", ir.Shape(want)))
}

func pickFromList(r *rewrite.Rewriter, op *ir.Op) bool {
	list, index := op.Input("list").Def(), opspec.Constant(op.Input("index")).IntOr(-1)
	if !list.Is(tfr.BuildList) || index < 0 || index >= int64(list.NumOperands()) {
		return r.Decline("it does not take a constant index within a known list")
	}
	return r.Replace(list.Operand(int(index)))
}
