package ops

import (
	"slices"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/passlens/passlens/core/dialect/dim"
	"github.com/passlens/passlens/core/dialect/tensorop"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
	"github.com/passlens/passlens/core/tensor"
)

// xlaOps are those that stand for one instruction of XLA.
func xlaOps(s *specs) {
	s.add("XlaDynamicSlice", spec{
		Infer: spelledBy("size_indices"),
		Eval: eval(func(c *call) *tensor.Tensor {
			return c.SliceWithin(c.Input("input"), c.Ints("start_indices"), c.Ints("size_indices"))
		}),
		Cost: tensorop.Picks,
	})
	s.add("XlaDynamicUpdateSlice", spec{
		Infer: like("input"),
		Eval: eval(func(c *call) *tensor.Tensor {
			return c.UpdateWithin(c.Input("input"), c.Input("update"), c.Ints("indices"))
		}),
		Cost: tensorop.Picks,
	})
	s.add("XlaSetDynamicDimensionSize", spec{Infer: infer(inferDynamicSize), Eval: eval(setDynamicSize)})
	s.add("XlaSort", spec{Infer: like("input")})
	s.add("XlaVariadicSort XlaKeyValueSort", spec{Infer: likeEach})
	s.add("XlaSelectAndScatter XlaReducePrecision", spec{Infer: like("operand")})
	s.add("XlaSpmdShardToFullShape", spec{Infer: infer(func(q query) *ir.Type { return q.Attr("full_shape").Type() })})
	s.add("XlaPad", spec{Infer: infer(inferXlaPad)})
	s.add("XlaReduce XlaVariadicReduce", spec{Infer: xlaReduced("input")})
	s.add("XlaVariadicReduceV2", spec{Infer: xlaReduced("inputs")})
	s.add("XlaReduceWindow", spec{Infer: infer(inferReduceWindow)})
	s.add("XlaConv XlaConvV2", spec{Infer: infer(inferXlaConv)})
	s.add("XlaGather", spec{Infer: infer(inferXlaGather)})
}

func inferDynamicSize(q query) *ir.Type {
	if axis, known := q.Int("dim_index"); known {
		return dim.With(q.Type("input"), axis, ir.Dynamic)
	}
	return dim.OfRank(q.Type("input").Rank())
}

// setDynamicSize cuts off the padding that XLA would carry along and mask.
func setDynamicSize(c *call) *tensor.Tensor {
	x, size := c.Input("input"), c.Int("size")
	axis := tensor.Axis(c.Int("dim_index"), x.Rank())
	if size < 0 || size > x.Shape[axis] {
		tensor.Failf("cannot give dimension %d of %s the size %d", axis, x.Type(), size)
	}
	return c.Slice(x, make([]int64, x.Rank()), tensor.WithDim(x.Shape, axis, size))
}

func inferXlaPad(q query) *ir.Type {
	t := q.Type("input")
	low, _ := q.Ints("padding_low")
	high, _ := q.Ints("padding_high")
	between, _ := q.Ints("padding_interior")
	if rank := t.Rank(); len(low) != rank || len(high) != rank || len(between) != rank {
		return dim.OfRank(rank)
	}
	sizes := slices.Clone(t.Shape())
	for i, size := range sizes {
		if size != ir.Dynamic {
			sizes[i] = low[i] + size + max(size-1, 0)*between[i] + high[i]
		}
	}
	return dim.Join(sizes)
}

func xlaReduced(input string) opspec.Inferrer {
	return infer(func(q query) *ir.Type {
		t, axes := q.Type(input), q.Attr("dimensions_to_reduce").Ints()
		slices.Sort(axes)
		for _, axis := range slices.Backward(axes) {
			t = dim.Remove(t, axis)
		}
		return t
	})
}

// windowCounts returns how often windows fit along some dimensions, or nil.
// Two operands dilate the base and the window.
func windowCounts(q query, sizes, widths []int64, baseOperand, windowOperand string) (counts []int64) {
	strides, _ := q.Ints("window_strides")
	padding, _ := q.Ints("padding")
	baseDilations, _ := q.Ints(baseOperand)
	dilations, _ := q.Ints(windowOperand)
	n := len(sizes)
	if len(widths) != n || len(strides) != n || len(padding) != 2*n || len(baseDilations) != n || len(dilations) != n {
		return nil
	}
	for i, size := range sizes {
		room := (size-1)*baseDilations[i] + padding[2*i] + padding[2*i+1] - (widths[i]-1)*dilations[i]
		if size == ir.Dynamic || widths[i] == ir.Dynamic {
			counts = append(counts, ir.Dynamic)
		} else {
			counts = append(counts, dim.Over(max(0, room+strides[i]), strides[i]))
		}
	}
	return counts
}

func inferReduceWindow(q query) *ir.Type {
	widths, _ := q.Ints("window_dimensions")
	counts := windowCounts(q, q.Type("input").Shape(), widths, "base_dilations", "window_dilations")
	if counts == nil {
		return nil
	}
	return dim.Join(counts)
}

// dimensionNumbers has the integer fields of the protobuf in an op's dimension_numbers.
type dimensionNumbers map[protowire.Number][]int64

func readDimensionNumbers(q query) dimensionNumbers {
	fields := dimensionNumbers{}
	data := []byte(q.Attr("dimension_numbers").Str())
	for len(data) > 0 {
		number, kind, size := protowire.ConsumeField(data)
		if size < 0 {
			break
		}
		body := data[protowire.SizeTag(number):size]
		if kind == protowire.BytesType {
			body, _ = protowire.ConsumeBytes(body)
		}
		fields[number] = append(fields[number], varints(body)...)
		data = data[size:]
	}
	return fields
}

func varints(data []byte) (values []int64) {
	for {
		value, size := protowire.ConsumeVarint(data)
		if size <= 0 {
			return values
		}
		values = append(values, int64(value))
		data = data[size:]
	}
}

func (d dimensionNumbers) one(field protowire.Number) int64 { return entry(d[field], 0, 0) }

// The fields of XLA's ConvolutionDimensionNumbers.
const (
	kernelInputs   = 3
	kernelOutputs  = 4
	kernelSpatial  = 6
	inputBatch     = 7
	inputFeatures  = 8
	outputBatch    = 9
	outputFeatures = 10
	inputSpatial   = 11
	outputSpatial  = 12
)

func inferXlaConv(q query) *ir.Type {
	d, input, filter := readDimensionNumbers(q), q.Type("lhs"), q.Type("rhs")
	if !input.IsStatic() || !filter.IsStatic() || filter.Rank() != input.Rank() {
		return nil
	}
	sizes, widths := dim.Pick(input, d[inputSpatial]), dim.Pick(filter, d[kernelSpatial])
	counts := windowCounts(q, sizes, widths, "lhs_dilation", "rhs_dilation")
	groups, features := q.Size("feature_group_count"), filter.Dim(int(d.one(kernelOutputs)))
	channels, depth := input.Dim(int(d.one(inputFeatures))), filter.Dim(int(d.one(kernelInputs)))
	if len(counts) != len(d[outputSpatial]) || groups <= 0 || channels != groups*depth || features%groups != 0 {
		return nil
	}
	batch := dim.Over(input.Dim(int(d.one(inputBatch))), q.Attr("batch_group_count").IntOr(1))
	t := dim.With(dim.OfRank(input.Rank()), d.one(outputBatch), batch)
	t = dim.With(t, d.one(outputFeatures), features)
	for i, axis := range d[outputSpatial] {
		t = dim.With(t, axis, counts[i])
	}
	return t
}

// The fields of XLA's GatherDimensionNumbers.
const (
	offsetAxes    = 1
	collapsedAxes = 2
	indexAxis     = 4
)

func inferXlaGather(q query) *ir.Type {
	d, t := readDimensionNumbers(q), q.Type("start_indices")
	if d.one(indexAxis) < int64(t.Rank()) {
		t = dim.Remove(t, d.one(indexAxis))
	}
	sizes, _ := q.Ints("slice_sizes")
	var kept []int64
	for axis, size := range sizes {
		if !slices.Contains(d[collapsedAxes], int64(axis)) {
			kept = append(kept, size)
		}
	}
	if len(kept) != len(d[offsetAxes]) {
		return nil
	}
	for i, axis := range d[offsetAxes] {
		t = dim.Insert(t, axis, kept[i])
	}
	return t
}
