package engine

import (
	"cmp"

	"github.com/passlens/passlens/core/tpu"
	"github.com/passlens/passlens/web/protocol"
)

func (e *Engine) listTraffic(request protocol.TrafficRequest) (protocol.Traffic, error) {
	s, chip := e.moment(request.At).after, cmp.Or(tpu.ChipNamed(request.Chip), tpu.DefaultChip)
	transits := tpu.Traffic(s.Snapshot, e.survey(s), chip)
	list := protocol.Traffic{Chip: chip.Name, Count: len(transits)}
	for _, t := range transits {
		list.Microseconds += max(t.Total(), 0)
	}
	transits = transits[:min(len(transits), max(request.Count, 0))]
	for _, t := range transits {
		list.Transfers = append(list.Transfers, s.transfer(t))
	}
	// The IDs of a moment that our own pass has made mean nothing in the run.
	if timeline := e.run().AtHand(); timeline != nil && !request.Ours {
		for i, birth := range tpu.Births(timeline, request.Step, transits) {
			place := protocol.Place{At: protocol.At{Step: birth.Step}, Op: protocol.ID(birth.Op)}
			list.Transfers[i].Made = &protocol.Event{Place: place, Pass: e.step(birth.Step).Name}
		}
	}
	return list, nil
}

func (s *state) transfer(t tpu.Transit) protocol.Transfer {
	const fewGroups = 16
	row := protocol.Transfer{
		Op: protocol.ID(t.Op.ID()), Name: t.Op.Name(), Kind: string(t.Kind), Bytes: t.Bytes, Microseconds: t.Total(),
		Among: shorten(t.Among(), briefValue), Groups: t.Members(fewGroups), Basis: t.Basis(),
		Repeats: t.HowOften(), Uncounted: t.Uncounted,
	}
	if t.Op.NumResults() > 0 {
		row.Name = cmp.Or(s.valueName(t.Op.Result(0).ID()), row.Name)
	}
	line, located := t.Line()
	row.Line = line
	if located != nil && located != t.Op {
		row.Near = &protocol.Ref{Op: protocol.ID(located.ID()), Name: located.Name()}
	}
	return row
}
