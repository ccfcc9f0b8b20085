package code

// widen turns Columns bytes of A into integers. B has two numbers: the bits to flip in each, and what to add then.
func (w writer) widen() {
	const (
		left = firstFree + iota
		in
		out
		numbers
	)
	const value, flipped, offset vector = 0, 1, 2
	w.get(numbers, bField)
	w.splat(flipped, at(numbers, 0))
	w.splat(offset, at(numbers, word))
	w.get(in, aField)
	w.get(out, outField)
	w.get(left, columnsField)
	w.repeat(left, w.lanes(), func() {
		w.loadBytes(value, at(in, 0))
		w.compute(xor, value, value, flipped)
		w.compute(addInts, value, value, offset)
		w.store(at(out, 0), value)
		w.advance(in, w.lanes())
		w.advance(out, w.vectorBytes())
	})
}

// The vectors of shrink.
const (
	number vector = iota
	factor
	numberLow
	factorLow
	carry
	middle
	lowHalf
	belowHalf
	rounding
	lowByte
	zeroPoint
	least
	most
)

// shrink turns Rows × Columns integers of A into bytes. Each column has a factor in B, and a second one BStep further.
// The Table has the zero point and the two bounds.
func (w writer) shrink() {
	const (
		rowsLeft = firstFree + iota
		columnsLeft
		inRow
		outRow
		column
		out
		firstFactors
		secondFactors
		numbers
	)
	shrinkVector := func() {
		w.load(number, address{base: inRow, index: column})
		w.multiplyHigh(address{base: firstFactors, index: column})
		w.shiftRight(spare, number, 31, signed)
		w.compute(addInts, number, number, spare)
		w.multiplyHigh(address{base: secondFactors, index: column})
		w.compute(addInts, number, number, zeroPoint)
		w.compute(largerInt, number, number, least)
		w.compute(smallerInt, number, number, most)
		w.compute(and, number, number, lowByte)
		w.storeBytes(at(out, 0), number)
		w.advance(column, w.vectorBytes())
		w.advance(out, w.lanes())
	}

	w.fill(lowHalf, 0xffff)
	w.fill(belowHalf, 0x7fff)
	w.fill(rounding, 1<<14)
	w.fill(lowByte, 0xff)
	w.get(numbers, tableField)
	w.splat(zeroPoint, at(numbers, 0))
	w.splat(least, at(numbers, word))
	w.splat(most, at(numbers, 2*word))
	w.get(firstFactors, bField)
	w.move(secondFactors, firstFactors)
	w.addField(secondFactors, bStepField)
	w.get(inRow, aField)
	w.get(outRow, outField)
	w.get(rowsLeft, rowsField)
	w.repeat(rowsLeft, 1, func() {
		w.set(column, 0)
		w.move(out, outRow)
		w.get(columnsLeft, columnsField)
		w.repeat(columnsLeft, w.lanes(), shrinkVector)
		w.addField(inRow, aStepField)
		w.addField(outRow, outStepField)
	})
}

// multiplyHigh makes number (number × factor + 2³⁰) >> 31, for a factor that is not negative. It multiplies their
// halves, so that nothing needs more than 32 bits.
func (w writer) multiplyHigh(factors address) {
	w.load(factor, factors)
	w.compute(and, numberLow, number, lowHalf)
	w.compute(and, factorLow, factor, lowHalf)
	w.shiftRight(number, number, 16, signed)
	w.shiftRight(factor, factor, 16, unsigned)

	// The carry has all that is not negative, in units of 2¹⁶.
	w.compute(multiplyInts, carry, numberLow, factorLow)
	w.shiftRight(carry, carry, 16, unsigned)
	w.addProduct(carry, numberLow, factor)
	w.compute(addInts, carry, carry, rounding)
	w.compute(multiplyInts, middle, number, factorLow)
	w.compute(and, spare, middle, belowHalf)
	w.compute(addInts, carry, carry, spare)

	w.shiftRight(carry, carry, 15, unsigned)
	w.shiftRight(middle, middle, 15, signed)
	w.compute(multiplyInts, number, number, factor)
	w.compute(addInts, number, number, number)
	w.compute(addInts, number, number, middle)
	w.compute(addInts, number, number, carry)
}
