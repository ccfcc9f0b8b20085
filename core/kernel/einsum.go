package kernel

import (
	"fmt"
	"slices"
	"strings"

	"github.com/passlens/passlens/core/ir"
)

// Equation is that of a tf.Einsum, with one label for each dimension.
type Equation struct {
	Inputs [][]rune
	Output []rune
}

// ParseEquation reads an equation such as "...ij,jk->...ik" for operands of these ranks.
func ParseEquation(text string, ranks ...int) (Equation, error) {
	var e Equation
	left, right, hasArrow := strings.Cut(strings.ReplaceAll(text, " ", ""), "->")
	terms := strings.Split(left, ",")
	fits, widest := hasArrow && len(terms) == len(ranks), 0
	for i := 0; fits && i < len(terms); i++ {
		hidden := max(0, ranks[i]-len(strings.ReplaceAll(terms[i], "...", "")))
		e.Inputs, widest = append(e.Inputs, expandEllipsis(terms[i], hidden)), max(widest, hidden)
		fits = len(e.Inputs[i]) == ranks[i]
	}
	e.Output = expandEllipsis(right, widest)
	for _, label := range e.Output {
		fits = fits && slices.Contains(slices.Concat(e.Inputs...), label)
	}
	if !fits {
		return e, fmt.Errorf("has the equation %q, which does not fit operands of ranks %v", text, ranks)
	}
	return e, nil
}

// expandEllipsis labels hidden dimensions by their distance from the last one, so that they line up as in a broadcast.
func expandEllipsis(term string, hidden int) []rune {
	var labels []rune
	for distance := hidden; distance > 0; distance-- {
		labels = append(labels, rune(0x100+distance))
	}
	return []rune(strings.Replace(term, "...", string(labels), 1))
}

// Sizes returns the size of each label, given the shapes of the operands.
func (e Equation) Sizes(shapes ...[]int64) map[rune]int64 {
	sizes := map[rune]int64{}
	for i, labels := range e.Inputs {
		for axis, label := range labels {
			if known, seen := sizes[label]; !seen || known == 1 || known == ir.Dynamic && shapes[i][axis] != 1 {
				sizes[label] = shapes[i][axis]
			}
		}
	}
	return sizes
}

// Roles sorts the labels of a product into those of the batch, of the rows, of the contraction, and of the columns.
func (e Equation) Roles() (batch, rows, inner, columns []rune) {
	var labels ir.Set[rune]
	labels.AddAll(slices.Concat(e.Inputs...)...)
	for _, label := range labels.Items() {
		switch {
		case !slices.Contains(e.Output, label):
			inner = append(inner, label)
		case len(e.Inputs) == 1 || !slices.Contains(e.Inputs[1], label):
			rows = append(rows, label)
		case !slices.Contains(e.Inputs[0], label):
			columns = append(columns, label)
		default:
			batch = append(batch, label)
		}
	}
	return batch, rows, inner, columns
}

func init() { define(einsum, "Einsum", "XlaEinsum") }

func einsum(c *Call) *Tensor {
	e, err := ParseEquation(c.Attrs.Get("equation").Str(), ir.Map(c.Inputs, func(t *Tensor) int { return len(t.Shape) })...)
	if err != nil {
		panic(failure{err})
	}
	sizes := e.Sizes(ir.Map(c.Inputs, func(t *Tensor) []int64 { return t.Shape })...)
	shapeOf := func(labels []rune) []int64 { return ir.Map(labels, func(label rune) int64 { return sizes[label] }) }
	// relabel views t with other labels: a repeated one walks a diagonal, and a new one broadcasts.
	relabel := func(t *Tensor, from, to []rune) view {
		v, own := view{t, shapeOf(to), make([]int64, len(to)), 0}, whole(t).stretched(shapeOf(from))
		for axis, label := range from {
			v.strides[slices.Index(to, label)] += own.strides[axis]
		}
		return v
	}
	grouped := func(i int, groups ...[]rune) *Tensor {
		flat := ir.Map(groups, func(group []rune) int64 { return ir.Product(shapeOf(group)) })
		return c.copyOf(relabel(c.Inputs[i], e.Inputs[i], slices.Concat(groups...))).reshaped(flat...)
	}
	batch, rows, inner, columns := e.Roles()
	result := grouped(0, batch, rows, inner)
	if len(c.Inputs) == 1 {
		result = c.reduce(summation, result, 2)
	} else {
		result = c.matmul(result, grouped(1, batch, inner, columns), false, false)
	}
	labels, out := slices.Concat(batch, rows, columns), c.zeros(result.Elem, shapeOf(e.Output)...)
	relabel(out, e.Output, labels).assign(whole(result.reshaped(shapeOf(labels)...)))
	return out
}
