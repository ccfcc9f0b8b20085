package llvm

import (
	"math/big"

	"github.com/passlens/passlens/core/interp"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
)

// exact is an operation that is computed without bounds, on operands that are read as signed or as unsigned.
type exact struct {
	signed  bool
	compute bigFunc
}

func overflowOps() (ops []opspec.Op) {
	for prefix, signed := range map[string]bool{"intr.s": true, "intr.u": false} {
		sum, difference := exact{signed, (*big.Int).Add}, exact{signed, (*big.Int).Sub}
		ops = append(ops,
			sum.reporting(prefix+"add.with.overflow"),
			difference.reporting(prefix+"sub.with.overflow"),
			exact{signed, (*big.Int).Mul}.reporting(prefix+"mul.with.overflow"),
			sum.saturating(prefix+"add.sat"),
			difference.saturating(prefix+"sub.sat"),
			exact{signed, shifting((*big.Int).Lsh)}.saturating(prefix+"shl.sat"),
		)
	}
	return ops
}

// apply returns the wrapped result, and on which side of the type's range the exact one lies: -1, 0 or 1.
func (e exact) apply(t *ir.Type, a, b value) (wrapped value, side int) {
	result := e.compute(new(big.Int), bigOf(t, a, e.signed), bigOf(t, b, e.signed))
	wrapped = intOf(t, result)
	return wrapped, result.Cmp(bigOf(t, wrapped, e.signed))
}

func (e exact) saturating(name string) opspec.Op {
	return elementwise(name, func(_ *ir.Op, t interp.Types, in, out []value) error {
		least := int64(0)
		if e.signed {
			least = -1 << (t.In.Width() - 1)
		}
		wrapped, side := e.apply(t.In, in[0], in[1])
		out[0] = [...]value{interp.Int(t.In, least), wrapped, interp.Int(t.In, ^least)}[side+1]
		return nil
	})
}

// reporting is an op that gives a struct of the result and whether it overflowed.
func (e exact) reporting(name string) opspec.Op {
	eval := func(c *opspec.Call) error {
		t, pair := c.Op.Operand(0).Type(), c.Op.Result(0).Type()
		if memberCount(pair) != 2 || memberType(pair, 0) != t || memberType(pair, 1) != t.WithElem(ir.I1) {
			return c.Op.Errorf("needs a struct of %s and its flags as its result", t)
		}
		overflows := make([]bool, laneCount(t))
		result := fromLanes(t, func(i int64) value {
			wrapped, side := e.apply(t.Elem(), lane(c.In[0], i), lane(c.In[1], i))
			overflows[i] = side != 0
			return wrapped
		})
		flags := fromLanes(t.WithElem(ir.I1), func(i int64) value { return interp.Bool(overflows[i]) })
		c.Out[0] = aggregateOf(pair, result, flags)
		return nil
	}
	return opspec.Op{Name: "llvm." + name, Eval: checked(eval)}
}
