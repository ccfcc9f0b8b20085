package ops

import (
	"math/rand/v2"

	"github.com/passlens/passlens/core/dialect/dim"
	"github.com/passlens/passlens/core/dialect/tensorop"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/tensor"
)

// philox is TensorFlow's number for its default generator.
const philox = 1

// randomOps have TensorFlow's distributions, but not its sequence of numbers. So none of them is folded.
func randomOps(s *specs) {
	bySeed, byKey := seededBy("seed"), seededBy("key", "counter")
	s.add("RandomUniform", drawing(tensor.Uniform, stateful))
	s.add("RandomStandardNormal", drawing(tensor.Normal, stateful))
	s.add("TruncatedNormal", drawing(tensor.TruncatedNormal, stateful))
	s.add("RandomUniformInt", drawingInts(stateful))
	s.add("StatelessRandomUniform", drawing(tensor.Uniform, bySeed))
	s.add("StatelessRandomNormal", drawing(tensor.Normal, bySeed))
	s.add("StatelessTruncatedNormal", drawing(tensor.TruncatedNormal, bySeed))
	s.add("StatelessRandomUniformInt", drawingInts(bySeed))
	s.add("StatelessRandomUniformV2", drawing(tensor.Uniform, byKey))
	s.add("StatelessRandomNormalV2", drawing(tensor.Normal, byKey))
	s.add("StatelessTruncatedNormalV2", drawing(tensor.TruncatedNormal, byKey))
	s.add("StatelessRandomUniformIntV2", drawingInts(byKey))
	s.add("StatelessRandomUniformFullInt StatelessRandomUniformFullIntV2", spec{
		Traits: ir.NoConstantFold,
		Infer:  spelledBy("shape"),
	})
	s.add("Multinomial StatelessMultinomial", spec{
		Infer: infer(func(q query) *ir.Type { return dim.Of(q.Type("logits").Dim(0), q.Size("num_samples")) }),
	})

	keys := spec{
		Traits: ir.NoConstantFold,
		Infer:  inferAll(func(query) []*ir.Type { return ir.Types(dim.Of(1), dim.Of(2), dim.Of()) }),
	}
	s.add("StatelessRandomGetKeyCounterAlg", keys)
	keys.Eval = evalAll(func(c *call) []*tensor.Tensor {
		return tensorop.Pair(tensor.Vector(c.Elem(0), int64(bySeed(c))), tensor.Vector(c.Elem(1), 0, 0))
	})
	s.add("StatelessRandomGetKeyCounter", keys)
	s.add("StatelessRandomGetAlg", spec{
		Traits: ir.NoConstantFold,
		Infer:  scalar,
		Eval:   eval(func(c *call) *tensor.Tensor { return tensor.Scalar(c.Elem(0), philox) }),
	})
}

// A seeder picks the numbers of one execution of a random op.
type seeder func(c *call) uint64

func stateful(c *call) uint64 { return c.Seed(c.Ints("shape")) }

// seededBy mixes the integers of some operands.
func seededBy(names ...string) seeder {
	return func(c *call) (seed uint64) {
		for _, name := range names {
			for _, word := range c.Ints(name) {
				seed = rand.NewPCG(seed, uint64(word)).Uint64()
			}
		}
		return seed
	}
}

func drawing(distribution tensor.Distribution, seed seeder) spec {
	return spec{Traits: ir.NoConstantFold, Infer: spelledBy("shape"), Eval: eval(func(c *call) *tensor.Tensor {
		return c.Random(distribution, seed(c), c.Elem(0), c.Ints("shape"))
	})}
}

func drawingInts(seed seeder) spec {
	return spec{Traits: ir.NoConstantFold, Infer: spelledBy("shape"), Eval: eval(func(c *call) *tensor.Tensor {
		return c.RandomInts(c.Int("minval"), c.Int("maxval"), seed(c), c.Elem(0), c.Ints("shape"))
	})}
}
