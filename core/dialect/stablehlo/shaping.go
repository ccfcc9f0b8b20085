package stablehlo

import (
	"slices"

	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
)

// field is the format of `, word = value` for an attribute.
func field(word, attr string) string { return " `,` `" + word + "` `=` $" + attr }

// shapingOps returns StableHLO's ops that move elements about.
func shapingOps() []opspec.Op {
	spec := func(name, fields string, checks ...opspec.Check) opspec.Op {
		return opspec.Op{Name: stablehlo.op(name), Format: "operands" + fields + withSignature, Verify: checks}
	}
	slice := spec("slice", " custom<Ranges>", checkSlice)
	slice.Custom = opspec.Directives{"Ranges": sliceRanges}
	padding := field("low", "edge_padding_low") + field("high", "edge_padding_high") + field("interior", "interior_padding")
	return []opspec.Op{
		slice,
		spec("broadcast", field("sizes", "broadcast_sizes")),
		spec("broadcast_in_dim", field("dims", "broadcast_dimensions"), checkBroadcastInDim),
		spec("dynamic_broadcast_in_dim", field("dims", "broadcast_dimensions")),
		spec("transpose", field("dims", "permutation"), checkTranspose),
		spec("dynamic_slice", field("sizes", "slice_sizes")),
		spec("pad", padding),
		spec("concatenate", field("dim", "dimension"), checkConcatenate),
		spec("get_dimension_size", field("dim", "dimension")),
		spec("set_dimension_size", field("dim", "dimension")),
		spec("dynamic_iota", field("dim", "iota_dimension")),
		{Name: "stablehlo.iota", Format: "`dim` `=` $iota_dimension attr-dict `:` type(results)"},
		{Name: "stablehlo.reverse", Format: "$operand" + field("dims", "dimensions") + withOneType},
	}
}

// givesShape checks the one result against the shape that follows from the operands.
func givesShape(op *ir.Op, shape []int64) error {
	result := op.Result(0).Type()
	if want := result.WithShape(shape...); !ir.CompatibleShapes(result, want) {
		return op.Errorf("gives %s, but its operands and attributes make %s", result, want)
	}
	return nil
}

// checkAxes checks that an attribute lists different axes of a rank.
func checkAxes(op *ir.Op, name string, axes []int64, rank int) error {
	for i, axis := range axes {
		if axis < 0 || axis >= int64(rank) || slices.Contains(axes[:i], axis) {
			return op.Errorf("needs different axes below %d in '%s', but has %s", rank, name, spellInts(axes))
		}
	}
	return nil
}

// checkAxisForEach is checkAxes for a list with one entry for each dimension of the operand.
func checkAxisForEach(op *ir.Op, name string, rank int) error {
	axes := op.Attr(name).Ints()
	if want := op.Input("operand").Type().Rank(); len(axes) != want {
		return op.Errorf("needs %d entries in '%s', one for each dimension of its operand", want, name)
	}
	return checkAxes(op, name, axes, rank)
}

var checkReshape = opspec.Locally(func(op *ir.Op) error {
	from, to := op.Input("operand").Type(), op.Result(0).Type()
	if from.IsStatic() && to.IsStatic() && from.NumElements() != to.NumElements() {
		return op.Errorf("cannot make the %d elements of %s into %s", from.NumElements(), from, to)
	}
	return nil
})

var checkTranspose = opspec.Locally(func(op *ir.Op) error {
	operand := op.Input("operand").Type()
	if err := checkAxisForEach(op, "permutation", operand.Rank()); err != nil {
		return err
	}
	return givesShape(op, ir.Map(op.Attr("permutation").Ints(), func(axis int64) int64 { return operand.Dim(int(axis)) }))
})

var checkBroadcastInDim = opspec.Locally(func(op *ir.Op) error {
	operand, result := op.Input("operand").Type(), op.Result(0).Type()
	if err := checkAxisForEach(op, "broadcast_dimensions", result.Rank()); err != nil {
		return err
	}
	for i, axis := range op.Attr("broadcast_dimensions").Ints() {
		from, to := operand.Dim(i), result.Dim(int(axis))
		if from != 1 && from != to && from != ir.Dynamic && to != ir.Dynamic {
			return op.Errorf("cannot broadcast dimension %d of %s to dimension %d of %s", i, operand, axis, result)
		}
	}
	return nil
})

var checkSlice = opspec.Locally(func(op *ir.Op) error {
	operand := op.Input("operand").Type()
	starts, limits, strides := op.Attr("start_indices").Ints(), op.Attr("limit_indices").Ints(), op.Attr("strides").Ints()
	if rank := operand.Rank(); len(starts) != rank || len(limits) != rank || len(strides) != rank {
		return op.Errorf("needs a start, a limit and a stride for each of %d dimensions", rank)
	}
	var shape []int64
	for i, size := range operand.Shape() {
		if starts[i] < 0 || starts[i] > limits[i] || size != ir.Dynamic && limits[i] > size || strides[i] < 1 {
			return op.Errorf("cannot take %d:%d:%d of dimension %d of %s", starts[i], limits[i], strides[i], i, operand)
		}
		shape = append(shape, (limits[i]-starts[i]+strides[i]-1)/strides[i])
	}
	return givesShape(op, shape)
})

var checkConcatenate = opspec.Locally(func(op *ir.Op) error {
	if err := opspec.AtLeast(1).Check(op, "operands", op.NumOperands()); err != nil {
		return err
	}
	first, axis := op.Operand(0).Type(), op.Attr("dimension").Int()
	if err := checkAxes(op, "dimension", []int64{axis}, first.Rank()); err != nil {
		return err
	}
	shape := slices.Clone(first.Shape())
	shape[axis] = ir.Dynamic
	total := int64(0)
	for _, t := range op.OperandTypes() {
		if !ir.CompatibleShapes(t, t.WithShape(shape...)) {
			return op.Errorf("cannot join %s and %s along dimension %d", first, t, axis)
		}
		if size := t.Dim(int(axis)); size == ir.Dynamic || total == ir.Dynamic {
			total = ir.Dynamic
		} else {
			total += size
		}
	}
	shape[axis] = total
	return givesShape(op, shape)
})
