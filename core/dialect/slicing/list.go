// Package slicing has what the ops that cut and regroup tensors, memrefs and index spaces share: lists that mix
// numbers with operands, offsets with sizes and strides, and groups of dimensions.
package slicing

import (
	"math"

	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
	"github.com/passlens/passlens/core/syntax"
)

// Dynamic marks the entries of a static list that an operand gives. It is not [ir.Dynamic], since -1 is a stride.
const Dynamic = math.MinInt64

// Directives has the one that MLIR's formats name: custom<DynamicIndexList>($values, $static) is [%a, 4].
var Directives = opspec.Directives{"DynamicIndexList": Between("[", "]")}

// Between returns the directive for a mixed list in some brackets. Its names are those of the operands and of the
// static list.
func Between(opening, closing string) syntax.PartOf {
	return func(names ...string) syntax.Part {
		values, static := names[0], names[1]
		return syntax.Part{
			Parse: func(p *syntax.Parser, d *syntax.Draft) {
				d.Set(static, ir.DenseArray(ir.I64, ParseList(p, d, opening, closing, values)...))
			},
			Print: func(p *syntax.Printer, op *ir.Op) {
				PrintList(p.Text(opening), op.Attr(static).Ints(), op.Inputs(values)).Text(closing)
			},
			Shows:  []string{static},
			Fits:   func(op *ir.Op) bool { return CheckList(op, values, static) == nil },
			Starts: func(p *syntax.Parser) bool { return p.At(opening) },
		}
	}
}

// ParseList reads a mixed list, binds its operands to a slot as indexes, and returns the static list.
func ParseList(p *syntax.Parser, d *syntax.Draft, opening, closing, slot string) (static []int64) {
	d.Bind(slot)
	p.List(opening, closing, func() {
		if !p.AtOperand() {
			static = append(static, p.Int())
			return
		}
		d.Bind(slot, p.Operand())
		d.SetTypes(slot, ir.Index)
		static = append(static, Dynamic)
	})
	return static
}

// PrintList writes the entries of a mixed list, without brackets.
func PrintList(p *syntax.Printer, static []int64, values []*ir.Value) *syntax.Printer {
	for i, entry := range static {
		p.Comma(i)
		if entry != Dynamic {
			p.Int(entry)
			continue
		}
		p.Value(values[0])
		values = values[1:]
	}
	return p
}

// CheckList checks that op has an operand for each dynamic entry of a static list.
func CheckList(op *ir.Op, values, static string) error {
	list := op.Attr(static)
	if list.Kind() != ir.DenseArrayAttr || list.Type().Elem() != ir.I64 {
		return op.Errorf("needs an array<i64> as '%s'", static)
	}
	start, end := op.InputRange(values)
	return opspec.Exactly(Count(list.Ints(), Dynamic)).Check(op, "operands as '"+values+"'", end-start)
}

// Count returns how often a list has a number.
func Count(list []int64, number int64) (count int) {
	for _, entry := range list {
		if entry == number {
			count++
		}
	}
	return count
}

// Shape returns a static list of sizes as the shape of a type.
func Shape(sizes []int64) []int64 {
	return ir.Map(sizes, func(size int64) int64 {
		if size == Dynamic {
			return ir.Dynamic
		}
		return size
	})
}

// List is a mixed list of one op, looked up once for all the times that the op runs.
type List struct {
	Static []int64
	// First is the number of the operand that gives the first dynamic entry.
	First int
}

// ListOf returns the list that a run of operands and an attribute make together.
func ListOf(op *ir.Op, values, static string) List {
	first, _ := op.InputRange(values)
	return List{op.Attr(static).Ints(), first}
}

// In returns the entries in one call, as a new slice.
func (l List) In(c *opspec.Call) []int64 { return l.Append(make([]int64, 0, len(l.Static)), c) }

// Append is In for a caller that has room for the entries.
func (l List) Append(entries []int64, c *opspec.Call) []int64 {
	next := l.First
	for _, entry := range l.Static {
		if entry == Dynamic {
			entry = c.In[next].Int()
			next++
		}
		entries = append(entries, entry)
	}
	return entries
}
