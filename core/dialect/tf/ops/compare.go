package ops

import (
	"github.com/passlens/passlens/core/dialect/dim"
	"github.com/passlens/passlens/core/dialect/tensorop"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/tensor"
)

func comparisonOps(s *specs) {
	s.add("Less", elementwise(tensorop.Comparison(tensor.Less)))
	s.add("LessEqual", elementwise(tensorop.Comparison(tensor.Less|tensor.Equal)))
	s.add("Greater", elementwise(tensorop.Comparison(tensor.Greater)))
	s.add("GreaterEqual", elementwise(tensorop.Comparison(tensor.Greater|tensor.Equal)))
	s.add("Equal", equality(tensor.Equal))
	s.add("NotEqual", equality(tensor.NotEqual))
	s.add("ApproximateEqual", spec{Infer: broadcasting})
	s.add("Select", spec{
		Verify: checks(checkSelect),
		Infer:  infer(func(q query) *ir.Type { return meetAll(q.Type("then_value"), q.Type("else_value")) }),
		Eval:   eval(func(c *call) *tensor.Tensor { return SelectRows(c, "then_value", "else_value") }),
	})
	s.add("SelectV2", spec{Infer: broadcasting, Eval: eval(func(c *call) *tensor.Tensor {
		return c.Select(c.Input("condition"), c.Input("then_value"), c.Input("else_value"))
	})})
}

// equality is the spec of a comparison that may be told to answer with a scalar if its operands do not broadcast.
func equality(relation tensor.Relation) spec {
	const strictAttr = "incompatible_shape_error"
	return spec{
		Traits:     ir.Elementwise,
		InferNeeds: strictAttr,
		Infer: infer(func(q query) *ir.Type {
			if t := broadcastShape(q); t.IsStatic() || q.Attr(strictAttr) != ir.Bool(false) {
				return t
			}
			return nil
		}),
		Eval: eval(func(c *call) *tensor.Tensor {
			x, y := c.Input("x"), c.Input("y")
			if _, ok := ir.BroadcastShapes(x.Shape, y.Shape); !ok && c.Attr(strictAttr) == ir.Bool(false) {
				return tensor.Bool(relation == tensor.NotEqual)
			}
			return c.Compare(relation, x, y)
		}),
	}
}

func checkSelect(q query) error {
	condition, a, b := q.Type("condition"), q.Type("then_value"), q.Type("else_value")
	if dim.Clash(a, b) {
		return q.Errorf("needs values of one shape, but has %s and %s", a, b)
	}
	values := meetAll(a, b)
	switch {
	case condition.Rank() <= 0 || !values.HasRank() || condition.Rank() == values.Rank():
	case condition.Rank() == 1 && (values.Rank() == 0 || dim.Differ(condition.Dim(0), values.Dim(0))):
		return q.Errorf("needs a row of %s for each element of the condition %s", values, condition)
	case condition.Rank() > 1:
		return q.Errorf("needs a condition of rank 0, 1 or that of %s, but it is %s", values, condition)
	}
	return nil
}

// SelectRows chooses between two operands by the operand condition, which as a vector chooses whole rows.
func SelectRows(c *tensorop.Call, ifTrue, ifFalse string) *tensor.Tensor {
	condition, a := c.Input("condition"), c.Input(ifTrue)
	if condition.Rank() == 1 && a.Rank() > 1 {
		condition = condition.AlongAxis(0, a.Rank())
	}
	return c.Select(condition, a, c.Input(ifFalse))
}
