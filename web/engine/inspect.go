package engine

import (
	"slices"
	"strings"

	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/syntax"
	"github.com/passlens/passlens/web/protocol"
)

// maxEnds bounds the ops or types that one line names.
const maxEnds = 6

func (e *Engine) inspect(place protocol.Place) (protocol.Op, error) {
	m, id := e.moment(place.At), ir.ID(place.Op)
	node, s := m.node(id), m.after
	if node == nil {
		return protocol.Op{History: e.historyOf(id), Counterpart: protocol.ID(e.counterpart(s, id))}, nil
	}
	old := m.before.node(id)
	if s.node(id) == nil {
		s = m.before
	}
	if old == nil {
		old = node
	}
	by := surveys{e.survey(m.before), e.survey(s)}
	if old == node {
		by.before = by.after
	}
	op := protocol.Op{Ref: refOf(node), Mark: m.markOf(id), Location: shorten(node.Loc.Text(), briefValue),
		Line: e.lineOf(m, s, node), Parents: refsOf(s.parents(node)),
		Results: s.defined(node.Results, old.Results), Arguments: s.defined(arguments(node), arguments(old)),
		Attrs:   attrRows(node, old.Attrs.Without(syntax.FormAttr), node.Attrs.Without(syntax.FormAttr), by),
		History: e.historyOf(id), Embedded: s.index().embedded[id]}
	op.Nth = m.nth(node)
	op.Stacks, op.StacksCut = stacksOf(node)
	op.Findings = e.findingsOn(place)
	rewritten := old.Attrs.Get(syntax.FormAttr) != node.Attrs.Get(syntax.FormAttr)
	op.Text = diffRow(ownTextLabel, m.before.ownText(old), s.ownText(node), rewritten)
	if m.fault != nil && m.fault.Op == place.Op {
		op.Fault = m.fault
	}
	for i, operand := range node.Operands {
		row := s.operand(operand)
		now := s.value(operand).Type
		was := now
		if old != node && len(old.Operands) == len(node.Operands) {
			if was = m.before.value(old.Operands[i]).Type; old.Operands[i] != operand {
				row.Was = m.before.producer(old.Operands[i]).Name
			}
		}
		if !ir.TypesDiffer(was, now) {
			was = now
		}
		row.Fields = fieldRows(typeFields(was, now))
		op.Operands = append(op.Operands, row)
	}
	s.addSlots(&op, node)
	noteHeld(&op, s.held().In(id))
	e.addSetters(op.Attrs, place)
	e.addNumbers(op.Attrs, node, old)
	by.addShardings(&op, s, node, old)
	if name := s.instructionName(node); name != "" {
		op.Note = strings.TrimSpace(name + " " + node.Loc.Name())
	}
	op.Successors = s.successors(node)
	op.Callees, op.Callers = s.calls(node)
	cutLists(&op)
	return op, nil
}

func cutLists(op *protocol.Op) {
	for _, values := range []*[]protocol.Value{&op.Operands, &op.Results, &op.Arguments} {
		if len(*values) > protocol.MostRows {
			*values, op.IsCut = (*values)[:protocol.MostRows], true
		}
	}
	if len(op.Callers) > protocol.MostRows {
		op.Callers, op.IsCut = op.Callers[:protocol.MostRows], true
	}
}

func refOf(node *ir.Node) protocol.Ref {
	ref := protocol.Ref{Op: protocol.ID(node.ID), Name: node.Name(), Note: node.Loc.Name()}
	if symbol := node.Attrs.Get(ir.SymbolNameAttr); symbol != nil {
		ref.Note = "@" + symbol.Str()
	} else if inner := wrapped(node); inner != nil {
		ref.Note = "wraps " + inner.Name()
	} else if value := node.Attrs.Get("value"); len(node.Operands) == 0 && isSmall(value) {
		ref.Note = shorten(value.Bare(), briefValue/3)
	} else if len(node.Operands)+len(node.Successors)+len(node.Regions) == 0 && ref.Note == "" {
		ref.Note = shorten(syntax.OwnText(node, nil), briefValue/3)
	}
	return ref
}

func isSmall(value *ir.Attr) bool {
	return value != nil && !value.IsWeights() && len(value.Raw()) <= briefValue
}

func refsOf(nodes []*ir.Node) []protocol.Ref {
	return ir.Map(nodes, refOf)
}

// wrapped returns the one op of an island that holds only it and the yield.
func wrapped(node *ir.Node) *ir.Node {
	if node.Name() != "tf_executor.island" || len(node.Regions) != 1 || len(node.Regions[0]) != 1 || len(node.Regions[0][0].Ops) != 2 {
		return nil
	}
	return node.Regions[0][0].Ops[0]
}

// calls returns the symbols that an op names, and the ops that name it, within its module.
func (s *state) calls(node *ir.Node) (callees, callers []protocol.Ref) {
	parents := slices.DeleteFunc(s.parents(node), func(parent *ir.Node) bool { return parent.Name() != "builtin.module" })
	own, named := node.Attrs.Get(ir.SymbolNameAttr).Str(), syntax.SymbolsNamed(node)
	if len(parents) == 0 || own == "" && len(named) == 0 {
		return nil, nil
	}
	for other := range parents[len(parents)-1].Walk() {
		if slices.Contains(named, other.Attrs.Get(ir.SymbolNameAttr).Str()) {
			callees = append(callees, refOf(other))
		}
		if own != "" && slices.Contains(syntax.SymbolsNamed(other), own) {
			callers = append(callers, refOf(other))
		}
	}
	return callees, callers
}

func shorten(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return strings.ToValidUTF8(text[:limit], "") + "…"
}
