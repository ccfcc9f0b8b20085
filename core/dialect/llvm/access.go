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

const (
	orderingAttr = "ordering"
	volatileAttr = "volatile_"
)

func accessOps() []opspec.Op {
	updates := through("ptr", opspec.Reads|opspec.Writes)
	return []opspec.Op{
		{
			Name: "llvm.load", OperandEffects: through("addr", opspec.Reads),
			Verify: locally(checkOrdering("release", "acq_rel")), Eval: opspec.Prepared(prepareLoad),
		},
		{
			Name: "llvm.store", OperandEffects: through("addr", opspec.Writes),
			Verify: locally(checkOrdering("acquire", "acq_rel")), Eval: opspec.Prepared(prepareStore),
		},
		{Name: "llvm.atomicrmw", OperandEffects: updates, Eval: opspec.Prepared(prepareUpdate)},
		{Name: "llvm.cmpxchg", OperandEffects: updates, Infer: inferExchange, Eval: opspec.Prepared(prepareExchange)},
		{Name: "llvm.intr.memcpy", Eval: onBytes(native.Copy)},
		{Name: "llvm.intr.memcpy.inline", Eval: onBytes(native.Copy)},
		{Name: "llvm.intr.memmove", Eval: onBytes(native.Copy)},
		{Name: "llvm.intr.memset", Eval: onBytes(native.Set)},
		{Name: "llvm.intr.memset.inline", Eval: onBytes(native.Set)},
	}
}

// through gives the effects of an op on what one operand points to. One that is volatile or atomic keeps its place
// among all others.
func through(slot string, effects opspec.Effects) func(*ir.Op, int) opspec.Effects {
	const unordered = 1
	return func(op *ir.Op, operand int) opspec.Effects {
		switch at, _ := op.InputRange(slot); {
		case operand != at:
			return 0
		case op.HasAttr(volatileAttr), op.Attr(orderingAttr).Int() > unordered:
			return opspec.Reads | opspec.Writes
		}
		return effects
	}
}

func checkOrdering(refused ...string) func(*ir.Op) error {
	return func(op *ir.Op) error {
		switch ordering := wordOf(op, orderingAttr); {
		case slices.Contains(refused, ordering):
			return op.Errorf("cannot have the ordering %s", ordering)
		case ordering != "not_atomic" && !op.HasAttr("alignment"):
			return op.Errorf("is atomic, and so needs an alignment")
		}
		return nil
	}
}

func prepareLoad(op *ir.Op) (opspec.Evaluator, error) {
	l, err := valueLayout(op.Result(0).Type())
	return func(c *opspec.Call) (err error) {
		c.Out[0], err = l.load(c, c.In[0].Bits)
		return err
	}, err
}

func prepareStore(op *ir.Op) (opspec.Evaluator, error) {
	l, err := valueLayout(op.Input("value").Type())
	return func(c *opspec.Call) error { return l.store(c, c.In[1].Bits, c.In[0]) }, err
}

func takeSecond(_ *ir.Op, _ interp.Types, in, out []value) error {
	out[0] = in[1]
	return nil
}

var updatesByKind = map[string]interp.ScalarFunc{
	"xchg": takeSecond, "add": add, "sub": sub, "_and": and, "_or": or, "_xor": xor, "max": smax, "min": smin,
	"umax": umax, "umin": umin, "fadd": fadd, "fsub": fsub, "fmax": maxnum, "fmin": minnum, "fmaximum": maximum,
	"fminimum": minimum,
}

func prepareUpdate(op *ir.Op) (opspec.Evaluator, error) {
	t, kind := op.Result(0).Type(), wordOf(op, "bin_op")
	update := updatesByKind[kind]
	if update == nil || !interp.IsScalar(laneType(t)) {
		return nil, tensor.Unsupported(fmt.Sprintf("has no kernel for %s on %s", kind, t))
	}
	l, err := valueLayout(t)
	return func(c *opspec.Call) (err error) {
		c.Out[0], err = l.load(c, c.In[0].Bits)
		if err != nil {
			return err
		}
		updated := fromLanes(t, func(i int64) value {
			return combine(update, laneType(t), lane(c.Out[0], i), lane(c.In[1], i))
		})
		return l.store(c, c.In[0].Bits, updated)
	}, err
}

// combine applies an operation that cannot fail.
func combine(f interp.ScalarFunc, t *ir.Type, a, b value) value {
	values := [...]value{a, b, {}}
	_ = f(nil, interp.Types{In: t, Out: t}, values[:2], values[2:])
	return values[2]
}

func inferExchange(op *ir.Op, _ opspec.Facts) []*ir.Type {
	return ir.Types(structOf("", false, op.Input("val").Type(), ir.I1))
}

func prepareExchange(op *ir.Op) (opspec.Evaluator, error) {
	l, err := valueLayout(op.Input("val").Type())
	pair := inferExchange(op, nil)[0]
	return func(c *opspec.Call) error {
		address := c.Input("ptr").Bits
		old, err := l.load(c, address)
		isExpected := old == c.Input("cmp")
		c.Out[0] = aggregateOf(pair, old, interp.Bool(isExpected))
		if err != nil || !isExpected {
			return err
		}
		return l.store(c, address, c.Input("val"))
	}, err
}

// onBytes evaluates an op whose length is its third operand, or else an attribute.
func onBytes(run func(space *interp.Space, to, from value, size int64) error) opspec.Evaluator {
	return func(c *opspec.Call) error {
		size := c.Op.Attr("len").Int()
		if len(c.In) > 2 {
			size = c.In[2].Int()
		}
		return run(interp.SpaceOf(c), c.In[0], c.In[1], size)
	}
}
