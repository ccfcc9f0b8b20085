package tensor

import (
	"fmt"
	"slices"
	"strings"

	"github.com/passlens/passlens/core/ir"
)

// Equation describes a sum of products, with one label for each dimension.
type Equation struct {
	Inputs [][]rune
	Output []rune
}

// ParseEquation reads an equation such as "...ij,jk->...ik" for operands of these ranks.
func ParseEquation(text string, ranks ...int) (Equation, error) {
	var e Equation
	misfit := func() error {
		return fmt.Errorf("has the equation %q, which does not fit operands of ranks %v", text, ranks)
	}
	left, right, hasArrow := strings.Cut(strings.ReplaceAll(text, " ", ""), "->")
	terms := strings.Split(left, ",")
	if !hasArrow || len(terms) != len(ranks) {
		return e, misfit()
	}
	widest := 0
	for i, term := range terms {
		hidden := max(0, ranks[i]-len(strings.ReplaceAll(term, "...", "")))
		widest = max(widest, hidden)
		e.Inputs = append(e.Inputs, expandEllipsis(term, hidden))
		if len(e.Inputs[i]) != ranks[i] {
			return e, misfit()
		}
	}
	e.Output = expandEllipsis(right, widest)
	for _, label := range e.Output {
		if !slices.Contains(slices.Concat(e.Inputs...), label) {
			return e, misfit()
		}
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

// Sizes gives the size of each label.
type Sizes map[rune]int64

// Shape returns the sizes of some labels.
func (s Sizes) Shape(labels []rune) []int64 {
	return ir.Map(labels, func(label rune) int64 { return s[label] })
}

// Sizes returns the size of each label, given the shapes of the operands.
func (e Equation) Sizes(shapes ...[]int64) Sizes {
	sizes := Sizes{}
	for i, labels := range e.Inputs {
		for axis, label := range labels {
			known, seen := sizes[label]
			if !seen || known == 1 || known == ir.Dynamic && shapes[i][axis] != 1 {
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

// relabel views t with other labels: a repeated one walks a diagonal, and a new one broadcasts.
func (s Sizes) relabel(t *Tensor, from, to []rune) view {
	own := whole(t).stretched(s.Shape(from))
	strides := make([]int64, len(to))
	for axis, label := range from {
		strides[slices.Index(to, label)] += own.strides[axis]
	}
	return view{t, s.Shape(to), strides, 0}
}

// Einsum computes an equation of one or two operands.
func (m *Math) Einsum(e Equation, inputs ...*Tensor) *Tensor {
	if len(inputs) > 2 {
		Unsupportedf("has no kernel for more than two operands")
	}
	sizes := e.Sizes(ir.Map(inputs, func(t *Tensor) []int64 { return t.Shape })...)
	// grouped lays an operand out with one dimension for each group of labels.
	grouped := func(i int, groups ...[]rune) *Tensor {
		shape := ir.Map(groups, func(group []rune) int64 { return ir.Product(sizes.Shape(group)) })
		return m.copyOf(sizes.relabel(inputs[i], e.Inputs[i], slices.Concat(groups...))).WithShape(shape...)
	}
	batch, rows, inner, columns := e.Roles()
	product := grouped(0, batch, rows, inner)
	if len(inputs) == 1 {
		product = m.Reduce(Sum, product, 2)
	} else {
		product = m.MatMul(product, grouped(1, batch, inner, columns), false, false)
	}
	labels := slices.Concat(batch, rows, columns)
	result := m.Zeros(product.Elem, sizes.Shape(e.Output)...)
	sizes.relabel(result, e.Output, labels).assign(whole(product.WithShape(sizes.Shape(labels)...)))
	return result
}
