package simulator

import (
	"fmt"
	"maps"
	"strconv"
	"strings"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/passlens/passlens/core/project"
	"github.com/passlens/passlens/web/protocol"
	"github.com/passlens/passlens/web/ui/host"
	"github.com/passlens/passlens/web/ui/session"
	w "github.com/passlens/passlens/web/ui/widget"
)

// source says where the arguments come from.
func source(chosen project.Choice, inputs protocol.Inputs) string {
	given := len(chosen.Given)
	rest := fmt.Sprintf("random, from seed %d", chosen.Seed)
	if inputs.Own {
		rest = "the example's own inputs"
	}
	switch {
	case given == 0:
		return strings.ToUpper(rest[:1]) + rest[1:]
	case given >= len(inputs.Arguments):
		return "Your own inputs"
	}
	return w.Plural(given, "input") + " of your own; the others are " + rest
}

func (p *Panel) inputsTable(inputs protocol.Inputs) g.Node {
	chosen := p.s.Plan().Inputs
	reseed := func(seed uint64) func() {
		return func() { p.s.Change(func(plan *project.Plan) { plan.Inputs = project.Choice{Seed: seed} }) }
	}
	loadAll := func() {
		p.edit(0)
		p.s.Pick("data")
	}
	row := func(i int) g.Node { return p.inputRow(i, inputs.Arguments[i]) }
	return g.Group{
		w.Div("actions spaced",
			w.Span("muted", source(chosen, inputs)),
			w.Small("New random inputs", reseed(chosen.Seed+1)),
			w.Small("Load all…", loadAll, h.Title(`A file of the form {"arguments": [...]}`)),
			g.If(chosen.Seed != 0 || len(chosen.Given) > 0, w.Small("Reset", reseed(0)))),
		w.Problem(inputs.Fault),
		g.If(p.editing == 0, w.Problem(p.refusal)),
		p.lists.FirstFew("inputs", w.FewRows, len(inputs.Arguments), row),
	}
}

func (p *Panel) edit(editing int) { p.editing, p.refusal = editing, nil }

func (p *Panel) inputRow(i int, argument protocol.Tensor) g.Node {
	if p.editing != i+1 {
		page := protocol.TensorPage{RunRequest: p.request(), Input: true, Index: i}
		file := p.s.FileName(".argument-" + strconv.Itoa(i) + ".json")
		return p.tensorLine(argument, page, file, w.Tool("edit", "Set argument "+strconv.Itoa(i), w.By(p.edit, i+1)))
	}
	apply := func(fields map[string]string) { p.setArgument(i, []byte(fields["value"])) }
	return w.Form("row-form", apply,
		w.Span("mono", argument.Name+" : "+argument.Type),
		w.Field("value", "Value as JSON", argument.Text, h.AutoFocus(), h.Placeholder("[[1, 2], [3, 4]]")),
		w.Problem(p.refusal),
		w.Div("actions",
			w.Submit("Apply"),
			w.Plain("Load .npy or JSON…", func() { p.s.Pick("data") }),
			w.Plain("Cancel", w.By(p.edit, 0))))
}

// LoadPicked gives the file that the user has picked to the argument whose form is open, or else to all. In the view
// of quantization it holds samples.
func (p *Panel) LoadPicked() {
	if p.view == quantizationView {
		session.AskBytes(p.s, host.ReadData, protocol.None{}, p.calibrate)
		return
	}
	session.AskBytes(p.s, host.ReadData, protocol.None{}, func(data []byte) { p.setArgument(p.editing-1, data) })
}

// LoadDropped takes a file with all arguments that was opened as if it were a program, and shows what came of it.
func (p *Panel) LoadDropped() {
	if !p.s.Reached() {
		p.s.Warn("This file holds inputs for the simulator. Drop it again once a program is open and has been read.")
		return
	}
	p.raise()
	if p.view != quantizationView {
		p.view = inputsView
	}
	p.edit(0)
	p.LoadPicked()
}

func (p *Panel) setArgument(index int, data []byte) {
	if len(data) == 0 {
		return
	}
	file := protocol.TensorFile{Function: p.settings.Function, At: p.s.View().At, Index: index, Data: data}
	session.Exchange(p.s, protocol.ReadTensor, file, nil, func(r session.Result[map[int]string]) {
		p.refusal = r.Fault
		if r.Fault != nil {
			return
		}
		given := map[int]string{}
		maps.Copy(given, p.s.Plan().Inputs.Given)
		maps.Copy(given, r.Value)
		p.editing = 0
		p.s.Change(func(plan *project.Plan) { plan.Inputs.Given = given })
	})
}
