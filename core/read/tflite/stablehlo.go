package tflite

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
	"github.com/passlens/passlens/core/read"
)

// The slots of the options that are flexbuffers.
const customCallAttributes, compositeAttributes = 5, 2

// completeStableHLO gives an op its attributes and regions. Like StableHLO itself, it leaves out those with defaults.
func (g *graph) completeStableHLO(op *ir.Op, o options) {
	spec := opspec.Of(op)
	for _, attr := range spec.Attrs {
		value := o.values.Get(attr.Name)
		if value == nil || !attr.Required && isDefault(attr.Name, value) {
			continue
		}
		if attr.IsDenseArray() {
			value = ir.DenseArray(attr.Number, value.Ints()...)
		}
		op.SetAttr(attr.Name, value)
	}
	g.spellAttributes(op, o)
	if op.Is("stablehlo.case") {
		operands := op.Operands()
		captured := operands[min(1, len(operands)):]
		op.SetOperands(operands[:len(operands)-len(captured)]...)
		for _, subgraph := range o.get("branch_subgraph_indices").Ints() {
			g.inline(op.AddRegion(), o.table, subgraph, captured)
		}
		return
	}
	for _, region := range spec.Regions {
		g.inline(op.AddRegion(), o.table, o.get(region.Name+"_subgraph_index").Int(), nil)
	}
}

func isDefault(name string, value *ir.Attr) bool {
	isAll := func(usual *ir.Attr) bool {
		return !slices.ContainsFunc(value.Elems(), func(element *ir.Attr) bool { return element != usual })
	}
	switch name {
	case "window_strides", "lhs_dilation", "rhs_dilation", "base_dilations", "window_dilations":
		return isAll(ir.Int64(1))
	case "padding":
		return isAll(ir.Int64(0))
	case "called_computations":
		return value.Len() == 0
	case "window_reversal":
		return isAll(ir.Bool(false))
	case "precision_config":
		return isAll(ir.String("DEFAULT"))
	case "compare_type":
		return value.Str() == "NOTYPE"
	case "dimension":
		return value.Int() == -1
	case "api_version":
		return value.Int() == 1
	}
	return value == ir.Bool(false) || value == ir.String("") || value == ir.Int32(0)
}

func enumCase(enum string, word *ir.Attr) *ir.Attr {
	if word == nil {
		return nil
	}
	return ir.Opaque("#stablehlo<"+enum+" "+word.Str()+">", nil)
}

// spellAttributes sets those that are not stored as StableHLO has them.
func (g *graph) spellAttributes(op *ir.Op, o options) {
	if precisions := op.Attr("precision_config"); precisions != nil {
		spell := func(word *ir.Attr) *ir.Attr { return enumCase("precision", word) }
		op.SetAttr("precision_config", ir.Array(ir.Map(precisions.Elems(), spell)...))
	}
	if padding := op.Attr("padding"); padding != nil {
		if padding.Len() == 0 || padding.Len()%2 != 0 {
			o.failf("its padding has %d numbers, and not two for each dimension", padding.Len())
		}
		op.SetAttr("padding", ir.Dense(ir.Tensor(ir.I64, int64(padding.Len()/2), 2), padding.Ints()...))
	}
	switch op.Name() {
	case "stablehlo.compare":
		op.SetAttr("comparison_direction", enumCase("comparison_direction", o.get("comparison_direction")))
		if op.Attr("compare_type").Str() == "FLOAT_TOTAL_ORDER" {
			op.SetAttr("compare_type", ir.String("TOTALORDER"))
		}
		op.SetAttr("compare_type", enumCase("comparison_type", op.Attr("compare_type")))
	case "stablehlo.rng_bit_generator":
		algorithm := strings.Replace(o.get("algorithm").Str(), "THREEFRY", "THREE_FRY", 1)
		op.SetAttr("rng_algorithm", enumCase("rng_algorithm", ir.String(algorithm)))
	case "stablehlo.dot_general":
		op.SetAttr("dot_dimension_numbers", o.dimensionNumbers("dot",
			"lhs_batching_dimensions", "rhs_batching_dimensions", "lhs_contracting_dimensions", "rhs_contracting_dimensions"))
	case "stablehlo.gather":
		op.SetAttr("dimension_numbers", o.dimensionNumbers("gather",
			"offset_dims", "collapsed_slice_dims", "start_index_map", "index_vector_dim"))
	case "stablehlo.scatter":
		op.SetAttr("scatter_dimension_numbers", o.dimensionNumbers("scatter",
			"update_window_dims", "inserted_window_dims", "scatter_dims_to_operand_dims", "index_vector_dim"))
	case "stablehlo.convolution":
		input, output := o.layout("input", "batch", "b", "feature", "f"), o.layout("output", "batch", "b", "feature", "f")
		kernel := o.layout("kernel", "input_feature", "i", "output_feature", "o")
		op.SetAttr("dimension_numbers", ir.Opaque("#stablehlo.conv<"+input+"x"+kernel+"->"+output+">", nil))
	case "stablehlo.custom_call":
		if called := op.Attr("called_computations"); called != nil {
			callee := func(subgraph int64) *ir.Attr { return ir.Symbol(g.callee(o.table, subgraph)) }
			op.SetAttr("called_computations", ir.Array(ir.Map(called.Ints(), callee)...))
		}
		addOptions(op, g.flexMap(o.vector(customCallAttributes, 1)))
	case "stablehlo.composite":
		op.SetAttr("decomposition", ir.Symbol(g.callee(o.table, o.get("decomposition_subgraph_index").Int())))
		if entries := g.flexMap(o.vector(compositeAttributes, 1)); len(entries) > 0 {
			op.SetAttr("composite_attributes", ir.Dict(entries...))
		}
	}
}

// dimensionNumbers returns an attribute that has some options as its fields, less those that are empty or zero.
func (o options) dimensionNumbers(kind string, names ...string) *ir.Attr {
	var fields []string
	for _, name := range names {
		if value := o.get(name); value.Len() > 0 {
			fields = append(fields, name+" = "+spellList(value.Ints()))
		} else if value.Int() != 0 {
			fields = append(fields, fmt.Sprint(name, " = ", value.Int()))
		}
	}
	return ir.Opaque("#stablehlo."+kind+"<"+strings.Join(fields, ", ")+">", nil)
}

// layout spells the dimensions of one tensor of a convolution, of which two have letters and the others are spatial.
func (o options) layout(of, first, firstLetter, second, secondLetter string) string {
	spatial := o.get(of + "_spatial_dimensions").Ints()
	labels := make([]string, len(spatial)+2)
	label := func(dimension int64, text string) {
		if dimension < 0 || dimension >= int64(len(labels)) || labels[dimension] != "" {
			o.failf("the dimensions of its %s are not those from 0 to %d", of, len(labels)-1)
		}
		labels[dimension] = text
	}
	label(o.get(of+"_"+first+"_dimension").Int(), firstLetter)
	label(o.get(of+"_"+second+"_dimension").Int(), secondLetter)
	for i, dimension := range spatial {
		label(dimension, fmt.Sprint(i))
	}
	return "[" + strings.Join(labels, ", ") + "]"
}

// flexMap returns the entries of a flexbuffer that the file must have here, unless it has no bytes.
func (m *model) flexMap(data span) ir.Attrs {
	if data.size == 0 {
		return nil
	}
	root, err := parseFlexbuffer(m.bytes(data))
	if fault, isFault := errors.AsType[*read.Fault](err); isFault {
		m.failf(data.at+min(max(fault.Offset, 0), data.size), "its attributes are not a valid flexbuffer")
	}
	return root.Entries()
}
