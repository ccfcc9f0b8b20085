package code

// Kernel is the number of one.
type Kernel int

// The kernels. Package simd says what they compute.
const (
	FloatProduct Kernel = iota
	IntProduct
	FloatWindows
	IntWindows
	Widen
	Shrink
	Count
	Scan

	Add
	Subtract
	Multiply
	Divide
	Maximum
	Minimum
	OrderedMaximum
	OrderedMinimum
	RoundToBF16
	ScaleInts
	AddInts
	MultiplyInts

	// Kernels counts them.
	Kernels
)

// PanelWidth is how many columns of the right factor of a product lie together.
const PanelWidth = 16

// The vectors that mean the same in all kernels.
const (
	nans vector = vectors - 1 - iota
	spare
)

// arithmetic is that of one kind of numbers. No kernel fuses its two operations, since WebAssembly cannot.
type arithmetic struct {
	multiply, add operation
	hasNaNs       bool
}

var (
	floats = arithmetic{multiplyFloats, addFloats, true}
	ints   = arithmetic{multiplyInts, addInts, false}
)

// writer has what the kernels share.
type writer struct {
	assembler
	arithmetic
}

func (k Kernel) write(to assembler) {
	w := writer{to, floats}
	switch k {
	case IntProduct, IntWindows, Shrink, AddInts, MultiplyInts:
		w.arithmetic = ints
	}
	w.fill(nans, 0)
	switch k {
	case FloatProduct, IntProduct:
		w.product()
	case FloatWindows, IntWindows:
		w.windows()
	case Widen:
		w.widen()
	case Shrink:
		w.shrink()
	case Count:
		w.count()
	case Scan:
		w.scan()
	default:
		w.elementwise(k)
	}
	w.store(at(arguments, int(nansField)), nans)
}

func (w writer) vectorBytes() int { return w.lanes() * word }

func (w writer) move(to, from register) { w.point(to, at(from, 0)) }

func (w writer) advance(r register, bytes int) { w.point(r, at(r, bytes)) }

func (w writer) addProduct(sum, a, b vector) {
	w.compute(w.multiply, spare, a, b)
	w.compute(w.add, sum, sum, spare)
}

func (w writer) noteNaNs(v vector) {
	if w.hasNaNs {
		w.compute(unequalFloats, spare, v, v)
		w.compute(or, nans, nans, spare)
	}
}
