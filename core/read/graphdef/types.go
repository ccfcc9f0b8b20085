package graphdef

import (
	"slices"

	"github.com/passlens/passlens/core/dialect/funcs"
	"github.com/passlens/passlens/core/dialect/tf"
	"github.com/passlens/passlens/core/ir"
)

// Up to this version of a graph, a placeholder with the shape of a scalar has any shape.
const lastVersionWithoutScalars = 21

// plainTypes returns those of the outputs, without shapes.
func (n *node) plainTypes() []*ir.Type {
	return ir.Map(n.outputs, func(number int64) *ir.Type {
		if number == 0 {
			return ir.Unknown
		}
		return ir.Unranked(elemOf(n.message, number))
	})
}

// withHandleData gives a resource or a variant what the node's attributes say that it holds.
func (n *node) withHandleData(elem *ir.Type) *ir.Type {
	types := slices.Collect(n.attrs["_handle_dtypes"].Message("list").Ints("type"))
	shapes := n.listedShapes("_handle_shapes")
	if len(types) != 1 || len(shapes) != 1 || elem != tf.Resource() && elem != tf.Variant() {
		return elem
	}
	return ir.DialectType(elem.Name(), shaped(elemOf(n.message, types[0]), shapes[0]))
}

// flowTypes returns those of a node that passes its inputs on.
func (n *node) flowTypes(inputs []*ir.Type) []*ir.Type {
	types := n.plainTypes()
	switch {
	case len(inputs) == 0:
	case n.is("LoopCond"):
		types[0] = ir.Tensor(ir.I1)
	case n.is("Merge"):
		types[0], types[1] = tf.Meet(types[0], commonType(inputs)), ir.Tensor(ir.I32)
	case n.is("Enter") && !n.attrs["is_constant"].Bool("b"):
		// Its shape may change from one turn to the next.
	default:
		for i := range types {
			types[i] = tf.Meet(types[i], inputs[0])
		}
	}
	return types
}

// commonType returns what all of some types agree on.
func commonType(types []*ir.Type) *ir.Type {
	common := types[0]
	for _, t := range types[1:] {
		if t.Elem() != common.Elem() {
			common = tf.DropSubtypes(common)
		}
		if !t.HasRank() || t.Rank() != common.Rank() {
			common = ir.Unranked(common.Elem())
			continue
		}
		sizes := slices.Clone(common.Shape())
		for axis := range sizes {
			if sizes[axis] != t.Dim(axis) {
				sizes[axis] = ir.Dynamic
			}
		}
		common = common.WithShape(sizes...)
	}
	return common
}

// refine gives the results of an op all that its node, its callee and the rule in its spec say of them.
func (b *builder) refine(n *node, op *ir.Op) {
	add := func(types ...*ir.Type) {
		for i := range min(len(types), op.NumResults()) {
			op.Result(i).SetType(tf.Meet(op.Result(i).Type(), types[i]))
		}
	}
	isScalar := op.Attr("shape").Type().Rank() == 0
	if n.is("Placeholder") && isScalar && b.graph.versions.Int("producer") <= lastVersionWithoutScalars {
		op.SetAttr("shape", ir.Shape(ir.Unranked(ir.F32)))
	}
	switch {
	case n.is("VarHandleOp"):
		held := shaped(elemOf(n.message, n.required("dtype").Int("type")), n.required("shape").Message("shape"))
		add(ir.Tensor(tf.Resource(held)))
	case n.is("EmptyTensorList", "TensorListReserve"):
		add(ir.Tensor(tf.Variant(ir.Unranked(elemOf(n.message, n.required("element_dtype").Int("type"))))))
		b.shapes.Infer(op)
	case n.is("PlaceholderV2", "PlaceholderWithDefault"):
		add(shaped(ir.F32, n.required("shape").Message("shape")))
	case op.Has(ir.Call):
		if callee := b.symbols[op.Attr("f").Str()]; callee != nil {
			add(funcs.Type(callee).Results()...)
		}
	case op.Is("tf.While"):
		for i, operand := range op.OperandTypes() {
			if tf.IsResource(operand) {
				op.Result(i).SetType(operand)
			}
		}
	case !n.isFunctionalFlow():
		b.shapes.Infer(op)
	}
	listed := []string{"_output_shapes"}
	if n.isFunctionalFlow() || n.is("IteratorGetNext", "IteratorGetNextSync", "OptionalGetValue") {
		listed = append(listed, "output_shapes")
	}
	if n.is("InfeedDequeueTuple", "OutfeedDequeueTuple") {
		listed = append(listed, "shapes")
	}
	for _, name := range listed {
		add(ir.Map(ir.Map(n.listedShapes(name), shapeAttr), (*ir.Attr).Type)...)
	}
}
