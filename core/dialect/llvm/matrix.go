package llvm

import (
	"cmp"
	"errors"

	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
)

// matrixOps work on vectors that hold a matrix column by column.
func matrixOps() []opspec.Op {
	const prefix = "llvm.intr.matrix."
	return []opspec.Op{
		{Name: prefix + "multiply", Eval: opspec.Prepared(prepareProduct)},
		{Name: prefix + "transpose", Eval: opspec.Prepared(prepareTranspose)},
		{Name: prefix + "column.major.load", OperandEffects: onOperand(0, opspec.Reads), Eval: checked(loadMatrix)},
		{Name: prefix + "column.major.store", OperandEffects: onOperand(1, opspec.Writes), Eval: storeMatrix},
	}
}

func checkMatrix(t *ir.Type, rows, columns int64) error {
	if rows <= 0 || columns <= 0 {
		return errors.New("needs at least one row and one column")
	}
	return checkLanes(t, rows*columns)
}

func prepareProduct(op *ir.Op) (opspec.Evaluator, error) {
	rows, inner, columns := op.Attr("lhs_rows").Int(), op.Attr("lhs_columns").Int(), op.Attr("rhs_columns").Int()
	t := op.Result(0).Type()
	plus, times := add, mul
	if t.Elem().IsFloat() {
		plus, times = fadd, fmul
	}
	eval := eachLane(func(c *opspec.Call, i int64) (sum value) {
		for k := range inner {
			left, right := lane(c.In[0], k*rows+i%rows), lane(c.In[1], i/rows*inner+k)
			sum = combine(plus, t.Elem(), sum, combine(times, t.Elem(), left, right))
		}
		return sum
	})
	return eval, cmp.Or(
		checkMatrix(op.Operand(0).Type(), rows, inner), checkMatrix(op.Operand(1).Type(), inner, columns),
		checkMatrix(t, rows, columns),
	)
}

func prepareTranspose(op *ir.Op) (opspec.Evaluator, error) {
	rows, columns := op.Attr("rows").Int(), op.Attr("columns").Int()
	eval := eachLane(func(c *opspec.Call, i int64) value { return lane(c.In[0], i%columns*rows+i/columns) })
	from, to := op.Operand(0).Type(), op.Result(0).Type()
	return eval, cmp.Or(checkMatrix(from, rows, columns), checkMatrix(to, rows, columns))
}

// placeMatrix returns the layout of a matrix's elements, and a function that gives their addresses.
func placeMatrix(c *opspec.Call, t *ir.Type) (*layout, func(i int64) uint64, error) {
	rows := c.Op.Attr("rows").Int()
	if err := checkMatrix(t, rows, c.Op.Attr("columns").Int()); err != nil {
		return nil, nil, err
	}
	l, err := layoutOf(t.Elem())
	base, stride := c.Input("data").Int(), c.Input("stride").Int()
	return l, func(i int64) uint64 { return uint64(base + (i/rows*stride+i%rows)*l.size) }, err
}

func loadMatrix(c *opspec.Call) error {
	t := c.Op.Result(0).Type()
	l, addressOf, err := placeMatrix(c, t)
	c.Out[0] = fromLanes(t, func(i int64) (element value) {
		if err == nil {
			element, err = l.load(c, addressOf(i))
		}
		return element
	})
	return err
}

func storeMatrix(c *opspec.Call) error {
	t := c.Op.Input("matrix").Type()
	l, addressOf, err := placeMatrix(c, t)
	for i := int64(0); i < laneCount(t) && err == nil; i++ {
		err = l.store(c, addressOf(i), lane(c.In[0], i))
	}
	return err
}
