package array

import (
	"slices"
	"strings"

	"github.com/passlens/passlens/core/affine"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
)

// Lengths returns how many turns each loop of a nest takes, given how the loops index some shapes. The first dimension
// that a loop indexes alone decides. It is false if a loop has none.
func Lengths(maps []affine.Map, shapes [][]int64) ([]int64, bool) {
	if len(maps) == 0 {
		return nil, true
	}
	lengths, known := make([]int64, maps[0].Dims), make([]bool, maps[0].Dims)
	for i, m := range maps {
		for axis, index := range m.Results {
			if index.Kind == affine.Dimension && !known[index.Value] {
				lengths[index.Value], known[index.Value] = shapes[i][axis], true
			}
		}
	}
	return lengths, !slices.Contains(known, false)
}

// Uses reports whether a loop's counter occurs in a map.
func Uses(m affine.Map, loop int) bool {
	return slices.ContainsFunc(m.Results, func(index *affine.Expr) bool { return index.Uses(affine.Dimension, loop) })
}

// Product returns the product of matrices to which loops of some lengths come down.
func Product(lengths []int64, left, right, sum affine.Map) opspec.Matmul {
	product := opspec.Matmul{Batch: 1, M: 1, K: 1, N: 1}
	for loop, length := range lengths {
		switch {
		case !Uses(sum, loop):
			product.K *= length
		case !Uses(right, loop):
			product.M *= length
		case !Uses(left, loop):
			product.N *= length
		default:
			product.Batch *= length
		}
	}
	return product
}

// IteratorKind is how a dialect's attributes for the kinds of loop start, such as "#linalg.iterator_type".
type IteratorKind string

// Attrs turns each string in a list into an attribute of this kind.
func (k IteratorKind) Attrs(list *ir.Attr) *ir.Attr {
	if list.Kind() != ir.ArrayAttr {
		return list
	}
	return ir.Array(ir.Map(list.Elems(), func(member *ir.Attr) *ir.Attr {
		if member.Kind() != ir.StringAttr {
			return member
		}
		return ir.Opaque(string(k)+"<"+member.Str()+">", nil)
	})...)
}

// Words returns the word in each attribute of a list.
func (k IteratorKind) Words(list *ir.Attr) *ir.Attr {
	return ir.StringArray(ir.Map(list.Elems(), Word)...)
}

// Check checks an op's attribute iterator_types.
func (k IteratorKind) Check(op *ir.Op) error {
	for _, member := range op.Attr("iterator_types").Elems() {
		isKnown := Word(member) == "parallel" || Word(member) == "reduction"
		if !isKnown || !strings.HasPrefix(member.String(), string(k)) {
			return op.Errorf(`needs "parallel" or "reduction" for each of its iterator types, not %s`, member)
		}
	}
	return nil
}

// Word returns what stands between the brackets of an enum such as #vector.kind<add>, or "".
func Word(enum *ir.Attr) string {
	if enum == nil {
		return ""
	}
	_, word, _ := strings.Cut(enum.String(), "<")
	return strings.TrimSuffix(word, ">")
}
