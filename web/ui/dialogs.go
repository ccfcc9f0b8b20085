package ui

import (
	"strings"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/passlens/passlens/core/project"
	"github.com/passlens/passlens/web/protocol"
)

func (a *App) openPipeline() {
	text := project.PipelineText(a.plan.Entries)
	var refusal *protocol.Fault
	apply := func(fields map[string]string) {
		exchange(a, protocol.ReadPipeline, fields["pipeline"], nil, func(r result[[]project.Entry]) {
			if refusal = r.fault; refusal == nil {
				a.closeDialog()
				a.changeEntries(func(old []project.Entry) []project.Entry { return project.WithPasses(old, r.value) })
			}
		})
	}
	a.dialog = func() g.Node {
		return a.modal("Pipeline", a.form("stack", apply,
			hint("One pass a line, or MLIR's pipeline text with its options. A named pipeline is written out. // switches a pass off. Your edits stay."),
			h.Textarea(h.Name("pipeline"), h.Aria("label", "Pipeline text"), h.Rows("18"), h.AutoFocus(), g.Attr("spellcheck", "false"), g.Text(text)),
			problem(refusal), div("actions", submitButton("Run the pipeline"), a.button("button", a.closeDialog, g.Text("Cancel")))))
	}
}

func (a *App) openBreakpoint() {
	var refusal *protocol.Fault
	run := func(fields map[string]string) {
		a.breakpoint = protocol.Breakpoint{Place: a.view, Kind: protocol.BreakKind(fields["kind"]), Name: strings.TrimSpace(fields["name"])}
		exchange(a, protocol.RunUntil, a.breakpoint, nil, func(r result[protocol.Place]) {
			if refusal = r.fault; refusal == nil {
				a.closeDialog()
				a.goTo(r.value)
			}
		})
	}
	option := func(kind protocol.BreakKind, label string) g.Node {
		return h.Option(h.Value(string(kind)), g.If(kind == a.breakpoint.Kind, h.Selected()), g.Text(label))
	}
	a.dialog = func() g.Node {
		return a.modal("Run until", a.form("stack", run,
			h.Select(h.Name("kind"), h.Aria("label", "Condition"),
				option(protocol.OpAppears, "an op of this name appears"), option(protocol.OpGoes, "an op of this name goes"),
				option(protocol.AttrChanges, "an attribute of this name changes"), g.If(a.view.Op != 0, option(protocol.OpIsTouched, "the selected op is touched"))),
			field("name", "Name", a.breakpoint.Name, h.Placeholder("tf_device.cluster, or device"), h.AutoFocus()),
			hint("It runs on from here, and stops at the single rewrite that does it."), problem(refusal), div("actions", submitButton("Run"))))
	}
}

func (a *App) reduce(step int) {
	a.activity = "Reducing"
	exchange(a, protocol.Reduce, protocol.At{Step: step}, nil, func(r result[string]) {
		if a.activity = ""; r.fault != nil {
			a.warn(r.fault.Message)
			return
		}
		save := func() {
			exchange(a, download, a.fileName(".reduced.mlir"), []byte(r.value), orWarn(a, func(result[none]) {}))
		}
		a.dialog = func() g.Node {
			return a.modal("Reduced test", hint("The pass fails on this with the same error."), h.Pre(h.TabIndex("0"), g.Text(r.value)),
				div("actions", a.copyButton("Copy", r.value), a.button("button", save, g.Text("Save as a file"))))
		}
	})
}
