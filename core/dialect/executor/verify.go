package executor

import (
	"github.com/passlens/passlens/core/dialect/tf"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
)

func checkGraph(graph *ir.Op) error {
	for op := range graph.Body().Ops() {
		if op.Dialect() != graph.Dialect() || op.Is(Graph) {
			return op.Errorf("cannot be directly inside a '%s'; put it in an island", Graph)
		}
	}
	return nil
}

func checkControlsLast(op *ir.Op) error {
	for i := 1; i < op.NumOperands(); i++ {
		if op.Operand(i-1).Type() == ControlType && op.Operand(i).Type() != ControlType {
			return op.Errorf("has data as operand #%d, after a control", i)
		}
	}
	return nil
}

func checkFetch(fetch *ir.Op) error {
	return opspec.SameTypes(fetch, "data", ir.TypesOf(DataOperands(fetch)), "the graph's results", fetch.Parent().ResultTypes())
}

func checkIsland(island *ir.Op) error {
	if len(island.Body().Args()) > 0 {
		return island.Errorf("takes no block arguments")
	}
	return nil
}

func checkYield(yield *ir.Op) error {
	outputs := Outputs(yield.Parent())
	same := len(outputs) == yield.NumOperands()
	for i := 0; same && i < len(outputs); i++ {
		if same = outputs[i].Type() == yield.Operand(i).Type(); outputs[i].Type() == ControlType {
			return yield.Errorf("cannot yield a control, as operand #%d", i)
		}
	}
	if same {
		return nil
	}
	return opspec.SameTypes(yield, "operands", yield.OperandTypes(), "the island's outputs", ir.TypesOf(outputs))
}

func checkPredicate(op *ir.Op) error {
	if t := op.Input("predicate").Type(); !t.IsTensor() || tf.DropRef(t).Elem() != ir.I1 {
		return op.Errorf("needs a tensor of i1 as its predicate, not %s", t)
	}
	return nil
}

func checkSwitchN(op *ir.Op) error {
	if outputs := op.Attr("num_outs").IntOr(-1); outputs != int64(len(Outputs(op))) {
		return op.Errorf("has %d outputs, and needs that as 'num_outs'", len(Outputs(op)))
	}
	return nil
}

func checkTensorData(op *ir.Op) error {
	for i, data := range DataOperands(op) {
		if !data.Type().IsTensor() {
			return op.Errorf("needs a tensor as operand #%d, not %s", i, data.Type())
		}
	}
	return nil
}

// forwards checks that each input may come out as each output.
func forwards(ends func(*ir.Op) (inputs, outputs []*ir.Value)) opspec.Check {
	return func(_ opspec.Symbols, op *ir.Op) error {
		inputs, outputs := ends(op)
		for _, from := range ir.TypesOf(inputs) {
			for _, to := range ir.TypesOf(outputs) {
				lostRef := op.Is(Merge, SwitchN) && tf.IsRef(to) && !tf.IsRef(from)
				if lostRef || !tf.BroadcastCompatible(from, to) || op.Is(SwitchN) && !ir.CompatibleShapes(from, to) {
					return op.Errorf("cannot pass on %s as %s", from, to)
				}
			}
		}
		return nil
	}
}

func checkSource(source *ir.Op) error {
	if !source.Output("token").OnlyUser().Is(Sink) {
		return source.Errorf("needs one user of its token, a '%s'", Sink)
	}
	return nil
}

func checkSink(sink *ir.Op) error {
	source := sink.Input("token").Def()
	if !source.Is(Source) {
		return sink.Errorf("needs the token of a '%s'", Source)
	}
	return opspec.SameTypes(sink, "data", ir.Types(sink.Input("input").Type()), "its source's", ir.Types(source.Output("output").Type()))
}
