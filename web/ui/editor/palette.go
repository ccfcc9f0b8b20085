package editor

import (
	"cmp"
	"slices"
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

// AddOp opens the palette. The op takes the selected values, and goes after or into the last.
func (p *Panel) AddOp() {
	p.openPalette("Add an op", p.links.Picked(), project.Edit{Kind: project.AddOp})
}

// Insert opens the palette for an op between one and its users.
func (p *Panel) Insert(op protocol.Op) {
	picked := protocol.Picked{Step: p.s.View().Step, Handles: []protocol.Handle{{Op: op.Op}}}
	p.openPalette("Insert an op after "+op.Name, picked, project.Edit{Kind: project.InsertOp, Op: op.Op})
}

// AddConstant asks for a value and a type.
func (p *Panel) AddConstant() {
	if p.ready() {
		p.sketch(protocol.Sketch{Picked: p.links.Picked()}, project.Edit{Kind: project.AddOp})
	}
}

func (p *Panel) openPalette(title string, picked protocol.Picked, edit project.Edit) {
	if !p.ready() {
		return
	}
	// Keys that come before the list are kept by its field.
	p.s.OpenChooser(title, "Search ops", func() (choices []w.Choice) {
		ops := session.Fetch(p.s, protocol.ListOps, picked)
		for _, op := range ops.Value {
			take := func() { p.sketch(protocol.Sketch{Picked: picked, Name: op.Name}, edit) }
			choices = append(choices, w.Choice{Name: op.Name, Summary: op.Signature, Preferred: op.InUse, Take: take})
		}
		return choices
	})
}

// form is a new op that is being described.
type form struct {
	protocol.OpForm
	*Panel
	picked protocol.Picked
	base   project.Edit
	// fields are named by [slotField], "attribute NAME" and "types".
	fields  map[string]string
	refusal *protocol.Fault
}

// The choices of an operand besides the values.
const none, later = "", "?"

func slotField(kind string, slot protocol.SlotField, i int) string {
	return kind + " " + slot.Name + " " + strconv.Itoa(i)
}

// sketch adds an op at once if the selection says all that it needs, and otherwise asks.
func (p *Panel) sketch(sketch protocol.Sketch, base project.Edit) {
	session.Ask(p.s, protocol.DescribeOp, sketch, func(described protocol.OpForm) {
		f := &form{OpForm: described, Panel: p, picked: sketch.Picked, base: base}
		f.fields = map[string]string{"types": f.Type}
		isWhole := len(f.Slots) > 0
		for _, slot := range f.Slots {
			isWhole = isWhole && slot.Required && len(slot.Chosen) > 0
			for i, id := range slot.Chosen {
				f.fields[slotField("value", slot, i)] = strconv.Itoa(int(id))
			}
		}
		for _, attr := range f.Attrs {
			isWhole = isWhole && !attr.Required
			if attr.Required && len(attr.Words) > 0 {
				f.fields["attribute "+attr.Name] = attr.Words[0]
			}
		}
		if !isWhole || f.HasRegions {
			f.open()
			return
		}
		p.s.Build(f.edit(), near(f.picked), false, func(*protocol.Fault) { f.open() })
	})
}

func (f *form) open() {
	f.hadLayer = true
	f.s.OpenDialog("Add "+f.Name+" "+f.Where, f.render)
}

// rows counts those of a slot: all that are filled, and for a run one more.
func (f *form) rows(slot protocol.SlotField) int {
	const most = 64
	count := 1
	for i := 0; slot.Many && i < most; i++ {
		if f.fields[slotField("value", slot, i)]+f.fields[slotField("number", slot, i)] != "" {
			count = i + 2
		}
	}
	return count
}

func (f *form) edit() project.Edit {
	edit := f.base
	edit.Name, edit.Text, edit.Attrs = f.Name, strings.TrimSpace(f.fields["types"]), map[string]string{}
	for _, slot := range f.Slots {
		for i := range f.rows(slot) {
			chosen := f.fields[slotField("value", slot, i)]
			typed := strings.TrimSpace(f.fields[slotField("number", slot, i)])
			id, _ := strconv.Atoi(chosen) // 0 for the other choices
			operand := project.Operand{Slot: slot.Name, Value: uint32(id)}
			at := slices.IndexFunc(f.Values, func(v protocol.Value) bool { return v.Name == typed })
			if at >= 0 && typed != "" {
				operand.Value = f.Values[at].ID
			} else if typed != "" {
				operand.Value, operand.Number = 0, typed
			}
			if chosen+typed != none {
				edit.Operands = append(edit.Operands, operand)
			}
		}
	}
	for _, attr := range f.Attrs {
		if text := strings.TrimSpace(f.fields["attribute "+attr.Name]); text != "" {
			edit.Attrs[attr.Name] = text
		}
	}
	return edit
}

func (f *form) render() g.Node {
	focused := false
	focus := func(wanted bool) g.Node {
		wanted, focused = wanted && !focused, focused || wanted
		return g.If(wanted, h.AutoFocus())
	}
	var required, optional g.Group
	for _, slot := range f.Slots {
		for i := range f.rows(slot) {
			required = append(required, f.operandRow(slot, i, focus(slot.Required && len(slot.Chosen) == 0)))
		}
	}
	isComplete := true
	for _, attr := range f.Attrs {
		if attr.Required {
			required = append(required, f.attrRow(attr, focus(true)))
			isComplete = isComplete && f.fields["attribute "+attr.Name] != ""
		} else {
			optional = append(optional, f.attrRow(attr, nil))
		}
	}
	inferred, verdict := f.preview(isComplete)
	submit := func(fields map[string]string) {
		f.fields = fields
		f.s.Build(f.edit(), near(f.picked), false, func(fault *protocol.Fault) {
			f.refusal = &protocol.Fault{Message: fault.Message}
		})
	}
	return w.Form("build-form", submit, w.Key(f.Name),
		w.On("input", func(event host.Event) { f.fields, f.refusal = event.Fields, nil }),
		w.Div("build-rows", required),
		g.If(f.HasResults, row("→ type", "The types of its results",
			typeField("types", "Result types", f.fields["types"], h.Placeholder(inferred), focus(true)))),
		g.If(len(optional) > 0, h.Details(h.Summary(g.Text(w.Plural(len(optional), "optional attribute"))), optional)),
		w.Div("verdict", h.Role("status"), verdict),
		f.buttons("Add"))
}

// preview returns what the field for the types says while it is empty, and what would come of the edit.
func (f *form) preview(isComplete bool) (inferred string, verdict g.Node) {
	if f.refusal != nil || !isComplete {
		return "", w.Problem(f.refusal)
	}
	trial := protocol.Trial{Step: f.picked.Step, Edit: f.edit(), Near: near(f.picked)}
	tried := session.Fetch(f.s, protocol.Preview, trial)
	switch {
	case tried.Fault != nil:
		return "", w.Hint(w.Sentence(tried.Fault.Message))
	case tried.Value.NeedsTypes:
		return "needed", w.Hint("The type of its result does not follow from its operands. Give it above.")
	}
	inferred = cmp.Or(strings.Join(tried.Value.Types, ", "), "none")
	warning := w.Hint("It can be added, but the program will not be valid yet: " + tried.Value.Problem)
	return inferred, g.If(tried.Value.Problem != "", warning)
}

func (f *form) operandRow(slot protocol.SlotField, i int, focus g.Node) g.Node {
	name := slotField("value", slot, i)
	label := slot.Name + w.Choose(slot.Many, " "+strconv.Itoa(i), "")
	chosen, typed := f.fields[name], f.fields[slotField("number", slot, i)]
	options := g.Group{w.Option(none, w.Choose(slot.Required, "Connect later", "None"), chosen == none)}
	if !slot.Required {
		options = append(options, w.Option(later, "Connect later", chosen == later))
	}
	for _, v := range f.Values {
		if id := strconv.Itoa(int(v.ID)); slices.Contains(slot.Fitting, v.ID) {
			options = append(options, w.Option(id, w.ValueLabel(v), chosen == id))
		}
	}
	return row(label, slot.Wants,
		h.Select(h.Name(name), h.Aria("label", "Value of "+label), g.If(typed != "", h.Class("overruled")), options),
		w.Field(slotField("number", slot, i), "Number for "+label, "", h.Placeholder("or a number"), focus))
}

func (f *form) attrRow(attr protocol.AttrField, focus g.Node) g.Node {
	name := "attribute " + attr.Name
	if len(attr.Words) == 0 {
		example := w.Choose(f.Type != "", "2, 0.5, [1, 2, 3]", attr.Wants)
		return row(attr.Name, attr.Wants,
			w.Field(name, attr.Name, "", h.Placeholder(example), g.If(attr.Required, h.Required()), focus))
	}
	option := func(word string) g.Node { return w.Option(word, word, f.fields[name] == word) }
	return row(attr.Name, "", h.Select(h.Name(name), h.Aria("label", attr.Name), focus,
		g.If(!attr.Required, w.Option("", "Default", f.fields[name] == "")), g.Map(attr.Words, option)))
}
