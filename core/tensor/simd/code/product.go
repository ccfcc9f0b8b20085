package code

// A product is computed in tiles as wide as a panel, and as high as gives tileSums vectors, which stay in registers.
const tileSums = 8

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
	// firstRow is the first of those of a tile.
	firstRow
)

// The vectors of a product, after its sums.
const (
	leftFactor vector = tileSums + iota
	rightFactors
)

// tile is some rows of a panel, each of so many vectors.
type tile struct {
	writer
	rows, columns int
}

// product multiplies A, of Rows × Depth, by B, which has a panel of Depth × PanelWidth for as many of the Columns.
func (w writer) product() {
	columns := PanelWidth / w.lanes()
	w.get(panel, bField)
	w.get(outPanel, outField)
	w.get(columnsLeft, columnsField)
	w.repeat(columnsLeft, PanelWidth, func() {
		w.get(firstRow, aField)
		w.move(outRow, outPanel)
		w.get(rowsLeft, rowsField)
		for _, rows := range []int{tileSums / columns, 1} {
			w.repeat(rowsLeft, rows, tile{w, rows, columns}.multiply)
		}
		w.move(panel, panelRow)
		w.advance(outPanel, PanelWidth*word)
	})
}

func (t tile) sum(row, column int) vector { return vector(row*t.columns + column) }

func (t tile) place(row register, column int) address { return at(row, column*t.vectorBytes()) }

// multiply computes the next rows.
func (t tile) multiply() {
	for row := range register(t.rows - 1) {
		t.move(firstRow+row+1, firstRow+row)
		t.addField(firstRow+row+1, aStepField)
	}
	t.start()
	t.move(panelRow, panel)
	t.set(along, 0)
	t.get(termsLeft, depthField)
	if terms := t.unrolling(); terms > 1 {
		t.repeat(termsLeft, terms, func() { t.addTerms(terms) })
	}
	t.repeat(termsLeft, 1, func() { t.addTerms(1) })
	t.finish()
	t.move(firstRow, firstRow+register(t.rows-1))
	t.addField(firstRow, aStepField)
}

func (t tile) start() {
	const continues, from = termsLeft, along
	for sum := range vector(t.rows * t.columns) {
		t.fill(sum, 0)
	}
	t.get(continues, continuesField)
	t.when(continues, isNotZero, func() {
		t.move(from, outRow)
		for row := range t.rows {
			for column := range t.columns {
				t.load(t.sum(row, column), t.place(from, column))
			}
			t.addField(from, outStepField)
		}
	})
}

func (t tile) addTerms(terms int) {
	for term := range terms {
		for column := range t.columns {
			t.load(rightFactors+vector(column), t.place(panelRow, term*t.columns+column))
		}
		for row := range t.rows {
			t.splat(leftFactor, address{firstRow + register(row), along, term * word})
			for column := range t.columns {
				t.addProduct(t.sum(row, column), leftFactor, rightFactors+vector(column))
			}
		}
	}
	t.advance(panelRow, terms*PanelWidth*word)
	t.advance(along, terms*word)
}

func (t tile) finish() {
	const adds = termsLeft
	t.get(adds, addsField)
	for row := range t.rows {
		t.when(adds, isNotZero, func() {
			for column := range t.columns {
				t.load(spare, t.place(outRow, column))
				t.compute(t.add, t.sum(row, column), spare, t.sum(row, column))
			}
		})
		for column := range t.columns {
			t.store(t.place(outRow, column), t.sum(row, column))
			t.noteNaNs(t.sum(row, column))
		}
		t.addField(outRow, outStepField)
	}
}
