package runs

import (
	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/passlens/passlens/web/ui/session"
	w "github.com/passlens/passlens/web/ui/widget"
)

// Watches says which files reload by themselves, and what their last rewrites came to.
func (p *Panel) Watches() g.Node { return g.Map(p.s.Watches(), p.watch) }

func (p *Panel) watch(watch session.Watch) g.Node {
	class, status := "watch", "Watching "+watch.Name
	switch {
	case watch.Broken:
		class, status = "watch held", "Lost sight of "+watch.Name
	case watch.Held != "":
		class, status = "watch held", watch.Name+" changed at "+watch.When
	case watch.Pending:
		status = "Reloading " + watch.Name + "…"
	case watch.When != "":
		status = "Reloaded " + watch.Name + " at " + watch.When
	}
	const tip = "When it is rewritten, it reloads at the same pass and op"
	head := w.Div("watch-head", h.Title(tip), w.Span("dot", ""), h.Span(g.Text(status)))
	return w.Div(class, head, p.sequelOf(watch))
}

func (p *Panel) sequelOf(watch session.Watch) g.Node {
	const noCopy = "a file this large is read in place, and no copy is kept."
	switch {
	case watch.Broken:
		return w.Hint("It reloads again once it, or its server, is back.")
	case watch.Pending && watch.Held == "":
		return nil
	case watch.Held != "":
		return g.Group{
			w.Hint("It looks broken or half written, so the last run stays: " + watch.Held + "."),
			g.If(watch.WasInPlace, w.Hint("Its other steps can no longer be read: "+noCopy)),
			w.Small("Show it anyway", func() { p.s.ShowHeld(watch.Set) }),
		}
	}
	hasOwnText := p.s.Plan().Input != ""
	offersEarlier := watch.HasEarlier && !p.s.ComparesWithEarlier()
	return g.Group{
		g.If(watch.Same, w.Hint("Its content is as it was.")),
		g.If(watch.Gone != "", w.Hint("It no longer has "+watch.Gone+" here, so the step before is shown.")),
		g.If(watch.When != "" && hasOwnText, w.Hint("Your own text of the input is still used in its place.")),
		g.If(watch.WasInPlace, w.Hint("The run before is gone: "+noCopy)),
		g.If(offersEarlier, w.Small("Compare with the run before", p.s.CompareWithEarlier)),
	}
}
