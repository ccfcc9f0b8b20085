package code

// Thresholds is how many the kernel Count takes at a time.
const Thresholds = 5

// count tells how many of the Columns floats of A reach each of the thresholds in B. For each, it writes a vector to
// Out whose lanes add up to the negative of that.
func (w writer) count() {
	const (
		left = firstFree + iota
		place
	)
	// The first vectors are the counts, and the next ones the thresholds.
	const value vector = 2 * Thresholds
	w.get(place, bField)
	for count := range vector(Thresholds) {
		w.fill(count, 0)
		w.splat(Thresholds+count, at(place, int(count)*word))
	}
	w.get(place, aField)
	w.get(left, columnsField)
	w.repeat(left, w.lanes(), func() {
		w.load(value, at(place, 0))
		for count := range vector(Thresholds) {
			w.compute(notLessFloats, spare, value, Thresholds+count)
			w.compute(addInts, count, count, spare)
		}
		w.advance(place, w.vectorBytes())
	})
	w.get(place, outField)
	for count := range vector(Thresholds) {
		w.store(at(place, int(count)*w.vectorBytes()), count)
	}
}

// scan adds the Rows × Columns floats of A to the one row of Out. B has a vector of the least so far and, BStep
// further, one of the greatest.
func (w writer) scan() {
	const (
		rowsLeft = firstFree + iota
		columnsLeft
		row
		column
		sums
		lows
		highs
	)
	const value, sum, low, high vector = 0, 1, 2, 3
	w.get(lows, bField)
	w.move(highs, lows)
	w.addField(highs, bStepField)
	w.load(low, at(lows, 0))
	w.load(high, at(highs, 0))
	w.get(sums, outField)
	w.get(row, aField)
	w.get(rowsLeft, rowsField)
	w.repeat(rowsLeft, 1, func() {
		w.set(column, 0)
		w.get(columnsLeft, columnsField)
		w.repeat(columnsLeft, w.lanes(), func() {
			w.load(value, address{base: row, index: column})
			w.load(sum, address{base: sums, index: column})
			w.compute(addFloats, sum, sum, value)
			w.store(address{base: sums, index: column}, sum)
			w.compute(smallerFloat, low, low, value)
			w.compute(largerFloat, high, high, value)
			w.advance(column, w.vectorBytes())
		})
		w.addField(row, aStepField)
	})
	w.store(at(lows, 0), low)
	w.store(at(highs, 0), high)
}
