package affines

import (
	"slices"

	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
)

var (
	applyOp = ofMap("affine.apply", opspec.Exactly(1), slices.Min)
	minOp   = ofMap("affine.min", opspec.AtLeast(1), slices.Min)
	maxOp   = ofMap("affine.max", opspec.AtLeast(1), slices.Max)
)

// ofMap is an op that picks one of the results of a map.
func ofMap(name string, results opspec.Count, pick func([]int64) int64) opspec.Op {
	check := func(op *ir.Op) error {
		a := appliedIn(op, "map", "inputs")
		if err := a.checkCount(op); err != nil {
			return err
		}
		return results.Check(op, "results in its map", len(a.Results))
	}
	prepare := func(op *ir.Op) (opspec.Evaluator, error) {
		f := formulaOf(op, "map", "inputs")
		return func(c *opspec.Call) error {
			values, err := f.in(c)
			if err == nil {
				c.Out[0] = opspec.Value{Bits: uint64(pick(values))}
			}
			return err
		}, nil
	}
	return opspec.Op{
		Name:     name,
		Operands: opspec.Named("inputs...: index"),
		Format:   "custom<Applied>($map, $inputs) attr-dict",
		Custom:   opspec.Directives{"Applied": appliedPart(ir.AffineMapAttr)},
		Verify:   opspec.Checks(opspec.Locally(check)),
		Eval:     opspec.Prepared(prepare),
	}
}
