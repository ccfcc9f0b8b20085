package stage

import (
	"strconv"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/passlens/passlens/core/project"
	"github.com/passlens/passlens/web/protocol"
	"github.com/passlens/passlens/web/ui/session"
	w "github.com/passlens/passlens/web/ui/widget"
)

func card(children ...g.Node) g.Node { return w.Div("banner card", children...) }

// banner says the most pressing thing about the moment in view.
func (p *Panel) banner() g.Node {
	detail, place := p.s.Detail().Value, p.s.View()
	switch {
	case p.s.InputFault() != nil:
		oldGraph := p.s.Tab() == session.GraphTab && p.s.Shown() > 0
		note := w.Span("muted", "This is the last graph that parsed.")
		return card(w.Problem(p.s.InputFault()), g.If(oldGraph, note))
	case p.s.ShowsDraft():
		return p.links.DraftBanner()
	case p.s.Step().Unplaced != nil:
		return p.unplacedBanner(p.s.Step())
	case detail.Rewrite != nil && place.Rewrite > 0:
		return p.rewriteBanner(detail.Rewrite)
	case detail.Fault != nil:
		return g.Group{p.faultBanner(detail.Fault), p.links.RunsBanner()}
	case place.Ours:
		return p.oursBanner()
	case place.Against > 0:
		return comparisonBanner(place.At, detail.Counts)
	}
	return p.links.RunsBanner()
}

func (p *Panel) rewriteBanner(rewrite *protocol.Rewrite) g.Node {
	const few = 3
	ops := func(name string, refs []protocol.Ref) g.Node {
		return g.If(len(refs) > 0, w.Div("ends", w.Span("muted", name), p.lists.Ops(name, few, refs, p.s.ShowOp)))
	}
	return card(
		w.Span("badge", strconv.Itoa(rewrite.Number)+" of "+w.Number(p.s.Step().Rewrites)),
		h.Strong(g.Text(rewrite.Name)),
		ops("matched", rewrite.Matched),
		ops("made", rewrite.Made))
}

func (p *Panel) faultBanner(fault *protocol.Fault) g.Node {
	return card(
		w.Problem(fault),
		g.If(fault.Op != 0, w.Small("Show", func() { p.s.ShowOp(fault.Op) })),
		g.Iff(p.s.Step().Fault != nil, func() g.Node { return p.links.ReduceButton(p.s.View().Step) }))
}

func (p *Panel) oursBanner() g.Node {
	detail := p.s.Detail()
	switch {
	case !detail.Fresh:
		return nil
	case detail.Fault != nil:
		return card(w.Problem(detail.Fault))
	case detail.Value.Counts == protocol.Counts{}:
		return card(g.Text("Our pass gives the same IR as the dump."))
	}
	return card(g.Text("The marks lead from the result of our pass to the dump's."))
}

func comparisonBanner(at protocol.At, counts protocol.Counts) g.Node {
	other := at.Against - 1
	switch {
	case counts == protocol.Counts{}:
		return card(g.Textf("This step and step %d have the same IR.", other))
	case other > at.Step:
		return card(g.Textf("The marks run backwards, from the later step %d to this one: "+
			"+ is an op that step %d no longer has, and − one that is still to come.", other, other))
	}
	return nil
}

// unplacedBanner lets the user say where the edit in view belongs.
func (p *Panel) unplacedBanner(step protocol.Step) g.Node {
	entry, planned := p.s.Entry(step)
	if !planned {
		return nil
	}
	return w.Div("banner card unplaced", w.Unplaced(step), p.placing(step, entry.Edit))
}

func (p *Panel) placing(step protocol.Step, edit project.Edit) g.Node {
	place := func() { p.s.Place(step, edit) }
	op := p.s.Inspect().Value
	switch {
	case edit.Kind == project.SetText:
		const effect = "This step becomes the text that you typed, without what has changed before it since"
		return w.Small("Use my text as it is", place, h.Title(effect))
	case step.Unplaced.Op != 0:
		return p.valueForm(step, edit)
	case op.Op == p.s.View().Op && p.s.CanEdit(op):
		edit.Op, edit.OpName = op.Op, op.Name
		return w.Button("button small primary", place, g.Text("Put it on the selected "+op.Name))
	}
	return w.Span("muted", "Select the op that it is for.")
}

// valueForm is for an edit that has found its op, but not the value to give it.
func (p *Panel) valueForm(step protocol.Step, edit project.Edit) g.Node {
	user := protocol.Place{At: p.s.View().At, Op: step.Unplaced.Op}
	place := func(fields map[string]string) {
		edit.Op, edit.OpName, edit.Value = user.Op, edit.At.Name, w.ChosenValue(fields)
		p.s.Place(step, edit)
	}
	values := session.Fetch(p.s, protocol.Candidates, user).Value
	return w.Form("actions", place, w.ValueChoice("Value", values, 0), w.Submit("Use this value"))
}
