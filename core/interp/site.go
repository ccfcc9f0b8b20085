package interp

import (
	"fmt"

	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
	"github.com/passlens/passlens/core/tensor"
)

// site is the machine as one op sees it.
type site struct {
	thread *Thread
	frame  *Frame
	op     *ir.Op
	// plan is that of the region which the op ran last.
	plan *plan
	// isConsulted says that the op has asked for something, so that it depends on more than its operands.
	isConsulted bool
}

func (s *site) Region(region *ir.Region, arguments []Value) ([]Value, error) {
	s.isConsulted = true
	if s.plan == nil || s.plan.region != region {
		s.plan = s.thread.planOf(region)
	}
	if s.thread.OnlyTensorsHosted {
		return s.thread.runPlan(s.frame, s.plan, arguments)
	}
	return s.own(s.thread.runPlan(s.frame, s.plan, arguments))
}

func (s *site) Function(symbol *ir.Attr, arguments []Value) ([]Value, error) {
	s.isConsulted = true
	return s.own(s.thread.CallSymbol(s.op, symbol, arguments))
}

func (s *site) own(values []Value, err error) ([]Value, error) {
	if host := s.thread.Host; host != nil {
		for i, value := range values {
			values[i] = host.Own(value)
		}
	}
	return values, err
}

func (s *site) Turn() error {
	s.isConsulted = true
	t := s.thread
	if s.plan != nil && !s.plan.hosted {
		return t.smallTurn()
	}
	key := turnKey{s.op, t.Party}
	if t.turns[key] >= t.MaxIterations {
		return fmt.Errorf("%w: it has not ended after %d iterations", ErrEndless, t.MaxIterations)
	}
	t.turns[key]++
	return nil
}

func (s *site) Seed(what string) uint64 {
	s.isConsulted = true
	return s.thread.Draw(what)
}

func (s *site) Global(name string, create func() opspec.Object) opspec.Object {
	s.isConsulted = true
	globals := s.thread.Globals
	if globals[name] == nil {
		globals[name] = create()
	}
	return globals[name]
}

func (s *site) Stored(name string, t *ir.Type) *tensor.Tensor {
	s.isConsulted = true
	if s.thread.Stored == nil {
		return nil
	}
	return s.thread.Stored(name, t)
}

func (s *site) Junk(elem *ir.Type) Value {
	s.isConsulted = true
	return s.thread.Junk(s.op, elem)
}

func (s *site) Record(label string, value *tensor.Tensor) error {
	s.isConsulted = true
	t := s.thread
	t.recorded += max(value.Stored(), 1)
	if t.recorded > t.MaxElements {
		return tensor.Unsupported(fmt.Sprintf("writes out more than the memory budget of %d elements", t.MaxElements))
	}
	t.Records = append(t.Records, Record{label, value, s.op.ID()})
	return nil
}
