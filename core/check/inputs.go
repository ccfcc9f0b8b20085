package check

import (
	"fmt"
	"hash/fnv"
	"math"
	"math/rand/v2"

	"github.com/passlens/passlens/core/dialect/tf"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/tensor"
)

// recipe says how the inputs of one trial are drawn.
type recipe struct {
	seed uint64
	// scale multiplies the floats, and integers are drawn from -limit to limit.
	scale float64
	limit int64
	// mirrored turns every sign and predicate around, so that a pair of trials takes both sides of a branch.
	mirrored bool
	shapes   shapeChoice
}

// shapeChoice fills in what a type leaves open.
type shapeChoice struct {
	size int64
	rank int
}

// recipes are in the order of their worth, since a large program only gets the first few.
var recipes = []recipe{
	{seed: 0, scale: 1, limit: 4, shapes: shapeChoice{3, 2}},
	{seed: 0, scale: 1, limit: 4, shapes: shapeChoice{3, 2}, mirrored: true},
	{seed: 1, scale: 40, limit: 100, shapes: shapeChoice{5, 1}},
	{seed: 1, scale: 40, limit: 100, shapes: shapeChoice{5, 1}, mirrored: true},
	{seed: 2, scale: 0.002, limit: 1, shapes: shapeChoice{2, 2}},
	{seed: 3, scale: 5, limit: 12, shapes: shapeChoice{4, 3}},
	{seed: 4, scale: 2000, limit: 30, shapes: shapeChoice{2, 2}},
}

// otherShapes are tried in turn when a program does not run on those of its recipe.
var otherShapes = []shapeChoice{{2, 2}, {4, 4}, {8, 1}, {4, 3}, {1, 0}, {1, 2}}

// domain narrows the values of one input to those on which the program runs and makes no NaN.
type domain struct {
	// level is 0 for no limit, and then counts through floatRanges or intRanges.
	level int
	// size is that of the dimension which the input indexes, or 0.
	size int64
}

// positive is the first level of both floats and integers.
const positive = 1

var (
	// The squares of the first range lie below it, as a centered optimizer needs.
	floatRanges = [][2]float64{2: {0.25, 0.5}, {1.25, 1.5}}
	intRanges   = [][2]int64{2: {1, 4}, {0, 1}, {1, 1}, {0, 0}}
)

func (c shapeChoice) of(t *ir.Type) []int64 {
	shape := make([]int64, c.rank)
	if t.HasRank() {
		shape = make([]int64, t.Rank())
	}
	for axis := range shape {
		shape[axis] = c.size
		if t.HasRank() && t.Dim(axis) != ir.Dynamic {
			shape[axis] = t.Dim(axis)
		}
	}
	return shape
}

// draw makes up the input of a name.
func (r recipe) draw(name string, t *ir.Type, d domain, limit int64) (*tensor.Tensor, error) {
	elem, shape := t.Elem(), r.shapes.of(t)
	if !t.IsShaped() {
		shape = nil
	}
	if !tensor.Holds(elem) {
		return nil, fmt.Errorf("needs a %s, which cannot be made up", t)
	}
	if err := tensor.Fits(shape, limit); err != nil {
		return nil, err
	}
	hash := fnv.New64a()
	_, _ = hash.Write([]byte(name))
	source := rand.New(rand.NewPCG(r.seed, hash.Sum64()))
	if elem == tf.String {
		words := tensor.Zeros(elem, shape...)
		for i := range words.Strings {
			words.Strings[i] = fmt.Sprint("word", source.IntN(4))
		}
		return words, nil
	}
	// Weights of this spread keep a deep network's activations in range.
	spread := min(0.5, 1/math.Sqrt(float64(ir.Product(shape[:max(0, len(shape)-1)]))))
	numbers := make([]float64, ir.Product(shape))
	for i := range numbers {
		if elem.IsFloat() {
			numbers[i] = r.float(source, spread, d)
		} else {
			numbers[i] = float64(r.integer(source, elem, d))
		}
	}
	return tensor.Of(elem, shape, numbers...), nil
}

func (r recipe) float(source *rand.Rand, spread float64, d domain) float64 {
	if d.level > positive {
		bounds := floatRanges[d.level]
		return bounds[0] + source.Float64()*(bounds[1]-bounds[0])
	}
	x := r.scale * spread * source.NormFloat64()
	switch {
	case d.level == positive:
		return math.Abs(x)
	case r.mirrored:
		return -x
	}
	return x
}

func (r recipe) integer(source *rand.Rand, elem *ir.Type, d domain) int64 {
	low, high := -r.limit, r.limit
	switch {
	case d.level > positive && elem != ir.I1:
		low, high = intRanges[d.level][0], intRanges[d.level][1]
	case elem == ir.I1:
		low, high = 0, 1
	case d.size > 0:
		low, high = 0, d.size-1
	case d.level == positive || elem.IsUnsigned():
		low = 0
	}
	offset := source.Int64N(high - low + 1)
	if r.mirrored {
		return high - offset
	}
	return low + offset
}
