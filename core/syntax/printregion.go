package syntax

import (
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
)

// RegionStyle says what a custom form leaves out of a region.
type RegionStyle uint8

// The styles can be combined.
const (
	WholeRegion RegionStyle = 0
	HideArgs    RegionStyle = 1 << iota
	HideTerminator
	labelEmptyBlock
)

// Region writes {...}.
func (p *Printer) Region(region *ir.Region, style RegionStyle) *Printer {
	outer := p.dialect
	p.dialect = opspec.Of(region.Parent()).DefaultDialect
	p.Text("{")
	predecessors := p.labelBlocks(region)
	for i, block := range region.Blocks() {
		if i > 0 || style&HideArgs == 0 && len(block.Args()) > 0 || style&labelEmptyBlock != 0 && block.Len() == 0 {
			p.blockLabel(block, predecessors[block])
		}
		p.indent++
		for op := block.First(); op != nil; op = op.Next() {
			if i > 0 || style&HideTerminator == 0 || op.Next() != nil || !op.Has(ir.Terminator) {
				p.Newline().op(op)
			}
		}
		p.indent--
	}
	p.dialect = outer
	return p.Newline().Text("}")
}

func (p *Printer) labelBlocks(region *ir.Region) map[*ir.Block][]*ir.Block {
	if !region.Branches() && !p.options.AsRead {
		return nil
	}
	labels := p.names.labels(region)
	predecessors := make(map[*ir.Block][]*ir.Block, max(0, len(labels)-1))
	for i, block := range region.Blocks() {
		p.labels[block] = labels[i]
		for _, successor := range block.Successors() {
			predecessors[successor] = append(predecessors[successor], block)
		}
	}
	return predecessors
}

func (p *Printer) blockLabel(block *ir.Block, predecessors []*ir.Block) {
	p.Newline().Successor(block)
	if len(block.Args()) > 0 {
		p.Text("(")
		for i, argument := range block.Args() {
			p.Comma(i).Arg(argument, nil)
		}
		p.Text(")")
	}
	p.Text(":")
	switch {
	case len(predecessors) == 1:
		p.Text("  // pred: ")
	case len(predecessors) > 1:
		p.Text("  // ").Int(int64(len(predecessors))).Text(" preds: ")
	case !block.IsEntry():
		p.Text("  // no predecessors")
	}
	for i, predecessor := range predecessors {
		p.Comma(i).Successor(predecessor)
	}
}
