package simd

import "github.com/passlens/passlens/core/tensor/simd/code"

// PanelWidth is how many columns of the right factor of a product lie together.
const PanelWidth = code.PanelWidth

// Mode says what becomes of the elements that a product writes.
type Mode int

// The modes.
const (
	Replaces Mode = iota
	// Adds adds each finished sum to its element, and Continues starts the sum from that.
	Adds
	Continues
)

// Product is that of two matrices, none of whose sizes is 0.
type Product struct {
	// OfInts says that the words are integers, which wrap.
	OfInts    bool
	Mode      Mode
	Out, Left Rows
	// Panels has the right factor: a matrix of Depth rows for each PanelWidth columns.
	Panels []Word
	// Columns is a multiple of PanelWidth.
	Rows, Depth, Columns int64
}

// Compute writes the product to Out.
func (p *Product) Compute() {
	var hasNaN bool
	switch u, _ := share(p.Columns, 1, p.Rows*p.Depth); {
	case u != nil:
		hasNaN = p.computeOn(u)
	case p.OfInts:
		multiply[int32](p)
	default:
		multiply[float32](p)
		hasNaN = true // It may have.
	}
	if hasNaN {
		p.Out.unifyNaNs(p.Rows, p.Columns)
	}
}

func (p *Product) computeOn(u *unit) (hasNaN bool) {
	arguments := code.Arguments{
		Out: p.Out.start(p.Rows, p.Columns), OutStep: p.Out.Step * wordBytes,
		A: p.Left.start(p.Rows, p.Depth), AStep: p.Left.Step * wordBytes,
		B:    Rows{p.Panels, p.Columns}.start(p.Depth, p.Columns),
		Rows: p.Rows, Columns: p.Columns, Depth: p.Depth,
	}
	switch p.Mode {
	case Adds:
		arguments.Adds = 1
	case Continues:
		arguments.Continues = 1
	}
	if p.OfInts {
		return u.run(code.IntProduct, arguments)
	}
	return u.run(code.FloatProduct, arguments)
}

// The sums of a tile of 2 × 4 and their operands fit the registers of any processor.
const tileColumns = 4

type tileRow[N number] = [tileColumns]N

func multiply[N number](p *Product) {
	left, out := as[N](p.Left.Words), as[N](p.Out.Words)
	for column := int64(0); column < p.Columns; column += tileColumns {
		within := column % PanelWidth
		right := as[N](p.Panels[(column-within)*p.Depth+within:])
		for row := int64(0); row < p.Rows; row += 2 {
			next := min(row+1, p.Rows-1) // An odd row is computed twice.
			upper, lower := (*tileRow[N])(out[row*p.Out.Step+column:]), (*tileRow[N])(out[next*p.Out.Step+column:])
			var sums [2]tileRow[N]
			if p.Mode == Continues {
				sums[0], sums[1] = *upper, *lower
			}
			addTerms(&sums, left[row*p.Left.Step:][:p.Depth], left[next*p.Left.Step:], right)
			for i := 0; p.Mode == Adds && i < tileColumns; i++ {
				sums[0][i] += upper[i]
				sums[1][i] += lower[i]
			}
			*upper, *lower = sums[0], sums[1]
		}
	}
}

func addTerms[N number](sums *[2]tileRow[N], upper, lower, right []N) {
	u0, u1, u2, u3 := sums[0][0], sums[0][1], sums[0][2], sums[0][3]
	l0, l1, l2, l3 := sums[1][0], sums[1][1], sums[1][2], sums[1][3]
	lower = lower[:len(upper)]
	for k, x := range upper {
		y, z := lower[k], (*tileRow[N])(right[k*PanelWidth:])
		u0, l0 = u0+unfused(x, z[0]), l0+unfused(y, z[0])
		u1, l1 = u1+unfused(x, z[1]), l1+unfused(y, z[1])
		u2, l2 = u2+unfused(x, z[2]), l2+unfused(y, z[2])
		u3, l3 = u3+unfused(x, z[3]), l3+unfused(y, z[3])
	}
	*sums = [2]tileRow[N]{{u0, u1, u2, u3}, {l0, l1, l2, l3}}
}
