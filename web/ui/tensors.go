package ui

import (
	"maps"
	"strconv"
	"strings"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/passlens/passlens/core/project"
	"github.com/passlens/passlens/web/protocol"
)

func (a *App) outputsTable(outputs []protocol.Tensor) g.Node {
	return a.firstFew("outputs", fewRows, len(outputs), func(i int) g.Node {
		page := protocol.TensorPage{Index: i}
		file := a.runFileName("." + strings.ReplaceAll(outputs[i].Name, " ", "-") + ".json")
		return a.tensorLine(outputs[i], page, file, nil)
	})
}

// tensorLine opens to the elements of a tensor, and can export them to a file.
func (a *App) tensorLine(t protocol.Tensor, page protocol.TensorPage, file string, tools g.Node) g.Node {
	isListed := a.run.listed != nil && a.run.listed.Input == page.Input && a.run.listed.Index == page.Index
	figures := h.Span(h.Class("mono clip"), g.If(t.Invalid != "", span("removed", t.Invalid+" ")), g.Text(t.Range))
	export := func() { saveReply(a, protocol.ExportTensor, page, download, file) }
	list := func() { a.run.listed = &page }
	return div("tensor", h.Details(
		h.Summary(span("name clip", t.Name), span("type clip", t.Type), histogram(t.Histogram), figures),
		g.If(!t.Cut, div("value", h.TabIndex("0"), g.Text(t.Text))),
		g.If(t.Type != "", div("actions spaced", a.button("button small", export, g.Text("Export as JSON")),
			g.If(t.Cut && !isListed, a.button("button small", list, g.Text("List the elements"))))),
		g.Iff(t.Cut && isListed, func() g.Node { return a.elements(page) })), tools)
}

func (a *App) elements(page protocol.TensorPage) g.Node {
	page.From = a.run.listed.From
	q := fetch(a, protocol.ListElements, page)
	if !q.fresh || q.fault != nil {
		return g.If(q.fresh, problem(q.fault))
	}
	from, count := q.value.From, q.value.Count
	end := min(count, from+protocol.ElementsPerPage)
	turn := func(label string, to int64, possible bool) g.Node {
		return a.button("button small", func() { a.run.listed.From = to }, disabledIf(!possible), g.Text(label))
	}
	lastPage := (count - 1) / protocol.ElementsPerPage * protocol.ElementsPerPage
	return g.Group{
		div("actions spaced",
			turn("Earlier", from-protocol.ElementsPerPage, from > 0), turn("Later", end, end < count),
			turn("Last", lastPage, end < count),
			span("muted", number(int(from+1))+" to "+number(int(end))+" of "+number(int(count)))),
		h.Pre(h.Class("value"), h.TabIndex("0"), g.Text(q.value.Text)),
	}
}

// inputsSource says where the arguments come from.
func (a *App) inputsSource(inputs protocol.Inputs) string {
	given := len(a.plan.Inputs.Given)
	rest := "random, from seed " + strconv.FormatUint(a.plan.Inputs.Seed, 10)
	if inputs.Own {
		rest = "the example's own inputs"
	}
	switch {
	case given == 0:
		return strings.ToUpper(rest[:1]) + rest[1:]
	case given >= len(inputs.Arguments):
		return "Your own inputs"
	}
	return plural(given, "input") + " of your own; the others are " + rest
}

func (a *App) inputsTable(inputs protocol.Inputs) g.Node {
	reseed := func(seed uint64) func() {
		return func() { a.change(func(plan *project.Plan) { plan.Inputs = project.Choice{Seed: seed} }) }
	}
	loadAll := func() {
		a.run.editing, a.run.refusal = 0, nil
		tell(a, pick, "data")
	}
	chosen := a.plan.Inputs
	return g.Group{
		div("actions spaced", span("muted", a.inputsSource(inputs)),
			a.button("button small", reseed(chosen.Seed+1), g.Text("New random inputs")),
			a.button("button small", loadAll, h.Title(`A file of the form {"arguments": [...]}`), g.Text("Load all…")),
			g.If(chosen.Seed != 0 || len(chosen.Given) > 0, a.button("button small", reseed(0), g.Text("Reset")))),
		problem(inputs.Fault), g.If(a.run.editing == 0, problem(a.run.refusal)),
		a.firstFew("inputs", fewRows, len(inputs.Arguments), func(i int) g.Node {
			return a.inputRow(i, inputs.Arguments[i])
		}),
	}
}

func (a *App) inputRow(i int, argument protocol.Tensor) g.Node {
	edit := func(editing int) func() {
		return func() { a.run.editing, a.run.refusal = editing, nil }
	}
	if a.run.editing != i+1 {
		page := protocol.TensorPage{RunRequest: a.runRequest(), Input: true, Index: i}
		file := a.fileName(".argument-" + strconv.Itoa(i) + ".json")
		return a.tensorLine(argument, page, file, a.iconButton("edit", "Set argument "+strconv.Itoa(i), edit(i+1)))
	}
	return a.form("row-form", func(fields map[string]string) { a.setArgument(i, []byte(fields["value"])) },
		span("mono", argument.Name+" : "+argument.Type),
		field("value", "Value as JSON", argument.Text, h.AutoFocus(), h.Placeholder("[[1, 2], [3, 4]]")),
		problem(a.run.refusal),
		div("actions", submitButton("Apply"),
			a.button("button", func() { tell(a, pick, "data") }, g.Text("Load .npy or JSON…")),
			a.button("button", edit(0), g.Text("Cancel"))))
}

// loadArgument gives the file that the user has picked to the argument whose form is open, or else to all.
func (a *App) loadArgument() {
	exchange(a, readData, none{}, nil, orWarn(a, func(r result[none]) { a.setArgument(a.run.editing-1, r.bytes) }))
}

func (a *App) setArgument(index int, data []byte) {
	if len(data) == 0 {
		return
	}
	file := protocol.TensorFile{At: a.view.At, Index: index, Data: data}
	exchange(a, protocol.ReadTensor, file, nil, func(r result[map[int]string]) {
		a.run.refusal = r.fault
		if r.fault != nil {
			return
		}
		given := map[int]string{}
		maps.Copy(given, a.plan.Inputs.Given)
		maps.Copy(given, r.value)
		a.run.editing = 0
		a.change(func(plan *project.Plan) { plan.Inputs.Given = given })
	})
}
