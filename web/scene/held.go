package scene

import (
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
)

// fewHeldOps is the most ops that several programs in attributes may have together, and still start open.
const fewHeldOps = 500

// held tells of the programs that came out of attributes, and are drawn as the regions of their ops.
type held struct {
	holders int
	ops     ir.Set[ir.ID]
}

func holdsProgram(node *ir.Node) bool {
	return len(node.Regions) > 0 && opspec.OfDef(node.Def).Holds != nil
}

func (h *held) find(node *ir.Node) {
	isHolder := holdsProgram(node)
	if isHolder {
		h.holders++
	}
	for child := range node.Children() {
		if !isHolder {
			h.find(child)
			continue
		}
		for op := range child.Walk() {
			h.ops.Add(op.ID)
		}
	}
}

func (m *model) isHeld(node *ir.Node) bool { return m.held.ops.Has(node.ID) }
