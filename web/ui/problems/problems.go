// Package problems lists what is wrong with the input and the steps, and reduces a failure to a small test.
package problems

import (
	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/passlens/passlens/web/protocol"
	"github.com/passlens/passlens/web/ui/host"
	"github.com/passlens/passlens/web/ui/session"
	w "github.com/passlens/passlens/web/ui/widget"
)

// Panel is the Problems tab of the dock.
type Panel struct {
	s *session.Session
	// sought is the finding whose op is still to be selected, or nil.
	sought *protocol.Finding
}

// maxRows bounds those of faults.
const maxRows = 300

// New returns the panel.
func New(s *session.Session) *Panel { return &Panel{s: s} }

// Count is the number of problems. Remarks are listed, but are none.
func (p *Panel) Count() int {
	count, steps := w.Choose(p.s.InputFault() != nil, 1, 0), p.s.Timeline().Steps
	for i := range steps {
		step := &steps[i]
		faults := w.Choose(step.Fault != nil, 1, 0)
		count += w.Choose(step.Unplaced != nil, 1, 0) + len(step.Strangers) + max(faults, step.Errors) + step.Warnings
	}
	return count
}

// Render lists them.
func (p *Panel) Render() g.Node {
	findings := p.findings()
	rows, more := p.faultRows(findings.First)
	more += findings.More
	return w.Div("scroll padded", rows, g.Map(findings.First, p.findingRow),
		g.If(more > 0, w.Hint("And "+w.Number(more)+" more. Each step lists its own in the inspector.")),
		g.If(len(rows)+len(findings.First) == 0, w.Hint("The input parses, and every step leaves valid IR.")))
}

// faultRows leaves out the faults that findings tell of, and counts those that there is no room for.
func (p *Panel) faultRows(findings []protocol.Finding) (rows g.Group, more int) {
	add := func(problem g.Node, show func(), action g.Node) {
		if len(rows) == maxRows {
			more++
			return
		}
		rows = append(rows, w.Div("problem-row", problem, w.Small("Show", show), action))
	}
	told := map[int]bool{}
	for _, finding := range findings {
		told[finding.Step] = told[finding.Step] || finding.IsFault
	}
	if fault := p.s.InputFault(); fault != nil {
		add(w.Problem(fault), p.showInput, nil)
	}
	steps := p.s.Timeline().Steps
	for i := range steps {
		step := &steps[i]
		if unplaced := step.Unplaced; unplaced != nil {
			add(w.Unplaced(*step), func() { p.s.ShowIn(i, unplaced.Op) }, nil)
		}
		for _, stranger := range step.Strangers {
			add(w.Hint(step.Name+": "+stranger.Message), func() { p.s.ShowIn(i, stranger.Op) }, nil)
		}
		if fault := step.Fault; fault != nil && !told[i] {
			add(w.Alert(step.Name+": "+fault.Message), func() { p.s.ShowIn(i, fault.Op) }, p.ReduceButton(i))
		}
	}
	return rows, more
}

func (p *Panel) showInput() {
	p.s.ShowIn(0, 0)
	p.s.ShowTab(session.TextTab)
}

// ReduceButton is for a step that has failed; it shows if that is one of our passes.
func (p *Panel) ReduceButton(step int) g.Node {
	entry, _ := p.s.Entry(p.s.Timeline().Steps[step])
	if entry.Pass == "" || entry.Script != "" {
		return nil
	}
	return w.Small("Reduce", w.By(p.reduce, step), h.Title("Shrink the IR while the pass still fails in this way"))
}

func (p *Panel) reduce(step int) {
	p.s.SetActivity("Reducing")
	session.Exchange(p.s, protocol.Reduce, protocol.At{Step: step}, nil, func(r session.Result[string]) {
		p.s.SetActivity("")
		if r.Fault != nil {
			p.s.Warn(r.Fault.Message)
			return
		}
		p.s.OpenDialog("Reduced test", func() g.Node { return p.reduced(r.Value) })
	})
}

func (p *Panel) reduced(test string) g.Node {
	save := func() { p.s.Deliver(host.Download, p.s.FileName(".reduced.mlir"), []byte(test)) }
	return g.Group{
		w.Hint("The pass fails on this with the same error."),
		h.Pre(h.TabIndex("0"), g.Text(test)),
		w.Div("actions", p.s.CopyButton("Copy", test), w.Plain("Save as a file", save)),
	}
}
