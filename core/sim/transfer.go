package sim

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/passlens/passlens/core/dialect/tf"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/tensor"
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

var infeedOps = []string{"tf.InfeedEnqueue", "tf.InfeedEnqueueTuple"}

// sendOps are the transfers that never wait.
var sendOps = append([]string{
	"tf.XlaSendToHost", "tf._XlaSendFromHost", "tf._XlaSendFromHostV2", "tf.OutfeedEnqueue", "tf.OutfeedEnqueueTuple",
}, infeedOps...)

func init() {
	handleBlocking(hostCompute, "tf._XlaHostComputeMlir", "tf.XlaHostCompute")
	handle(func(t thread, _ *frame, op *ir.Op, inputs []*tensor.Tensor) ([]*tensor.Tensor, error) {
		return t.send(op, t.keyed(op, "key"), inputs)
	}, "tf.XlaSendToHost")
	handleBlocking(func(t thread, _ *frame, op *ir.Op, _ []*tensor.Tensor) ([]*tensor.Tensor, error) {
		return t.receive(op, t.keyed(op, "key"))
	}, "tf.XlaRecvFromHost")
	handle(func(t thread, _ *frame, op *ir.Op, inputs []*tensor.Tensor) ([]*tensor.Tensor, error) {
		t, payload := t.serving(op, inputs)
		return t.send(op, t.keyed(op, "key"), payload)
	}, "tf._XlaSendFromHost", "tf._XlaSendFromHostV2")
	handleBlocking(func(t thread, _ *frame, op *ir.Op, inputs []*tensor.Tensor) ([]*tensor.Tensor, error) {
		t, _ = t.serving(op, inputs)
		return t.receive(op, t.keyed(op, "key"))
	}, "tf._XlaRecvAtHost", "tf._XlaRecvAtHostV2")
	handle(func(t thread, _ *frame, op *ir.Op, _ []*tensor.Tensor) ([]*tensor.Tensor, error) {
		return []*tensor.Tensor{scalar(ir.I64, max(t.replica, 0))}, nil
	}, "tf._TPUDeviceOrdinalPlaceholder")

	handle(func(t thread, _ *frame, op *ir.Op, inputs []*tensor.Tensor) ([]*tensor.Tensor, error) {
		return t.send(op, channelKey{infeed, ordinalOf(op)}, inputs)
	}, infeedOps...)
	handleBlocking(dequeueInfeed, "tf.InfeedDequeue", "tf.InfeedDequeueTuple")
	handle(func(t thread, _ *frame, op *ir.Op, inputs []*tensor.Tensor) ([]*tensor.Tensor, error) {
		return t.send(op, channelKey{outfeed, t.devices()[0].ID}, inputs)
	}, "tf.OutfeedEnqueue", "tf.OutfeedEnqueueTuple")
	handleBlocking(func(t thread, _ *frame, op *ir.Op, _ []*tensor.Tensor) ([]*tensor.Tensor, error) {
		return t.receive(op, channelKey{outfeed, ordinalOf(op)})
	}, "tf.OutfeedDequeue", "tf.OutfeedDequeueTuple")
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

// serving finds out which replica a transfer on the host is for, and returns the operands that are not there to say so.
func (t thread) serving(op *ir.Op, inputs []*tensor.Tensor) (thread, []*tensor.Tensor) {
	ordinal, last := ordinalOf(op), len(inputs)-1
	if strings.HasSuffix(op.Name(), "V2") && len(inputs[last].Ints()) == 1 {
		ordinal, last = int(inputs[last].Int(0)), last-1
	}
	if p, _ := t.programOf(inputs[last]); p != nil && t.replica == unknown {
		t.replica = p.replicaOn(ordinal)
	}
	return t, inputs[:last]
}

func (t thread) send(op *ir.Op, key channelKey, tensors []*tensor.Tensor) ([]*tensor.Tensor, error) {
	bytes := totalBytes(tensors, plainBytes)
	t.occupy(t.devices(), op, Event{Kind: Transfer, Bytes: bytes, Duration: t.report.Chip.transferTime(bytes)})
	t.channels[key] = append(t.channels[key], message{tensors, t.now})
	return nil, nil
}

func (t thread) receive(op *ir.Op, key channelKey) ([]*tensor.Tensor, error) {
	sender := "the host"
	if !t.onCore {
		sender = fmt.Sprint("replica ", key.party)
	}
	what := func() string { return fmt.Sprintf("%s to send on %s", sender, key.name) }
	if err := t.block(op, func() bool { return len(t.channels[key]) > 0 }, what); err != nil {
		return nil, err
	}
	first := t.channels[key][0]
	t.channels[key], t.now = t.channels[key][1:], max(t.now, first.arrival)
	return first.tensors, nil
}

func hostCompute(t thread, _ *frame, op *ir.Op, inputs []*tensor.Tensor) ([]*tensor.Tensor, error) {
	if len(inputs) > 0 || op.NumResults() == 0 {
		if _, err := t.send(op, t.keyed(op, "send_key"), inputs); err != nil || op.NumResults() == 0 {
			return nil, err
		}
	}
	return t.receive(op, t.keyed(op, "recv_key"))
}

// dequeueInfeed makes up random numbers if the program has no op that fills the infeed.
func dequeueInfeed(t thread, _ *frame, op *ir.Op, _ []*tensor.Tensor) (results []*tensor.Tensor, err error) {
	if len(t.main.Module().Find(infeedOps...)) > 0 {
		return t.receive(op, channelKey{infeed, t.devices()[0].ID})
	}
	for _, declared := range op.ResultTypes() {
		if op.HasAttr("shape") {
			declared = op.Attr("shape").Type().WithElem(declared.Elem())
		}
		drawn, err := randomTensor(declared, t.draw(infeed))
		if err != nil {
			return nil, t.fault(op, "%v", err)
		}
		results = append(results, drawn)
	}
	return results, nil
}
