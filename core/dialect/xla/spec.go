package xla

import (
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
	"github.com/passlens/passlens/core/tensor"
)

// kernel is how the instructions of one name are computed and costed.
type kernel struct {
	// prepare returns an evaluator that fills in one value for each of the instruction's Results.
	prepare func(in *Instruction) (opspec.Evaluator, error)
	// cost is nil for an instruction that reads its operands and writes its results once.
	cost func(in *Instruction, inputs, results []*ir.Type) opspec.Work
	// plainCost takes its place where the types are enough, which spares reading the attributes each time.
	plainCost opspec.Coster
	traits    ir.Trait
	holds     *opspec.Holder
}

// WithKernel gives the spec of an op the evaluation and the cost of the instructions of a name, if those have any.
func WithKernel(spec opspec.Op, name string) opspec.Op {
	k, known := kernels[name]
	if !known {
		return spec
	}
	spec.Eval = opspec.Prepared(prepare)
	spec.Traits |= k.traits
	spec.Cost, spec.Holds = k.plainCost, k.holds
	if k.cost != nil {
		spec.Cost = cost
	}
	return spec
}

func prepare(op *ir.Op) (opspec.Evaluator, error) {
	in, err := InstructionOf(op)
	if err != nil {
		return nil, err
	}
	k, known := kernels[in.Name]
	if !known {
		return nil, tensor.Unsupported("has no kernel")
	}
	eval, err := k.prepare(in)
	if err != nil || !in.Packs {
		return eval, err
	}
	return func(c *opspec.Call) error {
		apart := *c
		apart.Out = make([]opspec.Value, len(in.Results))
		if err := eval(&apart); err != nil {
			return err
		}
		parts := ir.Map(apart.Out, func(v opspec.Value) *tensor.Tensor { return v.Object.(*tensor.Tensor) })
		c.Out[0] = opspec.Value{Object: tensor.NewTuple(parts...)}
		return nil
	}, nil
}

func cost(op *ir.Op, inputs, results []*ir.Type) opspec.Work {
	in, err := InstructionOf(op)
	if err != nil || kernels[in.Name].cost == nil {
		return opspec.Work{Reads: inputs, Writes: results}
	}
	return kernels[in.Name].cost(in, inputs, results)
}
