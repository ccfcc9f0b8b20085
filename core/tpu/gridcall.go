package tpu

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/passlens/passlens/core/dialect/funcs"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/tensor"
)

// The arguments and results of a program on several cores are whole: the parts of the partitions are put together, and
// the tensors of several replicas are stacked along a new first dimension.

// widen turns the types of a function's parameters from those of one core into those that a caller gives.
func widen(fn *ir.Op, parameters []Parameter) {
	if !fn.Is(funcs.Func) || gridOf(fn.Parent().Attrs()).Size() == 1 {
		return
	}
	s, _ := spmdOf(fn.Parent()) // A run tells what is wrong.
	for i, o := range argumentOutlines(fn) {
		t := parameters[i].Type
		if tiles, err := tilingOf(o.sharding, t.Rank()); s.isPartitioned && t.IsStatic() && err == nil {
			t = ir.Tensor(t.Elem(), tiles.wholeShape(t.Shape())...)
		}
		if s.grid.Replicas > 1 && t.HasRank() {
			t = ir.Tensor(t.Elem(), tensor.InsertDim(t.Shape(), 0, s.grid.Replicas)...)
		}
		parameters[i].Type = t
	}
}

// callOnGrid is callMain for a program of several replicas or partitions.
func (t thread) callOnGrid(main *ir.Op, c Convention, inputs []*tensor.Tensor) error {
	replicas := int(t.grid.Replicas)
	t.cluster, t.replicas = t.spmd.cluster(), replicas
	for replica := range replicas {
		t.coresOf(t.cluster, replica) // They are listed in their order.
	}
	if replicas == 1 && !t.isPartitioned {
		return t.callMain(main, c, inputs)
	}
	isOpen := func(t *ir.Type) bool { return !t.IsTensor() || !t.IsStatic() }
	if !main.Is(funcs.Func) || slices.ContainsFunc(flatTypes(c.typ.Inputs()...), isOpen) {
		const why = tensor.Unsupported("runs on several cores, and so needs tensors of static shapes as arguments")
		return t.code.Fault(main, why)
	}
	if replicas > 1 {
		t.note(fmt.Sprintf("arguments and results have a first dimension for the %d replicas", replicas))
	}
	results := make([][]*tensor.Tensor, replicas)
	err := t.fork(replicas, func(t thread, replica int) (err error) {
		t.replica = replica
		own := inputs
		if replicas > 1 {
			own = ir.Map(inputs, func(all *tensor.Tensor) *tensor.Tensor { return rowOf(all, int64(replica)) })
		}
		if t.isPartitioned {
			results[replica], err = t.callPartitioned(main, c, own)
		} else {
			results[replica], err = t.callFlat(main, own)
		}
		return err
	})
	if err != nil {
		return err
	}
	t.report.Results = ir.Map(results[0], (*tensor.Tensor).Real)
	for i := 0; replicas > 1 && i < len(results[0]) && err == nil; i++ {
		t.report.Results[i], err = stacked(column(results, i))
	}
	if err != nil {
		return t.code.Fault(main, err)
	}
	return nil
}

func rowOf(all *tensor.Tensor, row int64) *tensor.Tensor {
	length := ir.Product(all.Shape[1:])
	return all.Span(row*length, length).WithShape(all.Shape[1:]...)
}

func column(rows [][]*tensor.Tensor, i int) []*tensor.Tensor {
	return ir.Map(rows, func(row []*tensor.Tensor) *tensor.Tensor { return row[i] })
}

func stacked(parts []*tensor.Tensor) (*tensor.Tensor, error) {
	return tensor.Try(func() *tensor.Tensor { return new(tensor.Math).Stack(parts, 0).Real() })
}

// callFlat runs a function on flattened arguments, and flattens its results.
func (t thread) callFlat(main *ir.Op, inputs []*tensor.Tensor) ([]*tensor.Tensor, error) {
	arguments, _ := nest(funcs.Type(main).Inputs(), inputs)
	results, err := t.function(main, main, arguments)
	return flat(results...), err
}

// callPartitioned runs a function on each partition of a replica.
func (t thread) callPartitioned(main *ir.Op, c Convention, inputs []*tensor.Tensor) ([]*tensor.Tensor, error) {
	tilings := make([]tiling, len(inputs))
	for i, o := range argumentOutlines(main) {
		var err error
		if tilings[i], err = tilingOf(o.sharding, len(inputs[i].Shape)); err != nil {
			return nil, t.code.Faultf(main, "in argument %d %v", i, err)
		}
		if o.sharding == nil {
			t.note("an argument that has no sharding is given to each core as it is")
		}
	}
	parts := make([][]*tensor.Tensor, t.grid.Partitions)
	err := t.fork(len(parts), func(t thread, partition int) (err error) {
		t.partition, t.lane, t.sharers = partition, partition, 1
		own := make([]*tensor.Tensor, len(inputs))
		for i, whole := range inputs {
			own[i] = tilings[i].part(whole, int64(partition))
		}
		parts[partition], err = t.callFlat(main, own)
		return err
	})
	if err != nil {
		return nil, err
	}
	outlines := resultOutlines(main)
	results := make([]*tensor.Tensor, len(parts[0]))
	for i := range results {
		var local, whole outline
		if len(outlines) == len(results) {
			local = outlines[i]
		}
		if len(c.wholeResults) == len(results) {
			whole = c.wholeResults[i]
		}
		if results[i], err = t.wholeResult(main, i, column(parts, i), local, whole); err != nil {
			return nil, t.code.Fault(ReturnOf(main), fmt.Errorf("in result %d %w", i, err))
		}
	}
	return results, nil
}

// wholeResult puts a result together as the partitioned program says, or as the last step before partitioning did.
func (t thread) wholeResult(main *ir.Op, i int, parts []*tensor.Tensor, local, whole outline) (*tensor.Tensor, error) {
	own := parts[0].Shape
	stated := cmp.Or(whole.sharding, local.sharding)
	tiles, err := tilingOf(stated, len(own))
	if err == nil && (stated != nil || whole.typ != nil) {
		shape := tiles.wholeShape(own)
		if whole.typ.IsStatic() {
			shape = whole.typ.Shape()
		}
		if len(shape) == len(own) && slices.Equal(tensor.TileShape(shape, tiles.grid), own) {
			return tiles.joined(parts, tensor.Count(int64(len(parts))), shape)
		}
	}
	const advice = "A dump made with --xla_dump_hlo_pass_re=.* does"
	if t.report.Unjoined == nil {
		t.report.Unjoined = main.Errorf("is partitioned, and no step says how its result %d is sharded. %s", i, advice)
	}
	differs := func(part *tensor.Tensor) bool { return differenceOf(parts[0], part).Absolute > 0 }
	if whole.typ == nil && !slices.ContainsFunc(parts, differs) {
		t.note(fmt.Sprintf("the sharding of result %d is not known; it is what each of the %d cores has", i, len(parts)))
		return parts[0], nil
	}
	t.note(fmt.Sprintf("the sharding of result %d is not known; its first dimension is the %d cores", i, len(parts)))
	return stacked(parts)
}
