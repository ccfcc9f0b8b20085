package generic

import (
	"fmt"

	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
	"github.com/passlens/passlens/core/pass"
)

var LoopInvariantCodeMotion = pass.Pass{
	Name: "loop-invariant-code-motion", Class: "LoopInvariantCodeMotion", On: pass.Any, Run: hoistInvariants,
	Summary: "Move what every turn computes alike out of the loop",
	Doc: `An op leaves its loop if all its operands come from outside, it touches no memory, and it cannot fail. The
		last matters because a loop may run no turn at all, while the moved op always runs. Inner loops go first, so
		an op can rise through a whole nest.`,
	Example: `
func.func @main(%n: index, %a: f32, %b: f32, %out: memref<?xf32>) {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  scf.for %i = %zero to %n step %one {
    %scale = arith.mulf %a, %b : f32
    %x = memref.load %out[%i] : memref<?xf32>
    %y = arith.mulf %x, %scale : f32
    memref.store %y, %out[%i] : memref<?xf32>
  }
  return
}`,
}

const hoist = "hoist out of the loop"

type hoister struct {
	*pass.Context
	// anchors has, for each op that stays in the loop at hand, what keeps it or the op that it depends on there.
	anchors map[*ir.Op]string
}

func hoistInvariants(c *pass.Context, root *ir.Op) error {
	c.Otherwise(root, hoist, "it does not stand directly in the body of a loop")
	for loop := range root.WalkPost() {
		if loop == root || !loop.Has(ir.Loop) || loop.Has(ir.IsolatedFromAbove) {
			continue
		}
		h := &hoister{c, map[*ir.Op]string{}}
		for _, region := range loop.Regions() {
			for _, block := range region.Blocks() {
				for op := range block.Ops() {
					h.try(op, loop)
				}
			}
		}
	}
	return nil
}

func (h *hoister) try(op, loop *ir.Op) {
	if op.Has(ir.Terminator) {
		h.Decline(op, hoist, "it ends the body of the loop")
		return
	}
	if user, index := firstVarying(op); user != nil {
		if h.OnDecline != nil {
			h.explainVarying(op, user, index)
		}
		return
	}
	if culprit, danger := dangerOf(op); culprit != nil {
		if culprit != op {
			danger = "holds " + culprit.Name() + ", which " + danger
		}
		h.anchors[op] = op.Name() + ", which " + danger
		h.Decline(op, hoist, "its operands do not vary, but it %s", danger)
		return
	}
	h.Rewrite(hoist, op, loop)
	op.MoveBefore(loop)
}

// firstVarying returns the first use, by op or inside it, of a value that the loop around op defines.
func firstVarying(op *ir.Op) (user *ir.Op, index int) {
	body := op.Block().Region()
	for inner := range op.Walk() {
		for i := range inner.NumOperands() {
			if inner.Operand(i).Block().Region() == body {
				return inner, i
			}
		}
	}
	return nil, 0
}

func (h *hoister) explainVarying(op, user *ir.Op, index int) {
	operand := user.Operand(index)
	source := describe(operand)
	h.anchors[op] = source
	if anchor := h.anchors[operand.Def()]; anchor != "" {
		h.anchors[op] = anchor
		source += ", which stays in the loop because of " + anchor
	}
	which := fmt.Sprintf("operand #%d", index)
	if slot := opspec.SlotOf(user, index); slot != nil && slot.Name != "" {
		which += " (" + slot.Name + ")"
	}
	if user != op {
		which += " of the " + user.Name() + " inside it"
	}
	h.Decline(op, hoist, "%s varies: it is %s", which, source)
}

// dangerOf returns the op, op itself or one inside it, that makes it unsafe to run op once and ahead of its loop.
func dangerOf(op *ir.Op) (culprit *ir.Op, danger string) {
	switch effects := opspec.EffectsOf(op); {
	case effects&opspec.Unknown != 0:
		return op, "may have any effect"
	case effects&(opspec.Writes|opspec.Frees) != 0:
		return op, "changes memory, and must do so in each turn"
	case effects&opspec.Allocates != 0:
		return op, "allocates new memory in each turn"
	case effects != 0:
		return op, "reads memory, and this pass does not prove that no turn writes there"
	}
	culprit, trap := opspec.WhyNotSpeculate(op)
	return culprit, trap + ", and the loop may run no turn"
}
