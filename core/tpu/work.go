package tpu

import (
	"slices"

	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
	"github.com/passlens/passlens/core/tensor"
)

// work is what an op asks of a device. Only the shapes and element types of its tensors count.
type work struct {
	inputs, results []*tensor.Tensor
	matmuls         []opspec.Matmul
}

func (w work) flops() (flops float64) {
	for _, product := range w.matmuls {
		flops += product.Flops()
	}
	return flops
}

func (w work) largestMatmul() (largest opspec.Matmul) {
	for _, product := range w.matmuls {
		if product.Flops() >= largest.Flops() {
			largest = product
		}
	}
	return largest
}

// workOf describes an op with these operands and results. One that changes variables reads and writes them. It is
// false for an op that a compiler turns into nothing.
func workOf(op *ir.Op, inputs, results []*tensor.Tensor) (work, bool) {
	w := work{inputs: slices.Clone(inputs), results: slices.Clip(results)}
	for i, input := range inputs {
		if input.Variable != nil && input.Variable.Value != nil {
			if w.inputs[i] = input.Variable.Value; len(results) == 0 {
				w.results = append(w.results, input.Variable.Value)
			}
		}
	}
	cost := opspec.Of(op).Cost
	if cost == nil {
		return work{inputs: flat(w.inputs...), results: flat(w.results...)}, true
	}
	own := cost(op, ir.Map(w.inputs, (*tensor.Tensor).Type), ir.Map(w.results, (*tensor.Tensor).Type))
	w = work{ir.Map(flatTypes(own.Reads...), shaped), ir.Map(flatTypes(own.Writes...), shaped), own.Matmuls()}
	return w, len(w.inputs)+len(w.results) > 0
}

// A core keeps the two minor dimensions of a tensor in tiles of this size.
const sublanes, lanes = 8, 128

func roundUp(n, multiple int64) int64 { return (n + multiple - 1) / multiple * multiple }

func plainBytes(t *tensor.Tensor) int64 { return t.Len() * int64(t.Elem.ByteWidth()) }

func paddedBytes(t *tensor.Tensor) int64 {
	elements := int64(1)
	for axis, size := range t.Shape {
		switch len(t.Shape) - axis {
		case 1:
			size = roundUp(size, lanes)
		case 2:
			size = roundUp(size, sublanes)
		}
		elements *= size
	}
	return elements * int64(t.Elem.ByteWidth())
}

func totalBytes(tensors []*tensor.Tensor, size func(*tensor.Tensor) int64) (bytes int64) {
	for _, t := range tensors {
		bytes += size(t)
	}
	return bytes
}
