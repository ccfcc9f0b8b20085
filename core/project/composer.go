package project

import (
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/project/editing"
	"github.com/passlens/passlens/core/syntax"
)

// composer carries out a located edit on a program.
type composer struct {
	located
	*editing.Editor
	ops      map[ir.ID]*ir.Op
	values   map[ir.ID]*ir.Value
	argument *ir.Value
}

func (l located) compose(program *ir.Program) (Outcome, error) {
	c := composer{located: l, Editor: editing.New(), ops: map[ir.ID]*ir.Op{}, values: map[ir.ID]*ir.Value{}}
	for op := range program.Root().Walk() {
		c.ops[op.ID()] = op
		for _, v := range op.Results() {
			c.values[v.ID()] = v
		}
		for _, block := range editing.Blocks(op) {
			for _, v := range block.Args() {
				c.values[v.ID()] = v
			}
		}
	}
	if err := c.apply(c.ops[l.op], c.values[l.value]); err != nil {
		return Outcome{}, err
	}
	// A new op takes the place in the input of the one that it follows, by which later edits find it again.
	for _, made := range c.Made {
		if neighbour := c.ops[l.op]; made.Name() != neighbour.Name() {
			for op := range editing.Drawn(made).Walk() {
				op.SetLoc(ir.Loc{Pos: neighbour.Loc().Pos})
			}
		}
	}
	err := c.Finish(program)
	outcome := Outcome{Op: l.op, Made: ir.Map(c.Made, (*ir.Op).ID), Unsure: ir.Map(c.Unsure.Items(), (*ir.Op).ID)}
	if c.argument != nil {
		outcome.Argument = c.argument.ID()
	}
	return outcome, err
}

func (c *composer) apply(op *ir.Op, value *ir.Value) error {
	switch c.Kind {
	case SetAttr:
		return c.SetAttr(op, c.Name, c.Text)
	case RemoveAttr:
		op.RemoveAttr(c.Name)
		c.Revisit(op)
	case SetType, AddArgument, SetArgument:
		return c.applyType(op, value)
	case RemoveArgument:
		return c.RemoveArgument(value)
	case SetOperand, AddOperand:
		return c.applyOperand(op, value)
	case RemoveOperand:
		return c.RemoveOperand(op, c.Index)
	case AddFunction:
		return c.AddFunction(op, c.Name)
	case AddOp, InsertOp, PasteOps:
		return c.applyNew(op)
	case DeleteOps:
		return c.Delete(append(ir.Map(c.others, func(id ir.ID) *ir.Op { return c.ops[id] }), op))
	case BypassOp:
		return c.Bypass(op)
	default:
		return applyEdit(op, c.Edit, c.value)
	}
	return nil
}

func (c *composer) applyType(op *ir.Op, argument *ir.Value) error {
	t, err := syntax.ParseTypeFor(op, c.Text)
	switch {
	case err != nil:
	case c.Kind == AddArgument:
		c.argument, err = c.AddArgument(op, t)
	case c.Kind == SetArgument:
		c.argument = argument
		c.Retype(argument, t)
	case op.Result(c.Index) == nil:
		err = op.Errorf("has no result %d", c.Index)
	default:
		c.SetType(op.Result(c.Index), t)
	}
	return err
}

func (c *composer) applyOperand(op *ir.Op, value *ir.Value) (err error) {
	index := c.Index
	if c.Kind == AddOperand {
		index, err = c.AddOperand(op, c.Name, value)
	} else if value != nil {
		err = c.Connect(op, index, value)
	}
	if err == nil && value == nil && c.Text != "" {
		err = c.SetNumber(op, index, c.Text)
	}
	return err
}

func (c *composer) applyNew(op *ir.Op) error {
	values := ir.Map(c.operands, func(id ir.ID) *ir.Value { return c.values[id] })
	recipe := editing.Recipe{Name: c.Name, Attrs: c.Attrs, Types: c.Text}
	for i, operand := range c.Operands {
		recipe.Operands = append(recipe.Operands,
			editing.Operand{Slot: operand.Slot, Value: values[i], Number: operand.Number})
	}
	spot, blocks := editing.Behind(op), editing.Blocks(op)
	if c.Inside > 0 && c.Inside <= len(blocks) {
		spot = editing.Spot{Block: blocks[c.Inside-1]}
	}
	switch {
	case spot.Block == nil:
		return op.Errorf("has no block for new ops")
	case c.Kind == PasteOps:
		return c.Paste(spot, c.Text, values)
	case c.Kind == AddOp:
		_, err := c.Add(spot, recipe)
		return err
	case op.Result(c.Index) == nil:
		return op.Errorf("has no result %d for the new op to take", c.Index)
	}
	return c.Insert(op.Result(c.Index), recipe)
}
