package kernel

import (
	"math"
	"math/rand/v2"
)

// The random ops have TensorFlow's distributions, but not its sequence of numbers.
var distributions = map[string]func(*rand.Rand) float64{
	// 255/256 is exact even in bf16, so rounding never reaches 1.
	"RandomUniform": func(r *rand.Rand) float64 { return min(r.Float64(), 255.0/256) },
	"RandomNormal":  (*rand.Rand).NormFloat64,
	"TruncatedNormal": func(r *rand.Rand) float64 {
		return math.Sqrt2 * math.Erfinv((2*r.Float64()-1)*math.Erf(math.Sqrt2))
	},
}

func init() {
	for name, draw := range distributions {
		stateful := name
		if name == "RandomNormal" {
			stateful = "RandomStandardNormal"
		}
		define(func(c *Call) *Tensor { return c.random(c.Seed, draw) }, stateful)
		define(func(c *Call) *Tensor { return c.random(mix(c.ints(1)), draw) }, "Stateless"+name)
		define(func(c *Call) *Tensor { return c.random(mix(append(c.ints(1), c.ints(2)...)), draw) }, "Stateless"+name+"V2")
	}
	define(func(c *Call) *Tensor { return c.randomInts(c.Seed) }, "RandomUniformInt")
	define(func(c *Call) *Tensor { return c.randomInts(mix(c.ints(1))) }, "StatelessRandomUniformInt")
	define(func(c *Call) *Tensor { return c.randomInts(mix(append(c.ints(1), c.ints(2)...))) }, "StatelessRandomUniformIntV2")
	defineMany(func(c *Call) []*Tensor {
		return []*Tensor{vector(c.resultElem(0), int64(mix(c.ints(0)))), vector(c.resultElem(1), 0, 0)}
	}, "StatelessRandomGetKeyCounter")
	define(func(c *Call) *Tensor { return scalarOf(c.resultElem(0), philox) }, "StatelessRandomGetAlg")
}

// philox is TensorFlow's number for its default generator.
const philox = 1

func mix(words []int64) (seed uint64) {
	for _, word := range words {
		seed = rand.NewPCG(seed, uint64(word)).Uint64()
	}
	return seed
}

func (c *Call) random(seed uint64, draw func(*rand.Rand) float64) *Tensor {
	result, source := c.zeros(c.resultElem(0), c.ints(0)...), rand.New(rand.NewPCG(seed, 0))
	for i := range result.Floats {
		result.Floats[i] = draw(source)
	}
	return result
}

// randomInts draws from the range that the last two operands give.
func (c *Call) randomInts(seed uint64) *Tensor {
	low, high := c.integer(len(c.Inputs)-2), c.integer(len(c.Inputs)-1)
	if high <= low {
		fail("draws from the empty range [%d, %d)", low, high)
	}
	result, source := c.zeros(c.resultElem(0), c.ints(0)...), rand.New(rand.NewPCG(seed, 0))
	for i := range result.Ints {
		result.Ints[i] = low + int64(source.Uint64N(uint64(high-low)))
	}
	return result
}
