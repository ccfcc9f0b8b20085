package loops

import (
	"slices"

	"github.com/passlens/passlens/core/dialect/slicing"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/pass"
)

// mixed returns the entries of a list of numbers and operands as values.
func (b builder) mixed(static []int64, dynamic []*ir.Value) []*ir.Value {
	return ir.Map(static, func(number int64) *ir.Value {
		if number != slicing.Dynamic {
			return b.index(number)
		}
		value := dynamic[0]
		dynamic = dynamic[1:]
		return value
	})
}

func forallToParallel(op *ir.Op) *ir.Op {
	b := before(op)
	var runs [][]*ir.Value
	for _, part := range []string{"LowerBound", "UpperBound", "Step"} {
		runs = append(runs, b.mixed(op.Attr("static"+part).Ints(), op.Inputs("dynamic"+part)))
	}
	loop := b.segmented(scfParallel, append(runs, nil), nil)
	loop.AddRegion().TakeBlocks(op.Region(0))
	loop.Body().Last().Erase()
	atEnd(loop.Body(), op).Op("scf.reduce", nil, nil)
	op.Erase()
	return loop
}

// lowerSerialized replaces a parallel loop by a nest of loops that carry its reductions, and lowers that.
func lowerSerialized(c *pass.Context, op *ir.Op) error {
	lowers, uppers, steps := op.Inputs("lowerBound"), op.Inputs("upperBound"), op.Inputs("step")
	b, carried := before(op), op.Inputs("initVals")
	var nest []*ir.Op
	for i, counter := range op.Body().Args() {
		loop := b.Op(scfFor, slices.Concat(ir.Values(lowers[i], uppers[i], steps[i]), carried), op.ResultTypes())
		if i > 0 {
			b.Op(scfYield, loop.Results(), nil)
		}
		body := loop.AddRegion().AddBlock(append(ir.Types(ir.Index), op.ResultTypes()...)...)
		counter.ReplaceUses(body.Arg(0))
		b, carried, nest = atEnd(body, op), body.Args()[1:], append(nest, loop)
	}
	yield, reduce := b.Op(scfYield, carried, nil), op.Body().Last()
	moveOps(op.Body(), yield)
	for i, region := range reduce.Regions() {
		combine := region.Entry()
		replaceAll(combine.Args(), ir.Values(carried[i], reduce.Operand(i)))
		moveOps(combine, yield)
		yield.SetOperand(i, combine.Last().Operand(0))
	}
	op.Replace(nest[0].Results()...)
	return lowerStructured(c, nest[0])
}
