// Package simulator runs and checks steps, and shows what came of it: in the dock, in the inspector and over the graph.
package simulator

import (
	"cmp"
	"maps"

	"github.com/passlens/passlens/web/protocol"
	"github.com/passlens/passlens/web/ui/session"
	w "github.com/passlens/passlens/web/ui/widget"
)

// The views of the panel.
const (
	outputsView      = "Results"
	timelineView     = "Timeline"
	chipView         = "Chip"
	inputsView       = "Inputs"
	quantizationView = "Quantization"
)

// Panel is the Simulator tab of the dock.
type Panel struct {
	s *session.Session
	// raise brings the panel to the front.
	raise    func()
	settings protocol.RunRequest
	// valueLists are those in the inspector, which last as long as the selection.
	valueLists w.Lists
	last
}

// last is the last run or check, and how the user looks at it.
type last struct {
	// outcome is that of a run, or verdict that of a check. It was asked for of a step of a revision of the plan.
	outcome        *session.Result[protocol.Run]
	verdict        *session.Result[protocol.Verdict]
	asked          protocol.RunRequest
	step, revision int

	// trail has the numbers of the ops before which the run has paused, and earlier the memory at the last of them.
	trail   []int
	earlier []protocol.Allocation

	ranked *ranked

	view  string
	lists w.Lists
	// listed is the large tensor whose elements are shown, or nil.
	listed *protocol.TensorPage
	cursor barCursor
	// editing is one more than the index of the argument that shows a form.
	editing int
	refusal *protocol.Fault
}

// New returns a simulator that has not run.
func New(s *session.Session, raise func()) *Panel {
	p := &Panel{s: s, raise: raise}
	s.Watch(func(event session.Event) {
		switch event {
		case session.Opened:
			p.settings = protocol.RunRequest{}
		case session.Switched, session.Restarted, session.Reloaded:
			p.last = last{}
		case session.Selected:
			p.valueLists = w.Lists{}
		case session.Simulated:
			p.cursor, p.listed = barCursor{}, nil
		}
	})
	return p
}

// Chip is the one that the user has chosen, or "".
func (p *Panel) Chip() string { return p.settings.Chip }

func (p *Panel) request() protocol.RunRequest {
	request := p.settings
	request.At = protocol.At{Step: p.s.View().Step}
	request.Choice = p.s.Plan().Inputs
	return request
}

// Run executes the step in view.
func (p *Panel) Run() {
	p.trail = nil
	p.start(protocol.RunRequest{})
}

// start takes from a request whether it is to estimate or to pause.
func (p *Panel) start(how protocol.RunRequest) {
	p.raise()
	if !p.s.Reached() || p.s.Simulating() {
		return
	}
	request, revision := p.request(), p.s.Revision()
	request.Estimate, request.Pause = how.Estimate, how.Pause
	p.verdict, p.earlier = nil, nil
	if p.stop() != nil && how.Pause != nil {
		p.earlier = p.outcome.Value.Memory
	}
	session.Simulate(p.s, protocol.Simulate, request, func(r session.Result[protocol.Run]) {
		p.outcome = &r
		p.asked, p.step, p.revision = request, request.Step, revision
		switch stop := p.stop(); {
		case stop != nil && how.Pause != nil:
			p.view = outputsView
			p.s.ShowOp(stop.Op)
		case p.view == chipView, p.view == timelineView:
		case how.Estimate:
			p.view = timelineView
		default:
			p.view = outputsView
		}
	})
}

// Check runs every step, and goes to the first that changes the numbers.
func (p *Panel) Check() {
	p.raise()
	if !p.s.Reached() || p.s.Simulating() {
		return
	}
	request, revision := p.request(), p.s.Revision()
	session.Simulate(p.s, protocol.CheckSteps, request, func(r session.Result[protocol.Verdict]) {
		p.verdict, p.outcome = &r, nil
		p.asked, p.revision, p.view = request, revision, outputsView
		if r.Value.Step > 0 {
			p.s.ShowIn(r.Value.Step, r.Value.Op)
		}
	})
}

// outdatedBy says what has changed since the last run or check, or returns "".
func (p *Panel) outdatedBy() string {
	asked, now := p.asked, p.request()
	switch {
	case p.s.InputFault() != nil:
		return "the input has a parse error, and this is of a text that parsed before"
	case asked.Seed != now.Seed || !maps.Equal(asked.Given, now.Given):
		return "the inputs have changed"
	case p.revision != p.s.Revision():
		return "the program or its pipeline has changed"
	case asked.Function != now.Function:
		return "this is of another function"
	case chipOf(asked) != chipOf(now):
		return "this is for " + chipOf(asked) + ", not " + chipOf(now)
	case asked.F32 != now.F32:
		return "this is in " + precisionOf(asked) + ", not " + precisionOf(now)
	}
	return ""
}

func chipOf(request protocol.RunRequest) string { return cmp.Or(request.Chip, "v5e") }

func precisionOf(request protocol.RunRequest) string { return w.Choose(request.F32, "f32", "bf16") }

// RanHere says whether the last run was of the IR in view, with the settings and inputs in view.
func (p *Panel) RanHere() bool {
	place := p.s.View()
	ran := p.outcome != nil && p.step == place.Step && p.outdatedBy() == ""
	return (ran || p.DiffersAt(place.Step)) && place.Rewrite == 0
}

// DiffersAt says whether the check has found that a step changes the numbers.
func (p *Panel) DiffersAt(step int) bool {
	return step > 0 && p.verdict != nil && p.verdict.Value.Step == step && p.outdatedBy() == ""
}
