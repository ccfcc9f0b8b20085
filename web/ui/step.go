package ui

import (
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/passlens/passlens/core/project"
	"github.com/passlens/passlens/web/protocol"
)

func (a *App) pass(name string) (protocol.Pass, bool) {
	at := slices.IndexFunc(a.catalog.Passes, func(p protocol.Pass) bool { return p.Name == name })
	if at < 0 {
		return protocol.Pass{}, false
	}
	return a.catalog.Passes[at], true
}

// stepSummary fills the inspector while no op is selected.
func (a *App) stepSummary() g.Node {
	if a.lastReady == 0 {
		return g.If(a.inputFault != nil, div("inspector-head", div("title", h.H2(g.Text(a.document.Name))), problem(a.inputFault),
			hint("Mend the text where it is underlined; the graph comes as soon as it parses. MLIR's generic form, from --mlir-print-op-generic, opens in any dialect.")))
	}
	step, detail := a.step(), fetch(a, protocol.Describe, a.view.At).value
	pass, known := a.pass(detail.Pass)
	return g.Group{
		div("inspector-head",
			div("title", h.H2(g.Text(choose(a.view.Step == 0, a.document.Name, step.Name)))),
			h.P(h.Class("note"), g.Text(choose(a.view.Step == 0, "Input", "Step "+strconv.Itoa(a.view.Step)+" of "+strconv.Itoa(len(a.timeline.Steps)-1))+" · "+plural(detail.Ops, "op"))),
			problem(step.Fault), a.stepActions(step),
			g.If(a.ownPass() != "" && step.Remarks == 0 && !step.Changed && step.Fault == nil, hint("This pass changed nothing. To learn why, select an op and ask “Why not?”."))),
		g.If(known, section("What this pass does", nil, h.P(h.Class("prose"), g.Text(choose(pass.Doc != "", pass.Doc, pass.Summary+"."))),
			g.If(!a.standalone, h.P(a.button("link", func() { a.visit(origin{exampleKey, pass.Name}) }, g.Text("Open a small example")))))),
		g.Iff(step.Changed && step.Rewrites > 0, a.rewriteSummary),
		g.Iff(known && len(pass.Options) > 0 && step.Entry >= 0, func() g.Node { return a.optionsForm(pass, step) }),
		g.If(a.showsDump() && !known && a.view.Step > 0, section("From the dump", nil,
			h.P(h.Class("prose"), g.Text("Passlens has no pass of this name. It has matched the ops of the IR before and after it, by their locations or else by their structure.")))),
		g.If(a.view.Step == 0, a.introduction()),
	}
}

func (a *App) introduction() g.Node {
	tip := func(keys, text string) g.Node { return g.Group{h.Dt(h.Kbd(g.Text(keys))), h.Dd(g.Text(text))} }
	return section("Getting around", nil, h.Dl(h.Class("tips"),
		tip("]", "Step to the next pass that changes the IR"), tip("N", "Go to the next changed op"), tip("I", "Step into a pass, one rewrite at a time"),
		tip("/", "Search ops, types and attributes"), tip("?", "All keys; Ctrl+K finds any command")),
		hint("Click an op to inspect it. Drop a .mlir file, a compiler's log or a dump folder anywhere to open it. Nothing leaves this browser."))
}

// rewriteSummary counts the step's rewrites by name. Each line leads to the first.
func (a *App) rewriteSummary() g.Node {
	const maxEager = 3000 // more take a replay that is long enough to hold up the stepping
	if a.step().Rewrites > maxEager || fetch(a, protocol.Describe, a.view.At).value.Ops > maxEager {
		return nil
	}
	return section("Rewrites", nil, g.Map(fetch(a, protocol.CountRewrites, a.view.Step).value, func(count protocol.RewriteCount) g.Node {
		return a.button("line", func() { a.showRewrite(count.First) }, h.Title("Step into the first of them"), span("clip", count.Name), span("muted", number(count.Count)))
	}))
}

// stepActions change the plan at the step in view.
func (a *App) stepActions(step protocol.Step) g.Node {
	at := step.Entry
	if at < 0 || at >= len(a.plan.Entries) {
		return a.dumpActions(step)
	}
	move := func(by int) func() {
		return func() {
			a.change(func(plan *project.Plan) {
				plan.Entries[at], plan.Entries[at+by] = plan.Entries[at+by], plan.Entries[at]
			})
			a.view.Step += by
		}
	}
	return div("actions",
		a.button("button small", func() { a.change(func(plan *project.Plan) { plan.Entries[at].Off = !plan.Entries[at].Off }) },
			g.Text(choose(a.plan.Entries[at].Off, "Switch on", "Switch off"))),
		a.button("button small", a.once(func() {
			a.change(func(plan *project.Plan) { plan.Entries = slices.Delete(plan.Entries, at, at+1) })
			a.view.Step--
		}), g.Text("Remove")),
		a.button("button small", move(-1), disabledIf(at == 0), g.Text("Earlier")),
		a.button("button small", move(1), disabledIf(at == len(a.plan.Entries)-1), g.Text("Later")))
}

func (a *App) dumpActions(step protocol.Step) g.Node {
	if a.plan.HandOver {
		return div("actions", a.button("button small", a.once(a.returnToDump), g.Text("Back to step "+strconv.Itoa(a.plan.From)+" of the dump")))
	}
	return g.If(a.document.Dump, g.Group{
		g.If(step.Note != "", hint(sentence(step.Note))),
		g.If(a.view.Step == 0, g.Map(a.timeline.Caveats, func(caveat string) g.Node { return hint(sentence(caveat)) })),
		div("actions", a.button("button small", a.once(a.handOver), h.Title("Edit this IR, and run our passes on it"), g.Text("Go on from here")),
			g.If(step.Ours, a.button("button small", func() { a.view.At = protocol.At{Step: a.view.Step, Ours: !a.view.Ours} },
				h.Aria("pressed", strconv.FormatBool(a.view.Ours)), g.Text("Compare with our pass"))))})
}

func sentence(note string) string {
	first, size := utf8.DecodeRuneInString(note)
	return strings.ToUpper(string(first)) + note[size:] + "."
}

func (a *App) optionsForm(pass protocol.Pass, step protocol.Step) g.Node {
	given := fetch(a, protocol.Describe, a.view.At).value.Options
	apply := func(fields map[string]string) {
		options := map[string]string{}
		for _, option := range pass.Options {
			value := choose(option.Bool, strconv.FormatBool(fields[option.Name] != ""), fields[option.Name])
			if value != option.Default && (!option.Bool || value == "true" || option.Default != "") {
				options[option.Name] = value
			}
		}
		ask(a, protocol.Configure, protocol.Configuration{Pass: a.plan.Entries[step.Entry].Pass, Options: options}, func(text string) {
			a.change(func(plan *project.Plan) { plan.Entries[step.Entry].Pass = text })
		})
	}
	return section("Options", nil, a.form("options", apply, g.Map(pass.Options, func(option protocol.Option) g.Node {
		value, set := given[option.Name]
		value = choose(set, value, option.Default)
		input := field(option.Name, option.Name, value, key([]string{pass.Name, value}))
		if on, _ := strconv.ParseBool(value); option.Bool {
			input = h.Input(h.Type("checkbox"), h.Name(option.Name), g.If(on, h.Checked()))
		}
		return h.Label(span("attr", option.Name), input, g.If(option.Help != "", span("hint", option.Help)))
	}), div("actions", submitButton("Apply"))))
}
