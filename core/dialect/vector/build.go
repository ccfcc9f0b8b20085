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

var buildOps = []opspec.Op{
	{Name: "vector.splat", Eval: array.Eval(broadcast)},
	{Name: "vector.broadcast", Verify: array.Verify(array.SameElements, verifyBroadcast), Eval: array.Eval(broadcast)},
	{Name: "vector.step", Eval: array.Eval(step)},
	{
		Name: "vector.from_elements", Operands: opspec.Named("elements...: =elem(dest)"),
		Verify: array.Verify(verifyFromElements), Eval: array.Eval(fromElements),
	},
	{
		Name:   "vector.to_elements",
		Format: "$source attr-dict `:` type($source) custom<Elements>",
		Custom: opspec.Directives{"Elements": syntax.Implied(implyElements)},
		Verify: array.Verify(verifyToElements), Eval: array.Do(toElements),
	},
	{Name: "vector.vscale", NameResult: array.Named("vscale"), Eval: func(*opspec.Call) error { return errScalable }},
}

func verifyBroadcast(op *ir.Op) error {
	from, to := op.Operand(0).Type(), op.Result(0).Type()
	stretches := func(size, target int64) bool { return size == target || size == 1 }
	extra := to.Rank() - len(from.Shape())
	if extra < 0 || !slices.EqualFunc(from.Shape(), to.Shape()[extra:], stretches) {
		return op.Errorf("cannot broadcast %s to %s", from, to)
	}
	return nil
}

func broadcast(c *opspec.Call) *tensor.Tensor {
	return c.Broadcast(operand(c, 0), array.Out(c).Shape())
}

// operand returns a vector, or a scalar as one of rank 0.
func operand(c *opspec.Call, i int) *tensor.Tensor {
	if c.In[i].Object == nil {
		return array.Splat(c, c.Op.Operand(i).Type(), nil, c.In[i])
	}
	return array.Tensor(c.In[i])
}

// give sets a result that is a vector or a scalar.
func give(c *opspec.Call, result *tensor.Tensor) { c.Out[0] = interp.ValueOf(array.Out(c), result) }

func step(c *opspec.Call) *tensor.Tensor {
	return array.Generate(c, ir.Index, array.Out(c).Shape(), func(point []int64) opspec.Value {
		return interp.Int(ir.Index, point[0])
	})
}

func verifyFromElements(op *ir.Op) error {
	return opspec.Exactly(int(op.Result(0).Type().NumElements())).Check(op, "elements", op.NumOperands())
}

func fromElements(c *opspec.Call) *tensor.Tensor { return array.Listing(c, array.Out(c), c.In) }

func implyElements(p *syntax.Parser, d *syntax.Draft) {
	source := d.TypesOf("source")[0]
	if !source.IsVector() || tensor.Fits(source.Shape(), syntax.MaxOps) != nil {
		p.Reject(d, "cannot list the elements of %s", source)
	}
	d.SetTypes("elements", slices.Repeat(ir.Types(source.Elem()), int(source.NumElements()))...)
}

func verifyToElements(op *ir.Op) error {
	source := op.Operand(0).Type()
	isOther := func(t *ir.Type) bool { return t != source.Elem() }
	if int64(op.NumResults()) != source.NumElements() || slices.ContainsFunc(op.ResultTypes(), isOther) {
		return op.Errorf("needs a result for each element of %s", source)
	}
	return nil
}

func toElements(c *opspec.Call) {
	source := array.Input(c, "source")
	for i := range c.Out {
		c.Out[i] = interp.ElementOf(source, int64(i))
	}
}
