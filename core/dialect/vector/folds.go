package vector

import (
	"slices"

	"github.com/passlens/passlens/core/affine"
	"github.com/passlens/passlens/core/dialect/folding"
	"github.com/passlens/passlens/core/dialect/memref"
	"github.com/passlens/passlens/core/dialect/slicing"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
)

type query = folding.Query

const positionAttr = "static_position"

func laws() folding.Laws {
	same, splat, poison := folding.ChangesNothing(), folding.KeepsSplat(), folding.KeepsPoison()
	compute, atPoison := folding.Evaluate(), folding.ToConstant("the position is poison", poisonAt)
	spelt := folding.InPlace("write constant positions as numbers", spellPosition)
	widened := folding.ToConstant(splat.Says, widenedSplat)
	return folding.Laws{
		"broadcast": {same, splat, poison},
		"splat":     {splat},
		"shape_cast": {
			same, folding.UndoesTwin(), folding.SkipsTwin(), splat, poison,
			folding.ToValue("it undoes a broadcast", unbroadcast),
		},
		"transpose":     {splat, poison, same.If(keepsOrder)},
		"bitcast":       {same, folding.UndoesTwin(), folding.SkipsTwin(), widened},
		"from_elements": {compute},
		"shuffle":       {folding.ToValue("the mask picks all of one operand", unshuffled), compute.If(shufflesRow)},
		"extract": {
			same, poison, spelt, atPoison, splat, compute.If(hasPlainPosition),
			folding.ToValue("take the value that was put there", extracted),
			folding.InPlace("take the part from an earlier vector", extractEarlier),
		},
		"insert":                {same, spelt, atPoison, compute.If(hasPlainPosition).If(isCheapCopy)},
		"extractelement":        {folding.ToValue("take the value that fills it", extractedFill), compute},
		"insertelement":         {compute},
		"extract_strided_slice": {same, splat, compute},
		"insert_strided_slice":  {same},

		"transfer_read":  transferLaws(folding.ToValue("it reads what was just written", justWritten)),
		"transfer_write": transferLaws(folding.ToValue("it writes back what was just read", writtenBack)),

		"load store maskedload maskedstore": {memref.LooksThroughCasts()},
	}
}

// keepsOrder reports whether a transposition moves only dimensions of size 1.
func keepsOrder(q query) bool {
	isUnit := func(axis int64) bool { return q.Operand(0).Type().Dim(int(axis)) == 1 }
	return slices.IsSorted(slices.DeleteFunc(q.Attr("permutation").Ints(), isUnit))
}

// widenedSplat repeats the bits of an element to fill a wider one.
func widenedSplat(q query) *ir.Attr {
	from, to := q.Operand(0).Type().Elem(), q.Type().Elem()
	areIntegers := from.IsInt() && to.IsInt() && to.HasValues() && from.Width() < to.Width()
	if !q.Constants[0].IsSplat() || !areIntegers && (from != ir.F16 || to != ir.F32) || to.Width()%from.Width() != 0 {
		return nil
	}
	var element, bits uint64
	for _, b := range slices.Backward([]byte(q.Constants[0].Raw())) {
		element = element<<8 | uint64(b)
	}
	for range to.Width() / from.Width() {
		bits = bits<<from.Width() | element
	}
	return folding.Splat(q.Type(), ir.Scalar(to, bits))
}

func isNegative(n int64) bool { return n < 0 }

func shufflesRow(q query) bool {
	return q.Operand(0).Type().Rank() == 1 && !slices.ContainsFunc(q.Attr("mask").Ints(), isNegative)
}

func hasPlainPosition(q query) bool {
	return !slices.ContainsFunc(q.Attr(positionAttr).Ints(), isNegative)
}

// isCheapCopy keeps a chain of inserts from leaving a large constant behind at each link.
func isCheapCopy(q query) bool { return q.Type().NumElements() <= 256 || q.Result(0).HasOneUse() }

func poisonAt(q query) *ir.Attr {
	if !slices.Contains(q.Attr(positionAttr).Ints(), -1) {
		return nil
	}
	return ir.Opaque("#ub.poison", nil)
}

func spellPosition(q query) func() {
	whole := q.Type()
	if q.Is("vector.extract") {
		whole = q.Operand(0).Type()
	}
	position, known := q.Attr(positionAttr).Ints(), q.Known("dynamic_position")
	given := q.Inputs("dynamic_position")
	var kept []*ir.Value
	for axis, next := 0, 0; axis < len(position); axis++ {
		if position[axis] != slicing.Dynamic {
			continue
		}
		if index := known[next].IntOr(-2); index >= -1 && index < whole.Dim(axis) {
			position[axis] = index
		} else {
			kept = append(kept, given[next])
		}
		next++
	}
	if len(kept) == len(given) {
		return nil
	}
	return func() {
		q.SetInput("dynamic_position", kept...)
		q.SetAttr(positionAttr, ir.DenseArray(ir.I64, position...))
	}
}

func extractedFill(q query) *ir.Value {
	return q.From(0, "vector.broadcast", "vector.splat").Operand(0)
}

func extracted(q query) *ir.Value {
	position := q.Attr(positionAttr).Ints()
	if filler := extractedFill(q); filler != nil || !hasPlainPosition(q) {
		return filler
	}
	if source := q.From(0, "vector.from_elements"); source != nil && !q.Type().IsVector() {
		at := int64(0)
		for axis, index := range position {
			at = at*q.Operand(0).Type().Dim(axis) + index
		}
		return source.Operand(int(at))
	}
	for insert := q.Operand(0).Def(); insert.Is("vector.insert"); insert = insert.Input("dest").Def() {
		written := insert.Attr(positionAttr).Ints()
		shared := min(len(written), len(position))
		if slices.Equal(written, position) {
			return insert.Operand(0)
		}
		if slices.ContainsFunc(written, isNegative) || slices.Equal(written[:shared], position[:shared]) {
			break
		}
	}
	return nil
}

func markInBounds(q query) func() {
	marks, indexes := slices.Clone(q.Attr("in_bounds").Elems()), q.Inputs("indices")
	shape, base := q.Operand(0).Type().Shape(), q.Input("base").Type()
	if q.Is(readName) {
		shape = q.Type().Shape()
	}
	results := q.Attr("permutation_map").AffineMap().Results
	if len(results) != len(marks) || len(shape) != len(marks) {
		return nil
	}
	allInBounds := true
	for i, result := range results {
		if result.Kind != affine.Dimension || marks[i].Bool() {
			continue
		}
		start, size := opspec.Constant(indexes[result.Value]), base.Dim(int(result.Value))
		marks[i] = ir.Bool(start.Kind() == ir.IntAttr && size != ir.Dynamic && start.Int()+shape[i] <= size)
		allInBounds = allInBounds && marks[i].Bool()
	}
	if allInBounds {
		marks = slices.Repeat([]*ir.Attr{ir.Bool(true)}, len(marks))
	}
	if ir.Array(marks...) == q.Attr("in_bounds") {
		return nil
	}
	return func() { q.SetAttr("in_bounds", ir.Array(marks...)) }
}

// onTensors is the trap of a transfer, which reaches past the end of no tensor.
func onTensors(op *ir.Op) string {
	if op.Input("base").Type().IsTensor() {
		return ""
	}
	return "may reach outside its buffer"
}
