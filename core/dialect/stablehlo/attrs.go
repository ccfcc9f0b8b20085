package stablehlo

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/syntax"
)

// fieldOrders lists the fields of the structured attributes, in the order in which they print.
var fieldOrders = map[string]string{
	"dot":                  "lhs_batching_dimensions rhs_batching_dimensions lhs_contracting_dimensions rhs_contracting_dimensions",
	"ragged_dot":           "lhs_batching_dimensions rhs_batching_dimensions lhs_contracting_dimensions rhs_contracting_dimensions lhs_ragged_dimensions rhs_group_dimensions",
	"gather":               "offset_dims collapsed_slice_dims operand_batching_dims start_indices_batching_dims start_index_map index_vector_dim",
	"scatter":              "update_window_dims inserted_window_dims input_batching_dims scatter_indices_batching_dims scatter_dims_to_operand_dims index_vector_dim",
	"channel_handle":       "handle type",
	"output_operand_alias": "output_tuple_indices operand_index operand_tuple_indices",
	"result_accuracy":      "atol rtol ulps mode",
	"dot_algorithm": "lhs_precision_type rhs_precision_type accumulation_type lhs_component_count rhs_component_count " +
		"num_primitive_operations allow_imprecise_accumulation",
}

// keepsZeros are those that print a field even if it is empty or 0.
var keepsZeros = []string{"channel_handle", "output_operand_alias", "dot_algorithm"}

type fields map[string]string

func (f fields) or(name, fallback string) string { return cmp.Or(f[name], fallback) }

// fieldsOf splits head<a = 1, b = [2, 3]>, and evens out the spaces in the values.
func fieldsOf(text string) (head string, found fields) {
	head, body, _ := strings.Cut(text, "<")
	body, found = strings.TrimSuffix(body, ">")+",", fields{}
	start, depth := 0, 0
	for i, c := range body {
		switch {
		case c == '[' || c == '<':
			depth++
		case c == ']' || c == '>':
			depth--
		case c == ',' && depth == 0:
			if name, value, _ := strings.Cut(body[start:i], "="); strings.TrimSpace(name) != "" {
				found[strings.TrimSpace(name)] = evenSpaces(value)
			}
			start = i + 1
		}
	}
	if start < len(body) {
		found[body[start:]] = "" // its brackets do not match, so it is no known field
	}
	return head, found
}

func evenSpaces(text string) string {
	return strings.NewReplacer(",]", "]", ",", ", ", "=", " = ").Replace(strings.Join(strings.Fields(text), ""))
}

// respell gives an attribute the one spelling that its dialect prints, so that equal attributes are the same.
func respell(text string) string {
	head, found := fieldsOf(text)
	_, kind, _ := strings.Cut(head, ".")
	if kind == "conv" {
		if layout := convolutionLayout(strings.TrimSuffix(strings.TrimPrefix(text, head+"<"), ">")); isLayout(layout) {
			return head + "<" + layout + ">"
		}
		return text
	}
	if kind == "type_extensions" && head != "#mhlo.type_extensions" && len(found) == 1 && isBounds(found["bounds"]) {
		return "#stablehlo.bounds<" + strings.Trim(found["bounds"], "[]") + ">"
	}
	if kind == "" {
		return strings.NewReplacer("< ", "<", "- >", "- >", " >", ">").Replace(text)
	}
	var printed []string
	known := 0
	for name := range strings.FieldsSeq(fieldOrders[kind]) {
		value, given := found[name]
		if !given || !isNumbers(value) && !isScalar(value) {
			continue
		}
		known++
		if number, err := strconv.ParseFloat(value, 64); err == nil && strings.HasSuffix(name, "tol") {
			value = ir.FormatFloat(ir.F64, number)
		}
		if slices.Contains(keepsZeros, kind) || value != "[]" && value != "0" && value != "0.000000e+00" {
			printed = append(printed, name+" = "+value)
		}
	}
	if known < len(found) || fieldOrders[kind] == "" {
		return text
	}
	return head + "<" + strings.Join(printed, ", ") + ">"
}

// convolutionLayout writes dimension numbers as [b, 0, f]x[0, i, o]->[b, 0, f], also if they are given field by field.
func convolutionLayout(body string) string {
	raw, isRaw := strings.CutPrefix(strings.TrimSpace(body), "raw")
	if !isRaw {
		return evenSpaces(body)
	}
	_, found := fieldsOf("<" + raw + ">")
	side := func(name, first, firstField, second, secondField string) string {
		spatial, _ := syntax.ParseAttr(found.or(name+"_spatial_dimensions", "[]"))
		letters := map[string]string{found.or(name+firstField, "0"): first, found.or(name+secondField, "0"): second}
		for i, dimension := range spatial.Elems() {
			letters[strconv.FormatInt(dimension.IntOr(-1), 10)] = strconv.Itoa(i)
		}
		order := make([]string, spatial.Len()+2)
		for i := range order {
			order[i] = cmp.Or(letters[strconv.Itoa(i)], "?")
		}
		return "[" + strings.Join(order, ", ") + "]"
	}
	layout := side("input", "b", "_batch_dimension", "f", "_feature_dimension") + "x" +
		side("kernel", "i", "_input_feature_dimension", "o", "_output_feature_dimension") + "->" +
		side("output", "b", "_batch_dimension", "f", "_feature_dimension")
	if strings.Contains(layout, "?") {
		return body
	}
	return layout
}
