package script

import (
	"errors"
	"fmt"
	"slices"

	"go.starlark.net/starlark"

	"github.com/passlens/passlens/core/ir"
)

// units cuts what a script does into rewrites. Unless the script names them, each change is one, together with the ops
// that were built for it.
type units struct {
	areNamed   bool
	isBuilding bool
}

func beginRewrite(c *call) (starlark.Value, error) {
	if len(c.args) == 0 || c.args[0].Type() != "string" || len(c.kwargs) > 0 {
		return c.errorf("it takes a name, and then ops")
	}
	ops := make([]opHandle, len(c.args)-1)
	for i := range ops {
		if err := ops[i].Unpack(c.args[i+1]); err != nil {
			return c.errorf("%w", err)
		}
	}
	name, _ := starlark.AsString(c.args[0])
	c.units.areNamed = true
	c.Rewrite(name, ir.Map(ops, func(h opHandle) *ir.Op { return h.op })...)
	return starlark.None, nil
}

func decline(c *call) (starlark.Value, error) {
	var op opHandle
	var reason string
	if err := c.unpack("op", &op, "reason", &reason); err != nil {
		return nil, err
	}
	if c.rewriter != nil && op.op == c.ruleRoot {
		c.rewriter.Decline("%s", reason)
	} else {
		c.Decline(op.op, c.name, "%s", reason)
	}
	return starlark.None, nil
}

// begin comes before each change to an op.
func (r *run) begin(verb string, op *ir.Op) error {
	if err := checkAlive(op); err != nil {
		return err // a method can be kept, and called later
	}
	if op.Contains(r.root) && verb != "change" {
		return fmt.Errorf("a script works inside the %s that it runs on", r.root.Name())
	}
	if !r.units.areNamed && r.rewriter == nil && !r.units.isBuilding {
		r.Rewrite(verb+" "+op.Name(), op)
	}
	r.subject, r.units.isBuilding = op, verb == "rewrite"
	return r.spend(1)
}

func opChanges() []member[*ir.Op] {
	return []member[*ir.Op]{
		method("replace", "*values", "Gives its users other values or numbers, one for each result, and erases it", replace),
		method("erase", "", "Removes an op whose results are unused", erase),
		method("move_before", "op", "Puts it in front of another op", mover((*ir.Op).MoveBefore)),
		method("move_after", "op", "Puts it behind another op", mover((*ir.Op).MoveAfter)),
		method("clone", "before", "Puts a copy of it in front of an op, and returns that", clone),
		method("set_operand", "index, value", "Changes an operand", setOperand),
		method("set_attr", "name, value", "Sets an attribute, or with None removes it", setAttr),
	}
}

func replace(c *call, op *ir.Op) (starlark.Value, error) {
	if len(c.kwargs) > 0 {
		return c.errorf("it takes only values")
	}
	if err := c.begin("replace", op); err != nil {
		return c.errorf("%w", err)
	}
	if err := replaceBy(op, c.args); err != nil {
		return c.errorf("%w", err)
	}
	return starlark.None, nil
}

func replaceBy(op *ir.Op, given starlark.Tuple) (err error) {
	if len(given) == 1 && op.NumResults() != 1 {
		if other, isOp := given[0].(opHandle); isOp {
			given = ir.Map(other.op.Results(), other.run.value)
		} else if list, isList := given[0].(starlark.Sequence); isList {
			given = slices.Collect(starlark.Elements(list))
		}
	}
	if len(given) != op.NumResults() {
		return fmt.Errorf("%s has %d results, not %d", op.Name(), op.NumResults(), len(given))
	}
	values := make([]*ir.Value, len(given))
	for i, result := range op.Results() {
		if values[i], err = standIn(given[i], result); err != nil {
			return err
		}
	}
	op.Replace(values...)
	return nil
}

// standIn returns the value that is to take the place of a result, and makes a constant of a number.
func standIn(given starlark.Value, result *ir.Value) (*ir.Value, error) {
	op := result.Def()
	if given.Type() != "value" && given.Type() != "op" {
		return makeConstant(op, given, result.Type())
	}
	var other valueHandle
	if err := other.Unpack(given); err != nil {
		return nil, err
	}
	if other.value.Def() == op || op.Contains(other.value.Block().Parent()) {
		return nil, fmt.Errorf("%s cannot be replaced by a value that goes with it", op.Name())
	}
	return other.value, nil
}

func erase(c *call, op *ir.Op) (starlark.Value, error) {
	if err := errors.Join(c.unpack(), c.begin("erase", op)); err != nil {
		return nil, err
	}
	if user := outsideUser(op); user != nil {
		return c.errorf("%s is still used by %s", op.Name(), user.Name())
	}
	op.Erase()
	return starlark.None, nil
}

// outsideUser returns an op elsewhere that uses a value of op, or one from inside it.
func outsideUser(op *ir.Op) *ir.Op {
	for inner := range op.Walk() {
		for _, user := range inner.Users() {
			if !op.Contains(user) {
				return user
			}
		}
	}
	return nil
}

func mover(move func(op, anchor *ir.Op)) func(*call, *ir.Op) (starlark.Value, error) {
	return func(c *call, op *ir.Op) (starlark.Value, error) {
		var anchor opHandle
		if err := errors.Join(c.unpack("op", &anchor), c.begin("move", op)); err != nil {
			return nil, err
		}
		if op.Contains(anchor.op) || anchor.op.Block() == nil {
			return c.errorf("%s cannot go beside itself, an op inside it, or the module", op.Name())
		}
		move(op, anchor.op)
		return starlark.None, nil
	}
}

func clone(c *call, op *ir.Op) (starlark.Value, error) {
	var before opHandle
	if err := errors.Join(c.unpack("before", &before), checkAlive(op)); err != nil {
		return nil, err
	}
	if err := c.begin("rewrite", before.op); err != nil {
		return c.errorf("%w", err)
	}
	for range op.Walk() {
		c.limits.changes-- // or copies of copies would double the program for one change each
	}
	return c.op(ir.Before(before.op).Clone(op, nil)), nil
}

func setOperand(c *call, op *ir.Op) (starlark.Value, error) {
	var index int
	var value valueHandle
	if err := errors.Join(c.unpack("index", &index, "value", &value), c.begin("change", op)); err != nil {
		return nil, err
	}
	if index < 0 || index >= op.NumOperands() {
		return c.errorf("%s has no operand %d", op.Name(), index)
	}
	op.SetOperand(index, value.value)
	return starlark.None, nil
}

func setAttr(c *call, op *ir.Op) (starlark.Value, error) {
	var name string
	var given starlark.Value
	if err := errors.Join(c.unpack("name", &name, "value", &given), c.begin("change", op)); err != nil {
		return nil, err
	}
	attr, err := toAttr(op.Name(), name, given, op.Attr(name))
	if err != nil {
		return c.errorf("%v", err)
	}
	op.SetAttr(name, attr)
	return starlark.None, nil
}

func replaceUses(c *call, old *ir.Value) (starlark.Value, error) {
	var value valueHandle
	if err := c.unpack("value", &value); err != nil {
		return nil, err
	}
	if old.Unused() {
		return starlark.None, nil
	}
	if err := c.begin("rewire", old.Users()[0]); err != nil {
		return nil, err
	}
	// The new value is often computed from the old one.
	old.ReplaceUsesExcept(value.value, value.value.Def())
	return starlark.None, nil
}

func eraseBlock(c *call, block *ir.Block) (starlark.Value, error) {
	if err := errors.Join(c.unpack(), checkBlockAlive(block)); err != nil {
		return nil, err
	}
	isOther := func(from *ir.Block) bool { return from != block }
	if block.IsEntry() || slices.ContainsFunc(c.predecessors(block), isOther) {
		return c.errorf("the block is the entry, or another branches to it")
	}
	values := slices.Clone(block.Args())
	for op := range block.Ops() {
		values = append(values, op.Results()...)
	}
	for _, value := range values {
		if value.AnyUse(func(use ir.Use) bool { return block.Ancestor(use.Op) == nil }) {
			return c.errorf("%s is still used in another block", c.value(value))
		}
	}
	if err := c.begin("erase a block of", block.Parent()); err != nil {
		return nil, err
	}
	block.Erase()
	return starlark.None, nil
}
