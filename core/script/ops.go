package script

import (
	"fmt"
	"slices"
	"sync"

	"go.starlark.net/starlark"

	"github.com/passlens/passlens/core/dialect/folding"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
)

// handle is what ops, values and blocks share. Two of one thing are equal.
type handle struct{ run *run }

func (handle) Freeze() {}

func (handle) Truth() starlark.Bool { return true }

type opHandle struct {
	handle
	op *ir.Op
}

// op returns None for nil, as value and block do.
func (r *run) op(op *ir.Op) starlark.Value {
	if op == nil {
		return starlark.None
	}
	return opHandle{handle{r}, op}
}

func (h opHandle) String() string { return h.op.Name() }

func (opHandle) Type() string { return "op" }

func (h opHandle) Hash() (uint32, error) { return uint32(h.op.ID()), nil }

func (opHandle) AttrNames() []string { return namesOf(opMembers()) }

func (h opHandle) Attr(name string) (starlark.Value, error) {
	if name == "name" || name == "is_erased" {
		return memberOf(h.run, opMembers(), h.op, name), nil
	}
	if err := checkAlive(h.op); err != nil {
		return nil, err
	}
	h.run.subject = h.op
	return memberOf(h.run, opMembers(), h.op, name), nil
}

// Unpack takes an argument.
func (h *opHandle) Unpack(v starlark.Value) error {
	given, isOp := v.(opHandle)
	if !isOp {
		return fmt.Errorf("got %s, want an op", v.Type())
	}
	*h = given
	return checkAlive(h.op)
}

func checkAlive(op *ir.Op) error {
	if op.Erased() {
		return fmt.Errorf("this %s has been erased; op.is_erased tells", op.Name())
	}
	return nil
}

var opMembers = sync.OnceValue(func() []member[*ir.Op] { return slices.Concat(opParts(), opFacts(), opChanges()) })

func opParts() []member[*ir.Op] {
	return []member[*ir.Op]{
		field("name", "Its whole name, such as \"arith.addi\"", func(_ *run, op *ir.Op) starlark.Value {
			return starlark.String(op.Name())
		}),
		field("operands", "The values that it uses", func(r *run, op *ir.Op) starlark.Value {
			return listOf(r, op.Operands(), r.value)
		}),
		field("results", "The values that it defines", func(r *run, op *ir.Op) starlark.Value {
			return listOf(r, op.Results(), r.value)
		}),
		field("result", "The first of those, or None", func(r *run, op *ir.Op) starlark.Value {
			return r.value(op.Result(0))
		}),
		field("attrs", "Its attributes, as a dict to read", attrsOf),
		field("users", "The ops that use its results, one for each use", func(r *run, op *ir.Op) starlark.Value {
			return listOf(r, op.Users(), r.op)
		}),
		field("block", "The block that holds it", func(r *run, op *ir.Op) starlark.Value { return r.block(op.Block()) }),
		field("parent", "The op that holds it", func(r *run, op *ir.Op) starlark.Value { return r.op(op.Parent()) }),
		field("prev", "The op before it in its block", func(r *run, op *ir.Op) starlark.Value { return r.op(op.Prev()) }),
		field("next", "The op after it in its block", func(r *run, op *ir.Op) starlark.Value { return r.op(op.Next()) }),
		field("body", "The first block inside it", func(r *run, op *ir.Op) starlark.Value { return r.block(op.Body()) }),
		field("regions", "Its regions, each a list of blocks", func(r *run, op *ir.Op) starlark.Value {
			return listOf(r, op.Regions(), func(region *ir.Region) starlark.Value {
				return listOf(r, region.Blocks(), r.block)
			})
		}),
		field("successors", "The blocks that it branches to", func(r *run, op *ir.Op) starlark.Value {
			return listOf(r, op.Successors(), r.block)
		}),
		method("walk", "*names", "Lists the ops inside it, or those of some names; inner ones first", walk),
		method("contains", "thing", "Whether an op, a value or a block is inside it", contains),
	}
}

func opFacts() []member[*ir.Op] {
	fact := func(name, help string, holds func(*ir.Op) bool) member[*ir.Op] {
		return field(name, help, func(_ *run, op *ir.Op) starlark.Value { return starlark.Bool(holds(op)) })
	}
	has := func(trait ir.Trait) func(*ir.Op) bool { return func(op *ir.Op) bool { return op.Has(trait) } }
	return []member[*ir.Op]{
		field("effects", "Those of \"read\", \"write\", \"allocate\", \"free\" and \"unknown\" that it has", effectsOf),
		fact("is_pure", "It has no effects and cannot fail, so it may run anywhere or not at all", isPure),
		fact("is_terminator", "It ends its block", has(ir.Terminator)),
		fact("is_constant", "It is a constant", has(ir.ConstantLike)),
		fact("is_commutative", "Its operands may be swapped", has(ir.Commutative)),
		fact("is_loop", "It runs its body any number of times", has(ir.Loop)),
		fact("is_erased", "It is gone; only its name can still be asked", (*ir.Op).Erased),
	}
}

func isPure(op *ir.Op) bool {
	culprit, _ := opspec.WhyNotSpeculate(op)
	if culprit != nil || op.Has(ir.Terminator) || opspec.EffectsOf(op) != 0 {
		return false
	}
	// MLIR calls these pure, although they divide.
	return !slices.ContainsFunc(op.Find("arith.remsi", "arith.remui", "arith.floordivsi"), func(division *ir.Op) bool {
		divisor, isKnown := folding.Int(opspec.Constant(division.Input("rhs")))
		return !isKnown || divisor <= 0
	})
}

func effectsOf(r *run, op *ir.Op) starlark.Value {
	var names []string
	effects := opspec.EffectsOf(op)
	for bit, name := range []string{"read", "write", "allocate", "free", "unknown"} {
		if effects&(opspec.Reads<<bit) != 0 {
			names = append(names, name)
		}
	}
	return listOf(r, names, func(name string) starlark.Value { return starlark.String(name) })
}

func walk(c *call, root *ir.Op) (starlark.Value, error) {
	var names []string
	for _, argument := range c.args {
		name, isString := starlark.AsString(argument)
		if !isString {
			return c.errorf("got %s, want the name of an op", argument.Type())
		}
		if err := checkName(name); err != nil {
			return c.errorf("%w", err)
		}
		names = append(names, name)
	}
	if len(c.kwargs) > 0 {
		return c.errorf("it takes only names")
	}
	var ops []*ir.Op
	for op := range root.WalkPost() {
		c.thread.Steps++
		if op != root && (names == nil || slices.Contains(names, op.Name())) {
			ops = append(ops, op)
		}
	}
	return listOf(c.run, ops, c.op), nil
}

func contains(c *call, op *ir.Op) (starlark.Value, error) {
	var inner place
	if err := c.unpack("thing", &inner); err != nil {
		return nil, err
	}
	return starlark.Bool(inner.block != nil && op.Contains(inner.block.Parent())), nil
}
