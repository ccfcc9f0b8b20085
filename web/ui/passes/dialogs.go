package passes

import (
	"maps"
	"slices"
	"strings"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/passlens/passlens/core/project"
	"github.com/passlens/passlens/web/protocol"
	"github.com/passlens/passlens/web/ui/session"
	w "github.com/passlens/passlens/web/ui/widget"
)

// OpenPicker offers the passes to add, first those that would change the IR in view.
func (p *Panel) OpenPicker() {
	found := &protocol.Tried{Changing: map[string]protocol.Counts{}}
	p.s.OpenChooser("Add a pass after "+p.s.Step().Name, "Search passes and pipelines", func() []w.Choice {
		return p.passChoices(found)
	})
	p.pickers++
	p.tryPasses(p.pickers, protocol.Page{Step: p.s.View().Step}, found)
}

// tryPasses fills found, a few passes at a time, for as long as a picker is open.
func (p *Panel) tryPasses(picker int, page protocol.Page, found *protocol.Tried) {
	open := p.s.HasDialog() && picker == p.pickers
	if !open || page.From >= len(p.s.Catalog().Passes) || !p.s.Reached() {
		return
	}
	session.Ask(p.s, protocol.Applicable, page, func(tried protocol.Tried) {
		maps.Copy(found.Changing, tried.Changing)
		found.Untried = append(found.Untried, tried.Untried...)
		page.From = tried.Next
		p.tryPasses(picker, page, found)
	})
}

func (p *Panel) passChoices(found *protocol.Tried) []w.Choice {
	changing := found.Changing
	var first, rest []w.Choice
	for _, pass := range p.s.Passes() {
		choice := w.Choice{Name: pass.Name, Summary: pass.Summary, Take: p.adder(pass.Name)}
		counts, changes := changing[pass.Name]
		if slices.Contains(found.Untried, pass.Name) {
			choice.Badge = h.Span(h.Class("muted"), h.Title("It is not loaded yet, or the program is too large to try each pass"), g.Text("not tried"))
		}
		if !changes {
			rest = append(rest, choice)
			continue
		}
		choice.Badge = g.Group{w.Counts(counts), w.Span("badge changed", "changes this IR")}
		first = append(first, choice)
	}
	slices.SortStableFunc(first, func(a, b w.Choice) int { return weight(changing[b.Name]) - weight(changing[a.Name]) })
	own := w.Choice{Name: "Write a pass…", Summary: "A script of your own, in Starlark", Take: p.links.WritePass}
	first = append(first, own)
	for _, named := range p.s.Catalog().Pipelines {
		choice := w.Choice{Name: named.Name, Summary: named.Summary, Keys: "pipeline", Take: p.adder(named.Name)}
		first = append(first, choice)
	}
	return append(first, rest...)
}

// weight counts what a pass makes and changes for more than what it moves, since many only move constants about.
func weight(n protocol.Counts) int { return 100*(n.Added+n.Modified) + 10*n.Removed + min(n.Moved, 9) }

func (p *Panel) adder(name string) func() {
	insert := func(entries []project.Entry) { p.s.Insert(entries...) }
	return func() { session.Ask(p.s, protocol.ReadPipeline, name, insert) }
}

// OpenPipeline shows the pipeline as text to edit.
func (p *Panel) OpenPipeline() {
	const advice = "One pass a line, or MLIR's pipeline text with its options. A named pipeline is written out. " +
		"// switches a pass off. Your edits stay."
	text := project.PipelineText(p.s.Plan().Entries)
	var refusal *protocol.Fault
	take := func(r session.Result[[]project.Entry]) {
		refusal = r.Fault
		if refusal == nil {
			p.s.CloseDialog()
			p.s.ChangeEntries(func(old []project.Entry) []project.Entry { return project.WithPasses(old, r.Value) })
		}
	}
	apply := func(fields map[string]string) {
		session.Exchange(p.s, protocol.ReadPipeline, fields["pipeline"], nil, take)
	}
	p.s.OpenDialog("Pipeline", func() g.Node {
		return w.Form("stack", apply,
			w.Hint(advice),
			h.Textarea(h.Name("pipeline"), h.Aria("label", "Pipeline text"), h.Rows("18"), h.AutoFocus(),
				g.Attr("spellcheck", "false"), g.Text(text)),
			w.Problem(refusal),
			w.Div("actions", w.Submit("Run the pipeline"), w.Plain("Cancel", p.s.CloseDialog)))
	})
}

// OpenBreakpoint asks what to run to.
func (p *Panel) OpenBreakpoint() {
	var refusal *protocol.Fault
	arrive := func(r session.Result[protocol.Place]) {
		refusal = r.Fault
		if refusal == nil {
			p.s.CloseDialog()
			p.s.GoTo(r.Value)
		}
	}
	run := func(fields map[string]string) {
		kind, name := protocol.BreakKind(fields["kind"]), strings.TrimSpace(fields["name"])
		p.breakpoint = protocol.Breakpoint{Place: p.s.View(), Kind: kind, Name: name}
		session.Exchange(p.s, protocol.RunUntil, p.breakpoint, nil, arrive)
	}
	option := func(kind protocol.BreakKind, label string) g.Node {
		return w.Option(string(kind), label, kind == p.breakpoint.Kind)
	}
	p.s.OpenDialog("Run until", func() g.Node {
		return w.Form("stack", run,
			h.Select(h.Name("kind"), h.Aria("label", "Condition"),
				option(protocol.OpAppears, "an op of this name appears"),
				option(protocol.OpGoes, "an op of this name goes"),
				option(protocol.AttrChanges, "an attribute of this name changes"),
				g.If(p.s.View().Op != 0, option(protocol.OpIsTouched, "the selected op is touched"))),
			w.Field("name", "Name", p.breakpoint.Name, h.Placeholder("tf_device.cluster, or device"), h.AutoFocus()),
			w.Hint("It runs on from here, and stops at the single rewrite that does it."),
			w.Problem(refusal),
			w.Div("actions", w.Submit("Run")))
	})
}
