package ui

import (
	"cmp"
	"maps"
	"strconv"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/passlens/passlens/web/protocol"
)

// runState is that of the simulator's tab.
type runState struct {
	settings protocol.RunRequest
	running  bool
	// outcome is that of the last run, or verdict that of the last check. It was asked for with settings, for a step of
	// a revision of the plan.
	outcome        *result[protocol.Run]
	verdict        *result[protocol.Verdict]
	asked          protocol.RunRequest
	step, revision int
	// listed is the large tensor whose elements are shown, or nil.
	listed *protocol.TensorPage
	view   string
	cursor barCursor
	// editing is one more than the index of the argument that shows a form.
	editing int
	refusal *protocol.Fault
}

const (
	outputsView  = "Results"
	timelineView = "Timeline"
	inputsView   = "Inputs"
)

func (a *App) runRequest() protocol.RunRequest {
	request := a.run.settings
	request.At, request.Choice = protocol.At{Step: a.view.Step}, a.plan.Inputs
	return request
}

func (a *App) simulate() { a.startRun(false) }

func (a *App) startRun(estimate bool) {
	if a.openDock(simulatorTab); !a.reached() || a.run.running {
		return
	}
	request, revision := a.runRequest(), a.revision
	request.Estimate, a.run.running, a.run.verdict = estimate, true, nil
	exchange(a, protocol.Simulate, request, nil, func(r result[protocol.Run]) {
		a.run.running, a.run.outcome = false, &r
		a.run.asked, a.run.step, a.run.revision = request, request.Step, revision
		if a.run.view != chipView {
			a.run.view = choose(estimate || a.run.view == timelineView, timelineView, outputsView)
		}
		a.forgetLastRun()
	})
}

// forgetLastRun makes the panels ask again for what the engine keeps of a run.
func (a *App) forgetLastRun() {
	for _, method := range []string{
		string(protocol.ShowHardware), string(protocol.ListValues), string(protocol.ShowValue),
		string(protocol.ListElements),
	} {
		delete(a.queries, method)
	}
	a.graph.asked, a.run.cursor, a.run.listed = "", barCursor{}, nil
}

func (a *App) checkSteps() {
	if a.openDock(simulatorTab); !a.reached() || a.run.running {
		return
	}
	a.run.running = true
	request, revision := a.runRequest(), a.revision
	exchange(a, protocol.CheckSteps, request, nil, func(r result[protocol.Verdict]) {
		a.run.running, a.run.verdict, a.run.outcome = false, &r, nil
		a.run.asked, a.run.revision, a.run.view = request, revision, outputsView
		if a.forgetLastRun(); r.value.Step > 0 {
			a.goTo(r.value.Place)
		}
	})
}

// outdatedBy says what has changed since the last run or check, or returns "".
func (a *App) outdatedBy() string {
	asked, now := a.run.asked, a.runRequest()
	switch {
	case a.inputFault != nil:
		return "the input has a parse error, and this is of a text that parsed before"
	case asked.Seed != now.Seed || !maps.Equal(asked.Given, now.Given):
		return "the inputs have changed"
	case a.run.revision != a.revision:
		return "the program or its pipeline has changed"
	case chipOf(asked) != chipOf(now):
		return "this is for " + chipOf(asked) + ", not " + chipOf(now)
	case asked.F32 != now.F32:
		return "this is in " + precisionOf(asked) + ", not " + precisionOf(now)
	}
	return ""
}

func chipOf(request protocol.RunRequest) string { return cmp.Or(request.Chip, "v5e") }

func precisionOf(request protocol.RunRequest) string { return choose(request.F32, "f32", "bf16") }

// runNote stands above all that the last run has left, unless that is of what is in view.
func (a *App) runNote() g.Node {
	ofStep := "This is the run of step " + strconv.Itoa(a.run.step) + "."
	if reason := a.outdatedBy(); reason != "" {
		return doubt("Out of date: " + reason + ". " + choose(a.run.step == a.view.Step, "", ofStep))
	}
	return g.If(!a.ranHere(), hint(ofStep))
}

func (a *App) runFileName(suffix string) string {
	return a.fileName("." + strconv.Itoa(a.run.step) + suffix)
}

// ranHere says whether the last run was of the IR in view, with the settings and inputs in view.
func (a *App) ranHere() bool {
	ran := a.run.outcome != nil && a.run.step == a.view.Step && a.outdatedBy() == ""
	return (ran || a.differsAt(a.view.Step)) && a.view.Rewrite == 0
}

// differsAt says whether the check has found that a step changes the numbers.
func (a *App) differsAt(step int) bool {
	return step > 0 && a.run.verdict != nil && a.run.verdict.value.Step == step && a.outdatedBy() == ""
}

func (a *App) simulator() g.Node {
	run, inputs := &a.run, fetch(a, protocol.ListInputs, a.runRequest()).value
	view := cmp.Or(run.view, outputsView)
	tab := func(name string) g.Node { return a.tabButton(name, view == name, func() { run.view = name }) }
	var content g.Node
	switch {
	case view == inputsView:
		content = a.inputsTable(inputs)
	case run.verdict != nil && view != outputsView:
		content = hint("A check has no timeline and no chip view. Run a step to see its own.")
	case run.verdict != nil:
		content = a.verdict(*run.verdict)
	case run.outcome == nil:
		content = hint("Run executes this step's IR on simulated TPU cores, with real collectives. Check all steps finds the first pass that changes the numbers.")
	case view == chipView && run.outcome.fault == nil:
		content = g.Group{a.runNote(), a.chipFrame()}
	default:
		content = g.Group{a.runNote(), a.outcome(*run.outcome, view)}
	}
	return g.Group{
		div("run-bar",
			g.If(run.running, g.Group{span("muted", "Running…"), a.button("button small", a.stop, g.Text("Stop"))}),
			g.If(!run.running, g.Group{a.button("button small primary", a.simulate, icon("play"), g.Text("Run")),
				a.button("button small", a.checkSteps, g.Text("Check all steps")),
				a.button("button small", func() { a.startRun(true) }, h.Title("Cost the program from its shapes, without computing it"), g.Text("Estimate"))}),
			a.choiceOf("TPU", inputs.Chips, chipOf(run.settings), func(chip string) { run.settings.Chip = chip }),
			a.choiceOf("Precision of the matrix units", []string{"bf16", "f32"}, precisionOf(run.settings), func(p string) { run.settings.F32 = p == "f32" }),
			div("segments", h.Role("tablist"), h.Aria("label", "Simulator"), tab(outputsView), tab(timelineView), tab(chipView), tab(inputsView))),
		div("scroll padded", key(view), h.TabIndex("0"), content),
	}
}

func (a *App) choiceOf(label string, values []string, chosen string, set func(string)) g.Node {
	return h.Select(h.Aria("label", label), h.Title(label), a.on("input", func(event Event) { set(event.Value) }),
		g.Map(values, func(value string) g.Node { return h.Option(g.If(value == chosen, h.Selected()), g.Text(value)) }))
}

func (a *App) faultRow(fault *protocol.Fault, step int) g.Node {
	if fault == nil {
		return nil
	}
	return div("problem-row", problem(fault), g.If(fault.Op != 0,
		a.button("button small", func() { a.goTo(protocol.Place{At: protocol.At{Step: step}, Op: fault.Op}) }, g.Text("Show"))))
}

func (a *App) outcome(r result[protocol.Run], view string) g.Node {
	run := r.value
	if r.fault != nil {
		return a.faultRow(r.fault, a.run.step)
	}
	stat := func(label, value string) g.Node {
		return g.If(value != "", h.Div(h.Dt(g.Text(label)), h.Dd(g.Text(value))))
	}
	return g.Group{
		a.faultRow(run.Fault, a.run.step),
		g.If(run.FirstNaN != 0, a.faultRow(&protocol.Fault{Message: "An op makes a NaN.", Op: run.FirstNaN}, a.run.step)),
		g.If(run.Fault == nil, h.Dl(h.Class("stats"), stat("Estimated time", duration(run.Microseconds)), stat("Cores", number(len(run.Lanes)-1)+" × "+run.Chip), stat("MXU use", percent(run.MXUUse)),
			stat("Peak memory", size(run.PeakBytes)), stat("Padding", percent(run.PaddingWaste)), stat("bf16 against f32", run.Rounding))),
		g.Map(run.Caveats, hint),
		g.Iff(view == timelineView, func() g.Node { return a.lanes(run) }),
		g.Iff(view == outputsView, func() g.Node { return a.outputsTable(run.Outputs) }),
	}
}
