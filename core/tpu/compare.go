package tpu

import (
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/passlens/passlens/core/tensor"
	"github.com/passlens/passlens/core/tensor/literal"
)

// Difference is how far one output of a run is from that of another run.
type Difference struct {
	// What is like "result 0" or "variable 4".
	What string
	// Absolute is the largest difference of two elements, and Relative that over the largest element. Both are infinite if
	// the shapes differ, or if only one of two elements is finite.
	Absolute, Relative float64
	// Detail shows the elements that differ most.
	Detail string
}

// Compare returns a Difference for each result, each variable, each memref argument and each tensor of the outfeed.
func Compare(want, got *Report) (differences []Difference) {
	note := func(what string, i int, a, b *tensor.Tensor) {
		d := differenceOf(a, b)
		d.What = fmt.Sprint(what, " ", i)
		differences = append(differences, d)
	}
	noteAll := func(what string, a, b []*tensor.Tensor) {
		count := max(len(a), len(b))
		a, b = slices.Concat(a, make([]*tensor.Tensor, count)), slices.Concat(b, make([]*tensor.Tensor, count))
		for i := range count {
			note(what, i, a[i], b[i])
		}
	}
	noteAll("result", want.Results, got.Results)
	for _, i := range slices.Sorted(maps.Keys(want.Variables)) {
		note("variable", i, want.Variables[i], got.Variables[i])
	}
	for _, i := range slices.Sorted(maps.Keys(want.MemRefs)) {
		note("argument", i, want.MemRefs[i], got.MemRefs[i])
	}
	noteAll("outfeed", want.Outfeed, got.Outfeed)
	return differences
}

func differenceOf(a, b *tensor.Tensor) (d Difference) {
	switch {
	case a == b:
		return d
	case a == nil || b == nil:
		return Difference{Absolute: math.Inf(1), Relative: math.Inf(1), Detail: "only one of the two runs has it"}
	case a.Elem != b.Elem || !slices.Equal(a.Shape, b.Shape):
		return Difference{Absolute: math.Inf(1), Relative: math.Inf(1), Detail: fmt.Sprintf("%s became %s", a.Type(), b.Type())}
	case !a.HasNumbers():
		return d
	}
	var largest float64
	var worst int64
	for i := range a.Len() {
		x, y := a.At(i), b.At(i)
		gap := math.Abs(x - y)
		if x == y || math.IsNaN(x) && math.IsNaN(y) {
			gap = 0
		} else if math.IsNaN(gap) {
			gap = math.Inf(1)
		}
		if gap > d.Absolute {
			d.Absolute, worst = gap, i
		}
		if size := max(math.Abs(x), math.Abs(y)); size <= math.MaxFloat64 {
			largest = max(largest, size)
		}
	}
	if d.Absolute > 0 {
		d.Relative = d.Absolute / largest
		d.Detail = fmt.Sprintf("%s became %s", literal.ElementText(a, worst), literal.ElementText(b, worst))
		if len(a.Shape) > 0 {
			d.Detail += fmt.Sprint(" at ", tensor.Unravel(worst, a.Shape))
		}
	}
	return d
}
