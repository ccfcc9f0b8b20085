package tensor

import (
	"math"
	"slices"

	"github.com/passlens/passlens/core/ir"
)

// ArgBest returns, along an axis, the index of the first element to which no other is Greater, or Less. A NaN is
// passed over.
func (m *Math) ArgBest(better Relation, x *Tensor, axis int64, elem *ir.Type) *Tensor {
	axis = Axis(axis, x.Rank())
	size, inner := x.Shape[axis], ir.Product(x.Shape[axis+1:])
	if size == 0 {
		Failf("has nothing to choose from along axis %d of %s", axis, x.Type())
	}
	result := m.Zeros(elem, RemoveDim(x.Shape, axis)...)
	for i := range result.Len() {
		start := i/inner*size*inner + i%inner
		var best int64
		for k := range size {
			at, bestAt := start+k*inner, start+best*inner
			relation := Relate(x, at, x, bestAt)
			if relation == better || relation == Unordered && !math.IsNaN(x.At(at)) {
				best = k
			}
		}
		result.SetInt(i, best)
	}
	return result
}

// TopK returns the k largest elements of each row, the largest first, and their indexes. A NaN is the smallest.
func (m *Math) TopK(x *Tensor, k int64, indexElem *ir.Type) (values, indexes *Tensor) {
	width := x.Dim(-1)
	if k > width {
		Failf("takes the %d largest of %d elements", k, width)
	}
	shape := WithDim(x.Shape, x.Rank()-1, k)
	values, indexes = m.Zeros(x.Elem, shape...), m.Zeros(indexElem, shape...)
	for r := range ir.Product(x.Shape[:x.Rank()-1]) {
		row := x.Span(r*width, width)
		order := Count(width)
		slices.SortStableFunc(order, row.descending)
		for i, index := range order[:k] {
			values.CopySpan(r*k+int64(i), row, index, 1)
		}
		indexes.storeInts(r*k, order[:k])
	}
	return values, indexes
}

func (t *Tensor) descending(i, j int64) int {
	switch Relate(t, i, t, j) {
	case Greater:
		return -1
	case Less:
		return 1
	case Equal:
		return 0
	}
	return int(truth(math.IsNaN(t.At(i))) - truth(math.IsNaN(t.At(j))))
}

// key is the same for two elements just when they are Equal.
type key struct {
	float   float64
	integer int64
	text    string
}

func (t *Tensor) keyOf(i int64) key {
	switch {
	case t.storage == text:
		return key{text: t.Strings[i]}
	case t.storage.isInt():
		return key{integer: t.Int(i)}
	}
	return key{float: t.At(i)}
}

// Unique returns the different elements of a vector in the order in which they come, and which of them each one is.
func (m *Math) Unique(x *Tensor, indexElem *ir.Type) (values, indexes *Tensor) {
	indexes = m.Zeros(indexElem, NeedRank(x, 1).Len())
	seen := map[key]int64{}
	var firsts []int64
	for i := range x.Len() {
		index, found := seen[x.keyOf(i)]
		if !found {
			index = int64(len(firsts))
			seen[x.keyOf(i)] = index
			firsts = append(firsts, i)
		}
		indexes.SetInt(i, index)
	}
	return m.Gather(x, Vector(ir.I64, firsts...), 0, 0), indexes
}

// Without returns the elements of a vector that another lacks, and their indexes.
func (m *Math) Without(x, others *Tensor, indexElem *ir.Type) (values, indexes *Tensor) {
	dropped := map[key]bool{}
	for i := range NeedElem(others, x.Elem).Len() {
		dropped[others.keyOf(i)] = true
	}
	var kept []int64
	for i := range NeedRank(x, 1).Len() {
		if !dropped[x.keyOf(i)] {
			kept = append(kept, i)
		}
	}
	indexes = Vector(indexElem, kept...)
	return m.Gather(x, indexes, 0, 0), indexes
}
