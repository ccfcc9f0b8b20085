package session

import (
	"slices"

	"github.com/passlens/passlens/web/protocol"
	w "github.com/passlens/passlens/web/ui/widget"
)

// following is how the selection goes along from step to step.
type following struct {
	// chosen is the op that the user picked, and where. The selection is that op or one of its kin.
	chosen protocol.Place
	// selected is the selection as it was last seen here, which was at step and in revision.
	selected       protocol.ID
	step, revision int
	// unread says that the dump was not read whole then. The engine knows the chosen op even after it is.
	unread bool
}

func (s *Session) choose() {
	s.following = following{s.view, s.view.Op, s.view.Step, s.revision, s.timeline.Unread}
}

// Chosen is the op that the user picked, at the moment in which they did.
func (s *Session) Chosen() protocol.Place { return s.following.chosen }

// Resume takes the selection that is about to be shown for kin of an op, as an address may say.
func (s *Session) Resume(chosen protocol.Place) { s.resumed = chosen }

// canFollow says whether the view is of a whole step of the run.
func (s *Session) canFollow() bool { return s.HasOp() && s.view.Rewrite == 0 && !s.view.Ours }

// isCatchingUp says that the selection is still that of another step.
func (s *Session) isCatchingUp() bool { return s.canFollow() && s.following.step != s.view.Step }

// Kin fetches what the chosen op is in the step in view.
func (s *Session) Kin() *Query[protocol.Kin] {
	if !s.canFollow() || s.following.chosen.Op == 0 {
		return &Query[protocol.Kin]{}
	}
	return Fetch(s, protocol.FollowOp, protocol.Following{Chosen: s.following.chosen, Step: s.view.Step})
}

// Marked returns the kin that are to stand out beside the selection.
func (s *Session) Marked() []protocol.ID {
	kin, asked := s.queries[string(protocol.FollowOp)].(*Query[protocol.Kin])
	if !asked || !kin.Fresh || !s.canFollow() || slices.Equal(kin.Value.Ops, []protocol.ID{s.view.Op}) {
		return nil
	}
	return kin.Value.Ops
}

// ShowKin inspects one of the kin, and goes on following the chosen op.
func (s *Session) ShowKin(op protocol.ID) { s.selectKin(op, Sought) }

// NextKin inspects the one of the kin after (by 1) or before (by -1) the selection.
func (s *Session) NextKin(by int) {
	if ops := s.Marked(); len(ops) > 0 {
		s.ShowKin(w.Neighbor(ops, s.view.Op, by))
	}
}

// BackToChosen shows the op that the user picked, in the step where they did.
func (s *Session) BackToChosen() {
	if !s.HasOp() {
		return
	}
	// The engine names it anew, since in a large dump its ID may not have lasted.
	s.following.step = -1
	s.ShowStep(s.following.chosen.Step)
}

func (s *Session) selectKin(op protocol.ID, seek Event) {
	s.view.Op, s.following.selected = op, op
	s.emit(Selected, seek)
}

// syncKin moves the selection to what the chosen op is in the step in view, once the engine has said what that is.
func (s *Session) syncKin() {
	f := &s.following
	if !s.Reached() {
		return
	}
	if f.selected != s.view.Op || f.revision != s.revision && !f.unread {
		s.choose()
	}
	if s.resumed.Op != 0 && s.activity == "" {
		if s.resumed.Step < s.timeline.Ready && !s.timeline.Unread {
			f.chosen = s.resumed
		}
		s.resumed = protocol.Place{}
	}
	kin := s.Kin()
	if !kin.Fresh || f.step == s.view.Step {
		return
	}
	f.step = s.view.Step
	if lead := kin.Value.Lead; lead != 0 && lead != s.view.Op {
		s.selectKin(lead, SoughtElsewhere)
	}
}
