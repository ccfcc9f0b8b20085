package session

import (
	"strconv"

	"github.com/passlens/passlens/web/protocol"
	"github.com/passlens/passlens/web/ui/host"
)

// The activities during which the view is not yet that of the document.
const (
	Loading   = "Loading"
	Reading   = "Reading"
	Reloading = "Reloading"
)

// Opening says whether the page is at one of them.
func (s *Session) Opening() bool {
	return s.activity == Loading || s.activity == Reading || s.activity == Reloading
}

// Timeline lists the steps of the plan. While the input has a fault, it is that of the last one that parsed.
func (s *Session) Timeline() protocol.Timeline { return s.timeline }

// Shown counts the steps that the engine last had ready. Unlike the timeline's count, it stays while a plan is sent.
func (s *Session) Shown() int { return s.lastReady }

// Revision counts the plans that the engine has taken up.
func (s *Session) Revision() int { return s.revision }

// InputFault is why the input does not parse, or nil.
func (s *Session) InputFault() *protocol.Fault { return s.inputFault }

// Activity says what the engine is at that the page waits for, or is empty.
func (s *Session) Activity() string { return s.activity }

// Doing puts the activity into words.
func (s *Session) Doing() string {
	if s.share == 0 {
		return s.activity + "…"
	}
	return s.activity + "… " + strconv.Itoa(int(100*s.share)) + "%"
}

// SetShare says how much of a large file the engine has read while it opens it.
func (s *Session) SetShare(share float64) { s.share = share }

// SetActivity is for a panel that makes the page wait.
func (s *Session) SetActivity(activity string) { s.activity = activity }

// Busy says whether any answer is still to come.
func (s *Session) Busy() bool { return s.activity != "" || s.unanswered > 0 }

// Simulating says whether the engine is at a run or a check, which only a restart can stop.
func (s *Session) Simulating() bool { return s.simulating }

// Simulate sends a request that replaces the engine's last run, and then has the panels ask anew about that.
func Simulate[A any](
	s *Session, method protocol.Method[protocol.RunRequest, A], request protocol.RunRequest, done func(Result[A]),
) {
	Compute(s, method, request, func(r Result[A]) {
		delete(s.queries, string(protocol.ShowHardware))
		delete(s.queries, string(protocol.ListValues))
		delete(s.queries, string(protocol.ShowValue))
		delete(s.queries, string(protocol.ListElements))
		s.emit(Simulated)
		done(r)
	})
}

// Compute sends a request that runs a program, which the user can stop.
func Compute[A any](
	s *Session, method protocol.Method[protocol.RunRequest, A], request protocol.RunRequest, done func(Result[A]),
) {
	s.simulating = true
	Exchange(s, method, request, nil, func(r Result[A]) {
		s.simulating = false
		done(r)
	})
}

// Follow has the engine work through the plan, a slice at a time.
func (s *Session) Follow() {
	s.document = s.documentOf(s.plan)
	if len(s.document.Modules) > 0 {
		s.document.Kind = s.Module().Kind
	}
	s.sent++
	s.activity, s.timeline.Ready = Reading, 0 // nothing is fetched until the engine has the plan
	if !s.upgradeFirst() {
		s.goOn(s.sent)
	}
}

func (s *Session) goOn(sent int) {
	Exchange(s, protocol.Follow, s.plan, nil, func(r Result[protocol.Timeline]) {
		if sent != s.sent {
			return
		}
		s.activity, s.inputFault = "", r.Fault
		if r.Fault != nil {
			s.showInputFault()
			return
		}
		s.timeline, s.lastReady, s.revision = r.Value, r.Value.Ready, sent
		s.stored.wandering = s.stored.wandering || r.Value.Unread
		s.counting.left = r.Value.Uncounted
		if !s.timeline.Done {
			s.activity = "Running " + s.timeline.Steps[s.timeline.Ready].Name
			s.goOn(sent)
			return
		}
		s.crashes = 0
		s.KeepViewInTimeline()
		s.findSelection()
	})
}

// ReadDump has every step of a large dump parsed.
func (s *Session) ReadDump() {
	s.activity = "Reading every step"
	Ask(s, protocol.ReadDump, protocol.None{}, func(protocol.None) { s.Follow() })
}

// Stop cancels what the engine is at. Passes stop between slices; anything else takes a new worker.
func (s *Session) Stop() {
	if s.activity != "" && s.timeline.Ready > 0 && !s.simulating {
		s.sent++
		s.activity = ""
		s.KeepViewInTimeline()
		return
	}
	Tell(s, host.Restart, protocol.None{})
	s.reopen(s.timeline.Ready > 0)
}

// reopen gives a new engine the document. Without resume, it runs nothing until the user asks.
func (s *Session) reopen(resume bool) {
	s.generation++
	s.timeline.Ready = 0
	s.giveUpWaiting()
	if s.document.Name == "" {
		return
	}
	Tell(s, host.OfferCurrent, protocol.None{})
	s.activity = "Restarting"
	Exchange(s, protocol.Open, protocol.None{}, nil, func(r Result[protocol.Document]) {
		s.activity = ""
		if r.Fault != nil {
			s.failToOpen(r.Fault)
		} else if resume {
			s.Follow()
		}
	})
}

func (s *Session) giveUpWaiting() {
	s.activity, s.simulating = "", false
	s.retryReloads()
	s.emit(Restarted)
}

// Recover goes on after the engine has crashed.
func (s *Session) Recover() {
	s.crashes++
	switch {
	case s.document.Name == "" || s.crashes > 2:
		s.giveUpWaiting()
		s.Warn("The engine cannot go on. Reload the page; your work is saved.")
	case s.crashes == 2:
		s.Warn("The engine stopped again, most likely for lack of memory. " +
			"Your work is kept; shorten the pipeline or the input.")
		s.reopen(false)
	default:
		s.Warn("The engine stopped and was restarted. Your work is kept.")
		s.reopen(true)
	}
}
