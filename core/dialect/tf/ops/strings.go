package ops

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/passlens/passlens/core/dialect/tf"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/tensor"
)

func stringOps(s *specs) {
	s.add("StringFormat", spec{Infer: scalar, Eval: eval(stringFormat)})
	s.add("StringJoin", spec{Eval: eval(stringJoin)})
}

func stringFormat(c *call) *tensor.Tensor {
	inputs := c.Inputs("inputs")
	template := cmp.Or(c.Attr("template"), c.Attr("strtemplate"), ir.String("%s")).Str()
	parts := strings.Split(template, cmp.Or(c.Attr("placeholder").Str(), "%s"))
	if len(parts) != len(inputs)+1 {
		tensor.Failf("has %d placeholders in its template, but %d operands", len(parts)-1, len(inputs))
	}
	var text strings.Builder
	for i, input := range inputs {
		text.WriteString(parts[i])
		tensorPrinter{&text, input, c.Attr("summarize").IntOr(3)}.print(0, 0)
	}
	text.WriteString(parts[len(inputs)])
	result := tensor.OfStrings(tf.String, nil, text.String())
	result.Formatted = inputs
	return result
}

// tensorPrinter writes a tensor as tf.print does.
type tensorPrinter struct {
	*strings.Builder
	of *tensor.Tensor
	// atEnds is how many entries are shown at either end of each dimension. Below 0, all are.
	atEnds int64
}

func (p tensorPrinter) print(axis int, at int64) {
	rank := len(p.of.Shape)
	if axis == rank {
		p.WriteString(p.element(at))
		return
	}
	gap := " "
	if axis < rank-1 {
		gap = strings.Repeat("\n", rank-axis-1) + strings.Repeat(" ", axis+1)
	}
	size := p.of.Shape[axis]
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
	switch t := p.of; {
	case t.Elem == tf.String && t.Rank() == 0:
		return t.Strings[i]
	case t.Elem == tf.String:
		return strconv.Quote(t.Strings[i])
	case t.Elem == ir.UI64:
		return strconv.FormatUint(uint64(t.Int(i)), 10)
	case t.Elem == ir.F64:
		return floatText(t.At(i), 15, 17, 64)
	case t.Elem.IsFloat():
		return floatText(t.At(i), 6, 9, 32)
	default:
		return strconv.FormatInt(t.Int(i), 10)
	}
}

// floatText gives few digits where they read back as the same number, and otherwise many.
func floatText(x float64, few, many, width int) string {
	text := strconv.FormatFloat(x, 'g', few, width)
	if !isFinite(x) {
		return strings.ToLower(strings.TrimPrefix(text, "+"))
	}
	if read, _ := strconv.ParseFloat(text, width); read == x {
		return text
	}
	return strconv.FormatFloat(x, 'g', many, 64)
}

func stringJoin(c *call) *tensor.Tensor {
	var shape []int64
	for _, input := range c.Inputs("inputs") {
		if tensor.NeedElem(input, tf.String).Rank() > 0 {
			shape = input.Shape
		}
	}
	columns := ir.Map(c.Inputs("inputs"), func(t *tensor.Tensor) *tensor.Tensor { return c.Broadcast(t, shape) })
	result := c.Zeros(tf.String, shape...)
	for i := range result.Strings {
		parts := ir.Map(columns, func(t *tensor.Tensor) string { return t.Strings[i] })
		result.Strings[i] = strings.Join(parts, c.Attr("separator").Str())
	}
	return result
}
