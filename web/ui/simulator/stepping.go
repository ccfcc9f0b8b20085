package simulator

import (
	"slices"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/tpu"
	"github.com/passlens/passlens/web/protocol"
	w "github.com/passlens/passlens/web/ui/widget"
)

// stop returns where the run of the step in view has paused or failed, or nil.
func (p *Panel) stop() *protocol.Stop {
	if p.outcome == nil || !p.RanHere() {
		return nil
	}
	return p.outcome.Value.Stop
}

// PausedAt returns the op before which the run in view has stopped, or 0.
func (p *Panel) PausedAt() protocol.ID {
	if stop := p.stop(); stop != nil {
		return stop.Op
	}
	return 0
}

// Move goes on from the pause, and without one from the start of the step in view.
func (p *Panel) Move(move tpu.Move) {
	pause, stop := tpu.Pause{From: 1, Move: move, Op: ir.ID(p.s.View().Op)}, p.stop()
	switch {
	case p.s.Simulating() || move == tpu.ToOp && !p.s.HasOp():
		return
	case stop != nil:
		pause.From, p.trail = stop.Number, append(p.trail, stop.Number)
	case move == tpu.ToOp:
		pause.From, p.trail = 0, nil
	default:
		pause.Move, p.trail = tpu.Stay, nil
	}
	p.start(protocol.RunRequest{Pause: &pause})
}

// MoveBack returns to the pause before, or else to the op before.
func (p *Panel) MoveBack() {
	stop := p.stop()
	if stop == nil || stop.Number == 1 || p.s.Simulating() {
		return
	}
	pause := tpu.Pause{From: stop.Number - 1, Move: tpu.Stay}
	for len(p.trail) > 0 {
		last := p.trail[len(p.trail)-1]
		p.trail = p.trail[:len(p.trail)-1]
		if last < stop.Number {
			pause.From = last
			break
		}
	}
	p.start(protocol.RunRequest{Pause: &pause})
}

func (p *Panel) steppingView(run protocol.Run) g.Node {
	stop, failed := run.Stop, run.Fault != nil
	move := func(label, title string, move tpu.Move, possible bool) g.Node {
		return w.Small(label, func() { p.Move(move) }, h.Title(title), w.DisabledIf(!possible || failed || !p.RanHere()))
	}
	link := func(ref protocol.Ref) g.Node { return w.Link(ref.Name, func() { p.s.ShowIn(p.step, ref.Op) }) }
	calledBy := g.Map(stop.Callers, func(ref protocol.Ref) g.Node { return g.Group{g.Text(", called by "), link(ref)} })
	return g.Group{
		p.faultRow(run.Fault, p.step),
		w.Div("actions stepping", w.Role("toolbar", "Stepping through the run"),
			w.Small("Back", p.MoveBack, h.Title("To the pause before (,)"), w.DisabledIf(stop.Number == 1 || !p.RanHere())),
			move("Next op", "Into regions and callees too (.)", tpu.Into, true),
			move("Over", "Past this op's regions or callee (>)", tpu.Over, true),
			move("Out", "Past the rest of this region or function (<)", tpu.Out, true),
			move("To the selection", "Until the selected op is next", tpu.ToOp, p.s.HasOp()),
			h.Span(h.Class("paused"), h.Role("status"),
				g.Text(w.Choose(failed, "Failed at", "Before")+" op "+w.Number(stop.Number)+" of the run: "), link(stop.Ref), calledBy)),
		w.Div("pause",
			w.Div("scope",
				valueList("Its operands", stop.Operands),
				valueList("Just computed, and block arguments", stop.InScope),
				valueList("Printed so far", run.Outputs[max(0, len(run.Outputs)-w.FewRows):])),
			p.memory(run)),
	}
}

func valueList(title string, values []protocol.Tensor) g.Node {
	row := func(t protocol.Tensor) g.Node {
		return h.Tr(h.Td(w.Span("ssa", t.Name)),
			h.Td(h.Class("mono"), g.Text(t.Range+" "), w.Span("removed", t.Invalid)),
			h.Td(w.Span("type clip", w.BriefType(t.Type))))
	}
	return g.If(len(values) > 0, g.Group{h.H3(g.Text(title)), h.Table(h.TBody(g.Map(values, row)))})
}

// memory shows the allocations that are alive, and marks the elements that have changed since the pause before.
func (p *Panel) memory(run protocol.Run) g.Node {
	card := func(a protocol.Allocation) g.Node {
		origin := w.Span("muted", "an argument")
		if a.Origin.Op != 0 {
			origin = w.Link(a.Origin.Name, func() { p.s.ShowIn(p.step, a.Origin.Op) })
		}
		return w.Div("allocation",
			w.Div("row-head", w.Span("ssa", a.Name), w.Span("type", a.Type), origin),
			g.If(a.Cut || a.Cells == nil, w.Div("value", g.Text(a.Range))),
			cellTable(a, p.earlierCells(a.Name)))
	}
	more := run.Allocations - len(run.Memory)
	return g.If(len(run.Memory) > 0, w.Div("memory", w.Role("group", "Memory"),
		g.Map(run.Memory, card), g.If(more > 0, w.Hint("and "+w.Number(more)+" more"))))
}

func (p *Panel) earlierCells(name string) []string {
	if at := slices.IndexFunc(p.earlier, func(a protocol.Allocation) bool { return a.Name == name }); at >= 0 {
		return p.earlier[at].Cells
	}
	return nil
}

func cellTable(a protocol.Allocation, earlier []string) g.Node {
	var rows, row g.Group
	for i, cell := range a.Cells {
		switch {
		case i < len(earlier) && earlier[i] != cell:
			row = append(row, h.Td(h.Mark(g.Text(cell))))
		case cell == protocol.Hole:
			row = append(row, h.Td(h.Class("muted"), h.Title("Never written"), g.Text(cell)))
		default:
			row = append(row, h.Td(g.Text(cell)))
		}
		if len(row) == a.Columns || i == len(a.Cells)-1 {
			rows, row = append(rows, h.Tr(row)), nil
		}
	}
	cut := g.If(a.Cut, h.Caption(g.Text("The first "+w.Number(len(a.Cells))+" elements")))
	return g.If(len(rows) > 0, h.Table(h.Class("cells"), cut, h.TBody(rows)))
}
