package memref

import (
	"errors"
	"fmt"

	"github.com/passlens/passlens/core/affine"
	"github.com/passlens/passlens/core/interp"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
	"github.com/passlens/passlens/core/tensor"
)

var errNoBuffer = errors.New("gets a memref that refers to no memory")

// BufferIn returns what the value of a memref holds.
func BufferIn(v opspec.Value) (*interp.Buffer, error) {
	b, isBuffer := v.Object.(*interp.Buffer)
	if !isBuffer {
		return nil, errNoBuffer
	}
	return b, nil
}

// OnBuffer makes the evaluator of an op whose first operand is a memref.
func OnBuffer(eval func(c *opspec.Call, b *interp.Buffer) error) opspec.Evaluator {
	return func(c *opspec.Call) error {
		b, err := BufferIn(c.In[0])
		if err != nil {
			return err
		}
		return eval(c, b)
	}
}

// DoNothing is the evaluator of an op that only hints.
func DoNothing(*opspec.Call) error { return nil }

// Fill stores the value of a tensor or a vector in a buffer of its shape.
func Fill(b *interp.Buffer, v opspec.Value) error {
	contents, isTensor := v.Object.(*tensor.Tensor)
	if !isTensor {
		return tensor.Unsupported("has no kernel for a value that is no tensor")
	}
	return b.Fill(contents)
}

// Sizes returns the shape of a type, with some values for its dynamic dimensions.
func Sizes(t *ir.Type, dynamic []opspec.Value) []int64 {
	return ir.Map(t.Shape(), func(size int64) int64 {
		if size == ir.Dynamic {
			size, dynamic = dynamic[0].Int(), dynamic[1:]
		}
		return size
	})
}

// New returns new memory for a memref type, with these sizes. Where its layout leaves them open, or has no strides,
// the elements lie in order.
func New(c *opspec.Call, life interp.Life, t *ir.Type, sizes []int64) (*interp.Buffer, error) {
	space := interp.SpaceOf(c)
	offset, strides, isStrided := t.Strides()
	if t.Layout() == nil || !isStrided {
		return space.NewBuffer(life, t.Elem(), sizes)
	}
	if err := tensor.Fits(sizes, c.MaxElements); err != nil {
		return nil, err
	}
	if offset == ir.DynamicIndex {
		offset = 0
	}
	reach := int64(1)
	for axis := len(sizes) - 1; axis >= 0; axis-- {
		if strides[axis] == ir.DynamicIndex {
			strides[axis] = reach
		}
		if max(offset, strides[axis], reach) > c.MaxElements {
			return nil, tensor.Unsupported(fmt.Sprintf("has a layout beyond the budget of %d elements", c.MaxElements))
		}
		reach += max(sizes[axis]-1, 0) * max(strides[axis], 0)
	}
	whole, err := space.NewBuffer(life, t.Elem(), []int64{offset + reach})
	if err != nil {
		return nil, err
	}
	return whole.View(offset, sizes, strides), nil
}

// withSymbols returns a memref type whose layout has numbers in the place of its symbols.
func withSymbols(t *ir.Type, symbols []opspec.Value) *ir.Type {
	if len(symbols) == 0 {
		return t
	}
	if t.Layout().Kind() == ir.AffineMapAttr {
		m := t.Layout().AffineMap()
		numbers := ir.Map(symbols, func(v opspec.Value) *affine.Expr { return affine.Const(v.Int()) })
		results := ir.Map(m.Results, func(e *affine.Expr) *affine.Expr { return e.Replace(nil, numbers) })
		return ir.MemRef(t.Elem(), t.Shape(), ir.AffineMap(affine.Map{Dims: m.Dims, Results: results}), nil)
	}
	offset, strides := t.Layout().Strides()
	known := ir.Map(append([]int64{offset}, strides...), func(entry int64) int64 {
		if entry == ir.DynamicIndex {
			entry, symbols = symbols[0].Int(), symbols[1:]
		}
		return entry
	})
	return ir.MemRef(t.Elem(), t.Shape(), ir.Strided(known[0], known[1:]), nil)
}
