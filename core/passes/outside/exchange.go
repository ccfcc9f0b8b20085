package outside

import (
	"fmt"
	"slices"

	"github.com/passlens/passlens/core/dialect/funcs"
	"github.com/passlens/passlens/core/dialect/tf"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/syntax"
)

// channel is one round trip between device and host.
type channel struct {
	inputs, outputs   []*ir.Value
	sendKey, replyKey string
}

// exchange moves a group in front of anchor, on the host, and leaves the op that calls for it on the device.
func (e *extraction) exchange(g group, anchor *ir.Op) error {
	e.Rewrite("move to the host", g...)
	last, block := g[len(g)-1], g[0].Block()
	ch := channel{inputs: g.inputs(e.cluster), outputs: g.outputs()}
	var answers []*ir.Value
	if len(ch.inputs)+len(ch.outputs) > 0 {
		number := e.nextChannel()
		ch.sendKey, ch.replyKey = fmt.Sprintf("host_compute_channel_%d_args", number), fmt.Sprintf("host_compute_channel_%d_retvals", number)
		if len(g) == 1 && last.Is(tf.IfRegion) && len(ch.inputs) == 1 {
			ch.sendKey = fmt.Sprint("if_predicate_channel_", number)
		}
		var err error
		if answers, err = e.callHost(g, ch); err != nil {
			return err
		}
	}
	for _, op := range g {
		op.RemoveAttr(tf.OutsideAttr, tf.DeviceAttr)
	}
	b, hostSide := ir.Before(anchor).From(last), anchor.Block().Region()
	received := e.receiveInputs(b, e.hosts[0], ch)
	if *e.mapped {
		e.copyToOtherHosts(g, ch, received)
	}
	for _, op := range g {
		op.MoveBefore(anchor)
	}
	e.send(b, e.hosts[0], ch.replyKey, ch.outputs)
	for i, input := range ch.inputs {
		input.ReplaceUsesIf(received[i], func(use ir.Use) bool {
			// Later host ops of the block share what was received, unless they have shapes to infer from it.
			return hostSide.Contains(use.Op) && received[i].Def().IsBefore(anchor.Block().Ancestor(use.Op)) ||
				!isDynamic(input) && !givesDynamic(use.Op) && isMarked(use.Op) && use.Op.Block() == block
		})
	}
	dynamic := slices.ContainsFunc(ch.outputs, isDynamic)
	for i, output := range ch.outputs {
		output.ReplaceUsesIf(answers[i], func(use ir.Use) bool {
			return !hostSide.Contains(use.Op) && (dynamic || givesDynamic(use.Op) || !isBoundForHost(use.Op))
		})
	}
	return nil
}

// callHost builds the device's side of a channel, and returns the values that stand for its outputs there.
func (e *extraction) callHost(g group, ch channel) ([]*ir.Value, error) {
	last := g[len(g)-1]
	attrs := ir.MakeAttrs(ir.Named("send_key", ir.String(ch.sendKey)), ir.Named("recv_key", ir.String(ch.replyKey)),
		ir.Named("host_mlir_module", ir.String(shapeModule(g, ch))))
	if *e.mapped {
		return e.callEachHost(last, ch, attrs)
	}
	return ir.Before(last).Op(hostCompute, ch.inputs, ir.TypesOf(ch.outputs), attrs...).Results(), nil
}

const hostCompute = "tf._XlaHostComputeMlir"

// shapeModule returns a copy of the group from which XLA can infer the shapes of dynamic outputs, or "" if there are none.
func shapeModule(g group, ch channel) string {
	if !slices.ContainsFunc(ch.outputs, isDynamic) {
		return ""
	}
	module := ir.NewOp(ir.State{Def: ir.Lookup("builtin.module")})
	fn := funcs.New(ir.AtEnd(module.AddRegion().AddBlock()), "host_func", ir.TypesOf(ch.inputs), ir.TypesOf(ch.outputs))
	body, mapping := fn.Region(0).AddBlock(ir.TypesOf(ch.inputs)...), ir.Mapping{}
	mapping.Set(ch.inputs, body.Args())
	for _, op := range g {
		ir.AtEnd(body).Clone(op, mapping)
	}
	ir.AtEnd(body).Op(funcs.Return, mapping.GetAll(ch.outputs), nil)
	// Strings and resources do not travel, and the copy must not stay among their users.
	for _, captured := range ir.Captures(fn.Region(0)) {
		captured.ReplaceUsesIn(fn.Region(0), body.AddArg(captured.Type()))
	}
	funcs.SyncType(fn)
	return syntax.Print(module, syntax.Options{})
}

func (e *extraction) receiveInputs(b ir.Builder, h host, ch channel) []*ir.Value {
	if len(ch.inputs) == 0 {
		return nil
	}
	return e.receive(b, h, ch.sendKey, ir.TypesOf(ch.inputs)).Results()
}

func (e *extraction) receive(b ir.Builder, h host, key string, types []*ir.Type) *ir.Op {
	return e.transfer(b, h, "tf._XlaRecvAtHost", key, nil, types)
}

func (e *extraction) send(b ir.Builder, h host, key string, values []*ir.Value) {
	if len(values) > 0 {
		e.transfer(b, h, "tf._XlaSendFromHost", key, values, nil)
	}
}

func (e *extraction) transfer(b ir.Builder, h host, name, key string, values []*ir.Value, types []*ir.Type) *ir.Op {
	attrs := ir.MakeAttrs(ir.Named("key", ir.String(key)), ir.Named("_xla_has_host_transfer", ir.Bool(true)))
	if kind := e.cluster.Attr(tf.CompileDeviceAttr); kind != nil {
		attrs = attrs.With("device_type", kind)
	}
	if values = append(slices.Clone(values), h.key); h.ordinal != nil {
		return b.Op(name+"V2", append(values, h.ordinal), types, attrs...)
	}
	if e.mapped != nil && *e.mapped {
		h.fixedOrdinal = h.core
	}
	return b.Op(name, values, types, attrs.With("device_ordinal", ir.Int64(h.fixedOrdinal))...)
}
