package hlo

import (
	"cmp"
	"slices"
	"strings"

	"github.com/passlens/passlens/core/ir"
)

var computationAttrs = strings.Fields(`to_apply calls condition body select scatter true_computation false_computation
	branch_computations called_computations`)

func namesComputations(attr string) bool { return slices.Contains(computationAttrs, attr) }

// isStructural reports whether an attribute is one that the IR adds to what the text has.
func isStructural(attr string) bool {
	return attr == ir.SymbolNameAttr || attr == argAttrs || attr == ir.VisibilityAttr || attr == "function_type"
}

// attrs reads `, name=value` as often as it comes. It returns the metadata as a location.
func (p *parser) attrs() (attrs ir.Attrs, location *ir.Attr) {
	for p.accept(",") {
		start := p.start()
		name := strings.Clone(p.name("the name of an attribute"))
		p.expect("=")
		switch {
		case name == "metadata":
			location = p.metadata()
		case attrs.Get(name) != nil || isStructural(name):
			p.failAt(start, "the attribute '%s' cannot be given here", name)
		default:
			attrs = attrs.With(name, p.attrValue(name, p.noteCall))
		}
	}
	return attrs, location
}

// attrValue tells calls of each computation that the value names, and where.
func (s *scanner) attrValue(name string, calls func(computation string, offset int)) *ir.Attr {
	symbol := func() *ir.Attr {
		start := s.start()
		computation := strings.Clone(s.name("the name of a computation"))
		calls(computation, start)
		return ir.Symbol(computation)
	}
	if namesComputations(name) && strings.HasSuffix(name, "computations") {
		var symbols []*ir.Attr
		s.list("{", "}", func() { symbols = append(symbols, symbol()) })
		return ir.Array(symbols...)
	}
	if namesComputations(name) {
		return symbol()
	}
	start := s.start()
	s.stretch("a value")
	// Groups on a mesh, and a literal after its shape, are the only values with spaces outside their brackets.
	if name == "replica_groups" && s.touches(", device_ids=") {
		s.expect(",")
		s.stretch("devices")
	}
	if name == "replica_groups" && s.touches(" {") || name == "literal" && s.touches(" ") {
		s.stretch("a value")
	}
	return ir.Opaque(strings.Clone(s.text[start:s.at]), nil)
}

// attrOrder is that in which XLA prints. Attributes that it lacks go where the empty name is.
var attrOrder = strings.Split("is_scheduled input_output_alias entry_computation_layout kind direction "+
	"custom_call_target channel_id replica_groups use_global_device_ids dimensions window dim_labels "+
	"lhs_batch_dims lhs_contracting_dims rhs_batch_dims rhs_contracting_dims "+
	"offset_dims collapsed_slice_dims start_index_map operand_batching_dims start_indices_batching_dims "+
	"update_window_dims inserted_window_dims scatter_dims_to_operand_dims input_batching_dims "+
	"scatter_indices_batching_dims index_vector_dim condition body select scatter true_computation false_computation  "+
	"to_apply calls sharding frontend_attributes control-predecessors metadata backend_config", " ")

func printRank(attr ir.NamedAttr) int {
	if rank := slices.Index(attrOrder, attr.Name); rank >= 0 {
		return rank
	}
	return slices.Index(attrOrder, "")
}

func appendAttrs(text []byte, attrs ir.Attrs) []byte {
	inOrder := slices.Clone(attrs)
	slices.SortStableFunc(inOrder, func(a, b ir.NamedAttr) int { return cmp.Compare(printRank(a), printRank(b)) })
	for _, attr := range inOrder {
		if !isStructural(attr.Name) {
			text = appendAttr(append(text, ", "+attr.Name+"="...), attr.Value)
		}
	}
	return text
}

func appendAttr(text []byte, value *ir.Attr) []byte {
	switch value.Kind() {
	case ir.SymbolAttr:
		return append(text, "%"+value.Str()...)
	case ir.ArrayAttr:
		text = append(text, '{')
		for i, elem := range value.Elems() {
			text = appendAttr(appendSeparator(text, i), elem)
		}
		return append(text, '}')
	}
	return append(text, value.String()...)
}
