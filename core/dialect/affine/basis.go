package affines

import (
	"fmt"

	"github.com/passlens/passlens/core/dialect/arith"
	"github.com/passlens/passlens/core/dialect/slicing"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
)

var basisDirectives = opspec.Directives{"DynamicIndexTuple": slicing.Between("(", ")")}

var delinearize = opspec.Op{
	Name:   "affine.delinearize_index",
	Custom: basisDirectives,
	Verify: opspec.Checks(opspec.Locally(checkDelinearize)),
	Eval:   withBasis(split),
}

var linearize = opspec.Op{
	Name:   "affine.linearize_index",
	Custom: basisDirectives,
	Verify: opspec.Checks(opspec.Locally(checkLinearize)),
	Eval:   withBasis(join),
}

// checkBasis allows the size of the outermost index to be left out.
func checkBasis(op *ir.Op, indexes int) error {
	if sizes := op.Attr("static_basis").Len(); indexes != sizes && indexes != sizes+1 {
		return op.Errorf("has %d indexes, so its basis needs as many sizes or one less, not %d", indexes, sizes)
	}
	return slicing.CheckList(op, "dynamic_basis", "static_basis")
}

func checkLinearize(op *ir.Op) error { return checkBasis(op, len(op.Inputs("multi_index"))) }

func checkDelinearize(op *ir.Op) error {
	for _, size := range op.Attr("static_basis").Ints() {
		if size <= 0 && size != slicing.Dynamic {
			return op.Errorf("needs a basis of positive sizes")
		}
	}
	return checkBasis(op, op.NumResults())
}

// withBasis gives compute the sizes, and the number of operands that come before those.
func withBasis(compute func(c *opspec.Call, sizes []int64, indexes int) error) opspec.Evaluator {
	return opspec.Prepared(func(op *ir.Op) (opspec.Evaluator, error) {
		basis := slicing.ListOf(op, "dynamic_basis", "static_basis")
		scratch := make([]int64, 0, len(basis.Static))
		return func(c *opspec.Call) error { return compute(c, basis.Append(scratch, c), basis.First) }, nil
	})
}

func split(c *opspec.Call, sizes []int64, _ int) error {
	rest := c.In[0].Int()
	for i := len(c.Out) - 1; i > 0; i-- {
		size := sizes[len(sizes)-len(c.Out)+i]
		if size <= 0 {
			return fmt.Errorf("has the size %d in its basis, which is not positive", size)
		}
		outer := arith.FloorDiv(rest, size)
		c.Out[i] = opspec.Value{Bits: uint64(rest - outer*size)}
		rest = outer
	}
	if len(c.Out) > 0 {
		c.Out[0] = opspec.Value{Bits: uint64(rest)}
	}
	return nil
}

func join(c *opspec.Call, sizes []int64, indexes int) error {
	sum := int64(0)
	for i, index := range c.In[:indexes] {
		if i > 0 {
			sum *= sizes[len(sizes)-indexes+i]
		}
		sum += index.Int()
	}
	c.Out[0] = opspec.Value{Bits: uint64(sum)}
	return nil
}
