package problems

import (
	"strconv"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/passlens/passlens/web/protocol"
	"github.com/passlens/passlens/web/ui/session"
	w "github.com/passlens/passlens/web/ui/widget"
)

// findings fetches those of all steps, once these have run.
func (p *Panel) findings() protocol.Findings {
	steps := p.s.Timeline().Steps
	for i := range steps {
		if steps[i].Remarks == 0 || p.s.Activity() != "" {
			continue
		}
		if q := session.Fetch(p.s, protocol.ListFindings, protocol.None{}); q.Fresh {
			return q.Value
		}
		break
	}
	return protocol.Findings{}
}

func (p *Panel) findingRow(f protocol.Finding) g.Node {
	steps := p.s.Timeline().Steps
	if f.Step >= len(steps) {
		return nil
	}
	where := "· step " + strconv.Itoa(f.Step) + w.Choose(f.Doubt != "", " or another", "")
	if f.Place != "" {
		where += " · " + f.Place
	}
	text := h.P(h.Class("message"), g.Text(steps[f.Step].Name+": "+f.Text+" "), w.Span("muted", where))
	return w.Div("problem-row", w.Severity(f.Severity), text, w.Small("Show", w.By(p.showFinding, f)))
}

// showFinding selects the op only if one alone fits. Otherwise the inspector lists those that do.
func (p *Panel) showFinding(f protocol.Finding) {
	p.s.Select(0)
	p.s.ShowIn(f.Step, 0)
	p.sought = &f
}

// Sync selects the op of the finding that is sought, once that is known.
func (p *Panel) Sync() {
	sought := p.sought
	if sought == nil {
		return
	}
	findings := p.s.Findings().First
	if p.s.View().Step != sought.Step || len(findings) > 0 {
		p.sought = nil
	}
	if p.s.View().Step != sought.Step || sought.Index >= len(findings) {
		return
	}
	if ops := findings[sought.Index].Ops; len(ops) == 1 {
		p.s.ShowOp(ops[0].Op)
	}
}
