package interp

import (
	"encoding/binary"
	"fmt"
	"math"
	"math/bits"

	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/tensor"
)

// Element says how the values of a type lie in memory, as on x86-64. A pointer lies as an i64.
type Element struct {
	Type *ir.Type
	// Size is the distance in bytes from one element to the next.
	Size int64

	// unused counts the bits of a word beyond the type's, and ones has those of Size set.
	unused  uint
	ones    uint64
	isFloat bool
	// lane is the element of a vector, whose rows each take rowSize bytes.
	lane    *Element
	rowSize int64
}

// JunkSource gives the value of memory that was never written. An op passes its machine.
type JunkSource interface{ Junk(elem *ir.Type) Value }

// ElementFor returns that of a scalar or a vector.
func ElementFor(t *ir.Type) (*Element, error) {
	if t.IsVector() && t.Scalable() == nil && t.NumElements() <= DefaultMaxElements {
		return vectorElement(t)
	}
	if !IsScalar(t) {
		return nil, tensor.Unsupported(fmt.Sprintf("has no kernel for memory with elements of type %s", t))
	}
	size := powerOfTwo(int64(t.ByteWidth()))
	return &Element{
		Type: t, Size: size, unused: uint(64 - t.Width()), ones: math.MaxUint64 >> (64 - 8*size), isFloat: t.IsFloat(),
	}, nil
}

func vectorElement(t *ir.Type) (*Element, error) {
	lane, err := ElementFor(t.Elem())
	if err != nil {
		return nil, err
	}
	rowSize := powerOfTwo(rowLength(t) * lane.Size)
	return &Element{Type: t, Size: t.NumElements() / rowLength(t) * rowSize, lane: lane, rowSize: rowSize}, nil
}

func rowLength(vector *ir.Type) int64 { return max(vector.Dim(-1), 1) }

func powerOfTwo(atLeast int64) int64 { return 1 << bits.Len64(uint64(max(atLeast, 1)-1)) }

func (e *Element) decode(word uint64) Value {
	switch {
	case !e.isFloat:
		return Value{Bits: uint64(int64(word) << e.unused >> e.unused)}
	case e.Type == ir.F64:
		return Value{Bits: word}
	}
	return Value{Bits: math.Float64bits(e.Type.FloatFromBits(word))}
}

func (e *Element) encode(value Value) uint64 {
	switch {
	case !e.isFloat:
		return value.Bits << e.unused >> e.unused
	case e.Type == ir.F32:
		return uint64(math.Float32bits(float32(value.Float())))
	case e.Type == ir.F64:
		return value.Bits
	}
	return e.Type.FloatToBits(value.Float())
}

func word(bytes []byte, size int64) uint64 {
	switch size {
	case 4:
		return uint64(binary.LittleEndian.Uint32(bytes))
	case 8:
		return binary.LittleEndian.Uint64(bytes)
	case 2:
		return uint64(binary.LittleEndian.Uint16(bytes))
	}
	return uint64(bytes[0])
}

func putWord(bytes []byte, size int64, word uint64) {
	switch size {
	case 4:
		binary.LittleEndian.PutUint32(bytes, uint32(word))
	case 8:
		binary.LittleEndian.PutUint64(bytes, word)
	case 2:
		binary.LittleEndian.PutUint16(bytes, uint16(word))
	default:
		bytes[0] = byte(word)
	}
}

// laneAt returns how far into a vector one of its numbers lies.
func (e *Element) laneAt(i int64) int64 {
	length := rowLength(e.Type)
	return i/length*e.rowSize + i%length*e.lane.Size
}

func (m *Memory) loadVector(junk JunkSource, at int64, e *Element) (Value, error) {
	vector := tensor.Zeros(e.lane.Type, e.Type.Shape()...)
	for i := range vector.Len() {
		number, err := m.Load(junk, at+e.laneAt(i), e.lane)
		if err != nil {
			return Value{}, err
		}
		SetElement(vector, i, number)
	}
	return Value{Object: vector}, nil
}

func (m *Memory) storeVector(at int64, e *Element, value Value) error {
	vector, isVector := value.Object.(*tensor.Tensor)
	if !isVector {
		return fmt.Errorf("stores something that is no %s", e.Type)
	}
	for i := range vector.Len() {
		if err := m.Store(at+e.laneAt(i), e.lane, ElementOf(vector, i)); err != nil {
			return err
		}
	}
	return nil
}
