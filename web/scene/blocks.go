package scene

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/passlens/passlens/core/analysis"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
	"github.com/passlens/passlens/core/syntax"
	"github.com/passlens/passlens/web/scene/display"
)

// lineLimit is the most characters of an op that a listed block shows.
const lineLimit = 64

// addBlocks adds the blocks of a region from first up to end, with a frame around each loop.
func (m *model) addBlocks(parent, owner *item, r, first, end int) {
	parent.listsBlocks = m.ControlFlow
	region := m.opOf(owner.node).Region(r)
	loops := m.loopsOf(region)
	blocks := region.Blocks()[first:end]
	var shown ir.Set[*ir.Block]
	shown.AddAll(blocks...)
	frames := map[*analysis.Loop]*item{nil: parent}
	var frameOf func(loop *analysis.Loop) *item
	frameOf = func(loop *analysis.Loop) *item {
		if frames[loop] == nil {
			header := loop.Header.ID()
			frames[loop] = frameOf(loop.Outer).add(&item{
				itemKey: itemKey{header | display.ScopeBit, header}, owner: owner.op,
				kind: display.Block, variant: display.LoopFrame, title: "loop at " + m.blockName(header, 0),
			})
		}
		return frames[loop]
	}
	// A header is added before the rest of its loop, so that the layout takes the edges to it for those that climb.
	holders := map[*ir.Block]*item{}
	var holderOf func(block *ir.Block) *item
	holderOf = func(block *ir.Block) *item {
		if !shown.Has(block) {
			return nil
		}
		loop := loops[block]
		if holders[block] == nil && loop != nil && loop.Header != block {
			holderOf(loop.Header)
		} else if holders[block] == nil && loop != nil && loop.Outer != nil {
			holderOf(loop.Outer.Header)
		}
		if holders[block] == nil {
			holders[block] = frameOf(loop).add(&item{itemKey: itemKey{owner.op, block.ID()}, kind: display.Block})
		}
		return holders[block]
	}
	for i, block := range blocks {
		b := first + i
		holder, frozen := holderOf(block), owner.node.Regions[r][b]
		holder.title = m.blockName(block.ID(), b)
		m.sources[block.ID()] = source{item: holder}
		for _, successor := range block.Successors() {
			m.backEdges[[2]ir.ID{block.Last().ID(), successor.ID()}] = loops.IsBackEdge(block, successor)
		}
		if m.ControlFlow {
			m.listBlock(holder, frozen)
		} else {
			m.addBlock(holder, owner, frozen, r+b == 0)
		}
	}
}

func (m *model) loopsOf(region *ir.Region) analysis.Loops {
	if m.loops[region] == nil {
		m.loops[region] = analysis.LoopsOf(region)
	}
	return m.loops[region]
}

func (m *model) blockName(block ir.ID, index int) string {
	if name := m.Name(block); name != "" || index > 0 {
		return cmp.Or(name, fmt.Sprint("block ", index))
	}
	return "entry"
}

// listBlock gives each op of a block a line. Only its branches become wires.
func (m *model) listBlock(holder *item, block *ir.BlockNode) {
	holder.listsOps, holder.variant = true, display.Listing
	if len(block.Args) > 0 {
		names := ir.Map(block.Args, func(argument ir.Definition) string { return m.Name(argument.ID) })
		holder.title = display.Shorten(holder.title+"("+strings.Join(names, ", ")+")", lineLimit)
	}
	for _, op := range block.Ops {
		m.listOp(holder, op, "")
		m.addBranches(holder, op)
	}
}

func (m *model) listOp(holder *item, op *ir.Node, indent string) {
	line := holder.add(&item{itemKey: itemKey{op: op.ID}, node: op, kind: display.Line, mark: m.marks[op.ID]})
	line.title, m.itemOf[op.ID] = indent+m.lineOf(op), line
	for child := range op.Children() {
		m.listOp(holder, child, indent+"\u00a0\u00a0")
	}
}

// lineOf returns the start of an op's text. Its types are the first to go where there is no room.
func (m *model) lineOf(op *ir.Node) string {
	if m.lines == nil {
		m.lines = map[ir.ID]string{}
		listing := syntax.List(m.thaw(m.snapshot.Root), syntax.Options{AsRead: m.snapshot.AsRead(), Elide: 8})
		for _, span := range listing.Spans {
			m.lines[span.Op], _, _ = strings.Cut(listing.Text[span.Start:span.End], "\n")
		}
	}
	line := cmp.Or(m.lines[op.ID], op.Name())
	if types := strings.LastIndex(line, " : "); len(line) > lineLimit && types > 0 && len(op.Successors) == 0 {
		line = line[:types]
	}
	return display.Shorten(line, lineLimit)
}

// addBranches notes the successors of an op, which an item stands for.
func (m *model) addBranches(from *item, op *ir.Node) {
	for i, successor := range op.Successors {
		m.uses = append(m.uses, use{user: from, value: successor, kind: successorUse, branch: op, port: int32(i)})
	}
}

// SuccessorLabel says when a branch takes one of its successors. It is "" if it always does, or if that is not known.
func SuccessorLabel(op *ir.Node, i int) string {
	slots := opspec.OfDef(op.Def).Successors
	if len(slots) < 2 {
		return ""
	}
	name := strings.ToLower(slots[min(i, len(slots)-1)].Name)
	for _, word := range []string{"true", "false", "default", "normal", "unwind"} {
		if strings.HasPrefix(name, word) {
			return word
		}
	}
	if cases := op.Attrs.Get("case_values"); cases.Kind() == ir.DenseAttr && i-1 < cases.Len() {
		return "case " + strconv.FormatInt(cases.IntAt(i-1), 10)
	}
	return ""
}
