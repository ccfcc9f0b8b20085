package tensor

import (
	"math"
	"slices"

	"github.com/passlens/passlens/core/ir"
)

// Word returns element i in 64 bits: a float as the bits of its own type, and an integer extended as its type asks.
func (t *Tensor) Word(i int64) uint64 {
	switch t.storage {
	case floats32, codedFloats32, uints32:
		return uint64(elements[uint32](t)[i])
	case ints32:
		return uint64(elements[int32](t)[i])
	case floats64, ints64, uints64:
		return elements[uint64](t)[i]
	case brainFloats, codedFloats16, uints16:
		return uint64(elements[uint16](t)[i])
	case ints16:
		return uint64(elements[int16](t)[i])
	case ints8:
		return uint64(int8(t.bytes[i]))
	}
	return uint64(t.bytes[i])
}

// SetWord changes element i to a word, which must be one that its type has.
func (t *Tensor) SetWord(i int64, word uint64) {
	switch t.storage.size() {
	case 4:
		elements[uint32](t)[i] = uint32(word)
	case 8:
		elements[uint64](t)[i] = word
	case 2:
		elements[uint16](t)[i] = uint16(word)
	default:
		t.bytes[i] = byte(word)
	}
}

// Wrapper returns what makes a word of a type from the low bits of any other.
func Wrapper(elem *ir.Type) func(uint64) uint64 {
	spare := uint(max(0, 64-elem.Width()))
	if elem.IsFloat() || isUnsigned(elem) {
		return func(word uint64) uint64 { return word << spare >> spare }
	}
	return func(word uint64) uint64 { return uint64(int64(word) << spare >> spare) }
}

// Decoder returns what reads the words of a float type.
func Decoder(elem *ir.Type) func(uint64) float64 {
	switch storageOf(elem) {
	case floats32:
		return func(word uint64) float64 { return float64(math.Float32frombits(uint32(word))) }
	case floats64:
		return math.Float64frombits
	case brainFloats:
		return func(word uint64) float64 { return float64(math.Float32frombits(uint32(word) << 16)) }
	}
	return func(word uint64) float64 { return decode(elem, word) }
}

// Encoder returns what rounds results to the words of a float type.
func (j Jitter) Encoder(elem *ir.Type) func(float64) uint64 {
	nearest := func(x float64) uint64 { return encode(elem, x) }
	switch storageOf(elem) {
	case floats32:
		nearest = func(x float64) uint64 { return uint64(math.Float32bits(float32(x))) }
	case floats64:
		nearest = math.Float64bits
	case brainFloats:
		nearest = func(x float64) uint64 { return uint64(brainBits(x)) }
	}
	if j.reach(elem) == 0 {
		return nearest
	}
	return func(x float64) uint64 {
		one := [1]float64{x}
		j.moveInexact(elem, one[:])
		return nearest(one[0])
	}
}

// WordFunc computes one word from up to three.
type WordFunc func(a, b, c uint64) uint64

// MapWords computes a function of the words of up to three tensors, each of which has the shape or is a scalar.
func (m *Math) MapWords(elem *ir.Type, shape []int64, f WordFunc, operands ...*Tensor) *Tensor {
	result := m.Zeros(elem, shape...)
	target, sources := result.asWords(), ir.Map(operands, (*Tensor).asWords)
	var words [3][chunk]int64
	var computed [chunk]int64
	for at, count := int64(0), result.Len(); at < count; at += chunk {
		size := min(chunk, count-at)
		for k, source := range sources {
			if source.Rank() == 0 {
				fill(words[k][:size], source.Int(0))
			} else {
				source.loadInts(at, words[k][:size])
			}
		}
		for i := range size {
			computed[i] = int64(f(uint64(words[0][i]), uint64(words[1][i]), uint64(words[2][i])))
		}
		target.storeInts(at, computed[:size])
	}
	return result
}

// asWords returns a tensor whose integers are the words of t.
func (t *Tensor) asWords() *Tensor {
	if !t.storage.isFloat() {
		return t
	}
	words := *t
	words.storage = uints8 + sizeClass(t.Elem)
	return &words
}

// WithElem returns the same words as elements of another type, which must be stored in as many bytes.
func (t *Tensor) WithElem(elem *ir.Type) *Tensor {
	result := *t
	result.Elem, result.storage = elem, storageOf(elem)
	if result.storage.size() != t.storage.size() || result.storage <= text {
		Failf("cannot keep %s as %s", t.Elem, elem)
	}
	return &result
}

// Offsets lists, in row-major order, where the elements of a block lie whose neighbors are so many elements apart.
func (m *Math) Offsets(shape, strides []int64) []int64 {
	m.Reserve(shape...)
	offsets := make([]int64, 0, ir.Product(shape))
	block := view{shape: shape, strides: strides}
	eachRow(block, block, func(at, _, length, step, _ int64) {
		for i := range length {
			offsets = append(offsets, at+i*step)
		}
	})
	return offsets
}

// Take returns a matrix with a row for each start, which has the elements of x at some offsets from that.
func (m *Math) Take(x *Tensor, starts, offsets []int64) *Tensor {
	result := m.Zeros(x.Elem, int64(len(starts)), int64(len(offsets)))
	// Neighbors are copied together, in runs of one length.
	run := 1
	for run < len(offsets) && offsets[run] == offsets[0]+int64(run) {
		run++
	}
	for i := range offsets {
		if len(offsets)%run != 0 || offsets[i] != offsets[i-i%run]+int64(i%run) {
			run = 1
			break
		}
	}
	size := x.storage.size()
	length, rest := int64(run)*size, result.bytes
	for _, start := range starts {
		for neighbors := range slices.Chunk(offsets, run) {
			from := (start + neighbors[0]) * size
			rest = rest[copy(rest, x.bytes[from:from+length]):]
		}
	}
	return result
}

// Tick lets the run's caller end a long computation. It is for the turns of a loop, of which it picks a few.
func (m *Math) Tick(turn int64) {
	if turn&(1<<16-1) == 1<<16-1 {
		m.poll()
	}
}
