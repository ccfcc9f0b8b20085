package kernel

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/passlens/passlens/core/ir"
)

func init() {
	define(stringFormat, "StringFormat")
	define(stringJoin, "StringJoin")
}

func stringFormat(c *Call) *Tensor {
	template := cmp.Or(c.Attrs.Get("template"), c.Attrs.Get("strtemplate"), ir.String("%s")).Str()
	placeholder := cmp.Or(c.Attrs.Get("placeholder").Str(), "%s")
	parts := strings.Split(template, placeholder)
	if len(parts) != len(c.Inputs)+1 {
		fail("has %d placeholders in its template, but %d operands", len(parts)-1, len(c.Inputs))
	}
	var text strings.Builder
	for i, input := range c.Inputs {
		text.WriteString(parts[i])
		p := tensorPrinter{&text, input, c.Attrs.Get("summarize").IntOr(3)}
		p.print(0, 0)
	}
	text.WriteString(parts[len(c.Inputs)])
	return &Tensor{Elem: stringType, Strings: []string{text.String()}, Formatted: slices.Clone(c.Inputs)}
}

// tensorPrinter writes a tensor as tf.print does.
type tensorPrinter struct {
	*strings.Builder
	tensor *Tensor
	// atEnds is how many entries are shown at either end of each dimension. Below 0, all are.
	atEnds int64
}

func (p tensorPrinter) print(axis int, at int64) {
	rank := len(p.tensor.Shape)
	if axis == rank {
		p.WriteString(p.element(at))
		return
	}
	gap := " "
	if axis < rank-1 {
		gap = strings.Repeat("\n", rank-axis-1) + strings.Repeat(" ", axis+1)
	}
	size := p.tensor.Shape[axis]
	p.WriteString("[")
	for i := int64(0); i < size; i++ {
		if i > 0 {
			p.WriteString(gap)
		}
		if i == p.atEnds && size > 2*p.atEnds {
			p.WriteString("...")
			i = size - p.atEnds - 1
			continue
		}
		p.print(axis+1, at*size+i)
	}
	p.WriteString("]")
}

func (p tensorPrinter) element(i int64) string {
	switch t := p.tensor; {
	case t.Elem == stringType && t.rank() == 0:
		return t.Strings[i]
	case t.Elem == stringType:
		return strconv.Quote(t.Strings[i])
	case t.Elem == ir.UI64:
		return strconv.FormatUint(uint64(t.Ints[i]), 10)
	case t.Elem == ir.F64:
		return floatText(t.Floats[i], 15, 17, 64)
	case t.Elem.IsFloat():
		return floatText(t.Floats[i], 6, 9, 32)
	default:
		return strconv.FormatInt(t.Ints[i], 10)
	}
}

// floatText gives few digits where they read back as the same number, and otherwise many.
func floatText(x float64, few, many, bits int) string {
	text := strconv.FormatFloat(x, 'g', few, bits)
	if math.IsNaN(x) || math.IsInf(x, 0) {
		return strings.ToLower(strings.TrimPrefix(text, "+"))
	}
	if read, _ := strconv.ParseFloat(text, bits); read == x {
		return text
	}
	return strconv.FormatFloat(x, 'g', many, 64)
}

func stringJoin(c *Call) *Tensor {
	var shape []int64
	for _, input := range c.Inputs {
		if input.rank() > 0 {
			shape = input.Shape
		}
	}
	columns := ir.Map(c.Inputs, func(t *Tensor) *Tensor { return c.broadcast(needElem(t, stringType), shape) })
	result := c.zeros(stringType, shape...)
	for i := range result.Strings {
		parts := ir.Map(columns, func(t *Tensor) string { return t.Strings[i] })
		result.Strings[i] = strings.Join(parts, c.Attrs.Get("separator").Str())
	}
	return result
}
