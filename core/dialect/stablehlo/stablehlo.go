// Package stablehlo has the custom syntax of StableHLO, and of its relatives MHLO and CHLO.
package stablehlo

import (
	"strings"

	_ "github.com/passlens/passlens/core/dialect" // the op tables
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/syntax"
)

// flavor is the name of one of the three dialects. They share most forms, but not their attributes.
type flavor string

const (
	stablehlo flavor = "stablehlo"
	mhlo      flavor = "mhlo"
	chlo      flavor = "chlo"
)

func (f flavor) op(name string) string { return string(f) + "." + name }

func (f flavor) declare(names string, parts ...syntax.Part) {
	f.register(names, syntax.Declare(parts...))
}

func (f flavor) register(names string, format syntax.Format) {
	for name := range strings.FieldsSeq(names) {
		syntax.Register(format, f.op(name))
	}
}

var (
	operands, attributes, signature = syntax.OperandList, syntax.Attributes, syntax.FunctionalType
	comma                           = syntax.Literal(",")
)

func init() {
	for _, f := range []flavor{stablehlo, mhlo} {
		f.declareShared()
	}
	declareStablehlo()
	declareChlo()
	mhlo.declare("copy erf", operands, attributes, sameType)
	mhlo.declare("add_dependency bitcast", operands, attributes, signature)
	mhlo.declare("topk", topK(mhlo), attributes, arrowTypes)
	syntax.NameResults(syntax.Named("values", "indices"), mhlo.op("topk"), chlo.op("top_k"))
	for _, f := range []flavor{stablehlo, mhlo, chlo} {
		syntax.RespellAttrs(string(f), respell)
	}
}

func (f flavor) declareShared() {
	f.declare("abs cbrt ceil convert count_leading_zeros cosine exponential exponential_minus_one floor imag log "+
		"log_plus_one logistic negate not popcnt real round_nearest_afz round_nearest_even rsqrt sign sine sqrt tan tanh "+
		"add and atan2 divide maximum minimum multiply or power remainder shift_left shift_right_arithmetic "+
		"shift_right_logical subtract xor clamp after_all", operands, withoutDefaults, sameType)
	f.declare("is_finite uniform_quantize uniform_dequantize bitcast_convert reshape dynamic_reshape dynamic_update_slice "+
		"dynamic_pad real_dynamic_slice", operands, attributes, signature)
	f.declare("constant", constant)
	f.declare("return", operands, attributes, operandTypes)
	f.declare("create_token replica_id partition_id", attributes, syntax.OneType(1))
	f.declare("complex", operands, attributes, complexType)
	f.declare("select", operands, attributes, selectTypes)
	f.declare("tuple", spacedOperands, attributes, tupleType)
	f.declare("get_tuple_element", operands, elementIndex, attributes, signature)
	f.declare("optimization_barrier", attributes, pairwise)
	f.declare("compare", f.enum("comparison_direction", "comparison_direction"), comma, operands,
		optional(f.enum("compare_type", "comparison_type"), ""), attributes, signature)
	f.declare("reduce_precision", operands, floatFormat, attributes, sameType)
	f.declare("custom_call", callTarget, syntax.CallOperands, withoutDefaults, signature)
	f.declare("composite", syntax.StringAttr("name"), spacedOperands, withoutDefaults, signature)
	f.declare("convolution", syntax.CallOperands, f.convolutionDimensions(), f.window(), attributes, signature)
	f.register("reduce", syntax.Format{Parse: f.parseReduce, Print: f.printReduce, Fits: fitsReduce})
	f.register("while", syntax.Format{Parse: parseWhile, Print: printWhile, Fits: fitsWhile})
	syntax.NameArgs(func(*ir.Value) string { return "iterArg" }, f.op("while"))
	syntax.NameResults(syntax.Named("output_state", "output"), f.op("rng_bit_generator"))
	syntax.NameResults(syntax.Named("output", "batch_mean", "batch_var"), f.op("batch_norm_training"))
	syntax.NameResults(syntax.Named("grad_operand", "grad_scale", "grad_offset"), f.op("batch_norm_grad"))
}

func declareStablehlo() {
	f := stablehlo
	declare := func(names string, fields ...syntax.Part) {
		f.declare(names, append(append([]syntax.Part{operands}, fields...), attributes, signature)...)
	}
	list := func(word, name string) syntax.Part { return field(word, intList(name)) }
	dimension := func(name string) syntax.Part { return field("dim", syntax.IntAttr(name, ir.I64)) }
	precision := optional(f.precisions(), "precision")
	declare("broadcast", list("sizes", "broadcast_sizes"))
	declare("broadcast_in_dim dynamic_broadcast_in_dim", list("dims", "broadcast_dimensions"))
	declare("transpose", list("dims", "permutation"))
	declare("dynamic_slice", list("sizes", "slice_sizes"))
	declare("pad", list("low", "edge_padding_low"), list("high", "edge_padding_high"), list("interior", "interior_padding"))
	declare("concatenate get_dimension_size set_dimension_size", dimension("dimension"))
	declare("dynamic_iota", dimension("iota_dimension"))
	declare("einsum unary_einsum", field("config", syntax.StringAttr("einsum_config")))
	declare("fft", field("type", f.enum("fft_type", "fft_type")), list("length", "fft_length"))
	declare("rng", field("distribution", f.enum("rng_distribution", "rng_distribution")))
	declare("rng_bit_generator", field("algorithm", f.enum("rng_algorithm", "rng_algorithm")))
	declare("slice", sliceRanges)
	declare("dot", precision)
	declare("dot_general", dotDimensions, precision, optional(dotAlgorithm, "algorithm"))
	f.declare("iota", syntax.Literal(" dim ="), syntax.IntAttr("iota_dimension", ir.I64), attributes, syntax.OneType(1))
	f.declare("reverse", operands, list("dims", "dimensions"), attributes, sameType)
	f.declare("cholesky", operands, optional(anyAttr("lower"), "lower"), attributes, sameType)
	syntax.NameResults(func(op *ir.Op, _ int) string {
		if op.Result(0).Type().Elem().IsInt() {
			return "c"
		}
		return "cst"
	}, f.op("constant"))
}

func declareChlo() {
	for _, def := range ir.KnownOps() {
		if name, broadcasts := strings.CutPrefix(def.Name, chlo.op("broadcast_")); broadcasts {
			chlo.declare("broadcast_"+name, operands, attributes, signature)
		}
	}
	chlo.declare("_asin_acos_kernel acos acosh asin asinh atan atanh bessel_i1e conj cosh digamma erf erf_inv erfc is_inf "+
		"is_neg_inf is_pos_inf lgamma sinh square tan next_after polygamma zeta", operands, attributes, arrowTypes)
	chlo.declare("constant", constant)
	chlo.declare("top_k", topK(chlo), attributes, arrowTypes)
}
