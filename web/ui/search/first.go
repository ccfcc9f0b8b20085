package search

import (
	"strings"

	g "maragu.dev/gomponents"

	"github.com/passlens/passlens/web/protocol"
	"github.com/passlens/passlens/web/ui/session"
	w "github.com/passlens/passlens/web/ui/widget"
)

// hunt is the search across steps for the first that has a match.
type hunt struct {
	question
	protocol.Sighting
	// waits says that a request is under way.
	waits bool
}

type question struct {
	text                 string
	generation, revision int
}

// syncHunt asks for the next slice of steps. The name of a value means another in each, and is not looked for.
func (p *Panel) syncHunt() {
	timeline := p.s.Timeline()
	asked := question{p.text, p.s.Generation(), p.s.Revision()}
	if strings.TrimSpace(p.text) == "" || strings.Contains(p.text, "%") || timeline.Ready < 2 || !timeline.Done {
		p.hunt = nil
		return
	}
	if p.hunt == nil || p.hunt.question != asked {
		p.hunt = &hunt{question: asked}
	}
	h := p.hunt
	if h.Done || h.waits {
		return
	}
	h.waits = true
	session.Background(p.s, protocol.Seek, protocol.Seeking{Text: p.text, From: h.Step},
		func(r session.Result[protocol.Sighting]) {
			h.Sighting, h.waits = r.Value, false
			h.Done = h.Done || r.Fault != nil
		})
}

// firstAppearance heads the list of matches.
func (p *Panel) firstAppearance() g.Node {
	h, steps := p.hunt, p.s.Timeline().Steps
	if h == nil {
		return nil
	}
	caveat := g.If(h.ByText, w.Hint("In a log of this size, only steps whose text has these words are looked at."))
	switch {
	case !h.Done:
		return w.Div("first", w.Hint("Looking for its first step: "+w.Number(h.Step)+" of "+w.Number(len(steps)-1)+"…"))
	case h.Count == 0:
		return w.Div("first", w.Hint("No step has a match."), caveat)
	}
	where := "First in " + steps[h.Step].Name
	if h.Step == 0 {
		where = "First in the input"
	}
	return w.Div("first",
		w.Button("item", p.showFirst, w.Span("clip", where),
			w.Span("muted", "step "+w.Number(h.Step)+" · "+w.Plural(h.Count, "op"))),
		caveat)
}

// showFirst goes to the step, and selects its first match once that is known.
func (p *Panel) showFirst() {
	if p.hunt == nil || p.hunt.Count == 0 {
		return
	}
	p.s.SetMenu("")
	p.s.Select(0)
	p.s.ShowIn(p.hunt.Step, 0)
	p.selectsNext = true
}
