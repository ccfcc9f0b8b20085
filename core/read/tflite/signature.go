package tflite

import (
	"slices"
	"strings"

	"github.com/passlens/passlens/core/dialect/funcs"
	"github.com/passlens/passlens/core/dialect/tf"
	"github.com/passlens/passlens/core/ir"
)

// signatures returns those of each subgraph that has any.
func (m *model) signatures() map[int][]table {
	bySubgraph := map[int][]table{}
	for _, signature := range m.root.tables(modelSignatures, "signature").all() {
		index := m.subgraphs.check(signature, signature.int(signatureSubgraph, u32))
		bySubgraph[index] = append(bySubgraph[index], signature)
	}
	return bySubgraph
}

// export gives the function of an entry point the names of its tensors, and those that its signatures have for them.
func (g *graph) export(fn *ir.Op, signatures []table) {
	inputs, outputs := g.joinedNames(g.inputs), g.joinedNames(g.outputs)
	if inputs != nil || outputs != nil {
		fn.SetAttr("tf.entry_function", ir.Dict(ir.Named("inputs", inputs), ir.Named("outputs", outputs)))
	}
	if signatures == nil {
		return
	}
	keys := ir.Map(signatures, func(signature table) string { return signature.string(signatureKey) })
	fn.SetAttr(tf.ExportedNamesAttr, ir.StringArray(keys...))
	funcs.UpdateArgAttrs(fn, aliasing(signatures[0].tables(signatureInputs, "input of the signature"), g.inputs))
	funcs.UpdateResultAttrs(fn, aliasing(signatures[0].tables(signatureOutputs, "output of the signature"), g.outputs))
}

// joinedNames returns nil if none of the tensors has a name.
func (g *graph) joinedNames(tensors []int) *ir.Attr {
	names := ir.Map(tensors, func(index int) string { return g.tensors.get(index).string(tensorName) })
	if !slices.ContainsFunc(names, func(name string) bool { return name != "" }) {
		return nil
	}
	return ir.String(strings.Join(names, ","))
}

// aliasing returns what names each of some tensors as a signature does. A tensor that is listed twice has two names.
func aliasing(aliases tables, tensors []int) func(int, ir.Attrs) ir.Attrs {
	names := map[int][]string{}
	for _, alias := range aliases.all() {
		index := int(alias.int(aliasTensor, u32))
		names[index] = append(names[index], alias.string(aliasName))
	}
	return func(i int, attrs ir.Attrs) ir.Attrs {
		unused := names[tensors[i]]
		if len(unused) == 0 {
			return attrs
		}
		names[tensors[i]] = unused[1:]
		return attrs.With(tf.IndexPathAttr, ir.StringArray(unused[0]))
	}
}
