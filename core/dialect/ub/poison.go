package ub

import (
	"errors"

	"github.com/passlens/passlens/core/interp"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
	"github.com/passlens/passlens/core/tensor"
)

// Poison is the op for a value that must not matter. With the attribute Unconnected, it stands for an operand that the
// user of the editor has still to connect.
const Poison, Unconnected = "ub.poison", "unconnected"

// IsUnconnected reports whether an op is such a one.
func IsUnconnected(def *ir.OpDef, attrs ir.Attrs) bool {
	return def.Name == Poison && attrs.Get(Unconnected) != nil
}

// poison is like memory that was never written: the run fails only if the value matters.
var poison = opspec.Op{
	Name:  Poison,
	Gives: func(op *ir.Op) *ir.Attr { return op.Attr("value") },
	Eval: func(c *opspec.Call) (err error) {
		t := c.Op.Result(0).Type()
		switch {
		case c.Op.HasAttr(Unconnected):
			err = errors.New("stands for an operand that is not connected yet")
		case interp.IsScalar(t):
			c.Out[0] = c.Machine.Junk(t)
		case t.IsMemRef():
			c.Out[0] = opspec.Value{}
		case t.IsStatic() && t.Scalable() == nil:
			c.Out[0].Object, err = Junk(c, t.Elem(), t.Shape())
		default:
			err = tensor.Unsupported("has no kernel for a value of type " + t.String())
		}
		return err
	},
	Cost: opspec.Free,
}

// Junk returns a tensor whose elements nothing has set.
func Junk(c *opspec.Call, elem *ir.Type, shape []int64) (*tensor.Tensor, error) {
	if !interp.IsScalar(elem) || !tensor.Holds(elem) {
		return nil, tensor.Unsupported("has no kernel for elements of type " + elem.String())
	}
	if err := tensor.Fits(shape, c.MaxElements); err != nil {
		return nil, err
	}
	junk, result := c.Machine.Junk(elem), tensor.Zeros(elem, shape...)
	for i := range result.Len() {
		interp.SetElement(result, i, junk)
	}
	return result, nil
}
