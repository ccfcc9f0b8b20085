package passes

import (
	"slices"
	"strconv"
	"strings"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/passlens/passlens/core/project"
	"github.com/passlens/passlens/web/protocol"
	"github.com/passlens/passlens/web/ui/session"
	w "github.com/passlens/passlens/web/ui/widget"
)

const rewritesPerPage = 40

func rowID(at protocol.At) string {
	return "step-" + strconv.Itoa(at.Step) + "-" + strconv.Itoa(at.Rewrite)
}

func (p *Panel) option(class string, at protocol.At, action func(), children ...g.Node) g.Node {
	place := p.s.View()
	selected := at.Step == place.Step && at.Rewrite == place.Rewrite
	return w.Div(class, h.ID(rowID(at)), h.Role("option"), w.Is("selected", selected),
		g.If(selected, h.Data("reveal", rowID(at))), w.Click(action), g.Group(children))
}

// fold is a row that stands for others.
func fold(class string, action func(), children ...g.Node) g.Node {
	return w.Div(class, h.Role("option"), w.Is("selected", false), w.Click(action), g.Group(children))
}

func (p *Panel) foldRow(it item) g.Node {
	toggle := func() { p.unfolded[it.from] = !p.unfolded[it.from] }
	return fold("fold", toggle, w.Icon(w.Choose(it.open, "down", "right")), g.Text(w.Number(it.to-it.from)+" "+it.label),
		g.If(!it.open, foldTime(p.s.Timeline().Steps[it.from:it.to])))
}

func (p *Panel) groupRow(it item) g.Node {
	toggle := func() { p.closed[it.from] = it.open }
	class := w.Choose(p.s.Timeline().Steps[it.from].InnerGroup, "fold group inside", "fold group")
	return fold(class, toggle, h.Title("The pipeline "+it.label), w.Icon(w.Choose(it.open, "down", "right")),
		w.Span("clip", strings.ReplaceAll(it.label, "_", " ")))
}

func (p *Panel) showIfRun(step int) {
	if step < p.s.Shown() {
		p.s.ShowStep(step)
	}
}

func (p *Panel) stepRow(i int, slowest float64) g.Node {
	step, place := p.s.Timeline().Steps[i], p.s.View()
	entry, _ := p.s.Entry(step)
	class, outcome := p.outcome(i, step, entry)
	outcome = slices.Concat(outcome, findingCounts(step), statistics(step.Counted))
	if step.Nested || step.InnerGroup {
		class += " nested"
	}
	if entry.HasDraft() || i == 0 && p.s.Plan().Draft.Text != "" {
		outcome = append(outcome, w.Span("badge changed", "unapplied text"))
	}
	if step.Function != "" {
		outcome = append(outcome, w.Span("muted clip", "@"+step.Function))
	}
	name := w.Div("name", g.If(entry.Edit.Kind != "", w.Icon("edit")), g.If(entry.Script != "", w.Icon("script")),
		g.Text(step.Name))
	return g.Group{
		p.option(class, protocol.At{Step: i}, w.By(p.showIfRun, i), w.Span("number", strconv.Itoa(i)),
			w.Div("what", name, g.If(len(outcome) > 0, w.Div("outcome", outcome))), timeCell(step.Timed, slowest)),
		g.Iff(i == place.Step && place.Rewrite > 0, p.rewriteRows),
	}
}

// outcome returns the class of a step's row, and what the step did.
func (p *Panel) outcome(i int, step protocol.Step, entry project.Entry) (string, g.Group) {
	failed := func(how string) (string, g.Group) { return "step failed", g.Group{w.Span("removed", how)} }
	differs := g.If(p.links.DiffersAt(i), w.Span("badge removed", "changes the numbers"))
	switch {
	case i >= p.s.Shown():
	case entry.Off:
		return "step off", g.Group{w.Span("muted", "switched off")}
	case step.Unplaced != nil:
		return failed(w.Choose(entry.Edit.Kind == project.SetText, "in conflict", "unplaced"))
	case step.Fault != nil && entry.Pass != "":
		return failed("failed")
	case step.Fault != nil:
		return failed(w.Choose(p.s.ShowsDump(), "has an error", "not valid"))
	case step.Note != "":
		doubt := h.Span(h.Class("muted clip"), h.Title(w.Sentence(step.Note)), g.Text("not fully known"))
		return "step", g.Group{g.If(step.Counts != protocol.Counts{}, w.Counts(step.Counts)), differs, doubt}
	case step.Changed:
		return "step", g.Group{w.Counts(step.Counts), differs, p.rewriteCount(i, step)}
	case step.Remarks > 0 || i == 0:
		return "step", nil
	case step.Group != "":
		return "step idle", g.Group{w.Span("muted clip", "in "+step.Group)}
	}
	return "step idle", nil
}

func (p *Panel) rewriteCount(i int, step protocol.Step) g.Node {
	const wideCounts = 100 // they leave no room for the noun
	place := p.s.View()
	if step.Rewrites <= 1 || i != place.Step {
		return nil
	}
	action, icon := p.s.StepInto, "right"
	if place.Rewrite > 0 {
		action, icon = p.s.StepOut, "down"
	}
	whole := w.Plural(step.Rewrites, "rewrite")
	label := w.Choose(step.Counts.Removed+step.Counts.Modified < wideCounts, whole, w.Number(step.Rewrites))
	return h.Span(h.Class("rewrite-count"), w.Click(action), h.Title("Step through its "+whole),
		w.Icon(icon), g.Text(label))
}

// rewriteRows lists the page of rewrites that holds the one in view.
func (p *Panel) rewriteRows() g.Node {
	place := p.s.View()
	from := (place.Rewrite - 1) / rewritesPerPage * rewritesPerPage
	end := from + rewritesPerPage
	page := protocol.Page{Step: place.Step, From: from, Count: rewritesPerPage}
	rewrites := session.Fetch(p.s, protocol.ListRewrites, page)
	if !rewrites.Fresh {
		return nil
	}
	more := func(count, to int, what string) g.Node {
		return g.If(count > 0, fold("fold inner", w.By(p.s.ShowRewrite, to), g.Text(w.Number(count)+" "+what)))
	}
	return g.Group{
		more(from, from, "earlier"),
		g.Map(rewrites.Value, p.rewriteRow),
		more(p.s.Step().Rewrites-end, end+1, "later"),
	}
}

func (p *Panel) rewriteRow(rewrite protocol.Rewrite) g.Node {
	outcome := g.Group{w.Counts(rewrite.Counts)}
	if len(rewrite.Matched) > 0 {
		outcome = append(outcome, w.Span("muted clip", rewrite.Matched[0].Name))
	}
	at := protocol.At{Step: p.s.View().Step, Rewrite: rewrite.Number}
	return p.option("step rewrite", at, w.By(p.s.ShowRewrite, rewrite.Number),
		w.Span("number", strconv.Itoa(rewrite.Number)),
		w.Div("what", w.Div("name", g.Text(rewrite.Name)), w.Div("outcome", outcome)))
}
