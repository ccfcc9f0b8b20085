package shapes

import (
	"slices"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/passlens/passlens/core/ir"
)

func init() {
	define("XlaSelectAndScatter UniformQuantize UniformDequantize UniformRequantize UniformQuantizedClipByValue", like(0))
	define("XlaSetDynamicDimensionSize", func(q query) *ir.Type {
		if axis, known := q.int(1); known {
			return withDim(q.in(0), axis, dynamic)
		}
		return ofRank(q.in(0).Rank())
	})
	define("XlaReduceWindow", func(q query) *ir.Type {
		widths, _ := q.ints(2)
		if counts := windowCounts(q, q.in(0).Shape(), widths, 3, 6, 4, 5); counts != nil {
			return of(counts)
		}
		return nil
	})
	define("XlaReducePrecision XlaClusterOutput _EagerConst MakeUnique", like(0))
	define("XlaSpmdShardToFullShape", func(q query) *ir.Type { return q.Attr("full_shape").Type() })
	define("XlaPad", xlaPad)
	define("XlaConv XlaConvV2", xlaConv)
	define("XlaGather", xlaGather)
	defineMany("XlaVariadicSort XlaKeyValueSort", func(q query) []*ir.Type { return q.inputs() })
	defineMany("XlaReduce XlaVariadicReduce XlaVariadicReduceV2", func(q query) []*ir.Type {
		t := q.in(0)
		for _, axis := range slices.Backward(slices.Sorted(slices.Values(q.Attr("dimensions_to_reduce").Ints()))) {
			t = removeDim(t, axis)
		}
		return q.forAll(t)
	})
	defineMany("XlaHostCompute", func(q query) []*ir.Type { return ir.Map(q.Attr("shapes").Elems(), (*ir.Attr).Type) })
}

func xlaPad(q query) *ir.Type {
	dims := slices.Clone(q.in(0).Shape())
	low, _ := q.ints(2)
	high, _ := q.ints(3)
	between, _ := q.ints(4)
	if !q.in(0).HasRank() || len(low) != len(dims) || len(high) != len(dims) || len(between) != len(dims) {
		return ofRank(q.in(0).Rank())
	}
	for i, size := range dims {
		if size != dynamic {
			dims[i] = low[i] + size + max(size-1, 0)*between[i] + high[i]
		}
	}
	return of(dims)
}

// windowCounts returns how often windows fit along some dimensions. The other arguments are indexes of operands.
func windowCounts(q query, sizes, widths []int64, stridesAt, paddingAt, baseDilationsAt, dilationsAt int) (counts []int64) {
	strides, _ := q.ints(stridesAt)
	padding, _ := q.ints(paddingAt)
	baseDilations, _ := q.ints(baseDilationsAt)
	dilations, _ := q.ints(dilationsAt)
	if n := len(sizes); len(widths) != n || len(strides) != n || len(padding) != 2*n || len(baseDilations) != n || len(dilations) != n {
		return nil
	}
	for i, size := range sizes {
		room := (size-1)*baseDilations[i] + padding[2*i] + padding[2*i+1] - (widths[i]-1)*dilations[i]
		if size == dynamic || widths[i] == dynamic {
			counts = append(counts, dynamic)
		} else {
			counts = append(counts, over(max(0, room+strides[i]), strides[i]))
		}
	}
	return counts
}

// dimensionNumbers reads the integer fields of the protobuf in an op's dimension_numbers.
type dimensionNumbers map[protowire.Number][]int64

func readDimensionNumbers(q query) dimensionNumbers {
	fields := dimensionNumbers{}
	for data := []byte(q.Attr("dimension_numbers").Str()); len(data) > 0; {
		number, kind, size := protowire.ConsumeField(data)
		if size < 0 {
			break
		}
		body := data[protowire.SizeTag(number):size]
		if data = data[size:]; kind == protowire.BytesType {
			body, _ = protowire.ConsumeBytes(body)
		}
		for value, size := protowire.ConsumeVarint(body); size > 0; value, size = protowire.ConsumeVarint(body) {
			fields[number], body = append(fields[number], int64(value)), body[size:]
		}
	}
	return fields
}

func (d dimensionNumbers) one(field protowire.Number) int64 { return append(d[field], 0)[0] }

func xlaConv(q query) *ir.Type {
	const kernelInputs, kernelOutputs, kernelSpatial, inputBatch, inputFeatures, outputBatch, outputFeatures, inputSpatial, outputSpatial = 3, 4, 6, 7, 8, 9, 10, 11, 12
	d, input, filter := readDimensionNumbers(q), q.in(0), q.in(1)
	pick := func(t *ir.Type, axes []int64) []int64 {
		return ir.Map(axes, func(axis int64) int64 { return t.Dim(int(axis)) })
	}
	counts, groups := windowCounts(q, pick(input, d[inputSpatial]), pick(filter, d[kernelSpatial]), 2, 3, 4, 5), q.size(6)
	features := filter.Dim(int(d.one(kernelOutputs)))
	if !input.IsStatic() || !filter.IsStatic() || filter.Rank() != input.Rank() || len(counts) != len(d[outputSpatial]) || groups <= 0 ||
		input.Dim(int(d.one(inputFeatures))) != groups*filter.Dim(int(d.one(kernelInputs))) || features%groups != 0 {
		return nil
	}
	batch := over(input.Dim(int(d.one(inputBatch))), q.Attr("batch_group_count").IntOr(1))
	t := withDim(withDim(ofRank(input.Rank()), d.one(outputBatch), batch), d.one(outputFeatures), features)
	for i, axis := range d[outputSpatial] {
		t = withDim(t, axis, counts[i])
	}
	return t
}

func xlaGather(q query) *ir.Type {
	const offsetAxes, collapsedAxes, indexAxis = 1, 2, 4
	d, t := readDimensionNumbers(q), q.in(1)
	if d.one(indexAxis) < int64(t.Rank()) {
		t = removeDim(t, d.one(indexAxis))
	}
	sizes, _ := q.ints(2)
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
		t = insertDim(t, axis, kept[i])
	}
	return t
}
