package inspector

import (
	"fmt"
	"slices"
	"strconv"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/passlens/passlens/web/protocol"
	w "github.com/passlens/passlens/web/ui/widget"
)

// kinSection says what the op that the user chose is in this step, unless it is just itself.
func (p *Panel) kinSection() g.Node {
	kin, chosen, view := p.s.Kin().Value, p.s.Chosen(), p.s.View()
	isItself := len(kin.Groups) == 1 && len(kin.Ops) == 1 && kin.Ops[0] == chosen.Op
	if len(kin.Ops) == 0 || isItself || view.Step == chosen.Step && slices.Equal(kin.Ops, []protocol.ID{view.Op}) {
		return nil
	}
	where := w.Choose(chosen.Step == 0, " of the input", " of step "+strconv.Itoa(chosen.Step))
	verb := w.Choose(view.Step < chosen.Step, " came from ", " became ")
	back := w.Link(kin.Chosen.Name, p.s.BackToChosen, h.Title("Go back to it"))
	turner := w.Div("turner",
		g.If(slices.Contains(kin.Ops, view.Op),
			w.Span("muted", w.Number(slices.Index(kin.Ops, view.Op)+1)+" of "+w.Number(len(kin.Ops)))),
		w.Tool("up", "Previous of these ops ({)", w.By(p.s.NextKin, -1)),
		w.Tool("down", "Next of these ops (})", w.By(p.s.NextKin, 1)))
	sentence := w.Choose(view.Step == chosen.Step, "", where) + verb + w.Plural(len(kin.Ops), "op") + " "
	return w.Section("Following", g.If(len(kin.Ops) > 1, turner), w.Div("kin",
		h.P(back, g.Text(sentence), basis(kin.Basis)),
		w.Div("ends", p.refLinks("kin", 2*w.FewLinks, kin.Groups, p.s.ShowKin)),
		g.If(kin.Leapt, w.Hint("The steps between were too large to read for one jump, and were matched as one."))))
}

// basis says how an origin is known.
func basis(text string) g.Node {
	const explanation = "A log does not say what an op came from. Passlens goes by locations where they tell, " +
		"and otherwise infers it from position, uses and operands."
	return g.If(text != "", h.Span(h.Class("basis"), h.Title(explanation), g.Text(text)))
}

func (p *Panel) refLinks(list string, few int, refs []protocol.Ref, show func(protocol.ID)) g.Node {
	return p.lists.FirstFew(list, few, len(refs), func(i int) g.Node {
		ref := refs[i]
		label := w.Choose(ref.Count > 1, w.Number(ref.Count)+"\u00a0", "") + ref.Name
		name := g.Text(label)
		if ref.Op != 0 {
			name = w.Link(label, func() { show(ref.Op) })
		}
		return h.Span(name, g.If(i < len(refs)-1, g.Text(",")))
	})
}

// history is that of the op that the user chose, so that it holds still while they step.
func (p *Panel) history(events []protocol.Event) g.Node {
	kin := p.s.Kin().Value
	isOfKin := len(kin.History) > 0
	if isOfKin {
		events = kin.History
	}
	whose := g.If(isOfKin && kin.Chosen.Op != p.s.View().Op, w.Span("muted clip", "of "+kin.Chosen.Name))
	list := h.Ol(h.Class("history"), g.Map(events, p.event))
	if p.s.Timeline().Unread {
		return w.Section("History", whose, g.If(len(events) > 0, list),
			w.Hint("This dump is large, so the history grows as you step through it."),
			g.If(!p.s.Timeline().Huge, h.P(w.Link("Read all steps", p.s.ReadDump))))
	}
	return g.If(len(events) > 0, w.Section("History", whose, list))
}

func (p *Panel) event(event protocol.Event) g.Node {
	show := func(op protocol.ID) { p.s.ShowIn(event.RelatedStep, op) }
	related := p.refLinks(fmt.Sprint(event.Place), w.FewLinks, event.Related, show)
	class := string(event.Mark) + w.Choose(event.Step == p.s.View().Step, " now", "")
	return h.Li(h.Class(class),
		w.Button("link pass", func() { p.goToEvent(event) }, g.Text(event.Pass)), basis(event.Basis),
		w.Div("ends", h.Span(g.Text(event.Text)), related))
}

// goToEvent leaves the selection to follow, unless it cannot: an op that lived only inside a pass has no trail.
func (p *Panel) goToEvent(event protocol.Event) {
	if p.s.Kin().Value.Chosen.Name != "" {
		event.Op = 0
	}
	p.s.GoTo(event.Place)
}
