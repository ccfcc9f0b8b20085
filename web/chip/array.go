package chip

import (
	"fmt"

	"github.com/passlens/passlens/web/protocol/chipdata"
)

// array is a weight-stationary systolic array. For each tile of the weights, it takes side cycles to shift them in
// from the top. Then the rows of the input enter from the left, each cell a cycle after its neighbour, and the sums
// leave at the bottom.
type array struct {
	*chipdata.Matmul
	side int64
}

// moment is a cycle within one tile.
type moment struct {
	tile, cycle int64
	// rows and columns are the part of the array that holds weights, and not padding.
	rows, columns int64
}

// inputRows is the number of rows that pass through one core's array. The cores of a sharded product get even shares.
func (a array) inputRows() int64 {
	cores := max(1, a.Cores)
	return (a.M + cores - 1) / cores
}

func (a array) title() string {
	title := fmt.Sprintf("%s: %d×%d by %d×%d", a.Name, a.M, a.K, a.K, a.N)
	if a.Batch > 1 {
		title += fmt.Sprintf(", the first of %d", a.Batch)
	}
	return title
}

// share tells which part of a sharded product is shown. How XLA cuts it is not known.
func (a array) share() string {
	if a.Cores < 2 {
		return ""
	}
	return fmt.Sprintf(". One of %d cores, with %d of %d rows; XLA may cut it otherwise", a.Cores, a.inputRows(), a.M)
}

func (a array) tiles() (down, across int64) {
	return (a.K + a.side - 1) / a.side, (a.N + a.side - 1) / a.side
}

func (a array) cyclesPerTile() int64 { return 3*a.side + a.inputRows() - 2 }

func (a array) last() int64 {
	if a.Matmul == nil {
		return 0
	}
	down, across := a.tiles()
	return down*across*a.cyclesPerTile() - 1
}

// stepsPerSecond gives the products of a tile a few seconds, however small it is.
func (a array) stepsPerSecond(step int64) float64 {
	m := a.at(step)
	if busy := a.inputRows() + m.rows + m.columns; m.cycle >= a.side-m.rows && m.cycle < a.side+busy {
		return float64(min(busy/4+2, a.side))
	}
	return float64(a.side)
}

func (a array) at(step int64) moment {
	tile := step / a.cyclesPerTile()
	down, _ := a.tiles()
	return moment{tile, step % a.cyclesPerTile(), min(a.side, a.K-tile%down*a.side), min(a.side, a.N-tile/down*a.side)}
}

// cell says what a cell holds. Inputs wait at negative columns, and sums leave in the rows past the array.
func (a array) cell(m moment, row, column int64) Ink {
	inputRow := m.cycle - a.side - row - column
	passing, inside := inputRow >= 0 && inputRow < a.inputRows(), column >= 0 && row < a.side
	weightRow := row + max(0, a.side-1-m.cycle)
	switch weighted := inside && weightRow < m.rows && column < m.columns; {
	case passing && weighted:
		return Product
	case weighted:
		return Weight
	case passing && row < m.rows:
		return Input
	case passing && column >= 0 && column < m.columns:
		return Sum
	case inside:
		return Empty
	}
	return Paper
}

// products counts the cells that multiply an input by a weight.
func (a array) products(m moment) (count int64) {
	for row := range m.rows {
		front := m.cycle - a.side - row
		count += max(0, min(front, m.columns-1)-max(front-a.inputRows()+1, 0)+1)
	}
	return count
}

func (a array) status(step int64) string {
	if a.Matmul == nil {
		return "No matmul ran on a core."
	}
	m, doing := a.at(step), "the weights shift in"
	if count := a.products(m); count > 0 {
		doing = fmt.Sprintf("%d of %d cells multiply", count, a.side*a.side)
	} else if m.cycle >= a.side {
		doing = "the sums drain"
	}
	return fmt.Sprintf("Cycle %d of %d: %s%s", step, a.last(), doing, a.share())
}

func (a array) draw(f *Frame, step int64, _ float32) {
	if a.Matmul == nil {
		return
	}
	f.legend(
		meaning{Weight, "weight"}, meaning{Input, "input"}, meaning{Product, "multiplying"},
		meaning{Sum, "sum"}, meaning{Empty, "padding"},
	)
	const gap, corner, top = 28, 14, 2*lineHeight + 8
	size := max(min(f.height-top-2, (f.width-4*gap)/2.6), 40)
	m, x := a.at(step), (f.width-2.6*size-2*gap)/2
	f.label(f.width/2, 2, a.title())
	a.drawTiles(f, m, x, top, 0.6*size)
	x += 0.6*size + gap
	whole := a.grid(m, x, top, size, a.side/8, a.side+a.side/8)
	inside := whole.Cell * float32(a.side)
	f.outline(x+size-inside, top, inside, inside, Outline)
	f.outline(x+size-inside, top, whole.Cell*corner, whole.Cell*corner, Outline)
	f.label(x+size-inside/2, top-lineHeight-2, fmt.Sprintf("The %d×%d array", a.side, a.side))
	x += size + gap
	near := a.grid(m, x, top, size, 3, corner+3)
	for i := range near.Side {
		f.box(x+float32(i)*near.Cell, top, 1, size, Paper)
		f.box(x, top+float32(i)*near.Cell, size, 1, Paper)
	}
	f.label(x+size-near.Cell*corner/2, top-lineHeight-2, "Its corner")
	f.Grids = append(f.Grids, whole, near)
}

// grid shows the first rows of the array, with some columns of waiting inputs.
func (a array) grid(m moment, x, y, size float32, waiting, side int64) Grid {
	cells := make([]Ink, 0, side*side)
	for row := range side {
		for column := range side {
			cells = append(cells, a.cell(m, row, column-waiting))
		}
	}
	return Grid{x, y, size / float32(side), int(side), cells}
}

// drawTiles shows the weights as they are padded and cut, and the tile that is in the array.
func (a array) drawTiles(f *Frame, m moment, x, y, size float32) {
	down, across := a.tiles()
	f.label(x+size/2, y-lineHeight-2, fmt.Sprintf("Tile %d of %d", m.tile+1, down*across))
	tile := size / float32(max(down, across))
	width, height, cell := tile*float32(across), tile*float32(down), tile/float32(a.side)
	x += (size - width) / 2
	f.box(x, y, width, height, Empty)
	f.box(x, y, cell*float32(a.N), cell*float32(a.K), Weight)
	for i := float32(1); tile >= 4 && i*tile < size-1; i++ {
		f.box(x+i*tile, y, 1, height, Paper)
		f.box(x, y+i*tile, width, 1, Paper)
	}
	f.outline(x+tile*float32(m.tile/down), y+tile*float32(m.tile%down), tile, tile, Product)
}
