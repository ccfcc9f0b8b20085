package xla

import (
	"fmt"
	"math/bits"
	"math/rand/v2"
	"slices"

	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/tensor"
)

func (c *call) seed(shape []int64) uint64 { return c.outer.Machine.Seed(fmt.Sprint(c.Name, shape)) }

// rng draws from the run's own generator, since the specification fixes no sequence.
func rng(c *call) *tensor.Tensor {
	a, b := tensor.NeedRank(c.operand(0), 0), tensor.NeedRank(c.operand(1), 0)
	var shape []int64
	if len(c.operands) > 2 {
		shape = c.sizes(2)
	} else {
		shape = c.shape(0)
	}
	if !a.Elem.IsFloat() {
		return c.RandomInts(a.Int(0), b.Int(0), c.seed(shape), a.Elem, shape)
	}
	decode, encode := tensor.Decoder(a.Elem), tensor.Jitter{}.Encoder(a.Elem)
	return c.Random(func(r *rand.Rand) float64 {
		if c.word("rng_distribution") == "NORMAL" {
			return a.At(0) + b.At(0)*tensor.Normal(r)
		}
		// Rounding must not reach the upper bound.
		if x := decode(encode(a.At(0) + (b.At(0)-a.At(0))*r.Float64())); x < b.At(0) {
			return x
		}
		return a.At(0)
	}, c.seed(shape), a.Elem, shape)
}

// rngState is the hidden state from which XLA computes an rng.
func rngState(c *call) *tensor.Tensor {
	return tensor.Vector(ir.UI64, int64(c.seed(nil)), int64(c.seed(nil)))
}

// rngBitGenerator gives the bits that XLA gives on a CPU, whose default is Philox. The state is a key and a counter.
func rngBitGenerator(c *call) []*tensor.Tensor {
	state := c.operand(0).Clone()
	if state.Elem.Width() != 64 || state.Rank() != 1 || state.Len() < 2 {
		tensor.Unsupportedf("has no kernel for a state of type %s", state.Type())
	}
	var result *tensor.Tensor
	if c.word("rng_algorithm") == "THREE_FRY" {
		result = c.threeFryBits(state, c.elem(1), c.shape(1))
	} else {
		result = c.philoxBits(state, c.elem(1), c.shape(1))
	}
	return []*tensor.Tensor{state, result}
}

// threeFryBits moves the state on. A turn gives one number of 64 bits, or two narrower ones that are neighbors along
// the first axis of even size, or else along the longest.
func (c *call) threeFryBits(state *tensor.Tensor, elem *ir.Type, shape []int64) *tensor.Tensor {
	key, counter := state.Word(0), state.Word(1)
	result, wrap := c.Zeros(elem, shape...), tensor.Wrapper(elem)
	length, inner := int64(1), int64(1)
	if len(shape) > 0 && elem.Width() < 64 {
		axis := slices.IndexFunc(shape, func(size int64) bool { return size%2 == 0 })
		if axis < 0 {
			axis = slices.Index(shape, slices.Max(shape))
		}
		length, inner = shape[axis], ir.Product(shape[axis+1:])
	}
	for i := range result.Len() {
		index := i / inner % length
		if index%2 == 1 {
			continue
		}
		word := threeFry(key, counter)
		counter++
		result.SetWord(i, wrap(word))
		if index+1 < length {
			result.SetWord(i+inner, wrap(word>>32))
		}
	}
	state.SetWord(1, counter)
	return result
}

// philoxBits moves the state on. If that has just two words, the key is also the upper half of the counter.
func (c *call) philoxBits(state *tensor.Tensor, elem *ir.Type, shape []int64) *tensor.Tensor {
	key, low, high := state.Word(0), state.Word(1), state.Word(2%state.Len())
	result, wrap := c.Zeros(elem, shape...), tensor.Wrapper(elem)
	for at := int64(0); at < result.Len(); {
		block := philox(key, low, high)
		words := []uint64{block[0], block[0] >> 32, block[1], block[1] >> 32}
		if elem.Width() == 64 {
			words = block[:]
		}
		for _, word := range words[:min(int64(len(words)), result.Len()-at)] {
			result.SetWord(at, wrap(word))
			at++
		}
		low++
		high += truth(low == 0)
	}
	state.SetWord(1, low)
	if state.Len() > 2 {
		state.SetWord(2, high)
	}
	return result
}

func joined(low, high uint32) uint64 { return uint64(low) | uint64(high)<<32 }

// threeFry is Threefry-2x32 with 20 rounds, and philox is Philox-4x32 with 10. Both are from Salmon et al., "Parallel
// random numbers: as easy as 1, 2, 3".
func threeFry(key, counter uint64) uint64 {
	const parity = 0x1bd11bda
	rotations := [2][4]int{{13, 15, 26, 6}, {17, 29, 16, 24}}
	keys := [3]uint32{uint32(key), uint32(key >> 32), uint32(key) ^ uint32(key>>32) ^ parity}
	x, y := uint32(counter)+keys[0], uint32(counter>>32)+keys[1]
	for group := range uint32(5) {
		for _, rotation := range rotations[group%2] {
			x += y
			y = bits.RotateLeft32(y, rotation) ^ x
		}
		x += keys[(group+1)%3]
		y += keys[(group+2)%3] + group + 1
	}
	return joined(x, y)
}

func philox(key, low, high uint64) [2]uint64 {
	const factor0, factor1, bump0, bump1 = 0xd2511f53, 0xcd9e8d57, 0x9e3779b9, 0xbb67ae85
	key0, key1 := uint32(key), uint32(key>>32)
	x := [4]uint32{uint32(low), uint32(low >> 32), uint32(high), uint32(high >> 32)}
	for range 10 {
		high0, low0 := bits.Mul32(x[0], factor0)
		high1, low1 := bits.Mul32(x[2], factor1)
		x = [4]uint32{high1 ^ x[1] ^ key0, low1, high0 ^ x[3] ^ key1, low0}
		key0 += bump0
		key1 += bump1
	}
	return [2]uint64{joined(x[0], x[1]), joined(x[2], x[3])}
}
