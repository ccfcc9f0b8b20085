package engine

import (
	"github.com/passlens/passlens/core/history"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/project"
	"github.com/passlens/passlens/core/trail"
	"github.com/passlens/passlens/web/protocol"
)

// trailBudget is how many ops of a dump that is not at hand a jump may read, which takes a few seconds.
const trailBudget = 150_000

// followed is the trail of the op that the user last chose in a dump that was not at hand. That op's ID may since have
// lost its meaning.
type followed struct {
	session *project.Session
	chosen  protocol.Place
	ref     protocol.Ref
	trail   *trail.Trail
}

// trailOf returns the chosen op's trail, or nil, and the op.
func (e *Engine) trailOf(chosen protocol.Place) (*trail.Trail, protocol.Ref) {
	run, op := e.run(), ir.ID(chosen.Op)
	if last := e.followed; last.session == run && last.chosen == chosen {
		if run.AtHand() == nil {
			return last.trail, last.ref
		}
		op = last.trail.Start()
	}
	step := e.step(chosen.Step)
	t := trail.Follow(run, chosen.Step, op)
	if t == nil {
		return nil, protocol.Ref{}
	}
	ref := refOf(append(trail.Nodes(step.After, op), trail.Nodes(step.Before, op)...)[0])
	if run.AtHand() == nil {
		t.Budget, e.followed = trailBudget, followed{run, chosen, ref, t}
		t.Before(chosen.Step) // so that the history begins with the step in view
	}
	return t, ref
}

func (e *Engine) followOp(request protocol.Following) (protocol.Kin, error) {
	t, chosen := e.trailOf(request.Chosen)
	if t == nil {
		return protocol.Kin{}, nil
	}
	if request.Step < 0 || request.Step >= e.run().Len() {
		refuse("step %d has not run", request.Step)
	}
	kin := t.At(request.Step)
	nodes := trail.Nodes(e.step(request.Step).After, kin.Ops...)
	reply := protocol.Kin{Chosen: chosen, Lead: protocol.ID(kin.Lead), Basis: basisText(kin.Basis), Leapt: kin.Leapt}
	reply.Ops = ir.Map(nodes, func(node *ir.Node) protocol.ID { return protocol.ID(node.ID) })
	reply.Groups = ir.Map(trail.GroupsOf(nodes), refOfGroup)
	switch {
	case request.Step == request.Chosen.Step:
		reply.Lead = protocol.ID(t.Start())
	case len(nodes) == 0 && request.Step > request.Chosen.Step && !kin.Leapt:
		reply.Lead = protocol.ID(t.Before(request.Step).Lead)
	}
	if e.run().AtHand() == nil {
		reply.History = ir.Map(t.Turns(), e.crossing)
	} else if len(nodes) != 1 || reply.Ops[0] != chosen.Op {
		reply.History = e.historyOf(ir.ID(chosen.Op))
	}
	return reply, nil
}

func refOfGroup(group trail.Group) protocol.Ref {
	ref := protocol.Ref{Op: protocol.ID(group.First), Name: group.Name}
	if group.Count > 1 {
		ref.Count = group.Count
	}
	return ref
}

func basisText(basis history.Basis) string {
	if basis == history.Recorded {
		return ""
	}
	return basis.String()
}

// turnEvent tells what a step did to the kin of an op.
func (e *Engine) turnEvent(turn trail.Turn) protocol.Event {
	const fewNames = 2
	event := protocol.Event{Pass: e.run().Heading(turn.Step).Name, Mark: protocol.Added, Basis: basisText(turn.Basis)}
	event.Step, event.RelatedStep, event.Related = turn.Step, turn.Step, ir.Map(turn.Gained, refOfGroup)
	lost := trail.Words(turn.Lost, fewNames)
	switch {
	case len(turn.Lost) == 0:
		event.Text, event.Basis = "made", ""
	case len(turn.Gained) == 0:
		event.Mark, event.Text = protocol.Removed, "removed "+lost
	case turn.Removed == 0:
		event.Text = "derived from " + lost + ":"
	default:
		event.Mark, event.Text = protocol.Lowered, "turned "+lost+" into"
	}
	return event
}

// crossing is turnEvent for a dump in which IDs do not last.
func (e *Engine) crossing(turn trail.Turn) protocol.Event {
	event := e.turnEvent(turn)
	for i := range event.Related {
		event.Related[i].Op = 0
	}
	return event
}
