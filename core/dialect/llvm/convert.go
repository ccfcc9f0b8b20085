package llvm

import (
	"fmt"
	"slices"

	"github.com/passlens/passlens/core/dialect/native"
	"github.com/passlens/passlens/core/interp"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
	"github.com/passlens/passlens/core/tensor"
)

// Convert evaluates a cast between the types that values have before and after lowering.
var Convert = opspec.Prepared(func(op *ir.Op) (opspec.Evaluator, error) {
	from, to := op.OperandTypes(), op.ResultTypes()
	if eval := conversion(from, to); eval != nil {
		return eval, nil
	}
	return nil, tensor.Unsupported(fmt.Sprintf("has no kernel from (%s) to (%s)", ir.JoinTypes(from), ir.JoinTypes(to)))
})

// conversion returns nil if the types are not two forms of one thing.
func conversion(from, to []*ir.Type) opspec.Evaluator {
	isFromMemRef := len(from) == 1 && from[0].IsMemRef()
	isToMemRef := len(to) == 1 && to[0].IsMemRef()
	switch {
	case slices.Equal(from, to), isFromMemRef && isToMemRef && from[0].Elem() == to[0].Elem():
		return func(c *opspec.Call) error { return c.Give(c.In, nil) }
	case isFromMemRef && describes(to, from[0]):
		return describe
	case isToMemRef && describes(from, to[0]):
		return toBuffer
	case len(from) != 1 || len(to) != 1:
		return nil
	case isInteger(from[0]) && isInteger(to[0]):
		return func(c *opspec.Call) error {
			c.Out[0] = interp.Int(to[0], c.In[0].Int())
			return nil
		}
	case from[0].IsTensor() && to[0].IsTensor() && isRelabelled(from[0].Elem(), to[0].Elem()):
		return relabelTensor
	case isRegrouped(from[0], to[0]):
		return regroup
	}
	return nil
}

func isInteger(t *ir.Type) bool { return tensor.IsInteger(t) && interp.IsScalar(t) }

func isRelabelled(from, to *ir.Type) bool {
	return from == to || isInteger(from) && isInteger(to) && tensor.Holds(to)
}

// describes reports whether values of some types stand for a memref: a descriptor, its fields, or a bare pointer.
func describes(types []*ir.Type, memref *ir.Type) bool {
	isField := func(t *ir.Type) bool { return IsPointer(t) || isInteger(t) }
	switch {
	case len(types) == 1 && IsPointer(types[0]):
		return memref.IsStatic() && memref.Layout() == nil
	case len(types) == 1 && memref.HasRank():
		return DescriptorRank(types[0]) == memref.Rank()
	case len(types) == 1:
		return isUnrankedDescriptor(types[0])
	case slices.Contains(ir.Map(types, isField), false):
		return false
	case memref.HasRank():
		return len(types) == native.HeadFields+2*memref.Rank()
	}
	return len(types) == 2
}

func describe(c *opspec.Call) (err error) {
	memref := c.Op.Operand(0).Type()
	buffer, isBuffer := c.In[0].Object.(*interp.Buffer)
	if !isBuffer || memref.HasRank() && memref.Rank() != len(buffer.Sizes) {
		return fmt.Errorf("gets something that is no %s", memref)
	}
	fields := native.Fields(buffer)
	switch {
	case !memref.HasRank():
		fields, err = native.Unranked(interp.SpaceOf(c), interp.Stack, buffer)
	case len(c.Out) == 1 && IsPointer(c.Op.Result(0).Type()):
		fields = []value{{Bits: buffer.Memory.Address() + uint64(buffer.Base+buffer.Offset*buffer.Element.Size)}}
	}
	if err != nil {
		return err
	}
	next := inTurn(fields)
	for i, result := range c.Op.Results() {
		c.Out[i] = assemble(result.Type(), next)
	}
	return nil
}

func toBuffer(c *opspec.Call) error {
	memref := c.Op.Result(0).Type()
	var fields []value
	for _, operand := range c.In {
		fields = leaves(fields, operand)
	}
	if len(fields) == 1 {
		fields = native.BareFields(fields[0], memref)
	}
	var err error
	if memref.HasRank() {
		c.Out[0].Object, err = native.Described(interp.SpaceOf(c), fields, memref.Elem())
	} else {
		c.Out[0].Object, err = native.FromUnranked(interp.SpaceOf(c), c.Machine, fields, memref.Elem())
	}
	return err
}

func relabelTensor(c *opspec.Call) error {
	from, isTensor := c.In[0].Object.(*tensor.Tensor)
	elem := c.Op.Result(0).Type().Elem()
	if !isTensor || from.Elem == elem {
		return passOn(c)
	}
	to := tensor.Zeros(elem, from.Shape...)
	for i := range to.Len() {
		interp.SetElement(to, i, interp.Int(elem, from.Int(i)))
	}
	c.Out[0].Object = to
	return nil
}

// rowType returns the type inside nested arrays, and any other type itself.
func rowType(t *ir.Type) *ir.Type {
	for isArray(t) {
		t = t.Params()[0]
	}
	return t
}

// isRegrouped reports whether two vectors, or nested arrays of vectors, have the same elements.
func isRegrouped(from, to *ir.Type) bool {
	a, b := rowType(from), rowType(to)
	return a.IsVector() && b.IsVector() && isRelabelled(a.Elem(), b.Elem()) &&
		checkHolds(from, to) == nil && leafCount(from) == leafCount(to)
}

func regroup(c *opspec.Call) error {
	c.Out[0] = regrouped(c.In[0], c.Op.Operand(0).Type(), c.Op.Result(0).Type())
	return nil
}

// Regroup returns the elements of a vector, or of nested arrays of vectors, in another such type. It is false if the two
// types do not have the same elements.
func Regroup(v opspec.Value, from, to *ir.Type) (opspec.Value, bool) {
	if !isRegrouped(from, to) {
		return v, false
	}
	return regrouped(v, from, to), true
}

func regrouped(v value, from, to *ir.Type) value {
	rows, length := leaves(nil, v), laneCount(rowType(from))
	done := int64(0)
	next := func(int64) value {
		done++
		return lane(rows[(done-1)/length], (done-1)%length)
	}
	return assemble(to, func(row *ir.Type) value { return fromLanes(row, next) })
}
