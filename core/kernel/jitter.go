package kernel

import (
	"math"

	"github.com/passlens/passlens/core/ir"
)

// Jitter rounds inexact results at random, and a little too far. How much an output moves under it shows how much of
// that output is rounding. Equal numbers move alike, so ties stay ties. The zero Jitter moves nothing.
type Jitter struct {
	Seed uint64
	// Narrow also moves floats of fewer than 32 bits, by their own larger steps.
	Narrow bool
}

// wideReach is how far a float of 32 bits or more is moved at most, as a share of its size: 4 to 8 steps of an f32.
const wideReach = 0x1p-21

func (j Jitter) reach(elem *ir.Type) float64 {
	switch {
	case j.Seed == 0 || !elem.IsFloat():
		return 0
	case elem.Width() >= 32:
		return wideReach
	case !j.Narrow:
		return 0
	case elem == ir.F16:
		return 0x1p-11
	}
	return 0x1p-8
}

// Moved returns a copy of t in which each element is moved, unless it looks exact, as 0.5 or 3 does.
func (j Jitter) Moved(t *Tensor) *Tensor {
	if j.reach(t.Elem) == 0 {
		return t
	}
	const allButTenBits = 1<<42 - 1
	moved := t.clone()
	j.move(moved, allButTenBits)
	return moved.narrow()
}

// round fits a new result to its type, in place.
func (j Jitter) round(t *Tensor) *Tensor {
	const beyondF32 = 1<<29 - 1
	switch t.Elem {
	case ir.F64: // Nothing is rounded, and the elements may be shared with an operand.
	case ir.F32:
		j.move(t, beyondF32)
	default:
		j.moveInexact(t)
	}
	return t.narrow()
}

// move moves the elements that have any of some bits set.
func (j Jitter) move(t *Tensor, bits uint64) {
	reach := j.reach(t.Elem)
	if reach == 0 {
		return
	}
	for i, x := range t.Floats {
		if math.Float64bits(x)&bits != 0 {
			t.Floats[i] = x * (1 + reach*j.share(x))
		}
	}
}

func (j Jitter) moveInexact(t *Tensor) {
	reach := j.reach(t.Elem)
	if reach == 0 {
		return
	}
	for i, rounded := range t.clone().narrow().Floats {
		if x := t.Floats[i]; x != rounded {
			t.Floats[i] = x * (1 + reach*j.share(x))
		}
	}
}

// share hashes a number to one from -1 to 1.
func (j Jitter) share(x float64) float64 {
	hash := (math.Float64bits(x) ^ j.Seed*0x9e3779b97f4a7c15) * 0xbf58476d1ce4e5b9
	hash = (hash ^ hash>>31) * 0x94d049bb133111eb
	return float64(int64(hash)) / (1 << 63)
}
