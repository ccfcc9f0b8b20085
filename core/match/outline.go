package match

import (
	"slices"
	"strings"

	"github.com/passlens/passlens/core/dialect/builtin"
	"github.com/passlens/passlens/core/history"
	"github.com/passlens/passlens/core/ir"
)

// outlineOf is flowOf for programs that may be partly converted, with each op's place in the text.
func (n numbers) outlineOf(snapshot *ir.Snapshot) []*vertex {
	flow := n.flowThrough(snapshot, isCast)
	for _, v := range slices.Backward(flow) {
		v.last = max(v.last, v.index)
		if v.parent != nil {
			v.parent.last = max(v.parent.last, v.last)
		}
	}
	asRead := snapshot.AsRead()
	for _, v := range flow {
		next := v.index + 1
		for _, block := range slices.Concat(v.Regions...) {
			for range block.Ops {
				child := flow[next]
				hasNoLine := asRead && snapshot.Source().Lines(child.ID).First == 0
				child.block, child.unwritten = block, hasNoLine || v.unwritten || v.Def.Has(ir.ImplicitBody)
				next = child.last + 1
			}
		}
	}
	return flow
}

// isCast picks the ops that a partial conversion puts between a value and its users.
func isCast(node *ir.Node) bool {
	return node.Name() == builtin.Cast && len(node.Operands) == 1 && len(node.Results) == 1
}

// isLeaf picks constants and their like, whose place says little, since passes hoist and share them.
func (v *vertex) isLeaf() bool {
	if len(v.Operands)+len(v.Regions) > 0 || len(v.Results) == 0 {
		return false
	}
	return v.Def.Has(ir.ConstantLike|ir.Pure) || !v.Def.Known && strings.Contains(v.Name(), "const")
}

// endsBlock goes by the place of an op that has no spec.
func (v *vertex) endsBlock() bool {
	if v.Def.Known || v.parent == nil {
		return v.Def.Has(ir.Terminator)
	}
	return len(v.Results)+len(v.Regions) == 0 && v.block.Ops[len(v.block.Ops)-1] == v.Node
}

func (v *vertex) symbol() *ir.Attr { return v.Attrs.Get(ir.SymbolNameAttr) }

// holds reports whether other is v or lies inside it.
func (v *vertex) holds(other *vertex) bool { return v.index <= other.index && other.index <= v.last }

// written returns the op whose text stands for v.
func (v *vertex) written() *vertex {
	for v.unwritten {
		v = v.parent
	}
	return v
}

func (v *vertex) resultTypes() (key hash) {
	for _, result := range v.Results {
		key = key.and(hashText(result.Type.String()))
	}
	return key
}

// inPlace marks, by index in the later program, the paired ops that have kept their order within their symbol.
func inPlace(later []*vertex) []bool {
	byScope := map[hash][]*vertex{}
	for _, v := range later {
		if paired(v) && v.scope == v.partner.scope && !v.isLeaf() && !isDependent(v) && v.symbol() == nil {
			byScope[v.scope] = append(byScope[v.scope], v)
		}
	}
	marked := make([]bool, len(later))
	for _, ops := range byScope {
		for i, rises := range history.LongestRise(ir.Map(ops, func(v *vertex) int { return v.partner.index })) {
			marked[ops[i].index] = rises
		}
	}
	return marked
}
