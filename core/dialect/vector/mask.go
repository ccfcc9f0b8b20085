package vector

import (
	"slices"

	"github.com/passlens/passlens/core/dialect/array"
	"github.com/passlens/passlens/core/interp"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
	"github.com/passlens/passlens/core/syntax"
	"github.com/passlens/passlens/core/tensor"
)

const (
	maskName  = "vector.mask"
	yieldName = "vector.yield"
)

var maskOps = []opspec.Op{
	{Name: "vector.create_mask", Verify: array.Verify(verifyCreateMask), Eval: array.Eval(createMask)},
	{Name: "vector.constant_mask", Verify: array.Verify(verifyConstantMask), Eval: array.Eval(constantMask)},
	{
		Name: maskName, Format: "custom<Form>",
		Custom: opspec.Directives{"Form": syntax.Part{Parse: parseMask, Print: printMask, Fits: fitsMask}},
		Verify: array.Verify(verifyMask), Eval: array.Do(runMasked),
	},
}

func verifyCreateMask(op *ir.Op) error {
	return opspec.Exactly(max(op.Result(0).Type().Rank(), 1)).Check(op, "bounds", op.NumOperands())
}

func createMask(c *opspec.Call) *tensor.Tensor { return corner(c, array.Ints(c, "operands")) }

func verifyConstantMask(op *ir.Op) error {
	t, bounds := op.Result(0).Type(), op.Attr("mask_dim_sizes").Ints()
	if err := opspec.Exactly(max(t.Rank(), 1)).Check(op, "bounds", len(bounds)); err != nil {
		return err
	}
	for axis, bound := range bounds {
		if bound < 0 || bound > max(t.Dim(axis), 1) {
			return op.Errorf("has the bound %d, which is outside dimension %d of %s", bound, axis, t)
		}
	}
	return nil
}

func constantMask(c *opspec.Call) *tensor.Tensor {
	return corner(c, c.Op.Attr("mask_dim_sizes").Ints())
}

// corner is true where each index is below its bound.
func corner(c *opspec.Call, bounds []int64) *tensor.Tensor {
	return array.Generate(c, ir.I1, array.Out(c).Shape(), func(point []int64) opspec.Value {
		isBelow := func(index, bound int64) bool { return index < bound }
		return interp.Bool(bounds[0] > 0 && slices.EqualFunc(point, bounds[:len(point)], isBelow))
	})
}

func parseMask(p *syntax.Parser, d *syntax.Draft) {
	d.Operands = p.Operands()
	region := p.Region(d)
	p.AttrDict(d)
	p.Expect(":")
	d.OperandTypes = ir.Types(p.Type())
	d.Types = ir.Types()
	if p.Accept("->") {
		d.Types = p.ResultTypes()
	}
	if len(d.Operands) == 2 && len(d.Types) > 0 {
		d.OperandTypes = append(d.OperandTypes, d.Types[0])
	}
	var results []*ir.Value
	if body := region.Entry(); body != nil && body.Len() == 1 {
		results = body.First().Results()
	}
	p.Terminate(d, region, yieldName, results...)
}

func fitsMask(op *ir.Op) bool { return op.Body() != nil && verifyMaskBody(op) == nil }

func printMask(p *syntax.Printer, op *ir.Op) {
	p.Text(" ").Values(op.Operands()).Text(" { ").Unnamed(op.Body().First()).Text(" }")
	p.AttrDict(op.Attrs()).Text(" : ").Type(op.Operand(0).Type())
	if op.NumResults() > 0 {
		p.Text(" -> ").Types(op.ResultTypes())
	}
}

func verifyMaskBody(op *ir.Op) error {
	body := op.Body()
	if body == nil || body.Len() > 2 || !body.Last().Is(yieldName) {
		return op.Errorf("needs a body of at most one op and a '%s'", yieldName)
	}
	if body.Len() == 2 && !slices.Equal(body.Last().Operands(), body.First().Results()) {
		return op.Errorf("needs to yield the results of the op that it masks")
	}
	return nil
}

func verifyMask(op *ir.Op) error {
	if err := verifyMaskBody(op); err != nil {
		return err
	}
	masked, yielded := op.Body().First(), op.Body().Last().OperandTypes()
	if slices.Contains(yielded, ir.Unknown) {
		return nil
	}
	if err := opspec.SameTypes(op, "results", op.ResultTypes(), "the yielded values", yielded); err != nil {
		return err
	}
	if !masked.Def().Known || masked.Is(yieldName) || slices.Contains(masked.OperandTypes(), ir.Unknown) {
		return nil
	}
	if masked.Dialect() != op.Dialect() || masked.Is(maskName) {
		return op.Errorf("cannot mask '%s'", masked.Name())
	}
	// The op inside may not have been checked yet. None of this dialect needs symbols for that.
	if err := opspec.Conforms(nil, masked); err != nil {
		return err
	}
	shape, isMaskable := lanesOf(masked)
	if !isMaskable {
		return op.Errorf("cannot mask '%s'", masked.Name())
	}
	return array.Has(op, "its mask", op.Operand(0).Type(), ir.I1, shape)
}

// lanesOf returns the shape of the mask that an op takes.
func lanesOf(op *ir.Op) ([]int64, bool) {
	switch op.Name() {
	case "vector.reduction", "vector.multi_reduction":
		return op.Operand(0).Type().Shape(), true
	case "vector.outerproduct", "vector.gather":
		return op.Result(0).Type().Shape(), true
	case "vector.contract":
		_, lengths := loopsOf(op)
		return lengths, true
	case readName, writeName:
		return maskType(transferred(op), op.Attr(permutationAttr).AffineMap()).Shape(), true
	}
	return nil, false
}

// lanes says which lanes of an op are on. The zero value allows all.
type lanes struct {
	mask *tensor.Tensor
	// passthru, if not nil, is what the others give.
	passthru *tensor.Tensor
}

func (l lanes) allows(at int64) bool { return l.mask == nil || l.mask.Int(at) != 0 }

// maskAround returns the lanes of the vector.mask that holds the running op, if one does.
func maskAround(c *opspec.Call) lanes {
	if !c.Op.Parent().Is(maskName) {
		return lanes{}
	}
	return *array.Shared[lanes](c, maskName)
}

func runMasked(c *opspec.Call) {
	l := lanes{mask: array.Input(c, "mask")}
	if given := c.Inputs("passthru"); len(given) > 0 {
		l.passthru = array.Tensor(given[0])
	}
	*array.Shared[lanes](c, maskName) = l
	array.Need(c.Give(c.Machine.Region(c.Op.Region(0), nil)))
}
