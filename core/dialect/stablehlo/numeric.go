package stablehlo

import (
	"slices"
	"strconv"
	"strings"

	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
)

// numericOps returns StableHLO's products, transforms and random ops.
func numericOps() []opspec.Op {
	spec := func(name, attrs, fields string) opspec.Op {
		return opspec.Op{Name: stablehlo.op(name), Attrs: opspec.Attrs(attrs), Format: "operands" + fields + withSignature}
	}
	const precision = " (`,` `precision` `=` custom<Precisions>^)?"
	products := opspec.Directives{"Precisions": stablehlo.precisions(), "Dimensions": dotDimensions}
	return []opspec.Op{
		spec("einsum", "", field("config", "einsum_config")),
		spec("unary_einsum", "", field("config", "einsum_config")),
		spec("fft", "fft_type: #stablehlo<fft_type>", field("type", "fft_type")+field("length", "fft_length")),
		spec("rng", "rng_distribution: #stablehlo<rng_distribution>", field("distribution", "rng_distribution")),
		spec("rng_bit_generator", "rng_algorithm: #stablehlo<rng_algorithm>", field("algorithm", "rng_algorithm")),
		{Name: "stablehlo.dot", Format: "operands" + precision + withSignature, Custom: products},
		{
			Name:   "stablehlo.dot_general",
			Attrs:  opspec.Attrs("algorithm?: #stablehlo.dot_algorithm"),
			Format: "operands custom<Dimensions>" + precision + " (" + field("algorithm", "algorithm") + "^)?" + withSignature,
			Custom: products,
			Verify: opspec.Checks(opspec.Locally(checkDotGeneral)),
		},
		{
			Name:   "stablehlo.cholesky",
			Attrs:  opspec.Attrs("lower?: bool ~ false"),
			Format: "$a (" + field("lower", "lower") + "^)?" + withOneType,
		},
	}
}

// dotAxes returns the batching and the contracting axes of "lhs" or "rhs".
func dotAxes(op *ir.Op, side string) (batching, contracting []int64) {
	_, fields := fieldsOf(op.Attr("dot_dimension_numbers").String())
	numbers := func(name string) (axes []int64) {
		for word := range strings.FieldsFuncSeq(fields[side+name], func(r rune) bool { return strings.ContainsRune("[, ]", r) }) {
			axis, _ := strconv.ParseInt(word, 10, 64)
			axes = append(axes, axis)
		}
		return axes
	}
	return numbers("_batching_dimensions"), numbers("_contracting_dimensions")
}

func checkDotGeneral(op *ir.Op) error {
	var paired [2]*ir.Type
	var batches, free []int64
	for i, side := range []string{"lhs", "rhs"} {
		t := op.Input(side).Type()
		batching, contracting := dotAxes(op, side)
		axes := slices.Concat(batching, contracting)
		if err := checkAxes(op, "dot_dimension_numbers", axes, t.Rank()); err != nil {
			return err
		}
		paired[i] = t.WithShape(ir.Map(axes, func(axis int64) int64 { return t.Dim(int(axis)) })...)
		batches = paired[i].Shape()[:len(batching)]
		for axis, size := range t.Shape() {
			if !slices.Contains(axes, int64(axis)) {
				free = append(free, size)
			}
		}
	}
	if !ir.CompatibleShapes(paired[0], paired[1]) {
		return op.Errorf("pairs dimensions of sizes %s with %s", spellInts(paired[0].Shape()), spellInts(paired[1].Shape()))
	}
	return givesShape(op, slices.Concat(batches, free))
}

// sameElements checks that values hold one type. Quantized ones may differ in their parameters.
func sameElements(op *ir.Op, values ...*ir.Value) error {
	first := values[0].Type()
	for _, t := range ir.TypesOf(values) {
		if t.Elem() != first.Elem() && (t.Quant() == nil || first.Quant() == nil) && t != ir.Unknown && first != ir.Unknown {
			return op.Errorf("needs one element type, but has %s and %s", first, t)
		}
	}
	return nil
}

var (
	checkOneElementType  = opspec.Locally(func(op *ir.Op) error { return sameElements(op, append(op.Operands(), op.Results()...)...) })
	checkOperandElements = opspec.Locally(func(op *ir.Op) error { return sameElements(op, op.Operands()...) })
)

var checkSelect = opspec.Locally(func(op *ir.Op) error {
	chosen, predicate := op.Input("on_true"), op.Input("pred").Type()
	if !ir.CompatibleShapes(chosen.Type(), op.Input("on_false").Type()) ||
		predicate.Rank() != 0 && !ir.CompatibleShapes(predicate, chosen.Type()) {
		return op.Errorf("needs values of one shape, and a predicate of that shape or of rank 0")
	}
	return sameElements(op, chosen, op.Input("on_false"), op.Result(0))
})

var checkConstant = opspec.Locally(func(op *ir.Op) error {
	value, result := op.Attr("value").Type(), op.Result(0).Type()
	if value != nil && (!ir.CompatibleShapes(value, result) || result.Quant() == nil && value.Elem() != result.Elem()) {
		return op.Errorf("has a value of type %s, but gives %s", value, result)
	}
	return nil
})
