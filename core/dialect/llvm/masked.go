package llvm

import (
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
)

// addressing gives the address of one element of a vector, from the op's pointers and the number of active elements
// before it.
type addressing func(pointers value, i, active, size int64) uint64

func adjacent(base value, i, _, size int64) uint64    { return base.Bits + uint64(i*size) }
func packed(base value, _, active, size int64) uint64 { return base.Bits + uint64(active*size) }
func scattered(pointers value, i, _, _ int64) uint64  { return lane(pointers, i).Bits }

func maskedOps() []opspec.Op {
	const prefix = "llvm.intr.masked."
	reads, writes := onOperand(0, opspec.Reads), onOperand(1, opspec.Writes)
	return []opspec.Op{
		{Name: prefix + "load", OperandEffects: reads, Eval: maskedLoad(adjacent)},
		{Name: prefix + "expandload", OperandEffects: reads, Eval: maskedLoad(packed)},
		{Name: prefix + "gather", OperandEffects: reads, Eval: maskedLoad(scattered)},
		{Name: prefix + "store", OperandEffects: writes, Eval: maskedStore(adjacent)},
		{Name: prefix + "compressstore", OperandEffects: writes, Eval: maskedStore(packed)},
		{Name: prefix + "scatter", OperandEffects: writes, Eval: maskedStore(scattered)},
	}
}

func onOperand(pointer int, effects opspec.Effects) func(*ir.Op, int) opspec.Effects {
	return func(_ *ir.Op, operand int) opspec.Effects {
		if operand == pointer {
			return effects
		}
		return 0
	}
}

// laneLayout returns that of the elements of an op's data, once all its vectors are known to be as long as those.
func laneLayout(op *ir.Op, data *ir.Type) (*layout, error) {
	for _, t := range op.OperandTypes() {
		if err := checkLanes(t, laneCount(data)); t.IsVector() && err != nil {
			return nil, err
		}
	}
	if err := checkHolds(data); err != nil {
		return nil, err
	}
	return layoutOf(data.Elem())
}

// maskedLoad is for the operands pointers, mask, and perhaps the values of the elements that are off.
func maskedLoad(at addressing) opspec.Evaluator {
	return opspec.Prepared(func(op *ir.Op) (opspec.Evaluator, error) {
		t := op.Result(0).Type()
		l, err := laneLayout(op, t)
		return func(c *opspec.Call) (err error) {
			active := int64(0)
			c.Out[0] = fromLanes(t, func(i int64) (element value) {
				switch {
				case lane(c.In[1], i).Bits != 0 && err == nil:
					element, err = l.load(c, at(c.In[0], i, active, l.size))
					active++
				case len(c.In) > 2:
					element = lane(c.In[2], i)
				}
				return element
			})
			return err
		}, err
	})
}

// maskedStore is for the operands value, pointers and mask.
func maskedStore(at addressing) opspec.Evaluator {
	return opspec.Prepared(func(op *ir.Op) (opspec.Evaluator, error) {
		t := op.Operand(0).Type()
		l, err := laneLayout(op, t)
		return func(c *opspec.Call) error {
			active := int64(0)
			for i := range laneCount(t) {
				if lane(c.In[2], i).Bits == 0 {
					continue
				}
				if err := l.store(c, at(c.In[1], i, active, l.size), lane(c.In[0], i)); err != nil {
					return err
				}
				active++
			}
			return nil
		}, err
	})
}
