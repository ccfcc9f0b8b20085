package tpu

import (
	"fmt"
	"slices"

	"github.com/passlens/passlens/core/dialect/sdy"
	"github.com/passlens/passlens/core/dialect/xla"
	"github.com/passlens/passlens/core/interp"
	"github.com/passlens/passlens/core/ir"
	shardings "github.com/passlens/passlens/core/sharding"
	"github.com/passlens/passlens/core/tensor"
	"github.com/passlens/passlens/core/tensor/literal"
)

// The transfers of XLA take and give tokens. Its programs do not hold the host's side: what they send there is an
// output, and what they receive from there is made up.

func tokenHandlers(h handlers) {
	h.add("outfeed", handler{run: sendToHost, exchanges: true})
	h.add("infeed", handler{run: receiveFromHost, exchanges: true})
	h.add("send", handler{run: sendOnChannel, exchanges: true, isLocal: true})
	h.add("recv hlo.recv-done", handler{run: receiveOnChannel, exchanges: true, waits: true, isLocal: true})
	// HLO sends at the start of a pair, and waits for what it receives only at the end.
	h.add("hlo.recv hlo.send-done", handler{run: giveNothing})
}

func giveNothing(_ thread, c *call) ([]*tensor.Tensor, error) { return c.given(nil) }

// given returns an op's results, which hold some tensors and then tokens. Any further numbers are zeros, as are the
// buffers in the start of one of HLO's pairs.
func (c *call) given(tensors []*tensor.Tensor) ([]*tensor.Tensor, error) {
	types := flatTypes(c.op.ResultTypes()...)
	tensors = slices.Clone(tensors[:min(len(tensors), len(types))])
	for i, declared := range types {
		fits := declared.IsStatic() && tensor.Fits(declared.Shape(), interp.DefaultMaxElements) == nil
		switch {
		case !fits || !tensor.Holds(declared.Elem()):
			return nil, tensor.Unsupported("has no kernel for a result of type " + declared.String())
		case i >= len(tensors):
			tensors = append(tensors, tensor.Zeros(declared.Elem(), declared.Shape()...))
		case declared.Elem() != tensors[i].Elem || !hasShape(declared, tensors[i].Shape):
			return nil, fmt.Errorf(shapeMismatch, i, declared, tensors[i].Type())
		}
	}
	results, _ := nest(c.op.ResultTypes(), tensors)
	return results, nil
}

func sendToHost(t thread, c *call) ([]*tensor.Tensor, error) {
	if _, err := t.send(c.op, channelKey{outfeed, t.devices()[0].ID}, flat(c.operands...)); err != nil {
		return nil, err
	}
	return c.given(nil)
}

func receiveFromHost(t thread, c *call) ([]*tensor.Tensor, error) {
	var tensors []*tensor.Tensor
	for _, declared := range flatTypes(c.op.ResultTypes()...) {
		drawn, err := literal.Random(declared, t.interpreter().Draw(infeed))
		if err != nil {
			return nil, err
		}
		tensors = append(tensors, drawn)
	}
	t.note("what the program receives from the host is made up, from the seed")
	t.spendOnHostLink(c.op, tensors)
	return c.given(tensors)
}

// transferOf returns the instruction that describes a send or a receive. For the end of a pair, that is its start.
func transferOf(c *call) (*xla.Instruction, error) {
	op := c.op
	if op.Is("hlo.recv-done") && op.NumOperands() == 1 && op.Operand(0).Def().Is("hlo.recv") {
		op = op.Operand(0).Def()
	}
	in, err := xla.InstructionOf(op)
	if err != nil {
		return nil, err
	}
	if text := sdy.Frontend(op.Attrs(), "_xla_send_recv_source_target_pairs"); text != "" {
		pairs, err := shardings.ReplicaGroups(text)
		ids := slices.Concat(pairs...)
		if err != nil || len(ids) != 2*len(pairs) {
			return nil, fmt.Errorf("needs pairs of a source and a target, but has %s", text)
		}
		in.Attrs = in.Attrs.With(pairsAttr, ir.Dense(ir.Tensor(ir.I64, int64(len(pairs)), 2), ids...))
	}
	return in, nil
}

const pairsAttr = "source_target_pairs"

func isWithHost(in *xla.Instruction) bool { return in.Attrs.Get("is_host_transfer").Bool() }

// peers returns the processes at the other end of the pairs that have the thread's own at one end.
func (t thread) peers(in *xla.Instruction, ownEnd int) (peers []int64, _ error) {
	if in.Attrs.Get(pairsAttr) == nil {
		return []int64{t.process()}, nil
	}
	pairs, err := in.ProcessPairs(t.grid)
	for _, pair := range pairs {
		if pair[ownEnd] == t.process() {
			peers = append(peers, pair[1-ownEnd])
		}
	}
	return peers, err
}

// channelBetween names the queue from one process to another. A pair's two ops may have different IDs.
func channelBetween(in *xla.Instruction, source, target int64) channelKey {
	if source == target {
		return channelKey{fmt.Sprint("channel ", in.Attrs.Get("channel_id").Int()), int(target)}
	}
	return channelKey{fmt.Sprint("the link from core ", source), int(target)}
}

func sendOnChannel(t thread, c *call) ([]*tensor.Tensor, error) {
	in, err := transferOf(c)
	if err != nil {
		return nil, err
	}
	if isWithHost(in) {
		return sendToHost(t, c)
	}
	targets, err := t.peers(in, 0)
	if err != nil {
		return nil, err
	}
	tensors := flat(c.operands...)
	bytes := totalBytes(tensors, plainBytes)
	for _, target := range targets {
		duration := t.report.Chip.CollectiveTime(Permute, bytes, 2)
		t.occupy(t.devices(), c.op, Event{Kind: Transfer, Bytes: bytes, Duration: duration})
		key := channelBetween(in, t.process(), target)
		t.channels[key] = append(t.channels[key], message{tensors, t.now})
	}
	return c.given(nil)
}

func receiveOnChannel(t thread, c *call) ([]*tensor.Tensor, error) {
	in, err := transferOf(c)
	if err != nil {
		return nil, err
	}
	if isWithHost(in) {
		return receiveFromHost(t, c)
	}
	sources, err := t.peers(in, 1)
	if err != nil {
		return nil, err
	}
	if len(sources) == 0 {
		return c.given(nil)
	}
	tensors, err := t.receiveFrom(fmt.Sprint("core ", sources[0]), c.op, channelBetween(in, sources[0], t.process()))
	if err != nil {
		return nil, err
	}
	return c.given(tensors)
}
