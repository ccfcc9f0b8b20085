package graph

import (
	"slices"

	"github.com/passlens/passlens/web/protocol"
)

// syncRemarks marks the ops that the step has a diagnostic or a remark on. One that several ops fit marks none.
func (p *Panel) syncRemarks() {
	var remarked []protocol.ID
	for _, finding := range p.s.Findings().First {
		if finding.Fitting == 1 && len(finding.Ops) == 1 {
			remarked = append(remarked, finding.Ops[0].Op)
		}
	}
	if !slices.Equal(remarked, p.remarked) {
		p.remarked = remarked
		p.Repaint()
	}
}
