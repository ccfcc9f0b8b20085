// Package resource has the passes that move reads and writes of variables out of clusters, and place them.
package resource

import (
	"github.com/passlens/passlens/core/analysis"
	"github.com/passlens/passlens/core/dialect/device"
	"github.com/passlens/passlens/core/dialect/tf"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
	"github.com/passlens/passlens/core/pass"
	"github.com/passlens/passlens/core/rewrite"
)

var DecomposeResourceOpsInCluster = pass.Pass{
	Name: "tf-device-decompose-resource-ops-in-cluster", Class: "DecomposeResourceOpsInClusterPass",
	On: pass.Module, Run: decompose,
	Summary: "Spell updates of variables as read, compute and assign",
	Doc: `Inside clusters and the functions that they call, an op such as ResourceApplyAdam or AssignAddVariableOp
		becomes plain arithmetic between a ReadVariableOp and an AssignVariableOp. Those two are the only ones that
		tf-resource-op-lifting can move out of a cluster.`,
	Example: `
func.func @main(%w: tensor<!tf_type.resource<tensor<4xf32>>>, %rate: tensor<f32>, %grad: tensor<4xf32>) {
  "tf_device.cluster"() ({
    "tf.ResourceApplyGradientDescent"(%w, %rate, %grad) : (tensor<!tf_type.resource<tensor<4xf32>>>, tensor<f32>, tensor<4xf32>) -> ()
    tf_device.return
  }) : () -> ()
  return
}`,
}

var decompositions = rewrite.Index(optimizerPatterns, []rewrite.Pattern{
	update("decompose AssignAdd", assignAdd, "tf.AssignAddVariableOp"),
	update("decompose AssignSub", assignSub, "tf.AssignSubVariableOp"),
	update("decompose scatter", scatter("tf.TensorScatterAdd"), "tf.ResourceScatterAdd"),
	update("decompose scatter", scatter("tf.TensorScatterUpdate"), "tf.ResourceScatterUpdate"),
	rewrite.On("decompose gather", decomposeGather, "tf.ResourceGather"),
	rewrite.On("decompose VariableShape", decomposeVariableShape, "tf.VariableShape"),
	rewrite.On("decompose RngReadAndSkip", decomposeRngSkip, "tf.RngReadAndSkip"),
	rewrite.On("drop ordering tokens", dropOrderingTokens, "tf.CollectiveReduceV2"),
})

func decompose(c *pass.Context, module *ir.Op) error {
	c.Otherwise(module, "decompose", "it is not inside a cluster, or a function that one calls")
	clusters := module.Find(device.Cluster)
	for _, root := range append(clusters, analysis.SymbolsOf(module).Reachable(clusters...)...) {
		for changed := true; changed; {
			changed = false
			for op := range root.WalkPost() {
				if op == root {
					continue
				}
				simplified, err := rewrite.Once(c.Trace, op, decompositions)
				if changed = changed || simplified; err != nil {
					return err
				}
			}
		}
	}
	return nil
}

// formula builds the arithmetic of one update.
type formula struct {
	ir.Builder
	op   *ir.Op
	elem *ir.Type
}

// update makes a pattern that replaces an op without results. Its last operand has the variable's element type.
func update(name string, build func(f formula), roots ...string) rewrite.Pattern {
	return rewrite.On(name, func(r *rewrite.Rewriter, op *ir.Op) bool {
		if slots := op.Attr("update_slots"); op.Is("tf.ResourceApplyAdagradV2") && slots != nil && !slots.Bool() {
			return r.Decline("update_slots is false")
		}
		build(formula{r.Builder, op, op.Operand(op.NumOperands() - 1).Type().Elem()})
		return r.Erase()
	}, roots...)
}

// heldType returns the type of a variable's value, as far as its handle or else its element type tell.
func heldType(handle *ir.Value, elem *ir.Type) *ir.Type {
	if subtypes := tf.Subtypes(handle.Type()); len(subtypes) == 1 {
		return subtypes[0]
	}
	return ir.Unranked(elem)
}

func (f formula) in(name string) *ir.Value { return f.op.Input(name) }

func (f formula) read(handle *ir.Value) *ir.Value {
	return tf.Read(f.Builder, handle, heldType(handle, f.elem))
}

func (f formula) assign(handle, value *ir.Value) { tf.Assign(f.Builder, handle, value) }

func (f formula) scalar(value float64) *ir.Value { return f.typed(f.elem, value) }

func (f formula) typed(elem *ir.Type, value float64) *ir.Value {
	if elem.Kind() == ir.ComplexKind {
		parts := ir.Dense(ir.Tensor(elem.Part(), 2), value, 0).Raw()
		if value == 0 {
			parts += parts
		}
		return tf.Const(f.Builder, ir.DenseRaw(ir.Tensor(elem), parts))
	}
	return tf.Const(f.Builder, ir.Dense(ir.Tensor(elem), value))
}

func (f formula) unary(name string, x *ir.Value) *ir.Value {
	return f.Value(name, ir.Values(x), x.Type())
}

func (f formula) binary(name string, x, y *ir.Value) *ir.Value {
	return f.Value(name, ir.Values(x, y), broadcast(x.Type(), y.Type()))
}

func broadcast(a, b *ir.Type) *ir.Type {
	if shape, ok := ir.BroadcastShapes(a.Shape(), b.Shape()); ok && a.HasRank() && b.HasRank() {
		return a.WithShape(shape...)
	}
	return ir.Unranked(a.Elem())
}

func (f formula) add(x, y *ir.Value) *ir.Value { return f.binary("tf.AddV2", x, y) }
func (f formula) sub(x, y *ir.Value) *ir.Value { return f.binary("tf.Sub", x, y) }
func (f formula) mul(x, y *ir.Value) *ir.Value { return f.binary("tf.Mul", x, y) }
func (f formula) div(x, y *ir.Value) *ir.Value { return f.binary("tf.Div", x, y) }
func (f formula) sqrt(x *ir.Value) *ir.Value   { return f.unary("tf.Sqrt", x) }

func (f formula) compare(name string, x, y *ir.Value) *ir.Value {
	return f.Value(name, ir.Values(x, y), broadcast(x.Type(), y.Type()).WithElem(ir.I1))
}

func (f formula) choose(condition, x, y *ir.Value) *ir.Value {
	return f.Value("tf.SelectV2", ir.Values(condition, x, y),
		broadcast(broadcast(x.Type(), y.Type()), condition.Type()))
}

func assignAdd(f formula) {
	handle := f.in("resource")
	f.assign(handle, f.add(f.read(handle), f.in("value")))
}

func assignSub(f formula) { f.descend(f.in("resource"), f.in("value")) }

func scatter(name string) func(formula) {
	return func(f formula) {
		old, indices := f.read(f.in("resource")), f.in("indices").Type()
		if indices.HasRank() {
			indices = indices.WithShape(append(append([]int64(nil), indices.Shape()...), 1)...)
		}
		rows := f.Value("tf.ExpandDims", ir.Values(f.in("indices"), f.typed(indices.Elem(), -1)), indices)
		policy := ir.Named("bad_indices_policy", ir.String(""))
		f.assign(f.in("resource"), f.Value(name, ir.Values(old, rows, f.in("updates")), old.Type(), policy))
	}
}

func decomposeGather(r *rewrite.Rewriter, op *ir.Op) bool {
	f, batch := formula{r.Builder, op, op.Result(0).Type().Elem()}, op.Attr("batch_dims").IntOr(0)
	return r.ReplaceWithOp("tf.GatherV2",
		ir.Values(f.read(op.Input("resource")), op.Input("indices"), f.typed(ir.I64, float64(batch))),
		ir.Named("batch_dims", ir.Int64(batch)), ir.Named(tf.OutsideAttr, op.Attr(tf.OutsideAttr)))
}

func decomposeVariableShape(r *rewrite.Rewriter, op *ir.Op) bool {
	subtypes := tf.Subtypes(op.Input("input").Type())
	if len(subtypes) != 1 {
		return r.Decline("the handle's type does not say what the variable holds")
	}
	return r.ReplaceWithOp("tf.Shape", ir.Values(tf.Read(r.Builder, op.Input("input"), subtypes[0])))
}

// dropOrderingTokens: XLA keeps collectives in the order of the program, so a cluster needs no tokens.
func dropOrderingTokens(r *rewrite.Rewriter, op *ir.Op) bool {
	firstToken, end := op.InputRange("ordering_token")
	if firstToken == end {
		return r.Decline("it has no ordering token")
	}
	attrs := ir.MakeAttrs(ir.Named("communication_hint", ir.String("auto")), ir.Named("is_stateless", ir.Bool(false)),
		ir.Named("max_subdivs_per_device", ir.Int64(-1)), ir.Named("timeout_seconds", ir.Float(ir.F32, 0)))
	for _, name := range op.Def().Properties {
		if op.HasAttr(name) {
			attrs = attrs.With(name, op.Attr(name))
		}
	}
	return r.ReplaceWithOp(op.Name(), op.Operands()[:firstToken], attrs...)
}

// decomposeRngSkip advances the counter of a generator, whose state is the counter's words and then the key.
func decomposeRngSkip(r *rewrite.Rewriter, op *ir.Op) bool {
	const threeFry, longestState = 2, 3
	algorithm := opspec.Constant(op.Input("alg"))
	if algorithm == nil || algorithm.IntAt(0) < 1 || algorithm.IntAt(0) > 3 {
		return r.Fail(op.Errorf("needs a constant algorithm of 1, 2 or 3"))
	}
	words := int64(2)
	if algorithm.IntAt(0) == threeFry {
		words = 1
	}
	stateType := ir.Tensor(ir.I64, words+1)
	if held := heldType(op.Input("resource"), ir.I64); held != stateType {
		return r.Fail(op.Errorf("needs a state of %s for its algorithm, but has %s", stateType, held))
	}
	f, word, unsigned := formula{r.Builder, op, ir.UI64}, ir.Tensor(ir.I64), ir.Tensor(ir.UI64)
	axis, state := ir.Named("axis", ir.Int64(0)), f.read(op.Input("resource"))
	parts := append([]*ir.Value(nil),
		f.Op("tf.Unpack", ir.Values(state), ir.Types(word, word, word)[:words+1], axis).Results()...)
	carry := f.mul(op.Input("delta"), f.scalar(256))
	for i := range words {
		before := tf.CastTo(f.Builder, parts[i], unsigned)
		after := f.add(before, carry)
		if parts[i] = tf.CastTo(f.Builder, after, word); i+1 < words {
			carry = f.choose(f.compare("tf.Less", after, before), f.scalar(1), f.scalar(0))
		}
	}
	f.assign(op.Input("resource"), f.Value("tf.Pack", parts, stateType, axis))
	return r.ReplaceWithOp("tf.Pad",
		ir.Values(state, tf.Const(f.Builder, ir.Dense(ir.Tensor(ir.I64, 1, 2), 0, longestState-words-1))))
}
