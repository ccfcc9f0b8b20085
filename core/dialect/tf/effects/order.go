package effects

import (
	"maps"
	"slices"

	"github.com/passlens/passlens/core/analysis"
	"github.com/passlens/passlens/core/dialect/executor"
	"github.com/passlens/passlens/core/ir"
)

// Order tells which ops of one function must keep their order because of side effects. It relates only ops of the same
// region, and leaves out most pairs that follow from others.
type Order struct {
	*Effects
	before, after map[*ir.Op][]*ir.Op
	lanes         func(*ir.Op) []Lane
}

// Lane is one of the branches of a group that run side by side, such as one replica of a replicate.
type Lane struct{ Group, Branch string }

// OrderIn analyses a function.
func OrderIn(fn *ir.Op, symbols *analysis.Symbols) *Order {
	return OrderInLanes(fn, symbols, func(*ir.Op) []Lane { return nil })
}

// OrderInLanes is OrderIn for ops that stand in nested lanes. Ops in different lanes of one group are not ordered.
func OrderInLanes(fn *ir.Op, symbols *analysis.Symbols, lanes func(*ir.Op) []Lane) *Order {
	o := &Order{EffectsIn(fn, symbols), map[*ir.Op][]*ir.Op{}, map[*ir.Op][]*ir.Op{}, lanes}
	for op := range fn.Walk() {
		for _, region := range op.Regions() {
			if executor.Wrapped(op) == nil {
				o.analyse(region)
			}
		}
	}
	return o
}

// Before returns the ops that op must follow directly, in the order of the text.
func (o *Order) Before(op *ir.Op) []*ir.Op { return o.before[op] }

// After returns the ops that must follow op directly, in the order of the text.
func (o *Order) After(op *ir.Op) []*ir.Op { return o.after[op] }

func (o *Order) analyse(region *ir.Region) {
	s := &accessState{private: o.private, logs: map[Resource]*accessLog{}}
	place := map[*ir.Op]int{}
	for _, block := range region.Blocks() {
		for op := range block.Ops() {
			s.moveTo(o.lanes(op))
			accesses := o.Accesses(op)
			if len(accesses) == 0 {
				continue
			}
			place[op] = len(place)
			before := slices.DeleteFunc(s.record(op, accesses), func(other *ir.Op) bool { return other == op })
			slices.SortFunc(before, func(a, b *ir.Op) int { return place[a] - place[b] })
			o.before[op] = slices.Compact(before)
			for _, other := range o.before[op] {
				o.after[other] = append(o.after[other], op)
			}
		}
	}
}

// accessLog has the latest accesses to one resource, and says which unknown accesses they are known to follow.
type accessLog struct {
	writes, reads []*ir.Op

	followsUnknownReads, followsUnknownWrite, writeFollowsUnknownWrite bool
}

// latest returns the ops that a write has to follow.
func (l *accessLog) latest() []*ir.Op {
	if len(l.reads) > 0 {
		return l.reads
	}
	return l.writes
}

type accessState struct {
	private map[Resource]bool
	logs    map[Resource]*accessLog
	lanes   []Lane
	// For each open group: the latest accesses before it, and those at the ends of its finished lanes.
	entries, exits []map[Resource][]*ir.Op
}

// record enters op's accesses, and returns the ops that it must follow.
func (s *accessState) record(op *ir.Op, accesses []Access) (before []*ir.Op) {
	for i, access := range accesses {
		if i > 0 && accesses[0].Resource == UnknownResource && (accesses[0].Writes || !access.Writes) {
			continue
		}
		conflicts := []Resource{access.Resource}
		if access.Resource == UnknownResource {
			conflicts = slices.DeleteFunc(slices.Collect(maps.Keys(s.logs)), func(other Resource) bool {
				return other == UnknownResource || s.private[other] && !op.Is(executor.Fetch)
			})
		}
		followsUnknown := s.private[access.Resource]
		for _, resource := range conflicts {
			before = append(before, s.toFollow(resource, access.Writes)...)
			// As in TensorFlow, a later transfer counts as following the unknown accesses, though no edge says so.
			followsUnknown = followsUnknown || s.followsUnknown(resource, access.Writes)
		}
		if !followsUnknown {
			before = append(before, s.toFollow(UnknownResource, access.Writes)...)
		}
		s.update(op, access)
	}
	return before
}

func (s *accessState) toFollow(resource Resource, writes bool) []*ir.Op {
	switch log := s.logs[resource]; {
	case log == nil:
		return nil
	case writes:
		return log.latest()
	default:
		return log.writes
	}
}

// followsUnknown reports whether following the accesses to a resource implies following the unknown ones.
func (s *accessState) followsUnknown(resource Resource, writes bool) bool {
	log, unknown := s.logs[resource], s.logs[UnknownResource]
	switch {
	case log == nil || unknown == nil:
		return log != nil
	case !writes:
		return len(unknown.writes) == 0 || log.writeFollowsUnknownWrite
	}
	return (len(unknown.writes) == 0 || log.followsUnknownWrite) && (len(unknown.reads) == 0 || log.followsUnknownReads)
}

func (s *accessState) update(op *ir.Op, access Access) {
	if access.Resource == UnknownResource {
		for resource, log := range s.logs {
			switch {
			case !access.Writes:
				log.followsUnknownReads = false
			case s.private[resource]:
				*log = accessLog{writes: log.writes, reads: log.reads}
			default:
				delete(s.logs, resource)
			}
		}
	}
	if access.Writes {
		s.logs[access.Resource] = &accessLog{
			writes:              []*ir.Op{op},
			followsUnknownReads: true, followsUnknownWrite: true, writeFollowsUnknownWrite: true,
		}
		return
	}
	if s.logs[access.Resource] == nil {
		s.logs[access.Resource] = &accessLog{}
	}
	log := s.logs[access.Resource]
	log.reads, log.followsUnknownWrite = append(log.reads, op), true
}

// moveTo leaves the lanes that the next op is not in, and enters those that it is in.
func (s *accessState) moveTo(lanes []Lane) {
	common := 0
	for common < min(len(lanes), len(s.lanes)) && lanes[common] == s.lanes[common] {
		common++
	}
	for depth := len(s.lanes) - 1; depth >= common; depth-- {
		s.addLatest(s.exits[depth])
		if depth == common && common < len(lanes) && lanes[common].Group == s.lanes[common].Group {
			s.restore(s.entries[depth])
			break
		}
		s.restore(s.exits[depth])
		s.entries, s.exits = s.entries[:depth], s.exits[:depth]
	}
	for len(s.entries) < len(lanes) {
		entry := map[Resource][]*ir.Op{}
		s.addLatest(entry)
		s.restore(entry)
		s.entries, s.exits = append(s.entries, entry), append(s.exits, map[Resource][]*ir.Op{})
	}
	s.lanes = lanes
}

func (s *accessState) addLatest(to map[Resource][]*ir.Op) {
	for resource, log := range s.logs {
		to[resource] = append(to[resource], log.latest()...)
	}
}

// restore starts afresh from these accesses. They may come from different lanes, so none is known to follow another.
func (s *accessState) restore(latest map[Resource][]*ir.Op) {
	clear(s.logs)
	for resource, ops := range latest {
		s.logs[resource] = &accessLog{writes: ops}
	}
}
