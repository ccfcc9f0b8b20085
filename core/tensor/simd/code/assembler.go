// Package code writes the vector kernels of package simd. Each is described once, for a small machine with registers,
// and comes out as Go's assembly for AVX2 or as a module of WebAssembly.
package code

import "unsafe"

// Arguments are all that a kernel gets. Its elements are words of 32 bits, and steps are in bytes.
type Arguments struct {
	Out, A, B, Table unsafe.Pointer
	// These lead from one row to the next.
	OutStep, AStep, BStep int64
	// These lead from one vector of a row to the next. They are 0 for a row that repeats its first element.
	AStride, BStride     int64
	Rows, Columns, Depth int64
	// A sum Continues from what Out has, or Adds itself to that when it is finished, if the one is not 0.
	Continues, Adds int64
	// NaNs is set by a kernel on floats: a lane is not 0 if it has met a NaN.
	NaNs [maxLanes]uint32

	repeatedA, repeatedB [maxLanes]uint32
}

const (
	maxLanes = 8
	word     = 4
)

// field is the place of one of the Arguments.
type field int

const (
	outField       = field(unsafe.Offsetof(Arguments{}.Out))
	aField         = field(unsafe.Offsetof(Arguments{}.A))
	bField         = field(unsafe.Offsetof(Arguments{}.B))
	tableField     = field(unsafe.Offsetof(Arguments{}.Table))
	outStepField   = field(unsafe.Offsetof(Arguments{}.OutStep))
	aStepField     = field(unsafe.Offsetof(Arguments{}.AStep))
	bStepField     = field(unsafe.Offsetof(Arguments{}.BStep))
	aStrideField   = field(unsafe.Offsetof(Arguments{}.AStride))
	bStrideField   = field(unsafe.Offsetof(Arguments{}.BStride))
	rowsField      = field(unsafe.Offsetof(Arguments{}.Rows))
	columnsField   = field(unsafe.Offsetof(Arguments{}.Columns))
	depthField     = field(unsafe.Offsetof(Arguments{}.Depth))
	continuesField = field(unsafe.Offsetof(Arguments{}.Continues))
	addsField      = field(unsafe.Offsetof(Arguments{}.Adds))
	nansField      = field(unsafe.Offsetof(Arguments{}.NaNs))
	repeatedAField = field(unsafe.Offsetof(Arguments{}.repeatedA))
	repeatedBField = field(unsafe.Offsetof(Arguments{}.repeatedB))
)

// A register holds an integer or a pointer, and a vector some words.
type (
	register int
	vector   int
)

const (
	// arguments points to the Arguments. A kernel may use the registers from firstFree on.
	arguments register = iota
	firstFree

	registers = 13
	vectors   = 16
)

// address is the sum of a register, a constant and, unless it is 0, another register.
type address struct {
	base, index register
	offset      int
}

func at(base register, offset int) address { return address{base: base, offset: offset} }

// operation is something that is done to each pair of lanes of two vectors.
type operation int

const (
	addFloats operation = iota
	subtractFloats
	multiplyFloats
	divideFloats
	// largerFloat and smallerFloat give the first unless the second is beyond it.
	largerFloat
	smallerFloat
	// A comparison gives all ones or all zeros. With a NaN, only unequalFloats holds.
	unequalFloats
	notLessFloats
	addInts
	multiplyInts
	largerInt
	smallerInt
	and
	or
	xor
)

// signedness says what a shift brings in.
type signedness int

const (
	unsigned signedness = iota
	signed
)

// condition is something that holds of an integer.
type condition int

const (
	isZero condition = iota
	isNotZero
	isNotNegative
)

// assembler writes the instructions of one kernel. What an instruction changes comes first.
type assembler interface {
	lanes() int
	// unrolling is how many turns of an innermost loop are best written out.
	unrolling() int

	get(to register, from field)
	set(to register, value int)
	// point computes an address.
	point(to register, from address)
	addField(to register, term field)
	multiplyField(to register, factor field)
	loadInt32(to register, from address)

	// repeat runs a body, and takes step from the counter, for as long as that has as much left.
	repeat(counter register, step int, body func())
	when(r register, holds condition, body func())

	load(to vector, from address)
	// splat and fill give all lanes one word.
	splat(to vector, from address)
	fill(to vector, bits uint32)
	store(to address, from vector)
	// These have a byte for each lane, from 0 to 255. storeBytes spoils its vector, and the one named spare.
	loadBytes(to vector, from address)
	storeBytes(to address, from vector)
	compute(op operation, to, a, b vector)
	intsToFloats(to, from vector)
	shiftRight(to, from vector, bits int, as signedness)
}
