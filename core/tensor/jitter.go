package tensor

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
func (j Jitter) Moved(t *Tensor) *Tensor { return j.moveEach(t, j.movedNumber) }

// MovedResults is MovedResult for each element.
func (j Jitter) MovedResults(t *Tensor) *Tensor { return j.moveEach(t, j.MovedResult) }

func (j Jitter) moveEach(t *Tensor, move func(*ir.Type, float64) float64) *Tensor {
	if j.reach(t.Elem) == 0 {
		return t
	}
	values := t.Floats()
	for i, x := range values {
		values[i] = move(t.Elem, x)
	}
	return Of(t.Elem, t.Shape, values...)
}

func looksExact(x float64) bool {
	const allButTenBits = 1<<42 - 1
	return math.Float64bits(x)&allButTenBits == 0
}

func (j Jitter) movedNumber(elem *ir.Type, x float64) float64 {
	if looksExact(x) {
		return x
	}
	return j.move(x, j.reach(elem))
}

// MovedResult moves a number that an op has already rounded. One of a narrow type always looks exact to Moved.
func (j Jitter) MovedResult(elem *ir.Type, x float64) float64 {
	const allButThreeBits = 1<<49 - 1
	if elem.Width() >= 32 || math.Float64bits(x)&allButThreeBits == 0 {
		return j.movedNumber(elem, x)
	}
	return j.move(x, 2*j.reach(elem))
}

// moveInexact moves the results that are about to be rounded to a type.
func (j Jitter) moveInexact(elem *ir.Type, values []float64) {
	reach := j.reach(elem)
	if reach == 0 || elem == ir.F64 {
		return
	}
	for i, x := range values {
		if !isExact(elem, x) {
			values[i] = j.move(x, reach)
		}
	}
}

func isExact(elem *ir.Type, x float64) bool {
	switch elem {
	case ir.F32:
		return float64(float32(x)) == x
	case ir.BF16:
		return roundBF16(x) == x
	}
	return elem.FloatFromBits(elem.FloatToBits(x)) == x
}

// move changes x by a share of its size, which a hash of it picks between -reach and reach.
func (j Jitter) move(x, reach float64) float64 {
	hash := (math.Float64bits(x) ^ j.Seed*0x9e3779b97f4a7c15) * 0xbf58476d1ce4e5b9
	hash = (hash ^ hash>>31) * 0x94d049bb133111eb
	share := float64(int64(hash)) / (1 << 63)
	return x * (1 + unfused(reach, share))
}

// moved is [Jitter.Moved] for an f32, and leaves other types alone.
func (m *Math) moved(x *Tensor) *Tensor {
	if m.Jitter.Seed == 0 || x.Elem != ir.F32 {
		return x
	}
	result := m.blank(ir.F32, x.Shape...)
	numbers := elements[float32](result)
	for i, number := range elements[float32](x) {
		if !looksExact(float64(number)) {
			number = float32(m.Jitter.move(float64(number), wideReach))
		}
		numbers[i] = number
	}
	return result
}
