package llvm

import (
	"strconv"
	"strings"

	"github.com/passlens/passlens/core/ir"
)

const (
	typePrefix   = "!llvm."
	pointerName  = "llvm.ptr"
	structName   = "llvm.struct"
	arrayName    = "llvm.array"
	functionName = "llvm.func"
)

var (
	pointer = ir.DialectType(pointerName)
	void    = ir.DialectType("llvm.void")
)

// IsPointer reports whether t is a pointer, in any address space.
func IsPointer(t *ir.Type) bool { return t.Name() == pointerName }

// IsStruct reports whether t is a struct that has a body. Its Params are its members.
func IsStruct(t *ir.Type) bool { return t.Name() == structName }

func isArray(t *ir.Type) bool { return t.Name() == arrayName }

func isAggregate(t *ir.Type) bool { return IsStruct(t) || isArray(t) }

func isFunction(t *ir.Type) bool { return t.Name() == functionName }

// isForeign reports whether nothing is known of a type but its text, as of one from another version of MLIR.
func isForeign(t *ir.Type) bool { return t.Kind() == ir.OpaqueKind }

func pointerIn(space int64) *ir.Type {
	if space == 0 {
		return pointer
	}
	return ir.SpeltType("!llvm.ptr<"+strconv.FormatInt(space, 10)+">", pointerName, nil, space)
}

func arrayOf(length int64, elem *ir.Type) *ir.Type {
	text := "!llvm.array<" + strconv.FormatInt(length, 10) + " x " + innerText(elem) + ">"
	return ir.SpeltType(text, arrayName, ir.Types(elem), length)
}

// structOf returns a struct. Its label is the quoted name with a comma and a space, or "".
func structOf(label string, packed bool, members ...*ir.Type) *ir.Type {
	if packed {
		label += "packed "
	}
	return ir.SpeltType("!llvm.struct<"+label+"("+innerList(members)+")>", structName, members, number(packed))
}

func isPacked(t *ir.Type) bool { return t.Numbers()[0] != 0 }

// functionOf returns the type of a function with one result or none. Its Params are the result, and then the inputs.
func functionOf(inputs, results []*ir.Type, variadic bool) *ir.Type {
	result := void
	if len(results) > 0 {
		result = results[0]
	}
	list := innerList(inputs)
	if variadic {
		list = strings.TrimPrefix(list+", ...", ", ")
	}
	text := "!llvm.func<" + innerText(result) + " (" + list + ")>"
	return ir.SpeltType(text, functionName, append(ir.Types(result), inputs...), number(variadic))
}

func isVariadic(function *ir.Type) bool { return function.Numbers()[0] != 0 }

func inputsOf(function *ir.Type) []*ir.Type { return function.Params()[1:] }

func resultsOf(function *ir.Type) []*ir.Type {
	if function.Params()[0] == void {
		return nil
	}
	return function.Params()[:1]
}

func number(truth bool) int64 {
	if truth {
		return 1
	}
	return 0
}

// innerText is how a type is written inside one of the dialect's, which is without the prefix but for one.
func innerText(t *ir.Type) string {
	if t.Name() == "llvm.ppc_fp128" {
		return t.String()
	}
	return strings.TrimPrefix(t.String(), typePrefix)
}

func innerList(types []*ir.Type) string { return strings.Join(ir.Map(types, innerText), ", ") }

// memberCount returns the length of an array, the number of a struct's members, and 0 for other types.
func memberCount(t *ir.Type) int64 {
	switch {
	case isArray(t):
		return t.Numbers()[0]
	case IsStruct(t):
		return int64(len(t.Params()))
	}
	return 0
}

// memberType returns the type at a position in an aggregate, or nil if there is no such place.
func memberType(t *ir.Type, position ...int64) *ir.Type {
	for _, i := range position {
		switch {
		case i < 0 || i >= memberCount(t):
			return nil
		case isArray(t):
			t = t.Params()[0]
		default:
			t = t.Params()[i]
		}
	}
	return t
}
