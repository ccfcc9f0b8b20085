package tpu

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/passlens/passlens/core/dialect/tf"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/tensor"
	"github.com/passlens/passlens/core/tensor/literal"
)

// channelKey names a queue between the host and a party: a replica for outside compilation, and a core for the feeds.
type channelKey struct {
	name  string
	party int
}

const infeed, outfeed = "the infeed", "the outfeed"

type message struct {
	tensors []*tensor.Tensor
	arrival float64
}

const infeedOps = "tf.InfeedEnqueue tf.InfeedEnqueueTuple"

func transferHandlers(h handlers) {
	sending := func(key func(thread, *call) channelKey) handler {
		run := func(t thread, c *call) ([]*tensor.Tensor, error) { return t.send(c.op, key(t, c), c.operands) }
		return handler{run: run, exchanges: true}
	}
	receiving := func(key func(thread, *call) channelKey) handler {
		run := func(t thread, c *call) ([]*tensor.Tensor, error) { return t.receive(c.op, key(t, c)) }
		return handler{run: run, exchanges: true, waits: true}
	}
	byKey := func(t thread, c *call) channelKey { return t.keyed(c.op, "key") }

	h.add("tf._XlaHostComputeMlir tf.XlaHostCompute", handler{run: hostCompute, exchanges: true, waits: true})
	h.add("tf.XlaSendToHost", sending(byKey))
	h.add("tf.XlaRecvFromHost", receiving(byKey))
	h.add("tf._XlaSendFromHost tf._XlaSendFromHostV2", handler{run: sendFromHost, exchanges: true})
	h.add("tf._XlaRecvAtHost tf._XlaRecvAtHostV2", handler{run: receiveAtHost, exchanges: true, waits: true})

	h.add(infeedOps, sending(func(_ thread, c *call) channelKey { return channelKey{infeed, ordinalOf(c.op)} }))
	h.add("tf.InfeedDequeue tf.InfeedDequeueTuple", handler{run: dequeueInfeed, exchanges: true, waits: true})
	h.add("tf.OutfeedEnqueue tf.OutfeedEnqueueTuple",
		sending(func(t thread, _ *call) channelKey { return channelKey{outfeed, t.devices()[0].ID} }))
	h.add("tf.OutfeedDequeue tf.OutfeedDequeueTuple",
		receiving(func(_ thread, c *call) channelKey { return channelKey{outfeed, ordinalOf(c.op)} }))
}

func sendFromHost(t thread, c *call) ([]*tensor.Tensor, error) {
	t = t.serving(c)
	return t.send(c.op, t.keyed(c.op, "key"), c.inputs("inputs"))
}

func receiveAtHost(t thread, c *call) ([]*tensor.Tensor, error) {
	t = t.serving(c)
	return t.receive(c.op, t.keyed(c.op, "key"))
}

// ordinalOf returns the core that an op on the host deals with, or on which it is placed.
func ordinalOf(op *ir.Op) int {
	if ordinal := op.Attr("device_ordinal").IntOr(-1); ordinal >= 0 {
		return int(ordinal)
	}
	for at := op; at != nil; at = at.Parent() {
		_, number, _ := strings.Cut(tf.Device(at), "TPU:")
		if ordinal, err := strconv.Atoi(number); err == nil {
			return max(ordinal, 0)
		}
	}
	return 0
}

func (t thread) keyed(op *ir.Op, attr string) channelKey {
	return channelKey{strconv.Quote(op.Attr(attr).Str()), max(t.replica, 0)}
}

// serving returns the thread of the replica that a transfer on the host is for.
func (t thread) serving(c *call) thread {
	ordinal := ordinalOf(c.op)
	if ir.RunIndex(c.op.Def().Operands, "device_ordinal") >= 0 && c.input("device_ordinal").Len() == 1 {
		ordinal = int(c.input("device_ordinal").Int(0))
	}
	if p, _ := t.programOf(c.input("dynamic_key")); p != nil && t.replica == unknown {
		t.replica = p.replicaOn(ordinal)
	}
	return t
}

func (t thread) spendOnHostLink(op *ir.Op, tensors []*tensor.Tensor) {
	bytes := totalBytes(tensors, plainBytes)
	t.occupy(t.devices(), op, Event{Kind: Transfer, Bytes: bytes, Duration: t.report.Chip.transferTime(bytes)})
}

func (t thread) send(op *ir.Op, key channelKey, tensors []*tensor.Tensor) ([]*tensor.Tensor, error) {
	t.spendOnHostLink(op, tensors)
	t.channels[key] = append(t.channels[key], message{tensors, t.now})
	return nil, nil
}

func (t thread) receive(op *ir.Op, key channelKey) ([]*tensor.Tensor, error) {
	sender := "the host"
	if !t.onCore {
		sender = fmt.Sprint("replica ", key.party)
	}
	return t.receiveFrom(sender, op, key)
}

func (t thread) receiveFrom(sender string, op *ir.Op, key channelKey) ([]*tensor.Tensor, error) {
	what := func() string { return fmt.Sprintf("%s to send on %s", sender, key.name) }
	if err := t.block(op, func() bool { return len(t.channels[key]) > 0 }, what); err != nil {
		return nil, err
	}
	first := t.channels[key][0]
	t.channels[key], t.now = t.channels[key][1:], max(t.now, first.arrival)
	return first.tensors, nil
}

func hostCompute(t thread, c *call) ([]*tensor.Tensor, error) {
	op, inputs := c.op, c.operands
	if len(inputs) > 0 || op.NumResults() == 0 {
		if _, err := t.send(op, t.keyed(op, "send_key"), inputs); err != nil || op.NumResults() == 0 {
			return nil, err
		}
	}
	return t.receive(op, t.keyed(op, "recv_key"))
}

// dequeueInfeed makes up random numbers if the program has no op that fills the infeed.
func dequeueInfeed(t thread, c *call) (results []*tensor.Tensor, err error) {
	op := c.op
	if len(t.root.Find(strings.Fields(infeedOps)...)) > 0 {
		return t.receive(op, channelKey{infeed, t.devices()[0].ID})
	}
	for _, declared := range op.ResultTypes() {
		if op.HasAttr("shape") {
			declared = op.Attr("shape").Type().WithElem(declared.Elem())
		}
		drawn, err := literal.Random(declared, t.interpreter().Draw(infeed))
		if err != nil {
			return nil, err
		}
		results = append(results, drawn)
	}
	return results, nil
}
