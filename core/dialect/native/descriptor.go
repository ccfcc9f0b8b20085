package native

import (
	"fmt"
	"slices"

	"github.com/passlens/passlens/core/interp"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
	"github.com/passlens/passlens/core/syntax"
)

// The fields of a descriptor are words: the allocated pointer, the aligned one, the offset, the sizes and the strides.
const (
	alignedField = 1
	offsetField  = 2
	// HeadFields counts those before the sizes.
	HeadFields = 3
)

var word, _ = interp.ElementFor(ir.I64)

// Fields returns those of a buffer's descriptor.
func Fields(b *interp.Buffer) []opspec.Value {
	start := b.Memory.Address()
	fields := make([]opspec.Value, 0, HeadFields+2*len(b.Sizes))
	fields = append(fields, value{Bits: start}, value{Bits: start + uint64(b.Base)}, value{Bits: uint64(b.Offset)})
	for _, list := range [...][]int64{b.Sizes, b.Strides} {
		for _, number := range list {
			fields = append(fields, value{Bits: uint64(number)})
		}
	}
	return fields
}

// BareFields returns those of the descriptor of a memref that is passed as one pointer, since its type has the rest.
func BareFields(pointer opspec.Value, memref *ir.Type) []opspec.Value {
	offset, strides, _ := memref.Strides()
	fields := []opspec.Value{pointer, pointer}
	for _, number := range slices.Concat([]int64{offset}, memref.Shape(), strides) {
		fields = append(fields, interp.Int(ir.I64, number))
	}
	return fields
}

// Described returns the buffer that the fields of a descriptor describe.
func Described(space *interp.Space, fields []opspec.Value, elem *ir.Type) (*interp.Buffer, error) {
	if len(fields) < HeadFields || (len(fields)-HeadFields)%2 != 0 {
		return nil, fmt.Errorf("has %d values, which describe no memref", len(fields))
	}
	element, err := interp.ElementFor(elem)
	if err != nil {
		return nil, err
	}
	memory, base, err := space.At(fields[alignedField].Bits)
	if err != nil {
		return nil, err
	}
	numbers := ir.Map(fields[HeadFields:], value.Int)
	rank := len(numbers) / 2
	for _, size := range numbers[:rank] {
		if size < 0 {
			return nil, fmt.Errorf("has the descriptor of a memref with the size %d", size)
		}
	}
	return &interp.Buffer{
		Memory: memory, Element: element, Base: base, Offset: fields[offsetField].Int(),
		Sizes: numbers[:rank:rank], Strides: numbers[rank:],
	}, nil
}

// Unranked returns the rank of a buffer, and a pointer to its descriptor in new memory.
func Unranked(space *interp.Space, life interp.Life, b *interp.Buffer) ([]opspec.Value, error) {
	fields := Fields(b)
	memory, err := space.Allocate(life, int64(len(fields))*word.Size)
	if err != nil {
		return nil, err
	}
	for i, field := range fields {
		if err := memory.Store(int64(i)*word.Size, word, field); err != nil {
			return nil, err
		}
	}
	return []value{{Bits: uint64(len(b.Sizes))}, {Bits: memory.Address()}}, nil
}

// FromUnranked undoes Unranked.
func FromUnranked(space *interp.Space, junk interp.JunkSource, pair []value, elem *ir.Type) (*interp.Buffer, error) {
	rank := pair[0].Int()
	if rank < 0 || rank > syntax.MaxNesting {
		return nil, fmt.Errorf("has the descriptor of a memref of rank %d", rank)
	}
	fields, err := loadWords(space, junk, pair[1], HeadFields+2*rank)
	if err != nil {
		return nil, err
	}
	return Described(space, fields, elem)
}

// unrankedAt is FromUnranked for a pair that lies in memory.
func unrankedAt(c *opspec.Call, pointer value, elem *ir.Type) (*interp.Buffer, error) {
	pair, err := loadWords(interp.SpaceOf(c), c.Machine, pointer, 2)
	if err != nil {
		return nil, err
	}
	return FromUnranked(interp.SpaceOf(c), c.Machine, pair, elem)
}

func loadWords(space *interp.Space, junk interp.JunkSource, pointer value, count int64) ([]value, error) {
	memory, at, err := space.At(pointer.Bits)
	words := make([]value, count)
	for i := int64(0); i < count && err == nil; i++ {
		words[i], err = memory.Load(junk, at+i*word.Size, word)
	}
	return words, err
}
