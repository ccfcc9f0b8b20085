package ui

import (
	"cmp"
	"maps"
	"strconv"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/passlens/passlens/core/project"
	"github.com/passlens/passlens/web/protocol"
)

// runState is that of the simulator's tab.
type runState struct {
	settings protocol.RunRequest
	running  bool
	// outcome is that of the last run, which was of a step of a revision of the plan.
	outcome        *result[protocol.Run]
	step, revision int
	verdict        *result[protocol.Verdict]
	view           string
	cursor         barCursor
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
		a.run.running, a.run.outcome, a.run.step, a.run.revision = false, &r, request.Step, revision
		if a.run.view != chipView {
			a.run.view = choose(estimate || a.run.view == timelineView, timelineView, outputsView)
		}
		a.forgetLastRun()
	})
}

// forgetLastRun makes the panels ask again for what the engine keeps of a run.
func (a *App) forgetLastRun() {
	for _, method := range []string{string(protocol.ShowHardware), string(protocol.ListValues), string(protocol.ShowValue)} {
		delete(a.queries, method)
	}
	a.graph.asked, a.run.cursor = "", barCursor{}
}

func (a *App) checkSteps() {
	if a.openDock(simulatorTab); !a.reached() || a.run.running {
		return
	}
	a.run.running = true
	revision := a.revision
	exchange(a, protocol.CheckSteps, a.runRequest(), nil, func(r result[protocol.Verdict]) {
		a.run.running, a.run.verdict, a.run.outcome, a.run.revision, a.run.view = false, &r, nil, revision, outputsView
		if a.forgetLastRun(); r.value.Step > 0 {
			a.goTo(r.value.Place)
		}
	})
}

// ranHere says whether the last run was of the IR in view.
func (a *App) ranHere() bool {
	ran := a.run.outcome != nil && a.run.step == a.view.Step && a.run.revision == a.revision
	return (ran || a.differsAt(a.view.Step)) && a.view.Rewrite == 0
}

// differsAt says whether the check has found that a step changes the numbers.
func (a *App) differsAt(step int) bool {
	return step > 0 && a.run.verdict != nil && a.run.verdict.value.Step == step && a.run.revision == a.revision
}

func (a *App) simulator() g.Node {
	run, inputs := &a.run, fetch(a, protocol.ListInputs, a.runRequest()).value
	view := cmp.Or(run.view, outputsView)
	tab := func(name string) g.Node { return a.tabButton(name, view == name, func() { run.view = name }) }
	var content g.Node
	switch {
	case view == inputsView:
		content = a.inputsTable(inputs)
	case run.verdict != nil:
		content = a.verdict(*run.verdict)
	case run.outcome == nil:
		content = hint("Run executes this step's IR on simulated TPU cores, with real collectives. Check all steps finds the first pass that changes the numbers.")
	case view == chipView && run.outcome.fault == nil:
		content = a.chipFrame()
	default:
		content = a.outcome(*run.outcome, view)
	}
	return g.Group{
		div("run-bar",
			g.If(run.running, g.Group{span("muted", "Running…"), a.button("button small", a.stop, g.Text("Stop"))}),
			g.If(!run.running, g.Group{a.button("button small primary", a.simulate, icon("play"), g.Text("Run")),
				a.button("button small", a.checkSteps, g.Text("Check all steps")),
				a.button("button small", func() { a.startRun(true) }, h.Title("Cost the program from its shapes, without computing it"), g.Text("Estimate"))}),
			a.choiceOf("TPU", inputs.Chips, cmp.Or(run.settings.Chip, "v5e"), func(chip string) { run.settings.Chip = chip }),
			a.choiceOf("Precision of the matrix units", []string{"bf16", "f32"}, choose(run.settings.F32, "f32", "bf16"), func(p string) { run.settings.F32 = p == "f32" }),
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
		g.If(!a.ranHere(), hint("This is the run of step "+strconv.Itoa(a.run.step)+choose(a.run.revision == a.revision, ".", ", before the last change."))),
		a.faultRow(run.Fault, a.run.step),
		g.If(run.FirstNaN != 0, a.faultRow(&protocol.Fault{Message: "An op makes a NaN.", Op: run.FirstNaN}, a.run.step)),
		g.If(run.Fault == nil, h.Dl(h.Class("stats"), stat("Estimated time", duration(run.Microseconds)), stat("Cores", number(len(run.Lanes)-1)+" × "+run.Chip), stat("MXU use", percent(run.MXUUse)),
			stat("Peak memory", size(run.PeakBytes)), stat("Padding", percent(run.PaddingWaste)), stat("bf16 against f32", run.Rounding))),
		g.Map(run.Caveats, hint),
		g.Iff(view == timelineView, func() g.Node { return a.lanes(run) }),
		g.If(view == outputsView, g.Map(run.Outputs, func(t protocol.Tensor) g.Node { return tensorLine(t, nil) })),
	}
}

func (a *App) inputsTable(inputs protocol.Inputs) g.Node {
	run := &a.run
	reseed := func(seed uint64) func() {
		return func() { a.change(func(plan *project.Plan) { plan.Inputs = project.Choice{Seed: seed} }) }
	}
	rows := g.Group{div("actions spaced",
		span("muted", choose(inputs.Own && a.plan.Inputs.Seed == 0, "The example's own inputs", "Random, from seed "+strconv.FormatUint(a.plan.Inputs.Seed, 10))),
		a.button("button small", reseed(a.plan.Inputs.Seed+1), g.Text("New random inputs")),
		g.If(a.plan.Inputs.Seed != 0 || len(a.plan.Inputs.Given) > 0, a.button("button small", reseed(0), g.Text("Reset"))))}
	for i, argument := range inputs.Arguments {
		if run.editing != i+1 {
			rows = append(rows, tensorLine(argument, a.iconButton("edit", "Set argument "+strconv.Itoa(i), func() { run.editing, run.refusal = i+1, nil })))
			continue
		}
		rows = append(rows, a.form("row-form", func(fields map[string]string) { a.setArgument(i, []byte(fields["value"])) },
			span("mono", argument.Name+" : "+argument.Type), field("value", "Value as JSON", argument.Text, h.AutoFocus(), h.Placeholder("[[1, 2], [3, 4]]")), problem(run.refusal),
			div("actions", submitButton("Apply"), a.button("button", func() { tell(a, pick, "data") }, g.Text("Load .npy or JSON…")), a.button("button", func() { run.editing = 0 }, g.Text("Cancel")))))
	}
	return rows
}

// loadArgument gives the file that the user has picked to the argument whose form is open.
func (a *App) loadArgument() {
	exchange(a, readData, none{}, nil, orWarn(a, func(r result[none]) { a.setArgument(a.run.editing-1, r.bytes) }))
}

func (a *App) setArgument(index int, data []byte) {
	if len(data) == 0 {
		return
	}
	exchange(a, protocol.ReadTensor, protocol.TensorFile{At: a.view.At, Index: index, Data: data}, nil, func(r result[string]) {
		if a.run.refusal = r.fault; r.fault == nil {
			given := map[int]string{}
			maps.Copy(given, a.plan.Inputs.Given)
			given[index], a.run.editing = r.value, 0
			a.change(func(plan *project.Plan) { plan.Inputs.Given = given })
		}
	})
}
