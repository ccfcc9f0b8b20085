package arith

import (
	"strconv"

	"github.com/passlens/passlens/core/dialect/folding"
	"github.com/passlens/passlens/core/interp"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
	"github.com/passlens/passlens/core/syntax"
)

// Constant is the name of the dialect's constant op.
const Constant = "arith.constant"

var constant = opspec.Op{
	Name:       Constant,
	Results:    opspec.Named("result"),
	Attrs:      opspec.Attrs("value: any"),
	Traits:     ir.Pure | ir.ConstantLike | ir.InfersType,
	Format:     "attr-dict $value custom<TypeOfValue>",
	Custom:     opspec.Directives{"TypeOfValue": syntax.Implied(takeTypeOfValue)},
	NameResult: constantName,
	Verify:     opspec.Checks(opspec.Locally(checkConstant)),
	Eval:       EvalConstant,
	Cost:       opspec.Free,
}

// EvalConstant gives the attribute value of an op.
var EvalConstant = opspec.Prepared(func(op *ir.Op) (opspec.Evaluator, error) {
	attr := op.Attr("value")
	if !interp.IsScalar(attr.Type()) {
		return func(c *opspec.Call) (err error) {
			c.Out[0], err = interp.Constant(c, attr)
			return err
		}, nil
	}
	scalar := interp.Int(attr.Type(), attr.Int())
	if attr.Kind() == ir.FloatAttr {
		scalar = interp.Float(attr.Type(), attr.Float())
	}
	return func(c *opspec.Call) error {
		c.Out[0] = scalar
		return nil
	}, nil
})

func takeTypeOfValue(p *syntax.Parser, d *syntax.Draft) {
	t := constantType(d.Attrs.Get("value"))
	if t == nil {
		p.Reject(d, "needs a value that has a type")
	}
	d.Types = ir.Types(t)
}

// constantType allows for the `constant unit` of older MLIR, which stood for an operand that is left out.
func constantType(value *ir.Attr) *ir.Type {
	if value == ir.Unit {
		return ir.None
	}
	return value.Type()
}

func checkConstant(op *ir.Op) error {
	valueType := constantType(op.Attr("value"))
	if valueType == nil {
		return op.Errorf("needs a value that has a type")
	}
	return opspec.SameTypes(op, "a value", ir.Types(valueType), "its results", op.ResultTypes())
}

func constantName(op *ir.Op, _ int) string {
	switch value := op.Attr("value"); {
	case !value.Type().IsInt() && value.Type() != ir.Index:
		return "cst"
	case value.Type() == ir.I1:
		return value.String()
	case value.Type() == ir.Index:
		return "c" + strconv.FormatInt(value.Int(), 10)
	default:
		return "c" + value.Bare() + "_" + value.Type().String()
	}
}

// Materialize makes the constant op for a value of a type, or returns nil. Many dialects share it.
func Materialize(b ir.Builder, value *ir.Attr, t *ir.Type) *ir.Op {
	if folding.IsPoison(value) {
		return b.Op("ub.poison", nil, ir.Types(t), ir.Named("value", value))
	}
	if value.Type() != t || t.Elem().IsUnsigned() {
		return nil
	}
	return NewConstant(b, value).Def()
}

// NewConstant makes a constant of the type that its value has.
func NewConstant(b ir.Builder, value *ir.Attr) *ir.Value {
	return b.Value(Constant, nil, value.Type(), ir.Named("value", value))
}
