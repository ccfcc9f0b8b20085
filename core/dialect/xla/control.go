package xla

import (
	"errors"

	"github.com/passlens/passlens/core/dialect/tensorop"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
	"github.com/passlens/passlens/core/tensor"
)

// onValues is the kernel of an instruction that hands values on without looking into them, and costs nothing itself.
func onValues(computations int, eval func(in *Instruction, c *opspec.Call) error) kernel {
	prepare := func(in *Instruction) (opspec.Evaluator, error) {
		if len(in.Computations) < computations {
			return nil, errors.New("lacks a computation")
		}
		return func(c *opspec.Call) (err error) {
			defer tensor.Recover(&err)
			return eval(in, c)
		}, nil
	}
	return kernel{prepare: prepare, plainCost: opspec.Free}
}

func loop(in *Instruction, c *opspec.Call) error {
	part := func(i int) tensorop.LoopPart {
		return func(state []opspec.Value) ([]opspec.Value, error) { return in.Computations[i].Run(c, state) }
	}
	return tensorop.While(c, part(0), part(1))
}

func chooseByPredicate(in *Instruction, c *opspec.Call) error {
	return runBranch(in, c, int(truth(!tensorop.IsTrue(c.In[0]))))
}

func chooseByIndex(in *Instruction, c *opspec.Call) error {
	return runBranch(in, c, tensorop.BranchIndex(c.In[0], len(in.Computations)))
}

// runBranch runs a branch. In HLO each has an operand of its own.
func runBranch(in *Instruction, c *opspec.Call, branch int) error {
	var arguments []opspec.Value
	if len(c.In) > 1 {
		arguments = c.In[1+branch : 2+branch]
	}
	return c.Give(in.Computations[branch].Run(c, arguments))
}

func callComputation(in *Instruction, c *opspec.Call) error {
	return c.Give(in.Computations[0].Run(c, c.In))
}

// startAsync computes at once. Its future is a tuple of the results.
func startAsync(in *Instruction, c *opspec.Call) error {
	arguments := c.In
	if region := in.Computations[0].Region; region != nil && len(region.Entry().Args()) == 0 {
		arguments = nil
	}
	results := asTensors(tensor.Must(in.Computations[0].Run(c, arguments)))
	return c.Give([]opspec.Value{{Object: tensor.NewTuple(results...)}}, nil)
}

func finishAsync(_ *Instruction, c *opspec.Call) error {
	return c.Give(asValues(asTensors(c.In)[0].Parts), nil)
}

// passOn gives the first operands as the results.
func passOn(_ *Instruction, c *opspec.Call) error {
	return c.Give(c.In[:min(len(c.In), len(c.Out))], nil)
}

func makeToken(in *Instruction, c *opspec.Call) error {
	return c.Give([]opspec.Value{{Object: &tensor.Tensor{Elem: in.Results[0]}}}, nil)
}

func makeTuple(_ *Instruction, c *opspec.Call) error {
	return c.Give([]opspec.Value{{Object: tensor.NewTuple(asTensors(c.In)...)}}, nil)
}

func getTupleElement(in *Instruction, c *opspec.Call) error {
	parts := asTensors(c.In)[0].Parts
	index := tensor.NeedIndex(in.number("index"), int64(len(parts)))
	return c.Give(asValues(parts[index:index+1]), nil)
}

// scan runs its body on each slice of the inputs and on the carries. The body gives slices of the outputs, and then
// the next carries.
func scan(c *call) []*tensor.Tensor {
	carried := c.carriedBy(c.signatureOf(0))
	inputs, carries := c.operands[:len(c.operands)-carried], c.operands[len(c.operands)-carried:]
	axis, length := c.number("dimension"), c.number("scan_dim_size")
	if len(inputs) > 0 {
		length = inputs[0].Dim(axis)
	}
	outputs := make([]*tensor.Tensor, len(c.Results)-carried)
	for i := range outputs {
		outputs[i] = c.Zeros(c.elem(i), tensor.WithDim(c.Results[i].Shape(), axis, length)...)
	}
	for turn := range length {
		at := turn
		if c.flag("is_reverse") {
			at = length - 1 - turn
		}
		if len(inputs)+len(outputs) == 0 {
			tensor.Must(0, c.outer.Machine.Turn())
		}
		cut := func(x *tensor.Tensor) *tensor.Tensor { return c.Cut(x, layer(x, axis, at)).Drop(axis) }
		results := c.run(0, append(ir.Map(inputs, cut), carries...)...)
		for i, output := range outputs {
			output.Paste(layer(output, axis, at), results[i].Expand(axis))
		}
		carries = results[len(outputs):]
	}
	return append(outputs, carries...)
}

// carriedBy counts the last operands of a scan, which its body takes whole.
func (c *call) carriedBy(parameters []*ir.Type) (count int) {
	if len(parameters) != len(c.operands) {
		tensor.Failf("has %d operands, but its body takes %d", len(c.operands), len(parameters))
	}
	for i, x := range c.operands {
		if int64(parameters[i].Rank()) == x.Rank() {
			count++
		}
	}
	return count
}

// layer is the part of x at one index of an axis.
func layer(x *tensor.Tensor, axis, index int64) (box tensor.Box) {
	for _, size := range x.Shape {
		box = withAxis(box, 0, size, 1)
	}
	box.Offsets[axis], box.Sizes[axis] = index, 1
	return box
}
