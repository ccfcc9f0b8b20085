package tpu

import (
	"errors"
	"fmt"
	"slices"

	"github.com/passlens/passlens/core/tensor"
	"github.com/passlens/passlens/core/tensor/literal"
)

// The transfers of XLA take and give tokens. Its programs do not hold the host's side: what they send there is an
// output, and what they receive from there is made up.

func tokenHandlers(h handlers) {
	h.add("outfeed", handler{run: sendToHost, exchanges: true})
	h.add("infeed", handler{run: receiveFromHost, exchanges: true})
	h.add("send hlo.send", handler{run: sendOnChannel, exchanges: true, isLocal: true})
	h.add("recv hlo.recv", handler{run: receiveOnChannel, exchanges: true, waits: true, isLocal: true})
	h.add("hlo.send-done hlo.recv-done", handler{run: endTransfer})
}

// given returns an op's results, which hold some tensors and then tokens. Any further numbers are zeros, as those by
// which HLO tells its transfers apart.
func (c *call) given(tensors []*tensor.Tensor) ([]*tensor.Tensor, error) {
	types := flatTypes(c.op.ResultTypes()...)
	tensors = slices.Clone(tensors[:min(len(tensors), len(types))])
	for i, declared := range types {
		switch {
		case !declared.IsStatic() || !tensor.Holds(declared.Elem()):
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

func endTransfer(_ thread, c *call) ([]*tensor.Tensor, error) { return c.given(flat(c.operands...)) }

func sendToHost(t thread, c *call) ([]*tensor.Tensor, error) {
	tensors := flat(c.operands...)
	// All partitions of a replica send the same, unless the program is manual or partitioned.
	if _, err := t.send(c.op, channelKey{outfeed, t.devices()[0].ID}, tensors); err != nil {
		return nil, err
	}
	return c.given(tensors)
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

func (c *call) isWithHost() bool {
	flag := c.op.Attr("is_host_transfer")
	return flag != nil && flag.String() == "true"
}

// peers returns the processes that the thread's own sends to, or receives from.
func (t thread) peers(c *call, ownEnd int) (peers []int64, _ error) {
	if c.in == nil || c.in.Attrs.Get("source_target_pairs") == nil {
		return []int64{t.process()}, nil
	}
	pairs, err := c.in.ProcessPairs(t.grid)
	for _, pair := range pairs {
		if pair[ownEnd] == t.process() {
			peers = append(peers, pair[1-ownEnd])
		}
	}
	return peers, err
}

func (c *call) channelTo(process int64) (channelKey, error) {
	if c.in == nil {
		return channelKey{}, errors.New("has no channel")
	}
	return channelKey{fmt.Sprint("channel ", c.in.Attrs.Get("channel_id").Int()), int(process)}, nil
}

func sendOnChannel(t thread, c *call) ([]*tensor.Tensor, error) {
	if c.isWithHost() {
		return sendToHost(t, c)
	}
	targets, err := t.peers(c, 0)
	if err != nil {
		return nil, err
	}
	tensors := flat(c.operands...)
	for _, target := range targets {
		key, err := c.channelTo(target)
		if err != nil {
			return nil, err
		}
		bytes := totalBytes(tensors, plainBytes)
		t.occupy(t.devices(), c.op, Event{Kind: Transfer, Bytes: bytes, Duration: t.report.Chip.CollectiveTime(Permute, bytes, 2)})
		t.channels[key] = append(t.channels[key], message{tensors, t.now})
	}
	return c.given(tensors)
}

func receiveOnChannel(t thread, c *call) ([]*tensor.Tensor, error) {
	if c.isWithHost() {
		return receiveFromHost(t, c)
	}
	sources, err := t.peers(c, 1)
	if err != nil {
		return nil, err
	}
	if len(sources) == 0 {
		return c.given(nil)
	}
	key, err := c.channelTo(t.process())
	if err != nil {
		return nil, err
	}
	tensors, err := t.receiveFrom(fmt.Sprint("core ", sources[0]), c.op, key)
	if err != nil {
		return nil, err
	}
	return c.given(tensors)
}
