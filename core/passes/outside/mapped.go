package outside

import (
	"slices"

	"github.com/passlens/passlens/core/ir"
)

// mapAttr asks that an op run on each host, for the shard that this host's core has.
const mapAttr = "_xla_map_outside_compilation"

func (e *extraction) checkMapping(op *ir.Op) error {
	mapped := op.HasAttr(mapAttr)
	switch {
	case e.mapped != nil && *e.mapped != mapped:
		return op.Errorf("is in a cluster that mixes host ops with and without %s", mapAttr)
	case mapped && op.Parent() != e.cluster:
		return op.Errorf("has %s, which cannot be used inside a loop or branch", mapAttr)
	}
	e.mapped = &mapped
	return nil
}

// callEachHost is callHost for mapped ops: each core sends its shard, and the answers are put together again.
func (e *extraction) callEachHost(op *ir.Op, ch channel, attrs ir.Attrs) ([]*ir.Value, error) {
	var shardTypes []*ir.Type
	for _, value := range slices.Concat(ch.inputs, ch.outputs) {
		t, cores := value.Type(), int64(len(e.hosts))
		if !t.HasRank() || t.Rank() == 0 || t.Dim(0) == ir.Dynamic || t.Dim(0)%cores != 0 {
			return nil, op.Errorf("is mapped over %d cores, so the first dimension of %s must be a known multiple of %[1]d", cores, t)
		}
		shardTypes = append(shardTypes, t.WithShape(append([]int64{t.Dim(0) / cores}, t.Shape()[1:]...)...))
	}
	sharding := ir.String("")
	for i, input := range ch.inputs {
		if input.IsArg() || !input.Def().HasAttr("_XlaSharding") {
			return nil, op.Errorf("is mapped over the cores, so each input must come from an op with _XlaSharding")
		}
		if i > 0 && sharding != input.Def().Attr("_XlaSharding") {
			return nil, op.Errorf("is mapped over the cores, so its inputs must all have the same sharding")
		}
		sharding = input.Def().Attr("_XlaSharding")
	}
	b := ir.Before(op)
	manual := ir.MakeAttrs(ir.Named("dim", ir.Int64(-1)), ir.Named("manual_sharding", sharding), ir.Named("unspecified_dims", ir.Array()))
	var shards, answers []*ir.Value
	for i, input := range ch.inputs {
		shards = append(shards, b.Value("tf.XlaSpmdFullToShardShape", ir.Values(input), shardTypes[i], manual...))
	}
	call := b.Op(hostCompute, shards, shardTypes[len(shards):], attrs.With("manual_sharding", ir.Bool(true))...)
	for i, output := range ch.outputs {
		answers = append(answers, b.Value("tf.XlaSpmdShardToFullShape", ir.Values(call.Result(i)), output.Type(),
			manual.With("full_shape", ir.Shape(output.Type()))...))
	}
	return answers, nil
}

// copyToOtherHosts gives the hosts after the first their copy of a mapped group.
func (e *extraction) copyToOtherHosts(g group, ch channel, received []*ir.Value) {
	for _, op := range g {
		op.RemoveAttr(mapAttr)
	}
	for _, h := range e.hosts[1:] {
		b := ir.Before(h.launch.Body().Last()).From(g[0])
		h.copies.Set(ch.inputs, e.receiveInputs(b, h, ch))
		h.copies.Set(received, h.copies.GetAll(ch.inputs))
		for _, op := range g {
			b.Clone(op, h.copies)
		}
		e.send(b, h, ch.replyKey, h.copies.GetAll(ch.outputs))
	}
}
