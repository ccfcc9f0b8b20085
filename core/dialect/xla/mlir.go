package xla

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/syntax"
)

func fromMLIR(op *ir.Op) (*Instruction, error) {
	_, name, _ := strings.Cut(op.Name(), ".")
	in := &Instruction{Op: op, Name: name, Results: op.ResultTypes()}
	for _, region := range op.Regions() {
		in.Computations = append(in.Computations, Computation{Region: region})
	}
	if callee := cmp.Or(op.Attr("decomposition"), op.Attr("called_computation")); callee != nil {
		in.Computations = []Computation{{Symbol: callee}}
	}
	for _, callee := range op.Attr("called_computations").Elems() {
		in.Computations = append(in.Computations, Computation{Symbol: callee})
	}
	if name == "topk" || name == "top_k" {
		in.Attrs = in.Attrs.With("largest", ir.Unit)
	}
	in.addAttrs(op.Attrs())
	if op.HasAttr("channel_handle") {
		in.Attrs = in.Attrs.With("channel_id", in.Attrs.Get("handle"))
	}
	return in, nil
}

func (in *Instruction) addAttrs(attrs ir.Attrs) {
	for _, attr := range attrs {
		in.Attrs = in.Attrs.With(attr.Name, plain(attr.Value))
		head, body := partsOf(attr.Value)
		switch _, kind, _ := strings.Cut(head, "."); kind {
		case "":
		case "conv":
			in.addConvolutionDimensions(body)
		default:
			// MHLO's ragged dot has the fields of a dot inside it, without their name.
			fields, _ := syntax.ParseAttr("{" + strings.ReplaceAll(body, "= <", "= #mhlo.dot<") + "}")
			in.addAttrs(fields.Entries())
		}
	}
}

// partsOf splits an attribute of the three dialects, such as #stablehlo.dot<a = [1]>, at its angle brackets.
func partsOf(attr *ir.Attr) (head, body string) {
	if attr.Kind() != ir.OpaqueAttr {
		return "", ""
	}
	head, body, _ = strings.Cut(attr.Str(), "<")
	switch dialect, _, _ := strings.Cut(head, "."); dialect {
	case "#stablehlo", "#mhlo", "#chlo":
		return head, strings.TrimSuffix(body, ">")
	}
	return "", ""
}

// plain turns an enum into its word, also in a list, and leaves out a flag that is false.
func plain(attr *ir.Attr) *ir.Attr {
	if attr == ir.Bool(false) {
		return nil
	}
	if attr.Kind() == ir.ArrayAttr && attr.At(0).Kind() == ir.OpaqueAttr {
		return ir.Array(ir.Map(attr.Elems(), wordOf)...)
	}
	return wordOf(attr)
}

// wordOf returns the word of an enum, as in #stablehlo<precision HIGH> or #mhlo.rng_algorithm<PHILOX>.
func wordOf(attr *ir.Attr) *ir.Attr {
	_, body := partsOf(attr)
	words := strings.Fields(body)
	if len(words) == 0 || strings.ContainsAny(body, "=[") {
		return attr
	}
	return ir.String(words[len(words)-1])
}

// convolutionSides has the names of the dimensions that the letters of [b, 0, f]x[0, i, o]->[b, 0, f] stand for.
var convolutionSides = [3]struct {
	name    string
	letters map[string]string
}{
	{"input", map[string]string{"b": "batch", "f": "feature"}},
	{"kernel", map[string]string{"i": "input_feature", "o": "output_feature"}},
	{"output", map[string]string{"b": "batch", "f": "feature"}},
}

func (in *Instruction) addConvolutionDimensions(layout string) {
	for _, side := range convolutionSides {
		var list string
		_, layout, _ = strings.Cut(layout, "[")
		list, layout, _ = strings.Cut(layout, "]")
		labels := strings.Split(strings.ReplaceAll(list, " ", ""), ",")
		spatial := make([]int64, max(0, len(labels)-2))
		for axis, label := range labels {
			number, err := strconv.Atoi(label)
			if role := side.letters[label]; role != "" {
				in.Attrs = in.Attrs.With(side.name+"_"+role+"_dimension", ir.Int64(axis))
			} else if err == nil && number >= 0 && number < len(spatial) {
				spatial[number] = int64(axis)
			}
		}
		in.Attrs = in.Attrs.With(side.name+"_spatial_dimensions", ir.DenseArray(ir.I64, spatial...))
	}
}
