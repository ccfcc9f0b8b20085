package stablehlo

import (
	"fmt"
	"slices"

	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
	"github.com/passlens/passlens/core/syntax"
)

// The ends of most formats.
const (
	withSignature = " attr-dict `:` functional-type(operands, results)"
	withOneType   = " attr-dict custom<OneType>"
)

// sharedOps returns those that StableHLO and MHLO write alike.
func (f flavor) sharedOps() []opspec.Op {
	const unary = `abs ceil convert count_leading_zeros floor imag negate not popcnt real round_nearest_afz
		round_nearest_even sign cbrt cosine exponential_minus_one log log_plus_one logistic rsqrt sine sqrt tan tanh`
	const binary = `add and atan2 divide maximum minimum multiply or power remainder shift_left shift_right_arithmetic
		shift_right_logical subtract xor`
	const signed = `is_finite uniform_quantize uniform_dequantize bitcast_convert dynamic_reshape dynamic_update_slice
		dynamic_pad real_dynamic_slice`
	accuracy := fmt.Sprintf("result_accuracy?: any ~ #%s.result_accuracy<mode = #%[1]s.result_accuracy_mode<DEFAULT>>", f)
	return slices.Concat(
		f.family(unary, opspec.Op{Format: "$operand" + withOneType}),
		f.family("exponential", opspec.Op{Format: "$operand" + withOneType, Attrs: opspec.Attrs(accuracy)}),
		f.family(binary, opspec.Op{Format: "$lhs `,` $rhs" + withOneType, Verify: opspec.Checks(checkOneElementType)}),
		f.family("clamp after_all", opspec.Op{Format: "(operands^)?" + withOneType}),
		f.family(signed, opspec.Op{Format: "operands" + withSignature}),
		f.family("create_token replica_id partition_id", opspec.Op{Format: "attr-dict `:` type(results)"}),
		[]opspec.Op{
			{Name: f.op("reshape"), Format: "operands" + withSignature, Verify: opspec.Checks(checkReshape)},
			{Name: f.op("return"), Format: "operands attr-dict (`:` type(operands)^)?"},
			{Name: f.op("complex"), Format: "operands attr-dict custom<ComplexType>"},
			{Name: f.op("select"), Format: "operands attr-dict custom<SelectTypes>", Verify: opspec.Checks(checkSelect)},
			{Name: f.op("tuple"), Format: "operands attr-dict custom<TupleType>"},
			{Name: f.op("get_tuple_element"), Format: "$operand `[` $index `]`" + withSignature},
			{Name: f.op("optimization_barrier"), Format: "attr-dict custom<Pairwise>"},
			f.constant(), f.compare(), f.reducePrecision(), f.customCall(), f.composite(), f.convolution(), f.reduce(),
			f.while(),
		},
	)
}

func (f flavor) constant() opspec.Op {
	spec := opspec.Op{
		Name:   f.op("constant"),
		Format: "custom<Constant>",
		Custom: opspec.Directives{"Constant": constantSyntax},
		Verify: opspec.Checks(checkConstant),
	}
	if f == stablehlo {
		spec.NameResult = constantName
	}
	return spec
}

func constantName(op *ir.Op, _ int) string {
	if op.Result(0).Type().Elem().IsInt() {
		return "c"
	}
	return "cst"
}

func (f flavor) compare() opspec.Op {
	const attrs = "comparison_direction: #%s<comparison_direction>; compare_type?: #%[1]s<comparison_type>"
	return opspec.Op{
		Name:   f.op("compare"),
		Attrs:  opspec.Attrs(fmt.Sprintf(attrs, f)),
		Format: "$comparison_direction `,` $lhs `,` $rhs (`,` $compare_type^)?" + withSignature,
		Verify: opspec.Checks(checkOperandElements),
	}
}

func (f flavor) reducePrecision() opspec.Op {
	return opspec.Op{
		Name:   f.op("reduce_precision"),
		Format: "$operand `,` `format` `=` custom<FloatFormat>" + withOneType,
		Custom: opspec.Directives{"FloatFormat": floatFormat, "OneType": oneType},
	}
}

func (f flavor) customCall() opspec.Op {
	attrs := `call_target_name: name; api_version?: i32 ~ 1 : i32; has_side_effect?: bool ~ false;
		called_computations?: array ~ []; output_operand_aliases?: array ~ []`
	if f == mhlo {
		attrs += "; custom_call_schedule?: any ~ #mhlo<custom_call_schedule NONE>"
	}
	return opspec.Op{
		Name:   f.op("custom_call"),
		Attrs:  opspec.Attrs(attrs),
		Format: "$call_target_name `(` operands `)`" + withSignature,
	}
}

func (f flavor) composite() opspec.Op {
	return opspec.Op{
		Name:   f.op("composite"),
		Attrs:  opspec.Attrs("composite_attributes?: dict ~ {}; version?: i32 ~ 0 : i32"),
		Format: "$name operands" + withSignature,
	}
}

func (f flavor) convolution() opspec.Op {
	return opspec.Op{
		Name:   f.op("convolution"),
		Format: "`(` operands `)` custom<Dimensions> `,` `window` `=` custom<Window>" + withSignature,
		Custom: opspec.Directives{"Dimensions": f.convolutionDimensions(), "Window": f.window()},
	}
}

func (f flavor) reduce() opspec.Op {
	return opspec.Op{
		Name:   f.op("reduce"),
		Format: "custom<Reduce>",
		Custom: opspec.Directives{"Reduce": syntax.Part{Parse: f.parseReduce, Print: f.printReduce, Fits: fitsReduce}},
	}
}

func (f flavor) while() opspec.Op {
	return opspec.Op{
		Name:    f.op("while"),
		Format:  "custom<While>",
		Custom:  opspec.Directives{"While": syntax.Part{Parse: parseWhile, Print: printWhile, Fits: fitsWhile}},
		NameArg: func(*ir.Value) string { return "iterArg" },
	}
}

func mhloOps() []opspec.Op {
	topK := opspec.Op{
		Name:   "mhlo.topk",
		Attrs:  opspec.Attrs("largest?: bool ~ true"),
		Format: "`(` $operand `,` `k` `=` $k (`,` `largest` `=` $largest^)? `)` attr-dict custom<Arrow>",
	}
	return slices.Concat(
		mhlo.family("copy erf", opspec.Op{Format: "$operand" + withOneType}),
		mhlo.family("add_dependency bitcast", opspec.Op{Format: "operands" + withSignature}),
		[]opspec.Op{topK},
	)
}

func chloOps() []opspec.Op {
	const broadcasting = `broadcast_add broadcast_and broadcast_atan2 broadcast_compare broadcast_complex broadcast_divide
		broadcast_maximum broadcast_minimum broadcast_multiply broadcast_next_after broadcast_or broadcast_polygamma
		broadcast_power broadcast_remainder broadcast_select broadcast_shift_left broadcast_shift_right_arithmetic
		broadcast_shift_right_logical broadcast_subtract broadcast_xor broadcast_zeta`
	const functions = `_asin_acos_kernel acos acosh asin asinh atan atanh bessel_i1e conj cosh digamma erf erf_inv erfc
		is_inf is_neg_inf is_pos_inf lgamma sinh square tan next_after polygamma zeta`
	return slices.Concat(
		chlo.family(broadcasting, opspec.Op{Format: "operands" + withSignature}),
		chlo.family(functions, opspec.Op{Format: "operands attr-dict custom<Arrow>"}),
		[]opspec.Op{
			chlo.constant(),
			{Name: "chlo.top_k", Format: "`(` $operand `,` `k` `=` $k `)` attr-dict custom<Arrow>"},
		},
	)
}
