package engine

import (
	"slices"
	"strings"

	"github.com/passlens/passlens/core/analysis"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/web/protocol"
	"github.com/passlens/passlens/web/scene/display"
)

// constants shows the lattice of sccp as it is some findings before it has settled.
func (a *analyst) constants(back int) {
	var findings []analysis.Finding
	analysis.PropagateConstants(a.scope.Program().Root(), func(finding analysis.Finding) {
		block := finding.Block
		if finding.Value != nil {
			block = finding.Value.Block()
		}
		if a.scope.Contains(block.Parent()) && block.Parent().Parent() != nil {
			findings = append(findings, finding)
		}
	})
	a.Findings = len(findings)
	findings = findings[:len(findings)-min(max(back, 0), len(findings))]
	a.drawLattice(findings)
	for i, finding := range slices.Backward(findings) {
		row := a.findingRow(finding)
		row.IsCurrent = back > 0 && i == len(findings)-1
		a.row(row)
	}
	switch {
	case back <= 0:
		a.Summary = "The solver has settled. Each value is a constant, or varies, or stays unknown (?) since it never runs."
	case len(findings) == 0:
		a.Summary = "The solver starts from hope: no block runs, and every value is unknown (?)."
	default:
		a.Summary = "A value only ever rises: from unknown (?) to a constant, and from there to varying."
		a.markFinding(findings[len(findings)-1])
	}
}

func (a *analyst) markFinding(finding analysis.Finding) {
	if finding.Value != nil {
		a.mark(ir.Values(finding.Value))
	} else {
		a.Overlay.Blocks = append(a.Overlay.Blocks, uint32(finding.Block.ID()))
	}
}

func (a *analyst) findingRow(finding analysis.Finding) protocol.AnalysisRow {
	cause := ""
	if finding.Cause != nil {
		cause = ", by " + finding.Cause.Name()
	}
	if block := finding.Block; block != nil {
		name := a.blockName(block)
		if block.IsEntry() {
			name, cause = "entry", ", in "+block.Parent().Name()
		}
		return protocol.AnalysisRow{Op: idOf(block.First()), Name: name, Text: "can run" + cause}
	}
	if finding.Lattice.Level == analysis.Constant {
		return a.valueRow(finding.Value, "is "+latticeText(finding.Lattice)+cause)
	}
	return a.valueRow(finding.Value, "varies"+cause)
}

func latticeText(lattice analysis.Lattice) string {
	const longest = 24
	switch lattice.Level {
	case analysis.Unknown:
		return "?"
	case analysis.Varying:
		return "varies"
	}
	if lattice.Value.Kind() == ir.DenseAttr && !lattice.Value.IsSplat() && lattice.Value.Len() > longest {
		return "dense<…>"
	}
	return display.Shorten(lattice.Value.Bare(), longest)
}

// lattices are those of the values at one moment of the solver.
type lattices map[*ir.Value]analysis.Lattice

// tagOf has the colour of the best that is known of any of some values.
func (known lattices) tagOf(values []*ir.Value, label func(*ir.Value) string) display.Tag {
	tag := display.Tag{Tone: display.QuietTone}
	var texts []string
	for _, value := range values[:min(len(values), maxNamedInTag)] {
		texts = append(texts, strings.TrimSpace(label(value)+" "+latticeText(known[value])))
		if level := known[value].Level; level == analysis.Constant {
			tag.Tone = display.StrongTone
		} else if level == analysis.Varying && tag.Tone == display.QuietTone {
			tag.Tone = display.PlainTone
		}
	}
	tag.Text = strings.Join(texts, ", ")
	return tag
}

func unlabelled(*ir.Value) string { return "" }

func (a *analyst) drawLattice(findings []analysis.Finding) {
	known, runs := lattices{}, map[*ir.Block]bool{}
	for _, finding := range findings {
		known[finding.Value], runs[finding.Block] = finding.Lattice, true
	}
	for op := range a.scope.Walk() {
		if op != a.scope && op.Parent().Parent() != nil && !runs[op.Block()] {
			a.Overlay.Faded = append(a.Overlay.Faded, idOf(op))
		}
		if op.NumResults() > 0 && !op.Has(ir.ConstantLike) {
			tag := known.tagOf(op.Results(), unlabelled)
			tag.Op = idOf(op)
			a.tag(tag)
		}
		for _, region := range op.Regions() {
			for _, block := range region.Blocks() {
				a.tagArguments(block, known)
			}
		}
	}
	if len(a.Overlay.Tags) == maxTags {
		a.row(protocol.AnalysisRow{Text: "Only the first values have a tag in the graph."})
	}
}

func (a *analyst) tagArguments(block *ir.Block, known lattices) {
	for _, argument := range block.Args() {
		tag := known.tagOf(ir.Values(argument), unlabelled)
		tag.Value = uint32(argument.ID())
		a.tag(tag)
	}
	if len(block.Args()) > 0 {
		tag := known.tagOf(block.Args(), a.valueName)
		tag.Value, tag.OnListing = uint32(block.ID()), true
		a.tag(tag)
	}
}
