package ui

import (
	"slices"
	"strconv"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/passlens/passlens/core/project"
	"github.com/passlens/passlens/web/protocol"
)

type passListState struct {
	// unfolded holds the first step of each run of unchanged ones that the user has opened.
	unfolded []int
}

const rewritesPerPage = 40

// notable says whether a step has a row of its own, and is one that stepping stops at.
func (a *App) notable(i int) bool {
	step := a.timeline.Steps[i]
	if step.Note != "" || a.entryBefore(i).HasDraft() {
		return true
	}
	return i == 0 || step.Changed || step.Remarks > 0 || step.Fault != nil || step.Entry >= 0 && step.Entry < len(a.plan.Entries) && (a.plan.Entries[step.Entry].Off || a.plan.Entries[step.Entry].Pass == "")
}

func (a *App) showStep(i int) {
	a.goTo(protocol.Place{At: protocol.At{Step: i, Against: a.view.Against}})
}

// stepBy goes to the next or previous step that changed something; inside a pass, to the next or previous rewrite.
func (a *App) stepBy(by int) {
	if a.view.Rewrite > 0 {
		a.view.Rewrite = (a.view.Rewrite + by) % (a.step().Rewrites + 1)
		a.followRewrite = true
		return
	}
	for i := a.view.Step + by; i >= 0 && i < a.timeline.Ready; i += by {
		if a.notable(i) {
			a.showStep(i)
			return
		}
	}
}

func (a *App) firstStep() { a.showStep(0) }

func (a *App) lastStep() {
	for i := a.timeline.Ready - 1; i >= 0; i-- {
		if a.notable(i) {
			a.showStep(i)
			return
		}
	}
}

func (a *App) showRewrite(number int) {
	if number <= a.step().Rewrites {
		a.view.At, a.followRewrite = protocol.At{Step: a.view.Step, Rewrite: number}, number > 0
	}
}

func (a *App) stepInto() { a.showRewrite(max(1, a.view.Rewrite)) }
func (a *App) stepOut()  { a.showRewrite(0) }

// syncRewrite selects what a rewrite made or matched, once the engine has said what that is.
func (a *App) syncRewrite() {
	if !a.followRewrite {
		return // so that the picture, which takes longest, is asked for first
	}
	detail := fetch(a, protocol.Describe, a.view.At)
	if !detail.fresh {
		return
	}
	if a.followRewrite = false; detail.value.Rewrite != nil && detail.value.Rewrite.Focus != 0 {
		a.showOp(detail.value.Rewrite.Focus)
	}
}

func (a *App) passList() g.Node {
	var rows g.Group
	steps, changed := a.timeline.Steps, 0
	for i := 0; i < len(steps); {
		end := i + 1
		switch {
		case i >= a.lastReady:
			end = len(steps)
			rows = append(rows, a.foldedRun(i, end, choose(a.activity != "", "to come", "not run")))
		case a.notable(i):
			changed += choose(steps[i].Changed, 1, 0)
			rows = append(rows, a.stepRow(i))
		default:
			for end < a.lastReady && !a.notable(end) {
				end++
			}
			rows = append(rows, a.foldedRun(i, end, "unchanged"))
		}
		i = end
	}
	at, stuck := a.view.At, a.lastReady == 0
	return g.Group{
		div("panel-head", h.H2(g.Text("Passes")), g.If(len(steps) > 1, span("muted clip", number(changed)+" of "+number(len(steps)-1)+" change the IR")),
			a.iconButton("plus", "Add a pass after this step (A)", a.openPicker, disabledIf(stuck))),
		a.sources(),
		div("scroll", div("steps", h.ID("steps"), h.Role("listbox"), h.Aria("label", "Passes"), h.TabIndex("0"), h.Data("keys", "passes"),
			g.If(at.Step < len(steps), h.Aria("activedescendant", rowID(at))), rows),
			g.If(len(steps) == 1, div("empty", hint("No passes yet."), a.button("button", a.openPicker, g.Text("Add a pass"))))),
		a.progress(),
		div("transport", h.Role("toolbar"), h.Aria("label", "Stepping"),
			a.iconButton("first", "First step (Home)", a.firstStep, disabledIf(stuck)),
			a.iconButton("previous", "Previous step ([)", func() { a.stepBy(-1) }, disabledIf(stuck)),
			a.iconButton("next", "Next step (])", func() { a.stepBy(1) }, disabledIf(stuck)),
			a.iconButton("last", "Last step (End)", a.lastStep, disabledIf(stuck)),
			span("divider", ""),
			a.iconButton("into", "Step into the pass (I)", a.stepInto, disabledIf(a.step().Rewrites == 0 || at.Rewrite > 0)),
			a.iconButton("out", "Step out of the pass (O)", a.stepOut, disabledIf(at.Rewrite == 0)),
			a.iconButton("break", "Run until… (B)", a.openBreakpoint, disabledIf(stuck))),
	}
}

func rowID(at protocol.At) string {
	return "step-" + strconv.Itoa(at.Step) + "-" + strconv.Itoa(at.Rewrite)
}

func (a *App) option(class string, at protocol.At, action func(), children ...g.Node) g.Node {
	selected := at.Step == a.view.Step && at.Rewrite == a.view.Rewrite
	return div(class, h.ID(rowID(at)), h.Role("option"), h.Aria("selected", strconv.FormatBool(selected)),
		g.If(selected, h.Data("reveal", rowID(at))), a.click(action), g.Group(children))
}

// foldedRun shows steps that did nothing as one row, which opens.
func (a *App) foldedRun(from, to int, what string) g.Node {
	chosen := slices.Index(a.passes.unfolded, from)
	open := chosen >= 0 || from <= a.view.Step && a.view.Step < to
	toggle := func() {
		if chosen >= 0 {
			a.passes.unfolded = slices.Delete(a.passes.unfolded, chosen, chosen+1)
		} else {
			a.passes.unfolded = append(a.passes.unfolded, from)
		}
	}
	rows := g.Group{div("fold", h.Role("option"), h.Aria("selected", "false"), a.click(toggle), icon(choose(open, "down", "right")), g.Text(number(to-from)+" "+what))}
	for i := from; open && i < to; i++ {
		rows = append(rows, a.stepRow(i))
	}
	return rows
}

func (a *App) stepRow(i int) g.Node {
	step := a.timeline.Steps[i]
	var entry project.Entry
	if step.Entry >= 0 && step.Entry < len(a.plan.Entries) {
		entry = a.plan.Entries[step.Entry]
	}
	class, outcome, action := "step", g.Node(nil), func() { a.showStep(i) }
	switch {
	case i >= a.lastReady:
		class, action = "step idle", func() {}
	case entry.Off:
		class, outcome = "step off", span("muted", "switched off")
	case step.Unplaced != nil:
		class, outcome = "step failed", span("removed", choose(entry.Edit.Kind == project.SetText, "in conflict", "unplaced"))
	case step.Fault != nil:
		class, outcome = "step failed", span("removed", choose(entry.Pass != "", "failed", choose(a.showsDump(), "has an error", "not valid")))
	case step.Note != "":
		outcome = g.Group{
			g.If(step.Counts != protocol.Counts{}, counts(step.Counts)),
			g.If(a.differsAt(i), span("badge removed", "changes the numbers")),
			h.Span(h.Class("muted clip"), h.Title(sentence(step.Note)), g.Text("not fully known")),
		}
	case step.Changed:
		outcome = g.Group{counts(step.Counts), g.If(a.differsAt(i), span("badge removed", "changes the numbers")), g.If(step.Rewrites > 1 && i == a.view.Step, h.Span(h.Class("rewrite-count"),
			a.click(choose(a.view.Rewrite > 0, a.stepOut, a.stepInto)), icon(choose(a.view.Rewrite > 0, "down", "right")), h.Title("Step through its "+plural(step.Rewrites, "rewrite")), g.Text(choose(step.Counts.Removed+step.Counts.Modified < 100, plural(step.Rewrites, "rewrite"), number(step.Rewrites)))))}
	case step.Remarks > 0:
		outcome = span("muted", plural(step.Remarks, "remark"))
	case i > 0:
		class = "step idle"
	}
	if entry.HasDraft() {
		outcome = g.Group{outcome, span("badge changed", "unapplied text")}
	}
	return g.Group{
		a.option(class+choose(step.Nested, " nested", ""), protocol.At{Step: i}, action, span("number", strconv.Itoa(i)),
			div("what", div("name", g.If(entry.Edit.Kind != "", icon("edit")), g.Text(step.Name)), g.If(outcome != nil || step.Function != "", div("outcome", outcome, g.If(step.Function != "", span("muted clip", "@"+step.Function)))))),
		g.Iff(i == a.view.Step && a.view.Rewrite > 0, a.rewriteRows),
	}
}

// rewriteRows lists the page of rewrites that holds the one in view.
func (a *App) rewriteRows() g.Node {
	page := protocol.Page{Step: a.view.Step, From: (a.view.Rewrite - 1) / rewritesPerPage * rewritesPerPage, Count: rewritesPerPage}
	rewrites := fetch(a, protocol.ListRewrites, page)
	more := func(count, to int, what string) g.Node {
		return g.If(count > 0, div("fold inner", h.Role("option"), h.Aria("selected", "false"), a.click(func() { a.showRewrite(to) }), g.Text(number(count)+" "+what)))
	}
	if !rewrites.fresh {
		return nil
	}
	return g.Group{more(page.From, page.From, "earlier"),
		g.Map(rewrites.value, func(r protocol.Rewrite) g.Node {
			return a.option("step rewrite", protocol.At{Step: page.Step, Rewrite: r.Number}, func() { a.showRewrite(r.Number) },
				span("number", strconv.Itoa(r.Number)), div("what", div("name", g.Text(r.Name)),
					div("outcome", counts(r.Counts), g.Iff(len(r.Matched) > 0, func() g.Node { return span("muted clip", r.Matched[0].Name) }))))
		}),
		more(a.step().Rewrites-page.From-page.Count, page.From+page.Count+1, "later")}
}

func (a *App) progress() g.Node {
	switch {
	case a.activity != "":
		return div("progress", span("clip", a.activity+"…"), a.button("link", a.stop, g.Text("Stop")),
			h.Progress(h.Aria("label", "Steps that have run"), g.If(a.timeline.Ready > 0, g.Group{h.Value(strconv.Itoa(a.timeline.Ready)), h.Max(strconv.Itoa(len(a.timeline.Steps)))})))
	case a.document.Name != "" && a.inputFault == nil && (!a.timeline.Done || a.timeline.Ready == 0):
		return div("progress", span("clip", "Stopped"), a.button("link", a.follow, g.Text("Go on")))
	}
	return nil
}
