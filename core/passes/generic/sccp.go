package generic

import (
	"fmt"
	"slices"

	"github.com/passlens/passlens/core/analysis"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
	"github.com/passlens/passlens/core/pass"
	"github.com/passlens/passlens/core/rewrite"
)

var SCCP = pass.Pass{
	Name: "sccp", Class: "SCCP", On: pass.Any, Run: propagateConstants,
	Summary: "Find the values that are the same in every run",
	Doc: `Sparse conditional constant propagation starts from the hope that no block runs, and gives up only what it
		must: each value goes from unknown to one constant to varying. Since it follows only the branches that can be
		taken, it finds constants in loops and across calls that folding op by op cannot. It replaces those values, and
		leaves the dead branches to canonicalize.`,
	Example: `
func.func @main(%n: i32) -> i32 {
  %one = arith.constant 1 : i32
  cf.br ^loop(%one, %n : i32, i32)
^loop(%x: i32, %left: i32):
  %square = arith.muli %x, %x : i32
  %next = arith.subi %left, %x : i32
  %again = arith.cmpi sgt, %next, %one : i32
  cf.cond_br %again, ^loop(%square, %next : i32, i32), ^done
^done:
  return %square : i32
}`,
}

const useConstant = "use the constant"

type propagator struct {
	*pass.Context
	solved *analysis.Constants
	made   map[madeConstant]*ir.Value
}

type madeConstant struct {
	home    *ir.Block
	dialect string
	value   *ir.Attr
	typ     *ir.Type
}

func propagateConstants(c *pass.Context, root *ir.Op) error {
	c.Otherwise(root, useConstant, "it has no result that could be a constant")
	p := &propagator{c, analysis.PropagateConstants(root, nil), map[madeConstant]*ir.Value{}}
	if c.OnDecline != nil {
		p.explain(root)
	}
	// The order is MLIR's, on which that of the new constants depends.
	pending := pushBlocks(nil, root)
	for len(pending) > 0 {
		block := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		for op := range block.Ops() {
			if !p.replaceResults(op) {
				pending = pushBlocks(pending, op)
			}
		}
		for _, argument := range block.Args() {
			p.Rewrite(useConstant+" for an argument", block.Parent())
			p.replace(argument, block.Parent())
		}
	}
	return nil
}

func pushBlocks(pending []*ir.Block, op *ir.Op) []*ir.Block {
	for _, region := range op.Regions() {
		for _, block := range slices.Backward(region.Blocks()) {
			pending = append(pending, block)
		}
	}
	return pending
}

// replaceResults reports whether op is gone.
func (p *propagator) replaceResults(op *ir.Op) bool {
	if opspec.IsConstant(op) {
		p.Rewrite("gather constants", op)
	} else {
		p.Rewrite(useConstant, op)
	}
	replacedAll := op.NumResults() > 0
	for _, result := range op.Results() {
		replacedAll = p.replace(result, op) && replacedAll
	}
	if replacedAll && opspec.RemovableIfUnused(op) {
		op.Erase()
	}
	return op.Erased()
}

func (p *propagator) replace(v *ir.Value, origin *ir.Op) bool {
	lattice := p.solved.Of(v)
	if lattice.Level != analysis.Constant {
		return false
	}
	key := madeConstant{rewrite.ConstantHome(v.Block()), lattice.Dialect, lattice.Value, v.Type()}
	if p.made[key] == nil {
		p.made[key] = p.materialize(key, origin)
	}
	if p.made[key] == nil {
		return p.Decline(origin, useConstant, "the %s dialect has no constant op for %s", key.dialect, v.Type())
	}
	v.ReplaceUses(p.made[key])
	return true
}

// materialize shares a constant among the dialects that make it with the same op.
func (p *propagator) materialize(key madeConstant, origin *ir.Op) *ir.Value {
	constant := opspec.Materialize(key.dialect, ir.AtStart(key.home).From(origin), key.value, key.typ)
	if constant == nil {
		return nil
	}
	key.dialect = constant.Dialect()
	if p.made[key] == nil {
		p.made[key] = constant.Result(0)
	} else {
		constant.Erase()
	}
	return p.made[key]
}

// explain gives its reasons before any operand has been replaced.
func (p *propagator) explain(root *ir.Op) {
	for op := range root.Walk() {
		if op == root {
			continue
		}
		if !p.solved.Reaches(op.Block()) {
			p.Decline(op, useConstant, "it never runs: no branch or call that can be taken leads to its block")
			continue
		}
		for _, result := range op.Results() {
			if level := p.solved.Of(result).Level; level != analysis.Constant {
				p.Decline(op, useConstant, "%s", p.whyNoConstant(result, level))
				break
			}
		}
	}
}

func (p *propagator) whyNoConstant(result *ir.Value, level analysis.Level) string {
	op, cause := result.Def(), p.solved.WhyVaries(result)
	switch {
	case level == analysis.Unknown:
		return "it never gives a result"
	case cause != op:
		return fmt.Sprintf("result #%d varies with what %s hands to it", result.Index(), cause.Name())
	case op.Has(ir.Call):
		return "the body of its callee is out of sight"
	case opspec.EffectsOf(op) != 0:
		return "its result depends on memory or on other effects"
	}
	for i, operand := range op.Operands() {
		if p.solved.Of(operand).Level == analysis.Varying {
			return fmt.Sprintf("operand #%d varies: it is %s", i, describe(operand))
		}
	}
	_, err := opspec.Foresee(op, ir.Map(op.Operands(), func(v *ir.Value) *ir.Attr { return p.solved.Of(v).Value }))
	if err != nil {
		return "no operand varies, but " + err.Error()
	}
	return "it folds to a value that varies"
}

// describe says where a value comes from, without a name that the next pass would change.
func describe(v *ir.Value) string {
	switch block := v.Block(); {
	case !v.IsArg():
		return "the result of " + v.Def().Name()
	case !block.IsEntry():
		return fmt.Sprintf("argument #%d of a block that branches lead to", v.Index())
	case analysis.IsFunction(block.Parent()):
		return fmt.Sprintf("argument #%d of the function", v.Index())
	case opspec.Of(block.Parent()).Loop != nil:
		return describeInLoop(v, block.Parent())
	}
	return fmt.Sprintf("argument #%d of a region of %s", v.Index(), v.Block().Parent().Name())
}

func describeInLoop(v *ir.Value, loop *ir.Op) string {
	for _, counter := range opspec.Of(loop).Loop(loop).Counters {
		if counter.Variable == v {
			return "the counter of " + loop.Name()
		}
	}
	return "a value that " + loop.Name() + " carries from turn to turn"
}
