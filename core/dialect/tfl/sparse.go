package tfl

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/passlens/passlens/core/dialect/tensorop"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
	"github.com/passlens/passlens/core/tensor"
)

// sparseOps are those that leave zeros out. In a run, a sparse constant is dense from the start.
func sparseOps(s *specs) {
	s.add("pseudo_sparse_const pseudo_sparse_qconst", spec{Eval: tensorop.Eval(sparseConstant), Cost: opspec.Free})
	s.add("densify", spec{Eval: tensorop.Eval((*call).Only)})
	s.add("sparse_to_dense", spec{Eval: eval(func(c *call) *tensor.Tensor {
		shape := c.Ints("output_shape")
		points := c.Input("sparse_indices").Reshape(-1, int64(len(shape)))
		return c.Scatter(nil, c.Broadcast(c.Scalar("default_value"), shape), points, c.Input("sparse_values"))
	})})
}

// sparseLevel is one of the nested loops that visit the stored elements of a sparse tensor.
type sparseLevel struct {
	// axis is the one along which it moves: over elements, over blocks, or within a block.
	axis int64
	// A dense level has a size. A compressed one lists the indexes of each turn of the outer loops.
	size              int64
	segments, indices []int64
}

var sparseField = regexp.MustCompile(`(\w+) = (\[[^\]]*\]|\d+)`)

func sparseLevels(parameters string, rank int64) (levels []sparseLevel) {
	fields := map[string][][]int64{}
	for _, match := range sparseField.FindAllStringSubmatch(parameters, -1) {
		words := strings.FieldsFunc(match[2], func(r rune) bool { return strings.ContainsRune("[, ]", r) })
		numbers := ir.Map(words, func(word string) int64 { return tensor.Must(strconv.ParseInt(word, 10, 64)) })
		fields[match[1]] = append(fields[match[1]], numbers)
	}
	for i, axis := range fields["traversal_order"][0] {
		if axis >= rank {
			axis = fields["block_map"][0][axis-rank]
		}
		levels = append(levels, sparseLevel{axis, fields["dense_size"][i][0], fields["segments"][i], fields["indices"][i]})
	}
	return levels
}

func sparseConstant(c *call) *tensor.Tensor {
	c.Reserve(c.Attr("compressed_data").Type().Shape()...)
	stored := tensor.FromAttr(c.Attr("compressed_data"))
	if stored == nil {
		tensor.Fail(tensor.ErrElided)
	}
	dense := c.Zeros(stored.Elem, c.Results[0].Shape()...)
	levels := sparseLevels(c.Attr("s_param").Str(), dense.Rank())
	// The stride of a level is that of its axis, times the size of the blocks within it.
	strides, axisStrides := make([]int64, len(levels)), ir.RowMajor(dense.Shape)
	for i := len(levels) - 1; i >= 0; i-- {
		strides[i] = axisStrides[levels[i].axis]
		axisStrides[levels[i].axis] *= levels[i].size
	}
	var visit func(depth int, turn, at int64)
	visit = func(depth int, turn, at int64) {
		c.Tick(turn)
		if depth == len(levels) {
			dense.CopySpan(at, stored, turn, 1)
			return
		}
		level := levels[depth]
		for index := range level.size {
			visit(depth+1, turn*level.size+index, at+index*strides[depth])
		}
		if len(level.segments) > 0 {
			for k := level.segments[turn]; k < level.segments[turn+1]; k++ {
				visit(depth+1, k, at+level.indices[k]*strides[depth])
			}
		}
	}
	visit(0, 0, 0)
	return dense.WithElem(c.Elem(0))
}
