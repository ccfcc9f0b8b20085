package xla

import (
	"slices"

	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/tensor"
)

// longSum is the most floats that are added in their own type, one after the other, as the specification's interpreter
// does. Devices add more than that in a tree, and a sum in 64 bits comes closer to theirs.
const longSum = 64

// reduction is the inputs and first values of a reduce or a reduce_window, in the types of its computation.
type reduction struct {
	*call
	reducer          *scalarFunc
	inputs, initials []*tensor.Tensor
}

func (c *call) reduction() reduction {
	count := len(c.operands) / 2
	if count == 0 || len(c.operands) != 2*count {
		tensor.Failf("needs inputs, and an initial value for each")
	}
	f := c.scalar(0, 2*count, count)
	r := reduction{c, f, c.promoted(c.operands[:count], f.parameters), c.promoted(c.operands[count:], f.parameters)}
	for i, initial := range r.initials {
		tensor.NeedElem(tensor.NeedElem(tensor.NeedRank(initial, 0), f.results[i]), f.parameters[count+i])
	}
	return r
}

// promoted converts tensors of one shape to the types that a computation takes, which may be wider.
func (c *call) promoted(tensors []*tensor.Tensor, elems []*ir.Type) []*tensor.Tensor {
	converted := make([]*tensor.Tensor, len(tensors))
	for i, x := range tensors {
		converted[i] = c.converted(tensor.NeedShape(x, tensors[0].Shape...), elems[i])
	}
	return converted
}

func (c *call) zerosOf(elems []*ir.Type, shape []int64) []*tensor.Tensor {
	return ir.Map(elems, func(elem *ir.Type) *tensor.Tensor { return c.Zeros(elem, shape...) })
}

func reduce(c *call) []*tensor.Tensor {
	r := c.reduction()
	x := r.inputs[0]
	reduced := slices.Sorted(slices.Values(c.axes("dimensions", x.Rank())))
	kept, strides := otherAxes(x.Rank(), reduced), ir.RowMajor(x.Shape)
	shape := along(x.Shape, kept)
	starts := c.Offsets(shape, along(strides, kept))
	return r.fold(shape, starts, c.Offsets(along(x.Shape, reduced), along(strides, reduced)))
}

// fold makes an element of each result from the elements at some offsets from each start.
func (r reduction) fold(shape, starts, offsets []int64) []*tensor.Tensor {
	if r.isLongSum(int64(len(offsets))) {
		return []*tensor.Tensor{r.sum(shape, starts, offsets)}
	}
	f, count := r.reducer, len(r.inputs)
	results := r.zerosOf(f.results, shape)
	var turn int64
	for at, start := range starts {
		for i, initial := range r.initials {
			f.arguments[i] = initial.Word(0)
		}
		for _, offset := range offsets {
			for i, x := range r.inputs {
				f.arguments[count+i] = x.Word(start + offset)
			}
			f.run()
			copy(f.arguments, f.out)
			turn++
			r.Tick(turn)
		}
		for i, result := range results {
			result.SetWord(int64(at), f.arguments[i])
		}
	}
	return results
}

func (r reduction) isLongSum(terms int64) bool {
	return r.reducer.only == "add" && r.inputs[0].Elem.IsFloat() && terms > longSum
}

func (r reduction) sum(shape, starts, offsets []int64) *tensor.Tensor {
	x, sums := r.inputs[0], make([]float64, len(starts))
	var turn int64
	for at, start := range starts {
		sum := r.initials[0].At(0)
		for _, offset := range offsets {
			sum += x.At(start + offset)
			turn++
			r.Tick(turn)
		}
		sums[at] = sum
	}
	return r.Rounded(x.Elem, shape, sums)
}

func mapElements(c *call) *tensor.Tensor {
	f := c.scalar(0, len(c.operands), 1)
	result := c.Zeros(f.results[0], c.operand(0).Shape...)
	inputs := c.promoted(c.operands, f.parameters)
	for at := range result.Len() {
		for i, x := range inputs {
			f.arguments[i] = x.Word(at)
		}
		f.run()
		result.SetWord(at, f.out[0])
		c.Tick(at)
	}
	return result
}
