package bytecode

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/passlens/passlens/core/ir"
)

// A template is the text of a dialect's attribute or type, with a gap for each field in the order of the file.
// $dialect reads nothing, $(A,B) the number of a word, and $() an empty list.
var gap = regexp.MustCompile(`\$(\w+|\([\w,]*\))`)

const (
	channelHandle       = "#$dialect.channel_handle<handle = $int, type = $int>"
	comparisonDirection = "#$dialect<comparison_direction $(EQ,NE,GE,GT,LE,LT)>"
	comparisonType      = "#$dialect<comparison_type $(NOTYPE,FLOAT,TOTALORDER,SIGNED,UNSIGNED)>"
	fftType             = "#$dialect<fft_type $(FFT,IFFT,RFFT,IRFFT)>"
	precision           = "#$dialect<precision $(DEFAULT,HIGH,HIGHEST,PACKED_NIBBLE)>"
	rngAlgorithm        = "#$dialect<rng_algorithm $(DEFAULT,THREE_FRY,PHILOX)>"
	rngDistribution     = "#$dialect<rng_distribution $(,UNIFORM,NORMAL)>"
	transpose           = "#$dialect<transpose $(TRANSPOSE_INVALID,NO_TRANSPOSE,TRANSPOSE,ADJOINT)>"
	typeExtensions      = "#$dialect.type_extensions<bounds = [$sizes]>"
	accuracyMode        = "#$dialect.result_accuracy_mode<$(DEFAULT,HIGHEST,TOLERANCE)>"
	accuracy            = "#$dialect.result_accuracy<atol = $f64, rtol = $f64, ulps = $int, mode = $attr>"

	operandAlias = "#$dialect.output_operand_alias<output_tuple_indices = $ints, operand_index = $int, " +
		"operand_tuple_indices = $ints>"
	aliasEnd    = "result_index = [$int$moreInts]$mustAlias>"
	resultAlias = "#mhlo.result_alias<$()" + aliasEnd
	tupleAlias  = "#mhlo.result_alias<tuple_indices = $ints, " + aliasEnd
	convNumbers = "#$dialect.conv<raw input_batch_dimension = $int, input_feature_dimension = $int, " +
		"input_spatial_dimensions = $ints, kernel_input_feature_dimension = $int, " +
		"kernel_output_feature_dimension = $int, kernel_spatial_dimensions = $ints, output_batch_dimension = $int, " +
		"output_feature_dimension = $int, output_spatial_dimensions = $ints>"
	dotFields = "lhs_batching_dimensions = $ints, rhs_batching_dimensions = $ints, " +
		"lhs_contracting_dimensions = $ints, rhs_contracting_dimensions = $ints"
	dotNumbers   = "#$dialect.dot<" + dotFields + ">"
	dotAlgorithm = "#$dialect.dot_algorithm<lhs_precision_type = $type, rhs_precision_type = $type, " +
		"accumulation_type = $type, lhs_component_count = $int, rhs_component_count = $int, " +
		"num_primitive_operations = $int, allow_imprecise_accumulation = $bool>"

	gatherStart      = "#$dialect.gather<offset_dims = $ints, collapsed_slice_dims = $ints, "
	gatherEnd        = "start_index_map = $ints, index_vector_dim = $int>"
	gatherNumbers    = gatherStart + "operand_batching_dims = $ints, start_indices_batching_dims = $ints, " + gatherEnd
	unbatchedGather  = gatherStart + gatherEnd
	scatterStart     = "#$dialect.scatter<update_window_dims = $ints, inserted_window_dims = $ints, "
	scatterEnd       = "scatter_dims_to_operand_dims = $ints, index_vector_dim = $int>"
	scatterNumbers   = scatterStart + "input_batching_dims = $ints, scatter_indices_batching_dims = $ints, " + scatterEnd
	unbatchedScatter = scatterStart + scatterEnd
)

// templates has those of a dialect by their codes. Of several, the first that fits holds.
type templates map[uint64][]string

var attrTemplates = map[string]templates{
	"stablehlo": {
		1: {channelHandle}, 2: {comparisonDirection}, 3: {comparisonType}, 4: {convNumbers}, 5: {dotNumbers},
		6: {fftType}, 7: {gatherNumbers, unbatchedGather}, 8: {precision}, 9: {rngAlgorithm}, 10: {rngDistribution},
		11: {scatterNumbers, unbatchedScatter}, 12: {transpose}, 13: {typeExtensions}, 14: {operandAlias},
		15: {dotAlgorithm}, 16: {accuracyMode}, 17: {accuracy},
	},
	"mhlo": {
		0: {resultAlias, tupleAlias},
		1: {channelHandle}, 2: {comparisonDirection}, 3: {comparisonType}, 4: {convNumbers}, 5: {dotNumbers},
		6: {fftType}, 7: {gatherNumbers, unbatchedGather}, 8: {precision},
		9:  {"#mhlo.rng_algorithm<$(DEFAULT,THREE_FRY,PHILOX)>"},
		10: {"#mhlo.rng_distribution<$(,UNIFORM,NORMAL)>"},
		11: {scatterNumbers, unbatchedScatter}, 12: {transpose}, 13: {typeExtensions},
		14: {"#mhlo<kind $(sharding)>"},
		15: {"#mhlo<fusion_kind $(kLoop,kInput,kOutput,kCustom)>"},
		16: {operandAlias}, 17: {accuracyMode}, 18: {accuracy},
	},
	"chlo": {0: {comparisonDirection}, 1: {comparisonType}},
	portableDialect: {
		3: {comparisonDirection}, 4: {comparisonType}, 5: {"$uint : i32"}, 7: {fftType}, 10: {operandAlias},
		11: {precision}, 12: {rngAlgorithm}, 13: {rngDistribution}, 16: {transpose}, 18: {typeExtensions},
		19: {accuracyMode}, 20: {accuracy},
	},
}

var typeTemplates = map[string]templates{
	"stablehlo": {0: {"!stablehlo.token"}, 1: {"!stablehlo.future<$types>"}},
	"mhlo":      {0: {"!mhlo.token"}, 1: {"!mhlo.async_bundle<$types>"}},
}

// templated reads a code and the fields of its template. It returns nil if there is none that fits.
func templated[T any](c *cursor, known templates, dialect string, parse func(string) (*T, error)) *T {
	if known == nil || c.left() == 0 {
		return nil
	}
	return firstFitting(c, known[c.uint()], dialect, parse)
}

func firstFitting[T any](c *cursor, choices []string, dialect string, parse func(string) (*T, error)) *T {
	for _, template := range choices {
		template = strings.ReplaceAll(template, "$dialect", dialect)
		fill := func(c *cursor) *T { return parsed(c, gap.ReplaceAllStringFunc(template, c.spell), parse) }
		if result := tried(c, fill); result != nil {
			return result
		}
	}
	return nil
}

// spell reads what fills a gap.
func (c *cursor) spell(gap string) string {
	switch gap {
	case "$int":
		return spellInt(c.int())
	case "$uint":
		return strconv.FormatUint(c.uint(), 10)
	case "$ints":
		return "[" + spellInts(list(c, c.int)) + "]"
	case "$moreInts":
		return unlessEmpty(", ", spellInts(list(c, c.int)), "")
	case "$()":
		return *pick(c, []string{""}, c.uint(), "length")
	case "$mustAlias":
		return *pick(c, []string{"", ", must_alias"}, c.uint(), "case")
	case "$sizes":
		return joined(list(c, c.int), ir.SpellIndex)
	case "$bool":
		return strconv.FormatBool(c.bool())
	case "$f64":
		return ir.FormatFloat(ir.F64, c.f64())
	case "$attr":
		return c.attr().String()
	case "$type":
		return c.typ().String()
	case "$types":
		return ir.JoinTypes(list(c, c.typ))
	}
	word := *pick(c, strings.Split(strings.Trim(gap, "$()"), ","), c.uint(), "case")
	if word == "" {
		c.fail("this is no case of the enum")
	}
	return word
}

func spellInt(value int64) string { return strconv.FormatInt(value, 10) }

func spellInts(values []int64) string { return joined(values, spellInt) }
