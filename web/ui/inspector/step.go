package inspector

import (
	"cmp"
	"fmt"
	"strconv"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/passlens/passlens/core/project"
	"github.com/passlens/passlens/web/protocol"
	"github.com/passlens/passlens/web/ui/session"
	w "github.com/passlens/passlens/web/ui/widget"
)

// stepSummary fills the inspector while no op is selected.
func (p *Panel) stepSummary() g.Node {
	if p.s.Shown() == 0 {
		return p.unparsed()
	}
	const matched = "Passlens does not have this pass. It has matched the ops of the IR before and after it, " +
		"by their names in HLO, by their locations, or else by their structure."
	step, detail := p.s.Step(), p.s.Detail().Value
	pass, known := p.s.Pass(detail.Pass)
	isInput := p.s.View().Step == 0
	return g.Group{
		p.stepHead(step, detail),
		g.If(!pass.IsScript, p.stepFindings()),
		measures(step),
		g.If(known && !pass.IsScript, p.passSection(pass)),
		p.rewriteSummary(step, detail),
		g.If(len(pass.Options) > 0 && step.Entry >= 0, p.optionsForm(pass, step, detail.Options)),
		g.If(p.s.ShowsDump() && !known && !isInput, w.Section("From the dump", nil, w.Para("prose", matched))),
		g.Iff(isInput, p.introduction),
	}
}

func (p *Panel) unparsed() g.Node {
	if p.s.InputFault() == nil {
		return nil
	}
	return w.Div("inspector-head",
		w.Div("title", h.H2(g.Text(p.s.Document().Name))),
		w.Problem(p.s.InputFault()),
		w.Hint("Mend the text where it is underlined; the graph comes as soon as it parses. "+
			"MLIR's generic form, from --mlir-print-op-generic, opens in any dialect."))
}

func (p *Panel) stepHead(step protocol.Step, detail protocol.StepDetail) g.Node {
	title, position := p.s.Document().Name, "Input"
	if number := p.s.View().Step; number > 0 {
		title = step.Name
		position = fmt.Sprintf("Step %d of %d", number, len(p.s.Timeline().Steps)-1)
	}
	idle := p.s.OwnPass() != "" && step.Remarks == 0 && !step.Changed && step.Fault == nil
	return w.Div("inspector-head",
		w.Div("title", h.H2(g.Text(title))),
		w.Para("note", position+" · "+w.Plural(detail.Ops, "op")),
		g.If(step.Fault == nil || step.Fault.Script == nil, w.Problem(step.Fault)),
		p.stepActions(step),
		g.If(idle, w.Hint("This pass changed nothing. To learn why, select an op and ask “Why not?”.")))
}

func (p *Panel) passSection(pass protocol.Pass) g.Node {
	example := w.Link("Open a small example", func() { p.links.Visit(session.Example(pass.Name)) })
	return w.Section("What this pass does", nil,
		w.Para("prose", cmp.Or(pass.Doc, pass.Summary+".")),
		g.If(!p.s.Mode.Standalone, h.P(example)))
}

func (p *Panel) introduction() g.Node {
	tip := func(keys, text string) g.Node { return g.Group{h.Dt(h.Kbd(g.Text(keys))), h.Dd(g.Text(text))} }
	if p.s.BuildsInPlace() {
		return w.Section("Building", nil,
			h.Dl(h.Class("tips"),
				tip("Space", "Add an op. It takes what is selected, and goes after it"),
				tip("Drag", "From an op onto another to connect them, or into the open for a new one"),
				tip("Shift", "Click or drag to select several"),
				tip("R", "Run the function"),
				tip("A", "Add a pass")),
			w.Hint("A right click has the rest. The Text tab shows the same program, and you can type there too."))
	}
	hasSteps, isDump := len(p.s.Timeline().Steps) > 1, p.s.ShowsDump()
	return w.Section("Getting around", nil,
		h.Dl(h.Class("tips"),
			g.If(hasSteps, tip("]", "Step to the next pass that changes the IR")),
			g.If(hasSteps, tip("N", "Go to the next changed op")),
			g.If(hasSteps && !isDump, tip("I", "Step into a pass, one rewrite at a time")),
			g.If(hasSteps && isDump, tip("}", "Go to what the selected op became")),
			g.If(!hasSteps, tip("A", "Add a pass")),
			tip("R", w.Choose(hasSteps, "Run this step, or check the numbers of all", "Run the program")),
			tip("/", "Search ops, types and attributes"),
			tip("?", "All keys; Ctrl+K finds any command")),
		w.Hint("Click an op to inspect it. Drop a .mlir file, a model, a compiler's log or a dump folder anywhere to "+
			"open it. Nothing leaves this browser."))
}

// rewriteSummary counts the step's rewrites by name. Each line leads to the first.
func (p *Panel) rewriteSummary(step protocol.Step, detail protocol.StepDetail) g.Node {
	const maxEager = 3000 // more take a replay that is long enough to hold up the stepping
	if !step.Changed || step.Rewrites == 0 || step.Rewrites > maxEager || detail.Ops > maxEager {
		return nil
	}
	counts := session.Fetch(p.s, protocol.CountRewrites, p.s.View().Step).Value
	return w.Section("Rewrites", nil, g.Map(counts, func(count protocol.RewriteCount) g.Node {
		return w.Button("line", w.By(p.s.ShowRewrite, count.First), h.Title("Step into the first of them"),
			w.Span("clip", count.Name), w.Span("muted", w.Number(count.Count)))
	}))
}

// stepActions change the plan at the step in view.
func (p *Panel) stepActions(step protocol.Step) g.Node {
	entry, planned := p.s.Entry(step)
	if !planned {
		return p.inputActions(step)
	}
	toggle := func() { p.s.Change(func(plan *project.Plan) { plan.Entries[step.Entry].Off = !entry.Off }) }
	last := len(p.s.Plan().Entries) - 1
	return w.Div("actions",
		g.If(entry.Script != "", w.Small("Edit the script", p.links.EditScript)),
		w.Small(w.Choose(entry.Off, "Switch on", "Switch off"), toggle),
		w.Small("Remove", p.s.Once(p.s.RemoveEntry)),
		w.Small("Earlier", w.By(p.s.MoveEntry, -1), w.DisabledIf(step.Entry == 0)),
		w.Small("Later", w.By(p.s.MoveEntry, 1), w.DisabledIf(step.Entry == last)))
}

// inputActions are for a step that came with the files.
func (p *Panel) inputActions(step protocol.Step) g.Node {
	if plan := p.s.Plan(); plan.HandOver {
		label := fmt.Sprintf("Back to step %d of the dump", plan.From)
		return w.Div("actions", w.Small(label, p.s.Once(p.s.ReturnToDump)))
	}
	if p.s.Document().Model {
		return p.modelActions(p.s.Document().Kind)
	}
	if !p.s.Document().Dump {
		return nil
	}
	place := p.s.View()
	note := func(text string) g.Node { return w.Hint(w.Sentence(text)) }
	compare := func() { p.s.GoTo(protocol.Place{At: protocol.At{Step: place.Step, Ours: !place.Ours}}) }
	return g.Group{
		g.If(step.Note != "", note(step.Note)),
		g.If(place.Step == 0, g.Map(p.s.Timeline().Caveats, note)),
		w.Div("actions",
			w.Small("Go on from here", p.s.Once(p.s.HandOver), h.Title("Edit this IR, and run our passes on it")),
			g.If(step.Ours, w.Small("Compare with our pass", compare, w.Is("pressed", place.Ours)))),
	}
}

func (p *Panel) modelActions(kind protocol.Kind) g.Node {
	flatten := func() {
		session.Ask(p.s, protocol.ReadPipeline, kind.Flattening, func(entries []project.Entry) {
			p.s.Insert(entries...)
			p.s.ShowPlanned(len(entries))
		})
	}
	canFlatten := kind.Flattening != "" && len(p.s.Plan().Entries) == 0
	title := h.Title("Run " + kind.Flattening + ": variables become constants, and calls and islands go")
	return g.If(kind.HasEnds || canFlatten, w.Div("actions",
		g.If(kind.HasEnds, w.Small("Choose feeds and fetches…", p.links.ChooseEnds)),
		g.If(canFlatten, w.Small("Freeze and flatten", p.s.Once(flatten), title))))
}

func (p *Panel) optionsForm(pass protocol.Pass, step protocol.Step, given map[string]string) g.Node {
	apply := func(fields map[string]string) {
		entry, _ := p.s.Entry(step)
		configuration := protocol.Configuration{Pass: entry.Pass, Options: chosenOptions(pass, fields)}
		session.Ask(p.s, protocol.Configure, configuration, func(text string) {
			p.s.Change(func(plan *project.Plan) { plan.Entries[step.Entry].Pass = text })
		})
	}
	row := func(option protocol.Option) g.Node {
		value, set := given[option.Name]
		if !set {
			value = option.Default
		}
		input := w.Field(option.Name, option.Name, value, w.Key(pass.Name, value))
		if option.Bool {
			on, _ := strconv.ParseBool(value)
			input = h.Input(h.Type("checkbox"), h.Name(option.Name), g.If(on, h.Checked()))
		}
		return h.Label(w.Span("attr", option.Name), input, g.If(option.Help != "", w.Span("hint", option.Help)))
	}
	form := w.Form("options", apply, g.Map(pass.Options, row), w.Div("actions", w.Submit("Apply")))
	return w.Section("Options", nil, form)
}

// chosenOptions are the fields of the form that differ from the defaults.
func chosenOptions(pass protocol.Pass, fields map[string]string) map[string]string {
	options := map[string]string{}
	for _, option := range pass.Options {
		value, unset := fields[option.Name], option.Default
		if option.Bool {
			value, unset = strconv.FormatBool(value != ""), cmp.Or(unset, "false")
		}
		if value != unset {
			options[option.Name] = value
		}
	}
	return options
}
