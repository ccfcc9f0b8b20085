package llvm

import (
	"fmt"

	"github.com/passlens/passlens/core/dialect/arith"
	"github.com/passlens/passlens/core/interp"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
	"github.com/passlens/passlens/core/tensor"
)

const errRounding = tensor.Unsupported("has no kernel for any rounding but to the nearest")

func castOps() []opspec.Op {
	widens := ofWidths("a wider result", func(from, to int) bool { return from < to })
	return []opspec.Op{
		cast("sext", orWide(arith.KeepSign, true, keepBig), widens),
		cast("zext", orWide(arith.ExtendByZeros, false, keepBig), widens),
		cast("trunc", orWide(arith.KeepSign, true, keepBig)),
		cast("fpext", arith.FloatToFloat),
		cast("fptrunc", arith.FloatToFloat),
		cast("sitofp", arith.SignedToFloat),
		cast("uitofp", arith.UnsignedToFloat),
		cast("fptosi", arith.FloatToSigned),
		cast("fptoui", arith.FloatToUnsigned),
		cast("ptrtoint", wholeAddress(eachLane(resize))),
		cast("inttoptr", eachLane(resize)),
		{Name: "llvm.addrspacecast", Traits: ir.View, Eval: passOn},
		{Name: "llvm.bitcast", Verify: locally(checkBitcast), Eval: bitcast},
		{Name: "llvm.intr.experimental.constrained.fptrunc", Eval: truncateAsTold},
		{Name: "llvm.intr.experimental.constrained.fpext", Eval: arith.FloatToFloat},
	}
}

func cast(name string, eval opspec.Evaluator, checks ...opspec.Check) opspec.Op {
	return opspec.Op{Name: "llvm." + name, Verify: checks, Eval: sameLanes(eval)}
}

// sameLanes guards a cast. MLIR leaves it to LLVM to refuse one between vectors of different lengths.
func sameLanes(eval opspec.Evaluator) opspec.Evaluator {
	return opspec.Prepared(func(op *ir.Op) (opspec.Evaluator, error) {
		if from, to := op.Operand(0).Type(), op.Result(0).Type(); !ir.CompatibleShapes(from, to) {
			return nil, op.Errorf("cannot cast %s to %s", from, to)
		}
		return eval, nil
	})
}

func ofWidths(need string, holds func(from, to int) bool) opspec.Check {
	return opspec.Locally(func(op *ir.Op) error {
		switch from, to := op.Operand(0).Type(), op.Result(0).Type(); {
		case isForeign(from) || isForeign(to):
		case !ir.CompatibleShapes(from, to):
			return op.Errorf("needs one shape for its operand and result, but casts %s to %s", from, to)
		case !holds(from.Elem().Width(), to.Elem().Width()):
			return op.Errorf("needs %s, but casts %s to %s", need, from, to)
		}
		return nil
	})
}

// wholeAddress refuses to cut an address short, as a lowering for a 32-bit machine does. The bits that are lost name
// the allocation.
func wholeAddress(eval opspec.Evaluator) opspec.Evaluator {
	return func(c *opspec.Call) error {
		if width := c.Op.Result(0).Type().Elem().Width(); width < 64 && c.In[0].Bits>>32 != 0 {
			return tensor.Unsupported(fmt.Sprintf("turns an address into %d bits, but pointers have 64 here", width))
		}
		return eval(c)
	}
}

// resize casts between pointers and integers, which extends by zeros.
func resize(c *opspec.Call, i int64) value {
	from, to := laneType(c.Op.Operand(0).Type()), laneType(c.Op.Result(0).Type())
	if isWide(from) || isWide(to) {
		return intOf(to, bigOf(from, c.In[0], false))
	}
	return interp.Int(to, int64(interp.Unsigned(from, lane(c.In[0], i))))
}

func checkBitcast(op *ir.Op) error {
	from, to := op.Operand(0).Type(), op.Result(0).Type()
	switch {
	case isForeign(from.Elem()) || isForeign(to.Elem()):
	case isAggregate(from) || isAggregate(to):
		return op.Errorf("cannot cast a struct or an array")
	case IsPointer(from.Elem()) != IsPointer(to.Elem()):
		return op.Errorf("can cast a pointer only to a pointer, but casts %s to %s", from, to)
	}
	return nil
}

func bitsOf(t *ir.Type, v value) uint64 {
	if t.IsFloat() {
		return t.FloatToBits(v.Float())
	}
	return interp.Unsigned(t, v)
}

func fromBits(t *ir.Type, bits uint64) value {
	same := interp.Int(t, int64(bits))
	if t.IsFloat() {
		return interp.Float(t, t.FloatFromBits(interp.Unsigned(t, same)))
	}
	return same
}

var bitcast = opspec.Prepared(func(op *ir.Op) (opspec.Evaluator, error) {
	source, target := op.Operand(0).Type(), op.Result(0).Type()
	from, to := laneType(source), laneType(target)
	if err := checkHolds(ir.Vector(from, 1), ir.Vector(to, 1), target); err != nil {
		return nil, err
	}
	fromWidth, toWidth := int64(from.Width()), int64(to.Width())
	if laneCount(source)*fromWidth != laneCount(target)*toWidth {
		return nil, op.Errorf("cannot cast %s to %s, which has another number of bits", source, target)
	}
	return func(c *opspec.Call) error {
		c.Out[0] = fromLanes(target, func(i int64) value {
			var bits uint64
			for have := int64(0); have < toWidth; {
				at := i*toWidth + have
				bits |= bitsOf(from, lane(c.In[0], at/fromWidth)) >> (at % fromWidth) << have
				have += fromWidth - at%fromWidth
			}
			return fromBits(to, bits)
		})
		return nil
	}, nil
})

var truncateAsTold = opspec.Prepared(func(op *ir.Op) (opspec.Evaluator, error) {
	const mode = "roundingmode"
	if word := opspec.EnumWord(op.Name(), mode, op.Attr(mode)); word != "tonearest" {
		return nil, errRounding
	}
	return sameLanes(arith.FloatToFloat), nil
})
