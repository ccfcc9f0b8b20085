package xla

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/sharding"
	"github.com/passlens/passlens/core/syntax"
	"github.com/passlens/passlens/core/tensor"
)

var renamedOpcodes = map[string]string{
	"broadcast": "broadcast_in_dim", "dot": "dot_general", "opt-barrier": "optimization_barrier",
	"dynamic-reshape": "reshape", // the sizes that its other operands give are those of its result
}

// NameOfOpcode returns the Name of the instruction for one of HLO's opcodes.
func NameOfOpcode(opcode string) string {
	opcode = strings.TrimSuffix(opcode, "-start")
	return cmp.Or(renamedOpcodes[opcode], strings.ReplaceAll(opcode, "-", "_"))
}

// renamedAttrs are by HLO's name, or by that after the Name of an instruction.
var renamedAttrs = map[string]string{
	"broadcast_in_dim dimensions": "broadcast_dimensions", "transpose dimensions": "permutation",
	"lhs_batch_dims": "lhs_batching_dimensions", "lhs_contracting_dims": "lhs_contracting_dimensions",
	"rhs_batch_dims": "rhs_batching_dimensions", "rhs_contracting_dims": "rhs_contracting_dimensions",
	"lhs_ragged_dims": "lhs_ragged_dimensions", "rhs_group_dims": "rhs_group_dimensions",
	"direction": "comparison_direction", "compare type": "compare_type", "dynamic_slice_sizes": "slice_sizes",
	"custom_call_target": "call_target_name", "custom_call_has_side_effect": "has_side_effect",
}

// oneDimension has what StableHLO calls the only entry of some instructions' dimensions.
var oneDimension = map[string]string{
	"concatenate": "dimension", "sort": "dimension", "scan": "dimension",
	"get_dimension_size": "dimension", "set_dimension_size": "dimension",
	"all_gather": "all_gather_dim", "reduce_scatter": "scatter_dimension", "all_to_all": "split_dimension",
}

// packing are the instructions that give several values as a tuple.
var packing = strings.Fields(`reduce reduce_window sort scan scatter topk batch_norm_training batch_norm_grad custom_call
	rng_bit_generator all_reduce all_gather reduce_scatter all_to_all collective_permute collective_broadcast`)

var computationOrder = strings.Fields("condition body select scatter to_apply calls called_computations")

func fromHLO(op *ir.Op) (_ *Instruction, err error) {
	defer tensor.Recover(&err)
	in := &Instruction{Op: op, Name: NameOfOpcode(strings.TrimPrefix(op.Name(), "hlo."))}
	in.Results = ir.Types(resultOfHLO(op))
	passesTuple := in.Name == "custom_call" && slices.Equal(op.OperandTypes(), in.Results)
	if in.Results[0].Kind() == ir.TupleKind && slices.Contains(packing, in.Name) && !passesTuple {
		in.Results, in.Packs = in.Results[0].Params(), true
	}
	for _, region := range op.Regions() {
		in.Computations = append(in.Computations, Computation{Region: region})
	}
	for _, name := range computationOrder {
		in.addComputations(op.Attr(name))
	}
	if in.Name == "topk" {
		in.set("largest", ir.Unit)
	}
	for _, attr := range op.Attrs() {
		if attr.Value.Kind() == ir.OpaqueAttr && attr.Name != "value" {
			in.translate(attr.Name, attr.Value.String())
		} else {
			in.set(attr.Name, attr.Value)
		}
	}
	return in, nil
}

// resultOfHLO is that of the op, or for a start that of its done. The start's own also has buffers that say nothing.
func resultOfHLO(op *ir.Op) *ir.Type {
	result := op.Result(0).Type()
	if !strings.HasSuffix(op.Name(), "-start") || op.Is("hlo.all-reduce-start") || len(result.Params()) < 2 {
		return result
	}
	if op.Is("hlo.copy-start") {
		return result.Params()[0]
	}
	return result.Params()[1]
}

func (in *Instruction) addComputations(attr *ir.Attr) {
	if attr.Kind() == ir.SymbolAttr {
		in.Computations = append(in.Computations, Computation{Symbol: attr})
	}
	if attr.Kind() == ir.ArrayAttr {
		for _, symbol := range attr.Elems() {
			in.addComputations(symbol)
		}
	}
}

func (in *Instruction) set(name string, value *ir.Attr) { in.Attrs = in.Attrs.With(name, value) }

func (in *Instruction) translate(name, text string) {
	switch {
	case name == "dimensions" && oneDimension[in.Name] != "":
		in.setDimension(text)
	case name == "window":
		in.setWindow(text)
	case name == "dim_labels":
		in.setLabels(text)
	case name == "slice" && in.Name == "slice":
		in.setColumns(name, strings.Split(strings.Trim(text, "{}"), ","), "[]: ", "start_indices", "limit_indices", "strides")
	case name == "padding" && in.Name == "pad":
		in.setColumns(name, strings.Split(text, "x"), "_", "edge_padding_low", "edge_padding_high", "interior_padding")
	case name == "replica_groups" || name == "source_target_pairs":
		in.setGroups(name, text)
	case name == "operand_precision":
		in.set("precision_config", ir.StringArray(strings.Split(strings.ToUpper(strings.Trim(text, "{}")), ",")...))
	case name == "distribution" || name == "algorithm" && in.Name == "rng_bit_generator":
		in.set("rng_"+name, ir.String(strings.ToUpper(strings.TrimPrefix(text, "rng_"))))
	case name == "backend_config":
		in.set(name, backendConfig(text))
	case text != "false":
		in.set(cmp.Or(renamedAttrs[in.Name+" "+name], renamedAttrs[name], name), typed(text))
	default:
		in.Attrs = in.Attrs.Without(name) // a flag that is false
	}
}

func (in *Instruction) setDimension(text string) {
	dimensions := numbers("dimensions", text, "{}, ")
	if len(dimensions) != 1 {
		tensor.Failf("needs one dimension, but has %s", text)
	}
	in.set(oneDimension[in.Name], ir.Int64(dimensions[0]))
	if in.Name == "all_to_all" {
		in.set("concat_dimension", ir.Int64(dimensions[0]))
	}
}

func (in *Instruction) setGroups(name, text string) {
	groups, err := sharding.ReplicaGroups(text)
	if err != nil {
		tensor.Fail(fmt.Errorf("has %s that cannot be read: %w", name, err))
	}
	// As in StableHLO, a group that is shorter than others is padded with -1.
	width := slices.Max(append(ir.Map(groups, func(group []int64) int { return len(group) }), 0))
	var all []int64
	for _, group := range groups {
		all = append(append(all, group...), slices.Repeat([]int64{-1}, width-len(group))...)
	}
	in.set(name, ir.Dense(ir.Tensor(ir.I64, int64(len(groups)), int64(width)), all...))
	if in.Name == "all_to_all" && width > 0 {
		in.set("split_count", ir.Int64(width))
	}
}

// backendConfig is a dictionary for a call through XLA's foreign function interface, and otherwise text.
func backendConfig(text string) *ir.Attr {
	if dict, err := syntax.ParseAttr(Unquote(text)); err == nil && dict.Kind() == ir.DictAttr {
		return dict
	}
	return ir.String(Unquote(text))
}

// typed reads a value that is a flag, a number, a list of integers or a word.
func typed(text string) *ir.Attr {
	if text == "true" {
		return ir.Bool(true)
	}
	if number, err := strconv.ParseInt(text, 10, 64); err == nil {
		return ir.Int64(number)
	}
	if number, err := strconv.ParseFloat(text, 64); err == nil {
		return ir.Float(ir.F32, number)
	}
	if strings.HasPrefix(text, "{") && strings.Trim(text[1:len(text)-1], "0123456789-, ") == "" {
		return ir.DenseArray(ir.I64, numbers("a list", text, "{}, ")...)
	}
	return ir.String(Unquote(text))
}

// Unquote returns the text of a string in HLO. Any other value stays as it is.
func Unquote(text string) string {
	if !strings.HasPrefix(text, `"`) {
		return text
	}
	// XLA escapes as C does, which unlike Go has \' in a string.
	if plain, err := strconv.Unquote(cQuotes.Replace(text)); err == nil {
		return plain
	}
	return strings.Trim(text, `"`)
}

var cQuotes = strings.NewReplacer(`\\`, `\\`, `\'`, `'`)
