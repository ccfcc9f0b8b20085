package tpu

import "github.com/passlens/passlens/core/ir"

// exchange costs a collective of XLA or Shardy.
func (e *estimator) exchange(r *role, op *ir.Op, at walkPlace) error {
	operands := flat(shapesOf(op.Operands())...)
	if len(operands) == 0 {
		return nil
	}
	event, members := Event{Exchange: r.exchange}, 0
	if r.in == nil {
		described, groups, err := shardExchange(op, r.exchange, operands[0])
		if err != nil {
			return op.Errorf("%v", err)
		}
		for _, group := range groups {
			event, members = described, len(group)
		}
	} else {
		s, err := r.seatingOf(e.grid)
		if err != nil {
			return op.Errorf("%v", err)
		}
		for _, group := range s.parties {
			members = max(members, len(group.processes))
		}
		event.Bytes = r.bytesMoved(operands, flat(ir.Map(r.in.Results, shaped)...)) / int64(at.sharers)
	}
	e.charge(op, at, e.collectiveAmong(members, event))
	e.holdResults(op, at)
	return nil
}
