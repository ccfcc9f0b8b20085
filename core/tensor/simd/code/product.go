package code

// A product is computed in tiles of some rows and two vectors, whose sums stay in registers. A larger one would not
// fit, since V8 keeps two of the 16 for itself.
const (
	tileRows    = 4
	tileVectors = 2
	// unrolled is how many terms of each sum one turn of the innermost loop adds.
	unrolled = 4
)

// The registers of a product.
const (
	columnsLeft = firstFree + iota
	rowsLeft
	termsLeft
	// panel and outPanel are where the current columns start in B and in Out.
	panel
	outPanel
	outRow
	// panelRow and along move through the terms: one in B, the other from the start of each row of A.
	panelRow
	along
	// firstRow is the first of tileRows.
	firstRow
)

const (
	rightFactors vector = tileRows*tileVectors + iota
	_
	leftFactor
)

func sumOf(row, column int) vector { return vector(row*tileVectors + column) }

// product multiplies A, of Rows × Depth, by B, which has a panel of Depth × PanelWidth for as many of the Columns.
func (w writer) product() {
	w.get(panel, bField)
	w.get(outPanel, outField)
	w.get(columnsLeft, columnsField)
	w.repeat(columnsLeft, PanelWidth, func() {
		for offset := 0; offset < PanelWidth*word; offset += tileVectors * w.vectorBytes() {
			w.get(firstRow, aField)
			w.move(outRow, outPanel)
			w.get(rowsLeft, rowsField)
			w.repeat(rowsLeft, tileRows, func() { w.tile(tileRows, offset) })
			w.repeat(rowsLeft, 1, func() { w.tile(1, offset) })
		}
		w.move(panel, panelRow)
		w.advance(outPanel, PanelWidth*word)
	})
}

// tile computes the next rows of the columns that lie at an offset in the panel.
func (w writer) tile(rows, offset int) {
	for row := range register(rows - 1) {
		w.move(firstRow+row+1, firstRow+row)
		w.addField(firstRow+row+1, aStepField)
	}
	w.startTile(rows, offset)
	w.move(panelRow, panel)
	w.set(along, 0)
	w.get(termsLeft, depthField)
	w.repeat(termsLeft, unrolled, func() { w.addTerms(unrolled, rows, offset) })
	w.repeat(termsLeft, 1, func() { w.addTerms(1, rows, offset) })
	w.storeTile(rows, offset)
	w.move(firstRow, firstRow+register(rows-1))
	w.addField(firstRow, aStepField)
}

func (w writer) startTile(rows, offset int) {
	const continues, place = termsLeft, along
	for sum := range vector(rows * tileVectors) {
		w.fill(sum, 0)
	}
	w.get(continues, continuesField)
	w.when(continues, isNotZero, func() {
		w.move(place, outRow)
		for row := range rows {
			for column := range tileVectors {
				w.load(sumOf(row, column), at(place, offset+column*w.vectorBytes()))
			}
			w.addField(place, outStepField)
		}
	})
}

func (w writer) addTerms(terms, rows, offset int) {
	for term := range terms {
		for column := range tileVectors {
			w.load(rightFactors+vector(column), at(panelRow, term*PanelWidth*word+offset+column*w.vectorBytes()))
		}
		for row := range rows {
			w.splat(leftFactor, address{firstRow + register(row), along, term * word})
			for column := range tileVectors {
				w.addProduct(sumOf(row, column), leftFactor, rightFactors+vector(column))
			}
		}
	}
	w.advance(panelRow, terms*PanelWidth*word)
	w.advance(along, terms*word)
}

func (w writer) storeTile(rows, offset int) {
	const adds = termsLeft
	place := func(column int) address { return at(outRow, offset+column*w.vectorBytes()) }
	w.get(adds, addsField)
	for row := range rows {
		w.when(adds, isNotZero, func() {
			for column := range tileVectors {
				w.load(spare, place(column))
				w.compute(w.add, sumOf(row, column), spare, sumOf(row, column))
			}
		})
		for column := range tileVectors {
			w.store(place(column), sumOf(row, column))
			w.noteNaNs(sumOf(row, column))
		}
		w.addField(outRow, outStepField)
	}
}
