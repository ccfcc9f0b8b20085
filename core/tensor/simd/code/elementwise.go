package code

// The vectors of an elementwise kernel.
const (
	left vector = iota
	right
	result
	one
	almostHalf
	upperHalf
)

// elementwise computes Rows × Columns elements of Out from those of A and B.
func (w writer) elementwise(k Kernel) {
	const (
		rowsLeft = firstFree + iota
		columnsLeft
		outRow
		aRow
		bRow
		out
		a
		b
		aStride
		bStride
	)
	// A row that repeats one element is read from a vector of its own.
	startRow := func(place, row, stride register, repeated field) {
		w.move(place, row)
		w.when(stride, isZero, func() {
			w.splat(spare, at(row, 0))
			w.point(place, at(arguments, int(repeated)))
			w.store(at(place, 0), spare)
		})
	}
	computeVector := func() {
		w.load(left, at(a, 0))
		w.load(right, at(b, 0))
		w.combine(k)
		w.store(at(out, 0), result)
		w.noteNaNs(result)
		w.point(a, address{base: a, index: aStride})
		w.point(b, address{base: b, index: bStride})
		w.advance(out, w.vectorBytes())
	}

	if k == RoundToBF16 {
		w.fill(one, 1)
		w.fill(almostHalf, 0x7fff)
		w.fill(upperHalf, 0xffff0000)
	}
	w.get(outRow, outField)
	w.get(aRow, aField)
	w.get(bRow, bField)
	w.get(aStride, aStrideField)
	w.get(bStride, bStrideField)
	w.get(rowsLeft, rowsField)
	w.repeat(rowsLeft, 1, func() {
		startRow(a, aRow, aStride, repeatedAField)
		startRow(b, bRow, bStride, repeatedBField)
		w.move(out, outRow)
		w.get(columnsLeft, columnsField)
		w.repeat(columnsLeft, w.lanes(), computeVector)
		w.addField(outRow, outStepField)
		w.addField(aRow, aStepField)
		w.addField(bRow, bStepField)
	})
}

var operations = [Kernels]operation{
	Add: addFloats, Subtract: subtractFloats, Multiply: multiplyFloats, Divide: divideFloats,
	Maximum: largerFloat, Minimum: smallerFloat, AddInts: addInts, MultiplyInts: multiplyInts,
}

// combine computes the result from left and right.
func (w writer) combine(k Kernel) {
	switch k {
	case Maximum, Minimum, OrderedMaximum, OrderedMinimum, RoundToBF16:
		w.noteNaNs(right) // It may not reach the result.
	}
	switch k {
	case ScaleInts:
		w.intsToFloats(left, left)
		w.compute(multiplyFloats, result, left, right)
	case OrderedMaximum:
		w.bothWays(largerFloat, and)
	case OrderedMinimum:
		w.bothWays(smallerFloat, or)
	case RoundToBF16:
		w.shiftRight(result, right, 16, unsigned)
		w.compute(and, result, result, one)
		w.compute(addInts, result, result, almostHalf)
		w.compute(addInts, result, result, right)
		w.compute(and, result, result, upperHalf)
	default:
		w.compute(operations[k], result, left, right)
	}
}

// bothWays joins what a choice gives in the two orders. They differ in the sign of a zero, or where there is a NaN.
func (w writer) bothWays(choose, join operation) {
	w.noteNaNs(left)
	w.compute(choose, result, left, right)
	w.compute(choose, spare, right, left)
	w.compute(join, result, result, spare)
}
