package scene

import (
	"slices"
	"strings"

	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
	"github.com/passlens/passlens/web/scene/display"
)

// A block of more arguments than these does not have them all at its top, but each near its users.
const maxLinedUp, maxFed = 8, 24

// loopTitleLimit is the most characters in what a loop says of itself.
const loopTitleLimit = 80

// blockArguments are those of a block of owner's, which may be its first.
type blockArguments struct {
	owner   *item
	block   *ir.BlockNode
	isFirst bool
}

func (a blockArguments) name(m *model, i int) string {
	return ArgumentTitle(a.owner.node, i, a.isFirst, m.Name(a.block.Args[i].ID))
}

func (m *model) addArguments(holder *item, arguments blockArguments) {
	values := arguments.block.Args
	if m.areMany(len(values)) {
		m.addArgumentParts(holder, arguments, 0, len(values))
		return
	}
	items := make([]*item, len(values))
	for i, value := range values {
		items[i] = m.addArgument(holder, arguments, i)
		m.define(value, items[i], 0)
	}
	m.lineUp(arguments.owner, items, arguments.isFirst)
}

func (m *model) addArgument(holder *item, arguments blockArguments, i int) *item {
	key := itemKey{arguments.owner.op, arguments.block.Args[i].ID}
	return holder.add(&item{itemKey: key, kind: display.Argument, outputs: 1, title: arguments.name(m, i)})
}

// lineUp puts the arguments of a block at its top, in their order. Those of an op's first block stand under the
// operands that feed them.
func (m *model) lineUp(owner *item, arguments []*item, isFirst bool) {
	if isFirst && len(arguments) > 0 && len(arguments) <= maxFed && len(owner.node.Operands) > 0 && !owner.ghost {
		owner.feeds = m.fedArguments(owner.node, arguments)
	}
	if len(arguments) <= maxLinedUp || isFirst && owner.feeds != nil {
		for i, argument := range arguments {
			argument.rank = i + 1
		}
	}
}

// fedArguments returns, for each operand of an op, the argument that it feeds or nil. It is nil if none is known to.
func (m *model) fedArguments(node *ir.Node, arguments []*item) []*item {
	if opspec.OfDef(node.Def).Loop == nil {
		if !node.Def.Known || len(arguments) != len(node.Operands) || !m.fitInOrder(node) {
			return nil
		}
		return arguments
	}
	op := m.opOf(node)
	loop, feeds := opspec.Of(op).Loop(op), make([]*item, len(node.Operands))
	feed := func(operand, argument *ir.Value) {
		fed := slices.IndexFunc(arguments, func(it *item) bool { return it.value == argument.ID() })
		for i, id := range node.Operands {
			if id == operand.ID() && feeds[i] == nil && fed >= 0 {
				feeds[i] = arguments[fed]
				return
			}
		}
	}
	for _, counter := range loop.Counters {
		for _, bound := range []opspec.Bound{counter.Lower, counter.Upper, counter.Step} {
			bound(func(operand *ir.Value) string {
				feed(operand, counter.Variable)
				return ""
			})
		}
	}
	for _, carried := range loop.Carried {
		feed(carried.First, carried.Argument)
	}
	return feeds
}

// fitInOrder reports whether each argument of an op's first block has the elements of the operand in its place.
func (m *model) fitInOrder(node *ir.Node) bool {
	return slices.EqualFunc(node.Operands, node.Regions[0][0].Args, func(operand ir.ID, argument ir.Definition) bool {
		t := m.sources[operand].typ
		return t == nil || t.Elem() == argument.Type.Elem()
	})
}

// loopTitle tells how a loop counts and what it carries, as "%i = 0 to 4 step 2, %sum = %zero". It is "" for another op.
func (m *model) loopTitle(node *ir.Node) string {
	if opspec.OfDef(node.Def).Loop == nil || m.marks[node.ID]&display.Removed != 0 {
		return ""
	}
	op := m.opOf(node)
	loop := opspec.Of(op).Loop(op)
	name := func(v *ir.Value) string {
		if def := v.Def(); def != nil && def.Has(ir.ConstantLike) {
			if number := numberText(def.Attr("value")); number != "" {
				return number
			}
		}
		return m.Name(v.ID())
	}
	var parts []string
	for _, counter := range loop.Counters {
		part := m.Name(counter.Variable.ID()) + " = " + counter.Lower(name) + " to " + counter.Upper(name)
		if step := counter.Step(name); step != "1" {
			part += " step " + step
		}
		parts = append(parts, part)
	}
	for _, carried := range loop.Carried {
		parts = append(parts, m.Name(carried.Argument.ID())+" = "+name(carried.First))
	}
	return display.Shorten(strings.Join(parts, ", "), loopTitleLimit)
}
