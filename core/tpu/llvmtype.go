package tpu

import (
	"cmp"
	"slices"

	"github.com/passlens/passlens/core/dialect/llvm"
	"github.com/passlens/passlens/core/dialect/native"
	"github.com/passlens/passlens/core/ir"
)

// alignedField is the place in a memref's descriptor of the pointer through which its elements are reached.
const alignedField = 1

// raisedType returns the type that an llvm.func had before it was lowered, as far as its text tells. The sizes of its
// memrefs are not known, and neither are the elements of those that it returns.
func raisedType(fn *ir.Op) *ir.Type {
	var inputs []*ir.Type
	for arguments := fn.Body().Args(); len(arguments) > 0; {
		t, fields := raisedArgument(arguments)
		inputs, arguments = append(inputs, t), arguments[fields:]
	}
	_, results := llvm.Signature(fn)
	if len(results) == 1 && llvm.IsStruct(results[0]) && llvm.DescriptorRank(results[0]) < 0 {
		if members := results[0].Params(); len(members) > 1 {
			results = members
		}
	}
	return ir.Function(inputs, ir.Map(results, func(t *ir.Type) *ir.Type {
		if rank := llvm.DescriptorRank(t); rank >= 0 {
			return openMemRef(ir.Unknown, rank)
		}
		return t
	}))
}

func openMemRef(elem *ir.Type, rank int) *ir.Type {
	return ir.MemRef(elem, slices.Repeat([]int64{ir.Dynamic}, rank), nil, nil)
}

// raisedArgument returns the type that the first of some arguments stand for, and how many they are.
func raisedArgument(arguments []*ir.Value) (t *ir.Type, fields int) {
	first := arguments[0].Type()
	if len(arguments) < native.HeadFields || !llvm.IsPointer(first) || arguments[alignedField].Type() != first {
		return first, 1
	}
	rank := descriptorRank(arguments)
	fields = native.HeadFields + 2*rank
	if rank < 0 || fields > len(arguments) {
		return first, 1
	}
	switch evidence := pointee(arguments[alignedField], map[*ir.Value]bool{}); {
	case evidence == nil:
		return first, 1
	case evidence.IsMemRef():
		return evidence, fields
	default:
		return openMemRef(evidence.Elem(), rank), fields
	}
}

// descriptorRank returns that of the descriptor whose fields some arguments start with, or -1.
func descriptorRank(arguments []*ir.Value) int {
	for _, user := range arguments[alignedField].Users() {
		if user.Is("llvm.insertvalue") {
			return llvm.DescriptorRank(user.Result(0).Type())
		}
	}
	// The descriptor was folded away. The integers that follow must then be an offset, and pairs of a size and a stride.
	integers := 0
	for _, argument := range arguments[alignedField+1:] {
		if argument.Type() != ir.I64 {
			break
		}
		integers++
	}
	if integers%2 == 0 {
		return -1
	}
	return integers / 2
}

// pointee follows a pointer, or a descriptor that holds it, to what is loaded or stored through it, or to the memref that
// it is cast to. It returns nil if it finds neither.
func pointee(v *ir.Value, seen map[*ir.Value]bool) *ir.Type {
	if seen[v] {
		return nil
	}
	seen[v] = true
	for _, user := range v.Users() {
		var found *ir.Type
		atAligned := slices.Equal(user.Attr("position").Ints(), []int64{alignedField})
		switch {
		case user.Is("llvm.load", "llvm.intr.masked.load"):
			found = user.Result(0).Type()
		case user.Is("llvm.store", "llvm.intr.masked.store") && user.Operand(0) != v:
			found = user.Operand(0).Type()
		case user.Is("builtin.unrealized_conversion_cast") && user.NumResults() == 1 && user.Result(0).Type().IsMemRef():
			return user.Result(0).Type()
		case user.Is("llvm.getelementptr"):
			// Memory that is only copied has no load to tell.
			found = cmp.Or(pointee(user.Result(0), seen), user.Attr("elem_type").Type())
		case user.Is("llvm.extractvalue") && atAligned,
			user.Is("llvm.insertvalue") && atAligned == llvm.IsPointer(v.Type()):
			found = pointee(user.Result(0), seen)
		}
		if found.IsMemRef() || found.Elem().IsInt() || found.Elem().IsFloat() {
			return found
		}
	}
	return nil
}
