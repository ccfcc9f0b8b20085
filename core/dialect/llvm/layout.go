package llvm

import (
	"fmt"

	"github.com/passlens/passlens/core/interp"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
	"github.com/passlens/passlens/core/tensor"
)

// maxBytes bounds the size of a type, so that sums and products of sizes can be checked without overflow.
const maxBytes = 1 << 40

// layout says how the values of a type lie in memory on x86-64.
type layout struct {
	typ *ir.Type
	// size is the distance from one element of an array to the next.
	size, alignment int64
	// element is nil for an aggregate.
	element *interp.Element
	// members has one for each member of a struct, which starts at its offset, and one for all those of an array.
	members []*layout
	offsets []int64
}

func layoutOf(t *ir.Type) (*layout, error) {
	if isAggregate(t) {
		return aggregateLayout(t)
	}
	element, err := interp.ElementFor(t.WithElem(laneType(t)))
	if err != nil {
		return nil, err
	}
	return &layout{typ: t, size: element.Size, alignment: max(element.Size, 1), element: element}, nil
}

func aggregateLayout(t *ir.Type) (*layout, error) {
	l := &layout{typ: t, alignment: 1}
	for _, memberType := range t.Params() {
		member, err := layoutOf(memberType)
		if err != nil {
			return nil, err
		}
		if isArray(t) || !isPacked(t) {
			l.size = roundUp(l.size, member.alignment)
			l.alignment = max(l.alignment, member.alignment)
		}
		l.members, l.offsets = append(l.members, member), append(l.offsets, l.size)
		l.size += member.size
	}
	l.size = roundUp(l.size, l.alignment)
	repeats := int64(1)
	if isArray(t) {
		repeats = memberCount(t)
	}
	if repeats > maxBytes/max(l.size, 1) {
		return nil, tensor.Unsupported(fmt.Sprintf("has a type of more than %d bytes", int64(maxBytes)))
	}
	l.size *= repeats
	return l, nil
}

func roundUp(size, alignment int64) int64 { return (size + alignment - 1) / alignment * alignment }

// member returns the layout of one member, and where it starts.
func (l *layout) member(i int64) (*layout, int64) {
	if isArray(l.typ) {
		return l.members[0], i * l.members[0].size
	}
	return l.members[i], l.offsets[i]
}

func (l *layout) load(c *opspec.Call, address uint64) (value, error) {
	memory, at, err := interp.SpaceOf(c).At(address)
	if err != nil {
		return value{}, err
	}
	return l.loadAt(c.Machine, memory, at)
}

func (l *layout) loadAt(junk interp.JunkSource, memory *interp.Memory, at int64) (value, error) {
	if l.element != nil {
		return memory.Load(junk, at, l.element)
	}
	var members []value
	for i := range memberCount(l.typ) {
		member, offset := l.member(i)
		loaded, err := member.loadAt(junk, memory, at+offset)
		if err != nil {
			return value{}, err
		}
		members = append(members, loaded)
	}
	return aggregateOf(l.typ, members...), nil
}

func (l *layout) store(c *opspec.Call, address uint64, v value) error {
	memory, at, err := interp.SpaceOf(c).At(address)
	if err != nil {
		return err
	}
	return l.storeAt(memory, at, v)
}

func (l *layout) storeAt(memory *interp.Memory, at int64, v value) error {
	if l.element != nil {
		return memory.Store(at, l.element, v)
	}
	for i, each := range Members(v) {
		member, offset := l.member(int64(i))
		if err := member.storeAt(memory, at+offset, each); err != nil {
			return err
		}
	}
	return nil
}

// valueLayout is layoutOf for a type whose values a run holds whole.
func valueLayout(t *ir.Type) (*layout, error) {
	if err := checkHolds(t); err != nil {
		return nil, err
	}
	return layoutOf(t)
}
