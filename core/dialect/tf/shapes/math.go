package shapes

import (
	"math"
	"slices"

	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/kernel"
)

func init() {
	define(`Cast Snapshot PreventGradient GuaranteeConst DebugIdentityV2 Cumsum Cumprod CumulativeLogsumexp ReverseV2 Reverse
		ReverseSequence Roll ClipByValue MatrixBandPart MatrixSetDiag MatrixSetDiagV2 MatrixSetDiagV3 Cholesky MatrixInverse
		TensorScatterAdd TensorScatterSub TensorScatterUpdate TensorScatterMax TensorScatterMin TensorStridedSliceUpdate InplaceAdd
		InplaceUpdate XlaDynamicUpdateSlice XlaSort FakeQuantWithMinMaxVars FakeQuantWithMinMaxVarsPerChannel QuantizeAndDequantizeV2
		QuantizeAndDequantizeV3 QuantizeAndDequantizeV4 Dequantize CrossReplicaSum XlaAllReduce CollectivePermute CollectiveReduceV2
		TPUCopyWithDynamicShape Print Erfinv Ndtri LRN LRNGrad BatchNormWithGlobalNormalization`, like(0))
	defineMany("XlaOptimizationBarrier", func(q query) []*ir.Type { return q.inputs() })
	define("AddN TPUReplicatedInput", merged)
	defineMany("TPUReplicatedOutput", func(q query) []*ir.Type { return q.forAll(q.in(0)) })
	define(`Size Rank ToBool L2Loss VarIsInitializedOp TensorListLength XlaReplicaId TPUCompilationResult StatelessRandomGetAlg
		StringFormat GlobalIterId ReadFile Timestamp LookupTableSizeV2 HashTableV2`,
		func(query) *ir.Type { return sized() })
	define(`RandomUniform RandomUniformInt RandomStandardNormal TruncatedNormal StatelessRandomUniform StatelessRandomUniformInt
		StatelessRandomNormal StatelessTruncatedNormal StatelessRandomUniformV2 StatelessRandomUniformIntV2 StatelessRandomNormalV2
		StatelessTruncatedNormalV2 StatelessRandomUniformFullInt StatelessRandomUniformFullIntV2`, spelledBy(0))
	defineMany("StatelessRandomGetKeyCounter StatelessRandomGetKeyCounterAlg", func(query) []*ir.Type {
		return ir.Types(sized(1), sized(2), sized())
	})
	define("Multinomial StatelessMultinomial", func(q query) *ir.Type { return sized(q.in(0).Dim(0), q.size(1)) })
	define("SelectV2 Xlog1py ApproximateEqual", broadcast)
	define("Equal NotEqual", func(q query) *ir.Type {
		if t := broadcast(q); t.IsStatic() || q.Attr("incompatible_shape_error") != ir.Bool(false) {
			return t
		}
		return nil
	})
	define("Select", func(q query) *ir.Type { return meetAll(q.in(1), q.in(2)) })
	define("Sum Prod Max Min Mean All Any EuclideanNorm", reduce)
	define("ArgMax ArgMin", func(q query) *ir.Type {
		if axis, known := q.int(1); known {
			return removeDim(q.in(0), axis)
		}
		return ofRank(q.in(0).Rank() - 1)
	})
	define("Range", arithmeticRange)
	define("LinSpace", func(q query) *ir.Type { return sized(q.size(2)) })
	define("MatMul", func(q query) *ir.Type { return of(matrixProduct(q, "transpose_a", "transpose_b")) })
	define("BatchMatMul BatchMatMulV2 BatchMatMulV3", func(q query) *ir.Type {
		batch := broadcastOf(removeDim(removeDim(q.in(0), -1), -1), removeDim(removeDim(q.in(1), -1), -1))
		if batch == nil {
			return nil
		}
		return of(batch.Shape(), matrixProduct(q, "adj_x", "adj_y"))
	})
	define("Einsum XlaEinsum", einsum)
	define("AllToAll", func(q query) *ir.Type {
		count, join, cut := q.Attr("split_count").Int(), q.Attr("concat_dimension").Int(), q.Attr("split_dimension").Int()
		joined := withDim(q.in(0), join, times(q.in(0).Dim(int(join)), count))
		return withDim(joined, cut, over(joined.Dim(int(cut)), count))
	})
	define("TPUPartitionedInput TPUPartitionedInputV2", func(q query) *ir.Type { return partitioned(q, q.NumOperands(), times) })
	defineMany("TPUPartitionedOutput TPUPartitionedOutputV2", func(q query) []*ir.Type {
		return q.forAll(partitioned(q, q.NumResults(), over))
	})
}

func reduce(q query) *ir.Type {
	t, keep := q.in(0), q.Attr("keep_dims").Bool()
	axes, known := q.ints(1)
	if !known && keep {
		return ofRank(t.Rank())
	}
	if !known || !t.HasRank() {
		return nil
	}
	var dims []int64
	for axis, size := range t.Shape() {
		if !names(axes, axis, t.Rank()) {
			dims = append(dims, size)
		} else if keep {
			dims = append(dims, 1)
		}
	}
	return of(dims)
}

func arithmeticRange(q query) *ir.Type {
	bounds := ir.Map(q.operands, q.facts.Constant)
	if len(bounds) != 3 || slices.ContainsFunc(bounds, func(a *ir.Attr) bool { return a.Len() != 1 }) {
		return sized(dynamic)
	}
	if count := math.Ceil((bounds[1].FloatAt(0) - bounds[0].FloatAt(0)) / bounds[2].FloatAt(0)); count >= 0 && count < 1<<62 {
		return sized(int64(count))
	}
	return sized(dynamic)
}

func matrixProduct(q query, transposeLeft, transposeRight string) []int64 {
	rows, columns := q.in(0).Dim(-2), q.in(1).Dim(-1)
	if q.Attr(transposeLeft).Bool() {
		rows = q.in(0).Dim(-1)
	}
	if q.Attr(transposeRight).Bool() {
		columns = q.in(1).Dim(-2)
	}
	return []int64{rows, columns}
}

func einsum(q query) *ir.Type {
	equation, err := kernel.ParseEquation(q.Attr("equation").Str(), ir.Map(q.inputs(), (*ir.Type).Rank)...)
	if err != nil {
		return nil
	}
	sizes := equation.Sizes(ir.Map(q.inputs(), (*ir.Type).Shape)...)
	return of(ir.Map(equation.Output, func(label rune) int64 { return sizes[label] }))
}

// partitioned scales the dimensions along which a tensor is cut into parts.
func partitioned(q query, parts int, scale func(size, parts int64) int64) *ir.Type {
	t := q.in(0)
	if axis := q.Attr("partition_dim").Int(); !q.HasAttr("partition_dims") && axis >= 0 {
		return withDim(t, axis, scale(t.Dim(int(axis)), int64(parts)))
	}
	for axis, count := range q.Attr("partition_dims").Ints() {
		t = withDim(t, int64(axis), scale(t.Dim(axis), count))
	}
	return t
}
