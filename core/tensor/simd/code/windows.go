package code

// WindowVectors is how many vectors of channels the kernel for windows takes at a time.
const WindowVectors = 2

// windows sums, for each of Rows windows and each of Columns channels, the products of Depth pixels of A with as many
// rows of B. The Table lists the pixels of each window. A row of any of the three is AStep long.
func (w writer) windows() {
	const (
		windowsLeft = firstFree + iota
		channelsLeft
		tapsLeft
		window
		tap
		channel
		pixel
		weights
		image
		out
	)
	const value, weight vector = WindowVectors, WindowVectors + 1
	inChannels := func(row register, v vector) address { return address{row, channel, int(v) * w.vectorBytes()} }
	addTap := func() {
		w.multiplyField(pixel, aStepField)
		w.point(pixel, address{base: pixel, index: image})
		for sum := range vector(WindowVectors) {
			w.load(value, inChannels(pixel, sum))
			w.load(weight, inChannels(weights, sum))
			w.addProduct(sum, value, weight)
		}
	}
	sumChannels := func() {
		for sum := range vector(WindowVectors) {
			w.fill(sum, 0)
		}
		w.move(tap, window)
		w.get(weights, bField)
		w.get(tapsLeft, depthField)
		w.repeat(tapsLeft, 1, func() {
			w.loadInt32(pixel, at(tap, 0))
			w.when(pixel, isNotNegative, addTap)
			w.advance(tap, word)
			w.addField(weights, aStepField)
		})
		for sum := range vector(WindowVectors) {
			w.store(inChannels(out, sum), sum)
			w.noteNaNs(sum)
		}
		w.advance(channel, WindowVectors*w.vectorBytes())
	}

	w.get(image, aField)
	w.get(out, outField)
	w.get(window, tableField)
	w.get(windowsLeft, rowsField)
	w.repeat(windowsLeft, 1, func() {
		w.set(channel, 0)
		w.get(channelsLeft, columnsField)
		w.repeat(channelsLeft, WindowVectors*w.lanes(), sumChannels)
		w.move(window, tap)
		w.addField(out, aStepField)
	})
}
