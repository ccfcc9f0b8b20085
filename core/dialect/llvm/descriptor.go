package llvm

import (
	"errors"

	"github.com/passlens/passlens/core/dialect/native"
	"github.com/passlens/passlens/core/interp"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
)

// DescriptorRank returns the rank of the memref that a struct describes, or -1 if the type is no ranked descriptor.
func DescriptorRank(t *ir.Type) int {
	members := t.Params()
	if !IsStruct(t) || len(members) < native.HeadFields {
		return -1
	}
	if !IsPointer(members[0]) || !IsPointer(members[1]) || !members[2].IsInt() {
		return -1
	}
	switch lists := members[native.HeadFields:]; {
	case len(lists) == 0:
		return 0
	case len(lists) == 2 && lists[0] == lists[1] && isArray(lists[0]) && lists[0].Params()[0] == members[2]:
		return int(memberCount(lists[0]))
	}
	return -1
}

// isUnrankedDescriptor reports whether t is a rank with a pointer to a ranked descriptor.
func isUnrankedDescriptor(t *ir.Type) bool {
	return IsStruct(t) && len(t.Params()) == 2 && t.Params()[0].IsInt() && IsPointer(t.Params()[1])
}

// BufferOf returns the buffer that a descriptor, ranked or not, describes.
func BufferOf(space *interp.Space, descriptor opspec.Value, elem *ir.Type) (*interp.Buffer, error) {
	switch whole, isAggregate := descriptor.Object.(*aggregate); {
	case isAggregate && DescriptorRank(whole.typ) >= 0:
		return native.Described(space, leaves(nil, descriptor), elem)
	case isAggregate && isUnrankedDescriptor(whole.typ):
		return native.FromUnranked(space, noJunk{}, whole.members, elem)
	}
	return nil, errors.New("has a value that describes no memref")
}

// noJunk makes a descriptor that was never written a null pointer.
type noJunk struct{}

func (noJunk) Junk(*ir.Type) value { return value{} }

// leaves appends the numbers, pointers and vectors in a value.
func leaves(list []value, v value) []value {
	if _, isAggregate := v.Object.(*aggregate); !isAggregate {
		return append(list, v)
	}
	for _, member := range Members(v) {
		list = leaves(list, member)
	}
	return list
}

// assemble undoes leaves, with a function that gives each in turn.
func assemble(t *ir.Type, next func(leaf *ir.Type) value) value {
	if !isAggregate(t) {
		return next(t)
	}
	members := make([]value, memberCount(t))
	for i := range members {
		members[i] = assemble(memberType(t, int64(i)), next)
	}
	return aggregateOf(t, members...)
}

// inTurn gives the values of a list to assemble.
func inTurn(list []value) func(*ir.Type) value {
	return func(*ir.Type) value {
		first := list[0]
		list = list[1:]
		return first
	}
}
