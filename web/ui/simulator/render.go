package simulator

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/passlens/passlens/core/tpu"
	"github.com/passlens/passlens/web/protocol"
	"github.com/passlens/passlens/web/ui/host"
	"github.com/passlens/passlens/web/ui/session"
	w "github.com/passlens/passlens/web/ui/widget"
)

// Render shows the controls, and one view of the last run or check.
func (p *Panel) Render() g.Node {
	inputs := session.Fetch(p.s, protocol.ListInputs, p.request()).Value
	view := cmp.Or(p.view, outputsView)
	tab := func(name string) g.Node { return w.Tab(name, view == name, func() { p.view, p.refusal = name, nil }) }
	setChip := func(chip string) { p.settings.Chip = chip }
	setPrecision := func(precision string) { p.settings.F32 = precision == "f32" }
	return g.Group{
		w.Div("run-bar",
			p.buttons(),
			p.functionPicker(inputs),
			w.Select("TPU", inputs.Chips, chipOf(p.settings), setChip),
			w.Select("Precision of the matrix units", []string{"bf16", "f32"}, precisionOf(p.settings), setPrecision),
			w.Div("segments", w.Role("tablist", "Simulator"),
				tab(outputsView), tab(timelineView), tab(chipView), tab(inputsView), tab(quantizationView))),
		w.Div("scroll padded", w.Key(view), h.TabIndex("0"), p.content(view, inputs)),
	}
}

func (p *Panel) functionPicker(inputs protocol.Inputs) g.Node {
	const none = "Choose a function"
	if len(inputs.Functions) < 2 && inputs.Entry != "" && p.settings.Function == "" || len(inputs.Functions) == 0 {
		return nil
	}
	var choices []string
	for _, name := range inputs.Functions {
		choices = append(choices, "@"+name)
	}
	chosen := "@" + cmp.Or(p.settings.Function, inputs.Entry)
	if !slices.Contains(choices, chosen) {
		chosen, choices = none, append([]string{none}, choices...)
	}
	return w.Select("Function to run", choices, chosen, func(choice string) {
		p.settings.Function = w.Choose(choice == none || choice == "@"+inputs.Entry, "", strings.TrimPrefix(choice, "@"))
	})
}

func (p *Panel) buttons() g.Node {
	if p.s.Simulating() {
		return g.Group{w.Span("muted", "Running…"), w.Small("Stop", p.s.Stop)}
	}
	estimate := func() { p.start(protocol.RunRequest{Estimate: true}) }
	stepThrough := func() { p.start(protocol.RunRequest{Pause: &tpu.Pause{From: 1, Move: tpu.Stay}}) }
	return g.Group{
		w.Button("button small primary", p.Run, w.Icon("play"), g.Text("Run")),
		w.Small("Step through", stepThrough, h.Title("Run op by op, and see values and memory (.)")),
		w.Small("Check all steps", p.Check),
		w.Small("Estimate", estimate, h.Title("Cost the program from its shapes, without computing it")),
	}
}

func (p *Panel) content(view string, inputs protocol.Inputs) g.Node {
	switch {
	case view == inputsView:
		return p.inputsTable(inputs)
	case view == quantizationView:
		return p.quantization(inputs)
	case p.verdict != nil && view != outputsView:
		return w.Hint("A check has no timeline and no chip view. Run a step to see its own.")
	case p.verdict != nil:
		return p.verdictView()
	case p.outcome == nil:
		return w.Hint("Run executes this step's IR, and Step through does so op by op. " +
			"Check all steps finds the first pass that changes the numbers.")
	case p.outcome.Fault != nil:
		return g.Group{p.note(), p.faultRow(p.outcome.Fault, p.step)}
	case view == chipView:
		return g.Group{p.note(), p.chipFrame()}
	}
	run := p.outcome.Value
	if view == timelineView && !run.HasEstimate {
		return w.Hint("The cost model knows only ops on tensors, and this run had none.")
	}
	if view == timelineView {
		return g.Group{p.note(), p.summary(run), p.lanes(run)}
	}
	if run.Stop != nil {
		return g.Group{p.note(), p.steppingView(run)}
	}
	return g.Group{p.note(), p.summary(run), p.outputsTable(run.Outputs)}
}

// note stands above all that the last run has left, unless that is of what is in view.
func (p *Panel) note() g.Node {
	ofStep := fmt.Sprintf("This is the run of step %d.", p.step)
	if reason := p.outdatedBy(); reason != "" {
		return w.Doubt("Out of date: " + reason + ". " + w.Choose(p.step == p.s.View().Step, "", ofStep))
	}
	return g.If(!p.RanHere(), w.Hint(ofStep))
}

func (p *Panel) fileName(suffix string) string {
	return p.s.FileName("." + strconv.Itoa(p.step) + suffix)
}

func (p *Panel) faultRow(fault *protocol.Fault, step int) g.Node {
	if fault == nil {
		return nil
	}
	show := w.Small("Show", func() { p.s.ShowIn(step, fault.Op) })
	return w.Div("problem-row", w.Problem(fault), g.If(fault.Op != 0, show))
}

func (p *Panel) summary(run protocol.Run) g.Node {
	stat := func(label, value string) g.Node {
		return g.If(value != "", h.Div(h.Dt(g.Text(label)), h.Dd(g.Text(value))))
	}
	nan := &protocol.Fault{Message: "An op makes a NaN.", Op: run.FirstNaN}
	return g.Group{
		p.faultRow(run.Fault, p.step),
		g.If(run.FirstNaN != 0, p.faultRow(nan, p.step)),
		g.If(run.Fault == nil && run.Stop == nil && run.HasEstimate, h.Dl(h.Class("stats"),
			stat("Estimated time", protocol.Duration(run.Microseconds)),
			stat("Cores", w.Number(len(run.Lanes)-1)+" × "+run.Chip),
			stat("MXU use", percent(run.MXUUse)),
			stat("Peak memory", protocol.Size(run.PeakBytes)),
			stat("Padding", percent(run.PaddingWaste)),
			stat("bf16 against f32", run.Rounding))),
		g.If(run.HasEstimate, g.Map(run.Caveats, w.Hint)),
	}
}

// chipFrame hands the last run to web/browser/chip.ts, in an attribute of its iframe.
func (p *Panel) chipFrame() g.Node {
	if p.s.Mode.Standalone {
		return w.Hint("An exported page has no chip view.")
	}
	hardware := session.Fetch(p.s, protocol.ShowHardware, w.Choose(p.RanHere(), p.s.View().Op, 0))
	data := h.Data("hardware", string(host.Encode(hardware.Value)))
	frame := h.IFrame(h.ID("chip"), h.Title("Chip view"), h.Src("chip.html"), data)
	return g.Group{w.Problem(hardware.Fault), g.If(hardware.Value.MXUSide > 0, frame)}
}
