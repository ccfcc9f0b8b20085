package tpu

import (
	"fmt"
	"slices"

	"github.com/passlens/passlens/core/dialect/device"
	"github.com/passlens/passlens/core/dialect/tf"
	"github.com/passlens/passlens/core/dialect/tpu"
	"github.com/passlens/passlens/core/ir"
)

// executeOnCores replaces the call by a parallel_execute with a region for each core, beside any that it ran with.
func (l *lowering) executeOnCores(programs []*ir.Value) error {
	b := ir.Before(l.outer).From(l.call)
	operands, types := make([][]*ir.Value, l.cores), make([][]*ir.Type, l.cores)
	for i, operand := range l.call.Operands() {
		shards, err := l.shardsOf(b, operand, l.inputs[i])
		if err != nil {
			return l.call.Errorf("cannot hand operand #%d to its cores: %s", i, err)
		}
		for core, shard := range shards {
			if shard != nil {
				operands[core] = append(operands[core], shard)
			}
		}
	}
	places := make([][]int, len(l.outputs)) // for each result and core: its place among that core's results, or -1
	for i, result := range l.call.Results() {
		holders, err := l.tilesOf(l.outputs[i])
		if err != nil {
			return l.call.Errorf("cannot take result #%d from its cores: %s", i, err)
		}
		for core, tile := range holders {
			if places[i] = append(places[i], -1); tile >= 0 {
				places[i][core], types[core] = len(types[core]), append(types[core], tileType(result.Type(), l.outputs[i]))
			}
		}
	}
	parallel := b.Op(device.ParallelExecute, nil, nil)
	results, outside := make([][]*ir.Value, l.cores), l.call.Results()
	addCores := func() {
		for core := range l.cores {
			block := parallel.AddRegion().AddBlock()
			execute := ir.AtEnd(block).Op(executeOp, append(operands[core], programs[core]), types[core])
			device.EndWith(block, device.WrapInLaunch(execute, l.coreDevice(core)).Results()...)
			results[core] = ir.Map(types[core], parallel.AddResult)
		}
	}
	if l.outer == l.call {
		addCores()
	} else {
		outside = l.adoptRegions(parallel, addCores)
	}
	for i, result := range outside {
		shards := make([]*ir.Value, l.cores)
		for core, place := range places[i] {
			if place >= 0 {
				shards[core] = results[core][place]
			}
		}
		if err := l.replaceResult(b, result, shards, l.outputs[i]); err != nil {
			return err
		}
	}
	l.outer.Erase()
	return nil
}

// adoptRegions moves the host's regions to the new parallel_execute, and returns what stands for the call's results outside.
func (l *lowering) adoptRegions(parallel *ir.Op, addCores func()) []*ir.Value {
	var groups [][]*ir.Value
	for i := range l.outer.Regions() {
		groups = append(groups, device.RegionResults(l.outer, i))
	}
	outside := slices.Clone(l.call.Results())
	for i, region := range l.outer.Regions() {
		if region != l.call.Block().Region() {
			parallel.AddRegion().TakeBlocks(region)
			for _, result := range groups[i] {
				result.ReplaceUses(parallel.AddResult(result.Type()))
			}
			continue
		}
		addCores()
		for k, returned := range region.Entry().Last().Operands() {
			if returned.Def() != l.call {
				groups[i][k].ReplaceUses(returned)
			} else if first := outside[returned.Index()]; first != returned {
				groups[i][k].ReplaceUses(first)
			} else {
				outside[returned.Index()] = groups[i][k]
			}
		}
	}
	return outside
}

// tilesOf returns the tile that each core holds, or -1.
func (l *lowering) tilesOf(sharding tpu.Sharding) ([]int, error) {
	switch cores := sharding.Cores(); {
	case sharding.Kind() == tpu.Tiled:
		return sharding.TileOf(l.cores)
	case sharding.Kind() == tpu.Replicated:
		return make([]int, l.cores), nil
	case sharding.Kind() == tpu.Maximal && len(cores) > 0 && cores[0] >= 0 && cores[0] < int64(l.cores):
		tiles := slices.Repeat([]int{-1}, l.cores)
		tiles[cores[0]] = 0
		return tiles, nil
	}
	return nil, fmt.Errorf("the sharding %s does not fit %d cores", sharding, l.cores)
}

func gridOf(sharding tpu.Sharding) []int64 {
	if sharding.Kind() != tpu.Tiled {
		return nil
	}
	return sharding.Grid()
}

// resized returns t with another size along an axis, if it has a known one there.
func resized(t *ir.Type, axis int, resize func(size int64) int64) *ir.Type {
	if axis >= t.Rank() || t.Dim(axis) == ir.Dynamic {
		return t
	}
	shape := slices.Clone(t.Shape())
	shape[axis] = resize(shape[axis])
	return t.WithShape(shape...)
}

func tileType(t *ir.Type, sharding tpu.Sharding) *ir.Type {
	for axis, count := range gridOf(sharding) {
		t = resized(t, axis, func(size int64) int64 { return (size + count - 1) / count })
	}
	return t
}

// shardsOf returns what each core gets of an operand, or nil.
func (l *lowering) shardsOf(b ir.Builder, operand *ir.Value, sharding tpu.Sharding) ([]*ir.Value, error) {
	tileOf, err := l.tilesOf(sharding)
	if err != nil {
		return nil, err
	}
	if parts := operand.Def(); parts.Is(partitionedInput) {
		shards := parts.Operands()
		if parts.Attr("is_packed").Bool() {
			shards = slices.Repeat(shards, l.cores)
		}
		if sharding.Kind() == tpu.Maximal || len(shards) != l.cores {
			return nil, fmt.Errorf("it comes in %d partitions, but has the sharding %s", len(shards), sharding)
		}
		if sharding.Kind() != tpu.Tiled {
			return shards, nil
		}
		placed := make([]*ir.Value, l.cores)
		for part, core := range coresInOrder(sharding, l.cores) {
			placed[core] = shards[part]
		}
		return placed, nil
	}
	tiles := ir.Values(operand)
	for axis, count := range gridOf(sharding) {
		if count > 1 && operand.Type().HasRank() && axis >= operand.Type().Rank() {
			return nil, fmt.Errorf("the sharding %s has more dimensions than %s", sharding, operand.Type())
		} else if count > 1 {
			marker := ir.Named(tf.BroadcastMarkerAttr, operand.Def().Attr(tf.BroadcastMarkerAttr))
			tiles = slices.Concat(ir.Map(tiles, func(tile *ir.Value) []*ir.Value { return splitAlong(b, tile, axis, count, marker) })...)
		}
	}
	shards := make([]*ir.Value, l.cores)
	for core, tile := range tileOf {
		if tile >= 0 {
			shards[core] = tiles[tile]
		}
	}
	return shards, nil
}

func scalarAxis(b ir.Builder, axis int) *ir.Value {
	return tf.Const(b, ir.Dense(ir.Tensor(ir.I32), axis))
}

// splitAlong pads a size that does not divide evenly.
func splitAlong(b ir.Builder, value *ir.Value, axis int, count int64, marker ir.NamedAttr) []*ir.Value {
	t := value.Type()
	if padded := resized(t, axis, func(size int64) int64 { return (size + count - 1) / count * count }); padded != t {
		paddings := make([]int64, 2*t.Rank())
		paddings[2*axis+1] = padded.Dim(axis) - t.Dim(axis)
		amounts := tf.Const(b, ir.Dense(ir.Tensor(ir.I64, int64(t.Rank()), 2), paddings...))
		value = b.Value("tf.Pad", ir.Values(value, amounts), padded, marker)
	}
	along, part := scalarAxis(b, axis), resized(value.Type(), axis, func(size int64) int64 { return size / count })
	along.Def().SetAttr(marker.Name, marker.Value)
	return b.Op("tf.Split", ir.Values(along, value), slices.Repeat(ir.Types(part), int(count)), ir.Named("num_split", ir.Int32(count)), marker).Results()
}

func (l *lowering) replaceResult(b ir.Builder, result *ir.Value, shards []*ir.Value, sharding tpu.Sharding) error {
	for _, user := range result.Users() {
		if !user.Is(partitionedOutput) {
			continue
		}
		if !result.HasOneUse() || user.NumResults() != l.cores {
			return user.Errorf("must be the only user of a result of which each of %d cores has a part", l.cores)
		}
		if sharding.Kind() == tpu.Maximal {
			return user.Errorf("splits a result of which only one region of the tf_device.parallel_execute has a part")
		}
		if sharding.Kind() == tpu.Tiled {
			shards = ir.Map(coresInOrder(sharding, l.cores), func(core int64) *ir.Value { return shards[core] })
		}
		user.Replace(shards...)
		return nil
	}
	tileOf, _ := l.tilesOf(sharding)
	tiles := make([]*ir.Value, slices.Max(tileOf)+1)
	for _, core := range slices.Backward(coresInOrder(sharding, l.cores)) {
		tiles[tileOf[core]] = shards[core]
	}
	for axis, count := range slices.Backward(gridOf(sharding)) {
		if count == 1 {
			continue
		}
		tiles = ir.Map(slices.Collect(slices.Chunk(tiles, int(count))), func(row []*ir.Value) *ir.Value {
			return b.Value("tf.Concat", append(ir.Values(scalarAxis(b, axis)), row...), resized(row[0].Type(), axis, func(size int64) int64 { return size * count }))
		})
	}
	whole := tiles[0]
	if t := result.Type(); t != whole.Type() && t.IsStatic() {
		bounds := ir.Values(tf.Const(b, ir.DenseVector(ir.I64, make([]int64, t.Rank())...)), tf.Const(b, ir.DenseVector(ir.I64, t.Shape()...)))
		whole = b.Value("tf.Slice", append(ir.Values(whole), bounds...), t)
	}
	result.ReplaceUses(whole)
	return nil
}

func coresInOrder(sharding tpu.Sharding, cores int) []int64 {
	switch sharding.Kind() {
	case tpu.Tiled:
		return sharding.Cores()[:cores]
	case tpu.Maximal:
		return sharding.Cores()[:1]
	}
	return []int64{0}
}
