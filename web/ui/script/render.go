package script

import (
	"fmt"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/passlens/passlens/core/check"
	"github.com/passlens/passlens/web/protocol"
	"github.com/passlens/passlens/web/ui/session"
	w "github.com/passlens/passlens/web/ui/widget"
)

// Head stands above the editor.
func (p *Panel) Head() g.Node {
	if !p.IsOpen() {
		return nil
	}
	if p.renaming {
		return w.Form("panel-head", p.rename,
			w.Field("name", "Name of the script", p.name, h.AutoFocus()),
			w.Submit("Rename"), w.Plain("Cancel", func() { p.renaming, p.refusal = false, "" }))
	}
	return w.Div("panel-head",
		h.H2(h.Class("mono clip"), g.Text(p.name), w.Span("muted", ".star")),
		w.Tool("edit", "Rename the script", func() { p.renaming = true }),
		w.Tool("save", "Save the script as a file", p.save),
		w.Tool("help", "What a script can use", p.openReference),
		w.Tool("close", "Close the script", p.close))
}

// Foot says what came of the script.
func (p *Panel) Foot() g.Node {
	if !p.IsOpen() {
		return nil
	}
	if p.refusal != "" {
		return w.Alert(w.Sentence(p.refusal))
	}
	return g.Group{p.outcome(), p.printed()}
}

func (p *Panel) outcome() g.Node {
	index, step := p.s.ScriptStep(p.name), p.step()
	switch {
	case p.s.Plan().Entries[index-1].Off:
		return w.Hint("This step is switched off.")
	case p.s.InputFault() != nil:
		return w.Hint("It runs once the input parses.")
	case index >= p.s.Shown() && p.s.Activity() == "":
		return w.Hint("It has not run, since a step before it has failed.")
	case index >= p.s.Shown():
		return w.Hint("Running…")
	case step.Fault != nil:
		return p.fault(index, step.Fault)
	case !step.Changed:
		return w.Hint("It changes nothing. To learn why, select an op and ask “Why not?”.")
	}
	stepThrough := func() { p.s.EnterRewrite(index, 1) }
	return g.Group{
		w.Div("tally", w.Counts(step.Counts), w.Link("Step through "+w.Plural(step.Rewrites, "rewrite"), stepThrough)),
		p.verdict(index),
	}
}

func (p *Panel) fault(index int, fault *protocol.Fault) g.Node {
	if fault.Script == nil {
		return w.Div("tally", w.Alert("It leaves IR that is not valid: "+fault.Message),
			w.Link("Show", func() { p.s.ShowIn(index, fault.Op) }))
	}
	call := func(text string) g.Node { return h.Li(g.Text(text)) }
	return g.Group{
		w.Alert(fmt.Sprintf("Line %d: %s", fault.Script.Line, fault.Script.Message)),
		g.If(len(fault.Script.Stack) > 0, h.Ol(h.Class("stack-trace"), h.Aria("label", "Stack"), g.Map(fault.Script.Stack, call))),
	}
}

func (p *Panel) verdict(index int) g.Node {
	if p.s.Activity() != "" {
		return w.Hint("Checking the numbers…")
	}
	q := session.Fetch(p.s, protocol.CheckStep, index)
	verdict := q.Value
	switch {
	case !q.Fresh:
		return w.Hint("Checking the numbers…")
	case q.Fault != nil:
		return w.Div("tally", w.Hint(w.Sentence(q.Fault.Message)), w.Link("Check all steps", p.checkAll))
	case verdict.Outcome == check.Same:
		return w.Success("Same numbers, on " + w.Plural(verdict.Inputs, "input set") + ".")
	case verdict.Outcome == check.Inconclusive:
		return w.Doubt("The numbers could not be compared: " + verdict.Findings[0] + ".")
	}
	culprit := w.Choose(verdict.Rewrite > 0, "“"+verdict.RewriteName+"”", "It")
	example := w.Choose(verdict.Example != "", "For "+verdict.Example+", ", "On made-up inputs, ")
	show := func() { p.s.ShowIn(index, verdict.Op) }
	if verdict.Rewrite > 0 {
		show = func() { p.s.EnterRewrite(index, verdict.Rewrite) }
	}
	return w.Div("tally", w.Alert(culprit+" changes the numbers. "+example+verdict.Findings[0]+"."), w.Link("Show", show))
}

// printed shows what the script has printed.
func (p *Panel) printed() g.Node {
	index := p.s.ScriptStep(p.name)
	if index != p.s.View().Step {
		return nil
	}
	text := ""
	findings := p.s.Findings()
	for _, finding := range findings.First {
		text += finding.Text + "\n"
	}
	return g.If(text != "", h.Pre(h.Aria("label", "Printed"), h.TabIndex("0"), g.Text(text+w.Choose(findings.More > 0, "…", ""))))
}

var trees = [][2]string{
	{"arith.addi(a, b)", "An op, with its first operands"},
	{"x", "Any value; the same one wherever the label recurs. _ is any value"},
	{"#c", "A constant. A rule's functions get it as a number"},
	{"0", "A constant whose elements are all that number"},
	{"arith.addi|arith.subi(a, b)", "Either op"},
	{"s=arith.addi(a, b)!", "With the label s, and no other user"},
}

func (p *Panel) openReference() {
	const intro = "A script is Starlark, a small Python. Its rules are applied until none fits; then run(module) is called. " +
		"What a tree becomes is another tree, or a function of its labels and of op that gives a number, a value, a tree " +
		"or None."
	entry := func(name, help string) g.Node {
		return g.Group{h.Dt(h.Class("mono"), g.Text(name)), h.Dd(g.Text(help))}
	}
	p.s.OpenDialog("What a script can use", func() g.Node {
		sections := map[string]g.Group{}
		for _, word := range session.Fetch(p.s, protocol.ListScriptWords, protocol.None{}).Value {
			name := w.Choose(word.Of == "", "", word.Of+".") + word.Name + word.Call
			sections[word.Of] = append(sections[word.Of], entry(name, word.Help))
		}
		section := func(title string, entries g.Node) g.Node { return g.Group{h.H3(g.Text(title)), h.Dl(entries)} }
		return w.Div("reference", h.TabIndex("0"), h.P(g.Text(intro)),
			section("Trees", g.Map(trees, func(tree [2]string) g.Node { return entry(tree[0], tree[1]) })),
			section("Functions", sections[""]), section("Ops", sections["op"]),
			section("Values", sections["value"]), section("Blocks", sections["block"]))
	})
}
