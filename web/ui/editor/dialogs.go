package editor

import (
	"strings"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/passlens/passlens/core/project"
	"github.com/passlens/passlens/web/protocol"
	w "github.com/passlens/passlens/web/ui/widget"
)

// usualTypes are offered while a type is typed.
const usualTypes = "f32 f64 i32 i64 i1 index tensor<f32> tensor<4xf32> tensor<2x3xf32> tensor<?xf32> memref<8xf32>"

func typeField(name, label, value string, more ...g.Node) g.Node {
	option := func(t string) g.Node { return h.Option(h.Value(t)) }
	return g.Group{
		w.Field(name, label, value, h.List("usual-types"), g.Group(more)),
		h.DataList(h.ID("usual-types"), g.Map(strings.Fields(usualTypes), option)),
	}
}

func row(label, title string, fields ...g.Node) g.Node {
	name := h.Span(h.Class("mono"), g.If(title != "", h.Title(title)), g.Text(label))
	return w.Div("build-row", name, g.Group(fields))
}

// ask shows a form whose fields make an edit, until the engine takes that.
func (p *Panel) ask(title, verb string, edit func(fields map[string]string) project.Edit, rows ...g.Node) {
	var refusal *protocol.Fault
	place := near(p.links.Picked())
	submit := func(fields map[string]string) {
		p.s.Build(edit(fields), place, p.links.BeforePass(), func(fault *protocol.Fault) {
			refusal = &protocol.Fault{Message: fault.Message}
		})
	}
	p.s.OpenDialog(title, func() g.Node {
		return w.Form("build-form", submit, w.Key(title), g.Group(rows), w.Problem(refusal), p.buttons(verb))
	})
}

func (p *Panel) buttons(verb string) g.Node {
	return w.Div("actions", w.Submit(verb), w.Plain("Cancel", p.s.CloseDialog))
}

// AddFunction asks for its name.
func (p *Panel) AddFunction() {
	edit := func(fields map[string]string) project.Edit {
		return project.Edit{Kind: project.AddFunction, Name: fields["name"]}
	}
	if p.ready() {
		p.ask("Add a function", "Add", edit,
			row("name", "", w.Field("name", "Name", "", h.Required(), h.AutoFocus())),
			w.Hint("Its type follows from the arguments that you add, and from what you return."))
	}
}

// AddArgument adds one to the function around the selection.
func (p *Panel) AddArgument() { p.AddArgumentTo(0) }

// AddArgumentTo adds one to the body of an op.
func (p *Panel) AddArgumentTo(op protocol.ID) {
	if p.ready() {
		edit := project.Edit{Kind: project.AddArgument, Op: op}
		p.askArgument("Add an argument", "Add", edit, protocol.Value{Type: "f32"})
	}
}

// ChangeArgument gives one of the selected op's another type or name.
func (p *Panel) ChangeArgument(id protocol.ID) {
	op := p.s.Inspect().Value
	for _, argument := range op.Arguments {
		if argument.ID == id && p.ready() {
			edit := project.Edit{Kind: project.SetArgument, Op: op.Op, Value: id}
			p.askArgument("Change "+argument.Name, "Apply", edit, argument)
		}
	}
}

// askArgument asks for a name only where the text keeps one.
func (p *Panel) askArgument(title, verb string, edit project.Edit, now protocol.Value) {
	isNamed := p.s.BuildsInPlace()
	name, _, _ := strings.Cut(strings.TrimPrefix(now.Name, "%"), " ")
	filled := func(fields map[string]string) project.Edit {
		edit.Name, edit.Text = fields["name"], fields["type"]
		return edit
	}
	p.ask(title, verb, filled,
		g.If(isNamed, row("name", "", w.Field("name", "Name", name, h.Placeholder("optional"), h.AutoFocus()))),
		row("type", "", typeField("type", "Type", now.Type, h.Required(), g.If(!isNamed, h.AutoFocus()))))
}
