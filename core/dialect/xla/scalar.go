package xla

import (
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/tensor"
)

// scalarFunc is a reducer, a comparator or the like, ready to be called for each element.
type scalarFunc struct {
	parameters, results []*ir.Type
	// The caller fills in the arguments, calls run, and finds the results in out.
	arguments, out []uint64
	run            func()
	// only is the name of the instruction that is all that it does to its two arguments, or "".
	only string
}

type compiledKey struct {
	computation int
	jitter      tensor.Jitter
}

// body returns the block of a computation of an op, or nil.
func (k Computation) body(of *ir.Op) *ir.Block {
	if k.Region != nil {
		return k.Region.Entry()
	}
	for fn := range ir.SymbolTableOf(of).Body().Ops() {
		if ir.SymbolName(fn) == k.Symbol.Str() {
			return fn.Body()
		}
	}
	return nil
}

func (c *call) bodyOf(computation int) *ir.Block {
	if computation < len(c.Computations) {
		if body := c.Computations[computation].body(c.Op); body != nil && body.Last() != nil {
			return body
		}
	}
	tensor.Failf("lacks a computation")
	return nil
}

func (c *call) signatureOf(computation int) []*ir.Type {
	return ir.TypesOf(c.bodyOf(computation).Args())
}

// scalar returns a computation that takes and gives so many scalars. One of elementwise instructions is compiled.
func (c *call) scalar(computation, parameters, results int) *scalarFunc {
	key := compiledKey{computation, c.Jitter}
	f := c.compiled[key]
	if f == nil {
		f = c.scalarSignature(c.bodyOf(computation))
		if len(f.parameters) != parameters || len(f.results) != results {
			const message = "needs a computation from %d scalars to %d, but has one from %d to %d"
			tensor.Failf(message, parameters, results, len(f.parameters), len(f.results))
		}
		compile := func() *scalarFunc { return compileScalar(f, c.bodyOf(computation), c.Jitter) }
		if _, err := tensor.Try(compile); err != nil {
			f.run = nil
		}
		c.compiled[key] = f
	}
	if f.run == nil {
		return c.interpreted(computation, *f)
	}
	return f
}

func (c *call) scalarSignature(body *ir.Block) *scalarFunc {
	elemOf := func(t *ir.Type) *ir.Type {
		if c.onReals && tensor.IsQuantized(t) {
			return t.Quant().Expressed
		}
		return t.Elem()
	}
	results := body.Last().OperandTypes()
	if len(results) == 1 && results[0].Kind() == ir.TupleKind {
		results = results[0].Params()
	}
	return &scalarFunc{parameters: ir.Map(ir.TypesOf(body.Args()), elemOf), results: ir.Map(results, elemOf)}
}

// interpreted returns a function that has the machine run a computation each time.
func (c *call) interpreted(computation int, f scalarFunc) *scalarFunc {
	f.arguments, f.out = make([]uint64, len(f.parameters)), make([]uint64, len(f.results))
	f.run = func() {
		arguments := make([]*tensor.Tensor, len(f.parameters))
		for i, elem := range f.parameters {
			arguments[i] = c.Zeros(elem)
			arguments[i].SetWord(0, f.arguments[i])
		}
		for i, result := range c.run(computation, arguments...) {
			f.out[i] = c.converted(tensor.NeedRank(result, 0), f.results[i]).Word(0)
		}
	}
	return &f
}
