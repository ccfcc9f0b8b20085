package shapes

import (
	"slices"

	"github.com/passlens/passlens/core/dialect/tf"
	"github.com/passlens/passlens/core/ir"
)

func init() {
	define("Gather", func(q query) *ir.Type { return gather(q, q.in(0), 0) })
	define("ResourceGather", func(q query) *ir.Type { return gather(q, q.held(0), q.Attr("batch_dims").Int()) })
	define("GatherV2", func(q query) *ir.Type {
		if axis, known := q.int(2); known {
			return gather(q, q.in(0), axis)
		}
		return ofRank(gather(q, q.in(0), q.Attr("batch_dims").Int()).Rank())
	})
	define("GatherNd", func(q query) *ir.Type { return gatherNd(q.in(0), q.in(1)) })
	define("ResourceGatherNd", func(q query) *ir.Type { return gatherNd(q.held(0), q.in(1)) })
	define("ScatterNd", spelledBy(2))
	define("UnsortedSegmentSum UnsortedSegmentProd UnsortedSegmentMax UnsortedSegmentMin", func(q query) *ir.Type {
		return rowsOf(q.size(2), q.in(0), q.in(1).Rank())
	})
	define("SegmentSum SegmentMean SegmentProd SegmentMax SegmentMin SparseSegmentSum SparseSegmentMean SparseSegmentSqrtN",
		func(q query) *ir.Type { return rowsOf(dynamic, q.in(0), 1) })
	define("DynamicStitch ParallelDynamicStitch", dynamicStitch)
	defineMany("DynamicPartition", func(q query) []*ir.Type { return q.forAll(rowsOf(dynamic, q.in(0), q.in(1).Rank())) })
	define("OneHot", func(q query) *ir.Type { return insertDim(q.in(0), q.Attr("axis").IntOr(-1), q.size(1)) })
	define("Where", func(q query) *ir.Type { return sized(dynamic, int64(q.in(0).Rank())) })
	defineMany("ListDiff", func(q query) []*ir.Type { return q.forAll(ofRank(1)) })
	defineMany("Unique", func(q query) []*ir.Type { return ir.Types(sized(dynamic), of(dimsOf(q.in(0), 1))) })
	defineMany("TopKV2", func(q query) []*ir.Type { return q.forAll(withDim(q.in(0), -1, q.size(1))) })
	define("InTopKV2", func(q query) *ir.Type { return sized(max(q.in(0).Dim(0), q.in(1).Dim(0))) })
	define("Diag", func(q query) *ir.Type {
		if !q.in(0).HasRank() {
			return nil
		}
		return of(q.in(0).Shape(), q.in(0).Shape())
	})
	define("DiagPart", func(q query) *ir.Type {
		if !q.in(0).HasRank() {
			return nil
		}
		return of(q.in(0).Shape()[:q.in(0).Rank()/2])
	})
	define("LowerBound UpperBound MatrixSolve MatrixTriangularSolve", like(1))
	define("MatrixDiag", func(q query) *ir.Type { return insertDim(q.in(0), -1, q.in(0).Dim(-1)) })
	define("MatrixDiagPartV2 MatrixDiagPartV3", func(q query) *ir.Type {
		if k, known := q.int(1); !known || k != 0 {
			return nil
		}
		return withDim(removeDim(q.in(0), -1), -1, min(q.in(0).Dim(-1), q.in(0).Dim(-2)))
	})
	define("MatrixDiagV2 MatrixDiagV3", func(q query) *ir.Type {
		if k, known := q.int(1); known && q.size(2) == dynamic && q.size(3) == dynamic {
			side := plus(q.in(0).Dim(-1), max(k, -k))
			return insertDim(withDim(q.in(0), -1, side), -1, side)
		}
		return nil
	})

	define("ReadVariableOp", func(q query) *ir.Type { return q.held(0) })
	define("VariableShape", func(q query) *ir.Type { return sized(int64(q.held(0).Rank())) })
	define("EmptyTensorList TensorListReserve", func(q query) *ir.Type { return listOf(q, q.asShape(0)) })
	define("TensorListFromTensor", func(q query) *ir.Type {
		return listHolding(q.in(0).Elem(), meetAll(q.asShape(1), removeDim(q.in(0), 0)))
	})
	define("TensorListSetItem", func(q query) *ir.Type { return listHolding(q.in(2).Elem(), q.held(0)) })
	define("TensorListPushBack", func(q query) *ir.Type { return listHolding(q.in(1).Elem(), q.held(0)) })
	define("TensorListScatterIntoExistingList", func(q query) *ir.Type { return listHolding(q.in(1).Elem(), q.held(0)) })
	define("TensorListResize", func(q query) *ir.Type { return q.in(0).WithShape() })
	defineMany("TensorListPopBack", func(q query) []*ir.Type { return ir.Types(q.in(0).WithShape(), q.held(0)) })
	define("TensorListGetItem", func(q query) *ir.Type { return meetAll(q.held(0), q.asShape(2)) })
	define("TensorListStack", func(q query) *ir.Type {
		return insertDim(meetAll(q.held(0), q.asShape(1)), 0, q.Attr("num_elements").IntOr(dynamic))
	})
	define("TensorListGather", func(q query) *ir.Type { return insertDim(meetAll(q.held(0), q.asShape(2)), 0, q.in(1).Dim(0)) })
}

func gather(q query, x *ir.Type, axis int64) *ir.Type {
	indexes, batchDims := q.in(1), int(q.Attr("batch_dims").Int())
	if batchDims < 0 {
		batchDims += indexes.Rank()
	}
	at, ok := axisOf(axis, x.Rank())
	if !ok || batchDims < 0 || batchDims > indexes.Rank() {
		return nil
	}
	return of(x.Shape()[:at], indexes.Shape()[batchDims:], x.Shape()[at+1:])
}

func gatherNd(x, points *ir.Type) *ir.Type {
	if depth := points.Dim(-1); depth >= 0 && depth <= int64(x.Rank()) {
		return of(points.Shape()[:points.Rank()-1], x.Shape()[depth:])
	}
	return nil
}

// rowsOf replaces the first dimensions of a type by one.
func rowsOf(count int64, t *ir.Type, replaced int) *ir.Type {
	if replaced < 0 || replaced > t.Rank() {
		return nil
	}
	return of([]int64{count}, t.Shape()[replaced:])
}

func dynamicStitch(q query) (all *ir.Type) {
	half, count := q.NumOperands()/2, int64(0)
	for i := range half {
		indexes, known := q.ints(i)
		if all = meetAll(all, rowsOf(dynamic, q.in(half+i), q.in(i).Rank())); known && count != dynamic {
			count = max(count, slices.Max(append(indexes, -1))+1)
		} else {
			count = dynamic
		}
	}
	return withDim(all, 0, count)
}

func listHolding(elem, item *ir.Type) *ir.Type {
	if item.HasRank() {
		return ir.Tensor(tf.Variant(item.WithElem(elem)))
	}
	return ir.Tensor(tf.Variant(ir.Unranked(elem)))
}

// listOf is listHolding for a new list, whose declared type tells the elements.
func listOf(q query, item *ir.Type) *ir.Type {
	if declared := tf.Subtypes(q.Result(0).Type()); len(declared) == 1 {
		return listHolding(declared[0].Elem(), item)
	}
	return sized()
}
