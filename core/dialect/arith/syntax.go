// Package arith is MLIR's arith dialect.
package arith

import (
	"strconv"
	"strings"

	"github.com/passlens/passlens/core/dialect"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/syntax"
)

// Constant is the name of the dialect's constant op.
const Constant = "arith.constant"

// Const builds a constant of the attribute's own type.
func Const(b ir.Builder, value *ir.Attr) *ir.Value {
	return b.Value(Constant, nil, value.Type(), ir.Named("value", value))
}

func init() {
	operands, attributes := syntax.OperandList, syntax.Attributes
	fastMath, overflow := flags("fastmath", "fastmath"), flags("overflow", "overflowFlags")
	rounding := []string{"to_nearest_even", "downward", "upward", "toward_zero", "to_nearest_away"}
	declare := func(names string, parts ...syntax.Part) {
		for name := range strings.FieldsSeq(names) {
			syntax.Register(syntax.Declare(parts...), "arith."+name)
		}
	}
	declare("constant", attributes, constantValue)
	declare("addi subi muli shli", operands, overflow, attributes, syntax.OneType(1))
	declare("addf subf mulf divf remf negf maximumf minimumf maxnumf minnumf", operands, fastMath, attributes, syntax.OneType(1))
	declare("andi ori xori divsi divui ceildivsi ceildivui floordivsi remsi remui shrsi shrui maxsi maxui minsi minui",
		operands, attributes, syntax.OneType(1))
	declare("mulsi_extended mului_extended", operands, attributes, syntax.OneType(2))
	declare("addui_extended", operands, attributes, sumAndOverflow)
	declare("extsi extui trunci sitofp uitofp fptosi fptoui index_cast index_castui bitcast", operands, attributes, syntax.Conversion)
	declare("extf", operands, fastMath, attributes, syntax.Conversion)
	declare("truncf", operands, syntax.Optional(syntax.Enum("roundingmode", ir.I32, rounding...), rounding...), fastMath, attributes, syntax.Conversion)
	declare("cmpi", predicate("eq ne slt sle sgt sge ult ule ugt uge"), syntax.Literal(","), operands, attributes, comparedType)
	declare("cmpf", predicate("false oeq ogt oge olt ole one ord ueq ugt uge ult ule une uno true"), syntax.Literal(","),
		operands, fastMath, attributes, comparedType)
	declare("select", operands, attributes, selectTypes)
	syntax.NameResults(constantName, Constant)
	syntax.NameResults(syntax.Named("low", "high"), "arith.mulsi_extended", "arith.mului_extended")
	syntax.NameResults(syntax.Named("sum", "overflow"), "arith.addui_extended")
	dialect.RegisterChecks(Constant, dialect.Counts(dialect.Exactly(0), dialect.Exactly(1)), dialect.Needs(ir.NoAttr, "value"),
		func(_ *dialect.Verifier, op *ir.Op) error {
			valueType := constantType(op.Attr("value"))
			return dialect.SameTypes(op, "a value", ir.Types(valueType), "its results", op.ResultTypes())
		})
}

func predicate(words string) syntax.Part {
	return syntax.Enum("predicate", ir.I64, strings.Fields(words)...)
}

// flags is ` fastmath<fast>`, which is left out if it would say none.
func flags(word, name string) syntax.Part {
	return syntax.Part{
		Parse: func(p *syntax.Parser, d *syntax.Draft) {
			if p.Accept(word) {
				d.Set(name, ir.Opaque("#arith."+word+p.Bracketed(), nil))
			}
		},
		Print: func(p *syntax.Printer, op *ir.Op) {
			if text := strings.TrimPrefix(op.Attr(name).Str(), "#arith."); text != "" && text != word+"<none>" {
				p.Text(" ").Text(text)
			}
		},
		Shows: []string{name},
	}
}

var constantValue = syntax.Part{
	Parse: func(p *syntax.Parser, d *syntax.Draft) {
		value := p.Attr()
		if constantType(value) == nil {
			p.Reject(d, "needs a value that has a type")
		}
		d.Set("value", value)
		d.Types = ir.Types(constantType(value))
	},
	Print: func(p *syntax.Printer, op *ir.Op) { p.Text(" ").Attr(op.Attr("value")) },
	Shows: []string{"value"},
}

// constantType allows for the `constant unit` of older MLIR, which stood for an operand that is left out.
func constantType(value *ir.Attr) *ir.Type {
	if value == ir.Unit {
		return ir.None
	}
	return value.Type()
}

func constantName(op *ir.Op, _ int) string {
	switch value := op.Attr("value"); {
	case value.Kind() != ir.IntAttr:
		return "cst"
	case value.Type() == ir.I1:
		return value.String()
	case value.Type() == ir.Index:
		return "c" + strconv.FormatInt(value.Int(), 10)
	default:
		return "c" + value.Bare() + "_" + value.Type().String()
	}
}

func takes(operands, results int) func(*ir.Op) bool {
	return func(op *ir.Op) bool { return op.NumOperands() == operands && op.NumResults() == results }
}

var comparedType = syntax.Part{
	Parse: func(p *syntax.Parser, d *syntax.Draft) {
		syntax.OneType(1).Parse(p, d)
		d.Types[0] = d.Types[0].WithElem(ir.I1)
	},
	Print: func(p *syntax.Printer, op *ir.Op) { p.Text(" : ").Type(op.Operand(0).Type()) },
	Fits:  takes(2, 1),
}

var sumAndOverflow = syntax.Part{
	Parse: func(p *syntax.Parser, d *syntax.Draft) {
		syntax.OneType(1).Parse(p, d)
		p.Expect(",")
		d.Types = append(d.Types, p.Type())
	},
	Print: func(p *syntax.Printer, op *ir.Op) { p.Text(" : ").Types(op.ResultTypes()) },
	Fits:  takes(2, 2),
}

var selectTypes = syntax.Part{
	Parse: func(p *syntax.Parser, d *syntax.Draft) {
		p.Expect(":")
		condition, result := ir.I1, p.Type()
		if p.Accept(",") {
			condition, result = result, p.Type()
		}
		d.OperandTypes, d.Types = ir.Types(condition, result, result), ir.Types(result)
	},
	Print: func(p *syntax.Printer, op *ir.Op) {
		if p.Text(" : "); op.Operand(0).Type() != ir.I1 {
			p.Type(op.Operand(0).Type()).Text(", ")
		}
		p.Type(op.Result(0).Type())
	},
	Fits: takes(3, 1),
}
