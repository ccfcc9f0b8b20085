package engine

import (
	"fmt"
	"slices"

	"github.com/passlens/passlens/core/analysis"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/web/protocol"
	"github.com/passlens/passlens/web/scene/display"
)

func (a *analyst) dominators() {
	regions := a.regionsOfBlocks()
	a.Summary = "A block dominates another if every path to that one passes it. " +
		"A green arrow leads to each block from the nearest one that does. Select an op to see all that dominate it."
	if len(regions) == 0 {
		a.Summary = "No region here has more than one block, so each op simply dominates those after it. " +
			"convert-scf-to-cf turns loops and ifs into blocks."
	}
	for _, region := range regions {
		a.addTree(region)
	}
}

// addTree lists the blocks of a region under their immediate dominators.
func (a *analyst) addTree(region *ir.Region) {
	tree := analysis.DominatorsOf(region)
	children := tree.Children(region)
	var roots []*ir.Block
	var selected *ir.Block
	for _, block := range region.Blocks() {
		if tree.Immediate(block) == nil {
			roots = append(roots, block)
		}
		if a.op != nil && block.Ancestor(a.op) != nil {
			selected = block
		}
	}
	for block := selected; block != nil; block = tree.Immediate(block) {
		a.Overlay.Blocks = append(a.Overlay.Blocks, uint32(block.ID()))
	}
	if selected != nil {
		a.Summary = fmt.Sprintf("The tinted blocks dominate %s: every path to it passes them, "+
			"so it can use the values that they define.", a.blockName(selected))
	}
	depths := map[*ir.Block]int{nil: -1}
	slices.Reverse(roots)
	for pending := roots; len(pending) > 0; {
		block := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		depths[block] = depths[tree.Immediate(block)] + 1
		a.addDominated(block, tree.Immediate(block), protocol.AnalysisRow{Depth: depths[block], IsCurrent: block == selected})
		for _, child := range slices.Backward(children[block]) {
			pending = append(pending, child)
		}
	}
}

func (a *analyst) addDominated(block, dominator *ir.Block, row protocol.AnalysisRow) {
	row.Op, row.Name = idOf(block.First()), a.blockName(block)
	switch id := uint32(block.ID()); {
	case block.IsEntry() && ir.SymbolName(block.Parent()) != "":
		row.Text = "of @" + ir.SymbolName(block.Parent())
	case block.IsEntry():
		row.Text = "of " + block.Parent().Name()
	case dominator == nil:
		row.Text = "cannot be reached"
		a.tag(display.Tag{Value: id, Text: "unreachable", Tone: display.QuietTone})
	case len(a.Overlay.Tags) < maxTags:
		links := &a.Overlay.Arrows
		if slices.Contains(dominator.Successors(), block) {
			links = &a.Overlay.Branches
		}
		*links = append(*links, display.Link{From: uint32(dominator.ID()), To: id})
		a.tag(display.Tag{Value: id, Text: "idom " + a.blockName(dominator)})
	}
	a.row(row)
}

// detour takes the op at fault for the selected one.
func (a *analyst) detour() {
	if a.op == nil {
		return
	}
	for _, value := range a.op.Operands() {
		path := analysis.Detour(value, a.op)
		if path == nil {
			continue
		}
		for i, block := range path[1:] {
			a.Overlay.Path = append(a.Overlay.Path, display.Link{From: uint32(path[i].ID()), To: uint32(block.ID())})
		}
		a.mark(ir.Values(value))
		a.tag(display.Tag{Value: uint32(value.Block().ID()), Text: "defines " + a.valueName(value)})
		a.tag(display.Tag{Op: idOf(a.op), Text: "reached without " + a.valueName(value), Tone: display.FaultTone})
		return
	}
}
