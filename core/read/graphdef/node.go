package graphdef

import (
	"fmt"
	"slices"
	"strings"

	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/read/graphdef/proto"
)

// maxOutputs is the most tensors in one input or output of a node.
const maxOutputs = 1 << 16

// node is a NodeDef, or an argument of a function.
type node struct {
	message  *proto.Message
	name, op string
	// def is nil for a custom op.
	def   *opDef
	attrs attrs
	// isBuiltIn says that op is one of TensorFlow's, and isCall that it names a function.
	isBuiltIn, isCall, isArgument bool

	// outputs has the DataType of each. That of a custom op is 0 until a user tells it.
	outputs []int64
	// outputNames are those by which a function refers to the outputs of a custom op.
	outputNames ir.Set[string]
	// runs has the first output and the number of outputs of each name.
	runs map[string][2]int
	// inputSizes and outputSizes count the tensors of each argDef.
	inputSizes, outputSizes []int

	inputs   []output
	controls ir.Set[*node]
	users    []*node
	// rank is its place in an order in which each node follows its inputs, from 1.
	rank int
}

// output is one tensor of a node, or with noIndex the node itself.
type output struct {
	*node
	index int
}

const noIndex = -1

func (o output) String() string {
	if o.index <= 0 {
		return o.name
	}
	return fmt.Sprint(o.name, ":", o.index)
}

func (n *node) failf(format string, arguments ...any) {
	n.message.Failf("node %q %s", n.name, fmt.Sprintf(format, arguments...))
}

// is reports whether the node has one of these ops, or their form for references.
func (n *node) is(ops ...string) bool {
	return n.isBuiltIn && slices.Contains(ops, strings.TrimPrefix(n.op, "Ref"))
}

func (n *node) isPlaceholder() bool { return n.is("Placeholder", "PlaceholderV2") }

// needs returns the nodes from which it has an edge.
func (n *node) needs() []*node {
	return append(ir.Map(n.inputs, func(o output) *node { return o.node }), n.controls.Items()...)
}

func (n *node) required(name string) *proto.Message {
	if n.attrs[name] == nil {
		n.failf("lacks the attribute %q, which %s needs", name, n.op)
	}
	return n.attrs[name]
}

// typesOf returns the DataType of each tensor of an input or an output.
func (n *node) typesOf(arg argDef) []int64 {
	types := []int64{arg.dataType}
	if arg.dataType == 0 {
		value := n.required(arg.typeAttr)
		types[0] = value.Int("type")
		if arg.isList {
			types = slices.Collect(value.Message("list").Ints("type"))
		}
	}
	if arg.countAttr != "" {
		count := n.required(arg.countAttr).Int("i")
		if count < 0 || count > maxOutputs || len(types) != 1 {
			n.failf("cannot have %d as %q; the limit is %d tensors of one type", count, arg.countAttr, maxOutputs)
		}
		types = slices.Repeat(types, int(count))
	}
	for i := range types {
		if arg.isRef && types[i] < refOffset {
			types[i] += refOffset
		}
		elemOf(n.message, types[i])
	}
	return types
}

// flatten returns the DataTypes of all tensors of some inputs or outputs, and how many each of those has.
func (g *Graph) flatten(n *node, args []argDef) (types []int64, sizes []int) {
	for _, arg := range args {
		own := n.typesOf(arg)
		g.Spend(n.message, 1+len(own))
		types, sizes = append(types, own...), append(sizes, len(own))
	}
	return types, sizes
}

// newNode reads all of a NodeDef but its inputs. Bound has the values for the placeholders among its attributes.
func (g *Graph) newNode(m *proto.Message, bound attrs) *node {
	n := &node{message: m, name: m.Text("name"), op: m.Text("op"), attrs: attrsOf(m)}
	if n.name == "" || n.op == "" {
		n.failf("needs a name and an op")
	}
	for name, value := range n.attrs {
		n.attrs[name] = bound.fill(value)
	}
	n.def, n.isCall = g.defOf(n.op)
	n.isBuiltIn = builtInDef(n.op) != nil
	if n.def == nil {
		n.outputs = make([]int64, len(n.listedShapes("_output_shapes")))
	} else {
		for name, value := range n.def.defaults {
			if n.attrs[name] == nil {
				n.attrs[name] = value
			}
		}
		n.outputs, n.outputSizes = g.flatten(n, n.def.outputs)
	}
	g.Spend(m, 1+len(n.attrs))
	return n
}

// fill returns an AttrValue with the values for its placeholders.
func (bound attrs) fill(value *proto.Message) *proto.Message {
	switch {
	case len(bound) == 0:
	case value.Which() == "placeholder" && bound[value.Text("placeholder")] != nil:
		return bound[value.Text("placeholder")]
	case value.Which() == "func":
		reference := proto.New("NameAttrList").AddText("name", value.Message("func").Text("name"))
		for _, entry := range value.Message("func").Map("attr") {
			filled := bound.fill(entry.Inner("value"))
			reference.Inner("attr").AddText("key", entry.Text("key")).AddMessage("value", filled)
		}
		return proto.New("AttrValue").AddMessage("func", reference)
	}
	return value
}

func (n *node) listedShapes(attr string) []*proto.Message {
	return n.attrs[attr].Message("list").Messages("shape")
}

// run returns the first output of a name, and how many have that name.
func (n *node) run(name string) (first, count int) {
	if n.runs == nil {
		n.runs = map[string][2]int{}
		for i, arg := range n.def.outputs {
			n.runs[arg.name] = [2]int{first, n.outputSizes[i]}
			first += n.outputSizes[i]
		}
	}
	found, has := n.runs[name]
	if !has {
		return 0, -1
	}
	return found[0], found[1]
}
