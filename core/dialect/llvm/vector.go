package llvm

import (
	"fmt"

	"github.com/passlens/passlens/core/interp"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
	"github.com/passlens/passlens/core/syntax"
	"github.com/passlens/passlens/core/tensor"
)

const maskAttr = "mask"

func vectorOps() []opspec.Op {
	ops := []opspec.Op{
		{Name: "llvm.extractelement", Eval: extractElement},
		{Name: "llvm.insertelement", Eval: insertElement},
		{
			Name:   "llvm.shufflevector",
			Custom: opspec.Directives{"ShuffleType": syntax.PartOf(shuffleType)},
			Eval:   opspec.Prepared(prepareShuffle),
		},
		{Name: "llvm.intr.stepvector", Eval: eachLane(laneNumber)},
		{Name: "llvm.intr.get.active.lane.mask", Eval: eachLane(isActive)},
		{Name: "llvm.intr.vector.extract", Verify: locally(checkPart("res", "srcvec")), Eval: eachLane(laneOfPart)},
		{Name: "llvm.intr.vector.insert", Verify: locally(checkPart("srcvec", "res")), Eval: eachLane(laneWithPart)},
		{Name: "llvm.intr.vector.interleave2", Eval: interleave},
		{Name: "llvm.intr.vector.deinterleave2", Eval: checked(deinterleave)},
	}
	reductions := map[string]interp.ScalarFunc{
		"add": add, "mul": mul, "and": and, "or": or, "xor": xor,
		"smax": smax, "smin": smin, "umax": umax, "umin": umin,
		"fadd": fadd, "fmul": fmul, "fmax": maxnum, "fmin": minnum, "fmaximum": maximum, "fminimum": minimum,
	}
	for name, f := range reductions {
		ops = append(ops, opspec.Op{Name: "llvm.intr.vector.reduce." + name, Eval: reducing(f)})
		if name != "fmaximum" && name != "fminimum" {
			ops = append(ops, opspec.Op{Name: "llvm.intr.vp.reduce." + name, Eval: reducingActive(f)})
		}
	}
	return ops
}

// vectorAt returns the vector that is an op's first operand, if it has an element at a position.
func vectorAt(c *opspec.Call, position value) (*tensor.Tensor, error) {
	vector, isVector := c.In[0].Object.(*tensor.Tensor)
	switch {
	case !isVector:
		return nil, fmt.Errorf("gets something that is no %s", c.Op.Operand(0).Type())
	case position.Bits >= uint64(vector.Len()):
		return nil, fmt.Errorf("is out of bounds: index %d in a vector of %d", position.Int(), vector.Len())
	}
	return vector, nil
}

func extractElement(c *opspec.Call) error {
	vector, err := vectorAt(c, c.In[1])
	if err == nil {
		c.Out[0] = interp.ElementOf(vector, c.In[1].Int())
	}
	return err
}

func insertElement(c *opspec.Call) error {
	vector, err := vectorAt(c, c.In[2])
	if err == nil {
		vector = vector.Clone()
		interp.SetElement(vector, c.In[2].Int(), c.In[1])
		c.Out[0] = value{Object: vector}
	}
	return err
}

func shuffleType(...string) syntax.Part {
	return syntax.Implied(func(p *syntax.Parser, d *syntax.Draft) {
		t := d.TypesOf("v1")[0]
		if !t.IsVector() || t.Rank() != 1 {
			p.Reject(d, "shuffles vectors of one dimension, not %s", t)
		}
		length := int64(d.Attrs.Get(maskAttr).Len())
		d.SetTypes("res", ir.ScalableVector(t.Elem(), []int64{length}, t.Scalable()))
	})
}

// prepareShuffle gives zero where the mask asks for poison.
func prepareShuffle(op *ir.Op) (opspec.Evaluator, error) {
	mask, length := op.Attr(maskAttr).Ints(), laneCount(op.Operand(0).Type())
	for _, from := range mask {
		if from >= 2*length {
			return nil, fmt.Errorf("is out of bounds: index %d in two vectors of %d", from, length)
		}
	}
	return eachLane(func(c *opspec.Call, i int64) value {
		if mask[i] < 0 {
			return value{}
		}
		return lane(c.In[mask[i]/length], mask[i]%length)
	}), checkLanes(op.Result(0).Type(), int64(len(mask)))
}

func checkLanes(t *ir.Type, want int64) error {
	if laneCount(t) != want {
		return fmt.Errorf("needs %d elements where it has %s", want, t)
	}
	return nil
}

func laneNumber(c *opspec.Call, i int64) value { return interp.Int(c.Op.Result(0).Type().Elem(), i) }

func isActive(c *opspec.Call, i int64) value {
	t := c.Op.Operand(0).Type()
	base, limit := interp.Unsigned(t, c.In[0]), interp.Unsigned(t, c.In[1])
	return interp.Bool(base < limit && uint64(i) < limit-base)
}

func checkPart(part, whole string) func(*ir.Op) error {
	return func(op *ir.Op) error {
		small, large := opspec.TypeNamed(op, part), opspec.TypeNamed(op, whole)
		if ir.TypesDiffer(small.Elem(), large.Elem()) {
			return op.Errorf("needs one element type, but has %s and %s", small, large)
		}
		return nil
	}
}

// laneOfPart gives zero for the poison beyond the vector's end.
func laneOfPart(c *opspec.Call, i int64) value {
	at := c.Op.Attr("pos").Int() + i
	if at < 0 || at >= laneCount(c.Op.Operand(0).Type()) {
		return value{}
	}
	return lane(c.In[0], at)
}

func laneWithPart(c *opspec.Call, i int64) value {
	at := i - c.Op.Attr("pos").Int()
	if at < 0 || at >= laneCount(c.Op.Input("srcvec").Type()) {
		return lane(c.Input("dstvec"), i)
	}
	return lane(c.Input("srcvec"), at)
}

var interleave = opspec.Prepared(func(op *ir.Op) (opspec.Evaluator, error) {
	eval := eachLane(func(c *opspec.Call, i int64) value { return lane(c.In[i%2], i/2) })
	return eval, checkLanes(op.Result(0).Type(), 2*laneCount(op.Operand(0).Type()))
})

func deinterleave(c *opspec.Call) error {
	pair := c.Op.Result(0).Type()
	half := ir.Vector(c.Op.Operand(0).Type().Elem(), laneCount(c.Op.Operand(0).Type())/2)
	if pair != structOf("", false, half, half) {
		return fmt.Errorf("needs a struct of two %s as its result", half)
	}
	even := fromLanes(half, func(i int64) value { return lane(c.In[0], 2*i) })
	odd := fromLanes(half, func(i int64) value { return lane(c.In[0], 2*i+1) })
	c.Out[0] = aggregateOf(pair, even, odd)
	return nil
}

// reducing combines the elements of the last operand in their order, after the start value if there is one.
func reducing(f interp.ScalarFunc) opspec.Evaluator {
	return checked(func(c *opspec.Call) error {
		last := len(c.In) - 1
		t := c.Op.Operand(last).Type()
		result := lane(c.In[0], 0)
		for i := int64(1 - last); i < laneCount(t); i++ {
			result = combine(f, t.Elem(), result, lane(c.In[last], i))
		}
		c.Out[0] = result
		return nil
	})
}

// reducingActive is reducing from a start, for the lanes that are on in a mask and come before some length.
func reducingActive(f interp.ScalarFunc) opspec.Evaluator {
	return checked(func(c *opspec.Call) error {
		result, vector, mask, length := c.In[0], c.In[1], c.In[2], c.In[3]
		t := c.Op.Operand(1).Type()
		for i := range min(laneCount(t), int64(interp.Unsigned(ir.I32, length))) {
			if lane(mask, i).Bits != 0 {
				result = combine(f, t.Elem(), result, lane(vector, i))
			}
		}
		c.Out[0] = result
		return nil
	})
}
