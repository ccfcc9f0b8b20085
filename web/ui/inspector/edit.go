package inspector

import (
	"cmp"
	"strings"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/passlens/passlens/core/project"
	"github.com/passlens/passlens/web/protocol"
	w "github.com/passlens/passlens/web/ui/widget"
)

// opRow is the place, under the op's name, of the refusal of an edit that had no form.
const opRow = "op"

// EditOp makes an edit of an op. A refusal shows at the open form, or else under the op's name.
func (p *Panel) EditOp(op protocol.Op, edit project.Edit) {
	edit.Op, edit.OpName = op.Op, op.Name
	p.s.Build(edit, protocol.Handle{}, p.EditsBeforePass(), func(fault *protocol.Fault) {
		p.s.CloseDialog()
		p.refusal = &protocol.Fault{Message: fault.Message}
		p.editing = cmp.Or(p.editing, opRow)
	})
}

// EditsBeforePass says that an edit is meant to remove the cause for which the step's own pass failed, or declined
// the op.
func (p *Panel) EditsBeforePass() bool {
	if p.s.View().Op == 0 || p.s.OwnPass() == "" || p.s.Inspect().Value.Mark == protocol.Added {
		return false
	}
	return p.s.Step().Fault != nil || p.links.WhyNot.Declined()
}

// Editing says whether a form or a refusal is shown.
func (p *Panel) Editing() bool { return p.editing != "" }

// Cancel takes it away.
func (p *Panel) Cancel() { p.editing, p.refusal = "", nil }

func (p *Panel) refusalAt(row string) g.Node { return g.If(p.editing == row, w.Problem(p.refusal)) }

// editTool opens the form of a row.
func (p *Panel) editTool(op protocol.Op, icon, label, row string) g.Node {
	if !p.s.CanEdit(op) {
		return nil
	}
	return w.Tool(icon, label, func() { p.editing, p.refusal = row, nil })
}

// editAtOnce is the action of a button that needs no form.
func (p *Panel) editAtOnce(op protocol.Op, edit project.Edit) func() {
	return p.s.Once(func() {
		p.editing = ""
		p.EditOp(op, edit)
	})
}

// rowForm shows fields in place of a row while it is being edited.
func (p *Panel) rowForm(row string, submit func(fields map[string]string), fields ...g.Node) g.Node {
	return w.Form("row-form", submit, h.ID("row-form"), g.Group(fields), p.refusalAt(row),
		w.Div("actions", w.Submit("Apply"), w.Plain("Cancel", p.Cancel)))
}

func (p *Panel) opActions(op protocol.Op) g.Node {
	if !p.s.CanEdit(op) || len(op.Parents) == 0 {
		return nil
	}
	insert := w.Small("Insert after", w.By(p.links.Editor.Insert, op),
		h.Title("Put a new op between this one and its users"))
	bypass := w.Small("Bypass", p.editAtOnce(op, project.Edit{Kind: project.BypassOp}),
		h.Title("Remove the op, and give its users its operand"))
	return g.Group{
		g.If(len(op.Results) > 0, insert),
		g.If(len(op.Results) > 0 && len(op.Operands) > 0, bypass),
		w.Small("Delete"+w.Choose(strings.HasPrefix(op.Note, "@"), " "+op.Note, ""), p.editAtOnce(op, project.Edit{Kind: project.DeleteOps})),
	}
}
