// Package script is the panel in which the user writes a pass. The editor itself is web/browser/script.ts.
package script

import (
	"cmp"
	"path"
	"strings"

	"github.com/passlens/passlens/core/pass"
	"github.com/passlens/passlens/core/project"
	"github.com/passlens/passlens/web/protocol"
	"github.com/passlens/passlens/web/ui/host"
	"github.com/passlens/passlens/web/ui/session"
)

const firstScript = `# A rule finds a tree of ops, and says what it becomes.
rule("add zero", "arith.addi(x, 0)", "x")

# This runs after the rules, and can do anything to the IR.
def run(module):
    for op in module.walk():
        pass
`

// Panel shows one script. That opens when its step comes into view, and stays while the user looks at others.
type Panel struct {
	s *session.Session
	// checkAll runs the check that has no limit of time.
	checkAll func()
	// name is that of the open script, or "".
	name string
	// inView is the script whose step was last in view, or "".
	inView string
	// shown is what the editor was last given, or has last told.
	shown host.ScriptView
	// typedAt is the number of changes that could be undone after the last typing, or 0.
	typedAt int
	// renaming says that the name is a field, and refusal why the last one was not taken.
	renaming bool
	refusal  string
}

// New returns the panel, closed.
func New(s *session.Session, checkAll func()) *Panel {
	p := &Panel{s: s, checkAll: checkAll}
	s.Watch(func(event session.Event) {
		if event == session.Switched {
			*p = Panel{s: s, checkAll: checkAll}
		}
	})
	return p
}

// IsOpen says whether the panel takes room.
func (p *Panel) IsOpen() bool { return p.name != "" }

// Open shows the script of the step in view.
func (p *Panel) Open() {
	p.inView = ""
	p.Sync()
	session.Tell(p.s, host.FocusScript, protocol.None{})
}

func (p *Panel) close() { p.name, p.renaming = "", false }

// Write adds a new script after the step in view.
func (p *Panel) Write() { p.add("my-pass", firstScript) }

func (p *Panel) add(name, text string) {
	if p.s.Shown() == 0 {
		p.s.Warn("Open a program first; a script is a step of its pipeline.")
		return
	}
	p.s.AddScript(name, text)
	p.Open()
}

// Dropped takes a file. One that has the name of a script of the plan is a new text for that.
func (p *Panel) Dropped(file, text string) {
	name := strings.TrimSuffix(file, path.Ext(file))
	switch {
	case p.s.Script(name) != "":
		p.s.ChangeScript(name, true, func(entry *project.Entry) { entry.Script = cmp.Or(text, "\n") })
		p.name = name
	case pass.CheckScriptName(name) != nil:
		p.add("my-pass", text)
	default:
		p.add(name, text)
	}
}

// Typed takes the editor's text for a script. A stretch of typing is undone as one; the editor has its own undo for less.
func (p *Panel) Typed(name, text string) {
	text = cmp.Or(text, "\n")
	if name == p.shown.Name {
		p.shown.Text = text
	}
	if text != p.s.Script(name) {
		isNewStretch := p.typedAt != p.s.Changes() || p.typedAt == 0
		p.s.ChangeScript(name, isNewStretch, func(entry *project.Entry) { entry.Script = text })
		p.typedAt = p.s.Changes()
	}
}

// Sync gives the editor the script in view, and its fault.
func (p *Panel) Sync() {
	inView := ""
	if step := p.s.View().Step; step > 0 && step <= len(p.s.Plan().Entries) && !p.s.ShowsDump() {
		if entry := p.s.Plan().Entries[step-1]; entry.Script != "" {
			inView = entry.Title()
		}
	}
	if inView != p.inView && inView != "" && !p.s.Mode.Embedded {
		p.name = inView
	}
	p.inView = inView
	if p.s.Script(p.name) == "" {
		p.close()
		return
	}
	view := host.ScriptView{Document: p.s.Generation(), Name: p.name, Text: p.s.Script(p.name), Fault: p.shown.Fault}
	if p.s.Activity() == "" {
		view.Fault = protocol.Fault{}
		if fault := p.step().Fault; fault != nil && fault.Script != nil {
			view.Fault = fault.Script.Fault
		}
	}
	if view != p.shown {
		p.shown = view
		session.Tell(p.s, host.ShowScript, view)
	}
}

// step is that of the open script, as far as it has run.
func (p *Panel) step() protocol.Step {
	steps := p.s.Timeline().Steps
	if at := p.s.ScriptStep(p.name); at < len(steps) && steps[at].Name == p.name {
		return steps[at]
	}
	return protocol.Step{}
}

func (p *Panel) rename(fields map[string]string) {
	old, name := p.name, strings.TrimSpace(fields["name"])
	if err := pass.CheckScriptName(name); err != nil {
		p.refusal = err.Error()
		return
	}
	if name != old && p.s.NameIsTaken(name) {
		p.refusal = "another pass is named " + name
		return
	}
	p.name, p.renaming, p.refusal = name, false, ""
	if name != old {
		p.s.ChangeScript(old, true, func(entry *project.Entry) {
			at := strings.LastIndex(entry.Pass, old)
			entry.Pass = entry.Pass[:at] + name + entry.Pass[at+len(old):]
		})
	}
}

func (p *Panel) save() { p.s.Deliver(host.Download, p.name+".star", []byte(p.s.Script(p.name))) }
