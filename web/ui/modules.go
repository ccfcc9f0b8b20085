package ui

import (
	"slices"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/passlens/passlens/core/project"
	"github.com/passlens/passlens/web/protocol"
)

// module returns the one of the document's modules that the plan is about.
func (s *session) module() protocol.Module {
	name := choose(s.plan.Module != "", s.plan.Module, s.document.Largest)
	at := slices.IndexFunc(s.document.Modules, func(m protocol.Module) bool { return m.Name == name })
	if at < 0 {
		return protocol.Module{}
	}
	return s.document.Modules[at]
}

// chooseModule starts a new plan; undo leads back to the work on the last module.
func (a *App) chooseModule(name string) {
	a.leaveModule()
	a.change(func(plan *project.Plan) {
		*plan = project.Plan{Module: name}
		plan.Entries = a.module().Entries
	})
}

func (a *App) leaveModule() {
	a.view, a.passes, a.run, a.callers = protocol.Place{}, passListState{}, runState{settings: a.run.settings}, nil
	a.text.typing = false
	a.graph.forget()
}

// sources says which of the opened files are in view, and which are not.
func (a *App) sources() g.Node {
	const mostListed = 200
	modules, passedOver := a.document.Modules, a.document.PassedOver
	if len(modules) < 2 && len(passedOver) == 0 {
		return nil
	}
	names := make([]string, len(modules))
	for i, module := range modules {
		names[i] = module.Name
	}
	listed := passedOver[:min(len(passedOver), mostListed)]
	return div("sources",
		g.If(len(modules) > 1, h.Label(
			span("muted", number(len(modules))+" unrelated modules"),
			a.choiceOf("Module", names, a.module().Name, a.chooseModule))),
		g.If(len(passedOver) > 0, a.button("link", func() { a.listPassedOver(listed, len(passedOver)) },
			g.Text(plural(len(passedOver), "file")+" passed over"))))
}

func (a *App) listPassedOver(names []string, total int) {
	a.dialog = func() g.Node {
		return a.modal("Files passed over", div("stack",
			hint("These are no part of what is shown. A program among them opens if you pick it by itself."),
			h.Ul(h.Class("passed-over"), h.TabIndex("0"),
				g.Map(names, func(name string) g.Node { return h.Li(g.Text(name)) })),
			g.If(total > len(names), hint("And "+number(total-len(names))+" more."))))
	}
}
