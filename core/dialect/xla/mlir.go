package xla

import (
	"strings"

	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/syntax"
)

func fromMLIR(op *ir.Op) (*Instruction, error) {
	_, name, _ := strings.Cut(op.Name(), ".")
	in := &Instruction{Op: op, Name: name, Attrs: op.Attrs(), Results: op.ResultTypes()}
	for _, region := range op.Regions() {
		in.Computations = append(in.Computations, Computation{Region: region})
	}
	for _, attr := range op.Attrs() {
		for _, field := range fieldsIn(attr.Value) {
			in.Attrs = in.Attrs.With(field.Name, field.Value)
		}
	}
	if op.HasAttr("channel_handle") {
		in.Attrs = in.Attrs.With("channel_id", in.Attrs.Get("handle"))
	}
	return in, nil
}

// fieldsIn returns the fields of an attribute such as #stablehlo.dot<a = [1], b = 2>.
func fieldsIn(attr *ir.Attr) ir.Attrs {
	if attr.Kind() != ir.OpaqueAttr {
		return nil
	}
	_, body, _ := strings.Cut(attr.String(), "<")
	fields, _ := syntax.ParseAttr("{" + strings.TrimSuffix(body, ">") + "}")
	return fields.Entries()
}
