package syntax

import (
	"slices"
	"strings"

	"github.com/passlens/passlens/core/ir"
)

// Literal is fixed text, printed with exactly its spaces. Its words and punctuation must stand apart.
func Literal(text string) Part {
	return Part{
		Parse: func(p *Parser, _ *Draft) { p.Expect(strings.Fields(text)...) },
		Print: func(p *Printer, _ *ir.Op) { p.Text(text) },
	}
}

// OperandList is ` %a, %b`: all operands, of which there may be none.
var OperandList = Part{
	Parse: func(p *Parser, d *Draft) { d.Operands = append(d.Operands, p.Operands()...) },
	Print: func(p *Printer, op *ir.Op) {
		if op.NumOperands() > 0 {
			p.Text(" ").Values(op.Operands())
		}
	},
}

// CallOperands is `(%a, %b)`.
var CallOperands = Part{
	Parse: func(p *Parser, d *Draft) { p.List("(", ")", func() { d.Operands = append(d.Operands, p.Operand()) }) },
	Print: func(p *Printer, op *ir.Op) { p.Text("(").Values(op.Operands()).Text(")") },
}

// TypedOperands is ` %a, %b : i32, f32`, or nothing.
var TypedOperands = Part{
	Parse: func(p *Parser, d *Draft) { p.TypedOperands(d) },
	Print: func(p *Printer, op *ir.Op) {
		if op.NumOperands() > 0 {
			p.Text(" ").TypedValues(op.Operands())
		}
	},
}

// TypedOperands reads `%a, %b : i32, f32` or nothing, and returns the number of operands.
func (p *Parser) TypedOperands(d *Draft) int {
	refs := p.Operands()
	if len(refs) > 0 {
		p.Expect(":")
		types := p.Types()
		if len(types) != len(refs) {
			p.Reject(d, "has %d operands, but %d types for them", len(refs), len(types))
		}
		d.Operands, d.OperandTypes = append(d.Operands, refs...), append(d.OperandTypes, types...)
	}
	return len(refs)
}

// Attributes is the dictionary of the attributes that no other part shows.
var Attributes = Part{
	Parse: (*Parser).AttrDict,
	Print: func(p *Printer, op *ir.Op) { p.AttrDict(op.Attrs(), p.shown...) },
}

// FunctionalType is ` : (operand types) -> result types`.
var FunctionalType = Part{
	Parse: func(p *Parser, d *Draft) {
		p.Expect(":")
		d.OperandTypes, d.Types = p.Signature()
	},
	Print: func(p *Printer, op *ir.Op) { p.Text(" : ").Signature(op) },
}

// OneType is ` : type`, the type of every operand and of this many results.
func OneType(results int) Part {
	return Part{
		Parse: func(p *Parser, d *Draft) {
			p.Expect(":")
			d.SetOneType(p.Type(), results)
		},
		Print: func(p *Printer, op *ir.Op) { p.Text(" : ").Type(OnlyType(op)) },
		Fits:  func(op *ir.Op) bool { return op.NumResults() == results && OnlyType(op) != nil },
	}
}

// SetOneType gives every operand the type t, and the op this many results of it.
func (d *Draft) SetOneType(t *ir.Type, results int) {
	d.OperandTypes, d.Types = slices.Repeat([]*ir.Type{t}, len(d.Operands)), slices.Repeat([]*ir.Type{t}, results)
}

// OnlyType returns the type that all of op's operands and results have, or nil.
func OnlyType(op *ir.Op) *ir.Type {
	if types := slices.Compact(append(op.OperandTypes(), op.ResultTypes()...)); len(types) == 1 {
		return types[0]
	}
	return nil
}

// Conversion is ` : from to result`.
var Conversion = Part{
	Parse: func(p *Parser, d *Draft) {
		p.Expect(":")
		d.OperandTypes = ir.Types(p.Type())
		p.Expect("to")
		d.Types = ir.Types(p.Type())
	},
	Print: func(p *Printer, op *ir.Op) {
		p.Text(" : ").Type(op.Operand(0).Type()).Text(" to ").Type(op.Result(0).Type())
	},
	Fits: func(op *ir.Op) bool { return op.NumOperands() == 1 && op.NumResults() == 1 },
}

// StringAttr is ` "value"`, the value of one attribute.
func StringAttr(name string) Part {
	return attrPart(name, ir.StringAttr, func(p *Parser) *ir.Attr { return ir.String(p.Quoted()) })
}

// SymbolAttr is ` @name`, the value of one attribute.
func SymbolAttr(name string) Part { return attrPart(name, ir.SymbolAttr, (*Parser).symbolAttr) }

// IntAttr is ` 3`, the value of one attribute of type t.
func IntAttr(name string, t *ir.Type) Part {
	return attrPart(name, ir.IntAttr, func(p *Parser) *ir.Attr { return ir.Scalar(t, p.number(t)) })
}

func attrPart(name string, kind ir.AttrKind, parse func(*Parser) *ir.Attr) Part {
	return Part{
		Parse: func(p *Parser, d *Draft) { d.Set(name, parse(p)) },
		Print: func(p *Printer, op *ir.Op) { p.Text(" ").Text(op.Attr(name).Bare()) },
		Shows: []string{name},
		Fits:  func(op *ir.Op) bool { return op.Attr(name).Kind() == kind },
	}
}

// Enum is ` word`, which stands for the integer attribute of type t that is its index among words.
func Enum(name string, t *ir.Type, words ...string) Part {
	return Part{
		Parse: func(p *Parser, d *Draft) {
			start := p.token.start
			index := slices.Index(words, p.name())
			if index < 0 {
				p.failAt(start, "expected one of: %s", strings.Join(words, ", "))
			}
			d.Set(name, ir.Int(t, int64(index)))
		},
		Print: func(p *Printer, op *ir.Op) { p.Text(" ").Text(words[op.Attr(name).Int()]) },
		Shows: []string{name},
		Fits:  func(op *ir.Op) bool { return uint64(op.Attr(name).IntOr(-1)) < uint64(len(words)) },
	}
}

// Optional is a part that shows one attribute, and is there only if the attribute is. In the text it begins with one
// of the tokens in first.
func Optional(part Part, first ...string) Part {
	present := func(op *ir.Op) bool { return op.HasAttr(part.Shows[0]) }
	return Part{
		Parse: func(p *Parser, d *Draft) {
			if slices.Contains(first, p.token.text) {
				part.Parse(p, d)
			}
		},
		Print: func(p *Printer, op *ir.Op) {
			if present(op) {
				part.Print(p, op)
			}
		},
		Shows: part.Shows,
		Fits:  func(op *ir.Op) bool { return !present(op) || part.Fits == nil || part.Fits(op) },
	}
}
