package tpu

import (
	"slices"

	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/tensor"
)

// meetingKey names a place at which some parties meet again and again.
type meetingKey struct {
	op *ir.Op
	// parties spells them, unless party has them.
	parties string
	party   *party
}

// meeting is one occasion on which each party brings tensors and takes others away.
type meeting struct {
	brought, taken [][]*tensor.Tensor
	present        []bool
	count          int
	now            float64
	over           bool
}

// meet waits until all parties have come. The last to come works out what each takes away, on its own clock.
func (t thread) meet(at *ir.Op, key meetingKey, names []string, seat int, tensors []*tensor.Tensor,
	settle func(brought [][]*tensor.Tensor) ([][]*tensor.Tensor, error),
) ([]*tensor.Tensor, error) {
	open := slices.IndexFunc(t.meetings[key], func(m *meeting) bool { return !m.present[seat] })
	if open < 0 {
		open = len(t.meetings[key])
		fresh := &meeting{brought: make([][]*tensor.Tensor, len(names)), present: make([]bool, len(names))}
		t.meetings[key] = append(t.meetings[key], fresh)
	}
	m := t.meetings[key][open]
	m.brought[seat], m.present[seat], m.now = tensors, true, max(m.now, t.now)
	m.count++
	if m.count == len(names) {
		t.meetings[key], t.now = slices.Delete(t.meetings[key], open, open+1), m.now
		taken, err := settle(m.brought)
		if err != nil {
			return nil, err
		}
		m.taken, m.now, m.over = taken, t.now, true
	}
	absent := func() string { return names[slices.Index(m.present, false)] }
	if err := t.block(at, func() bool { return m.over }, absent); err != nil {
		return nil, err
	}
	t.now = m.now
	return m.taken[seat], nil
}
