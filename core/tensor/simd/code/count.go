package code

// Thresholds is how many the kernel Count takes at a time.
const Thresholds = 5

// count tells how many of the Columns floats of A reach each of the thresholds in B. For each, it writes a vector to Out
// whose lanes add up to the negative of that.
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
