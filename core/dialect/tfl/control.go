package tfl

import (
	"errors"
	"fmt"

	"github.com/passlens/passlens/core/dialect/tensorop"
	"github.com/passlens/passlens/core/dialect/tf/ops"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
	"github.com/passlens/passlens/core/tensor"
)

// FlexAttr names the op of TensorFlow that a tfl.custom runs, with its own other attributes.
const FlexAttr = "flex_op"

// controlOps are those that run other ops.
func controlOps(s *specs) {
	s.add("if", spec{Traits: ir.Chooses, Eval: tensorop.IfRegions})
	s.add("while", spec{Traits: ir.Loop | ir.KeepsConstants, Eval: tensorop.WhileRegions})
	s.add("call_once", spec{Eval: callOnce, Cost: opspec.Free})
	s.add("custom", spec{Eval: opspec.Prepared(prepareFlex)})
	s.add("custom_tf", spec{
		Infer: inferWrapped,
		Eval:  func(c *opspec.Call) error { return c.Give(c.Machine.Region(c.Op.Region(0), c.In)) },
	})
}

// noValue stands for an operand that is left out, and for the token of a control dependency.
func noValue() *tensor.Tensor { return &tensor.Tensor{Elem: ir.None} }

func runControlNode(c *opspec.Call) error {
	results, err := c.Machine.Region(c.Op.Region(0), nil)
	return c.Give(append(results, opspec.Value{Object: noValue()}), err)
}

func callOnce(c *opspec.Call) (err error) {
	if c.Machine == nil {
		return tensor.Unsupported("calls its function only in a run")
	}
	name, isFirst := c.Op.Attr("session_init_function").Str(), false
	c.Machine.Global("tfl.call_once "+name, func() opspec.Object {
		isFirst = true
		return noValue()
	})
	if isFirst {
		_, err = c.Machine.Function(ir.Symbol(name), nil)
	}
	return err
}

func prepareFlex(op *ir.Op) (opspec.Evaluator, error) {
	if !op.HasAttr(FlexAttr) {
		return nil, tensor.Unsupported("has no kernel for the custom operator " + op.Attr("custom_code").Str())
	}
	inner := ir.NewOp(ir.State{
		Def:      ir.Lookup(op.Attr(FlexAttr).Str()),
		Operands: ir.Map(op.OperandTypes(), ir.Placeholder),
		Types:    op.ResultTypes(),
		Attrs:    op.Attrs().Without(FlexAttr, "custom_code", "custom_option"),
	})
	eval := opspec.Of(inner).Eval
	if eval == nil || inner.Dialect() != "tf" {
		return nil, tensor.Unsupported("runs " + inner.Name() + ", which has no kernel in the simulator")
	}
	if fault, isMisfit := errors.AsType[*ir.Error](opspec.HasParts(inner)); isMisfit {
		return nil, fmt.Errorf("does not fit what it runs: %s", fault.Message)
	}
	return func(c *opspec.Call) error {
		forged := *c
		forged.Op, forged.Keep = inner, nil
		return eval(&forged)
	}, nil
}

// inferWrapped asks the op of TensorFlow inside what it gives for the operands of the one around it.
func inferWrapped(op *ir.Op, facts opspec.Facts) []*ir.Type {
	body := op.Body()
	if body == nil || body.Len() < 2 || body.First().NumOperands() != op.NumOperands() {
		return nil
	}
	types, _ := ops.Infer(body.First(), tensorop.Passing{Facts: facts, Values: op.Operands()})
	return types
}
