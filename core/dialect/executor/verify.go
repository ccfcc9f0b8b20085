package executor

import (
	"github.com/passlens/passlens/core/dialect"
	"github.com/passlens/passlens/core/dialect/tf"
	"github.com/passlens/passlens/core/ir"
)

func init() {
	exactly, atLeast, one := dialect.Exactly, dialect.AtLeast, dialect.Exactly(1)
	dialect.RegisterChecks(Graph, dialect.Counts(exactly(0), atLeast(0)), dialect.Bodies(one, Fetch), checkGraph)
	dialect.RegisterChecks(Fetch, dialect.Inside(Graph), checkControlsLast, checkFetch)
	dialect.RegisterChecks(Yield, dialect.Inside(Island), checkYield)
	node := func(name string, data, results dialect.Count, checks ...dialect.Check) {
		dialect.RegisterChecks(name, dialect.Inside(Graph), dialect.Counts(atLeast(data.Least), results), checkControlsLast,
			func(_ *dialect.Verifier, op *ir.Op) error {
				if op.NumResults() > 0 && Control(op).Type() != ControlType {
					return op.Errorf("needs a control as its last result")
				}
				return data.Check(op, "operands besides its controls", len(DataOperands(op)))
			})
		dialect.RegisterChecks(name, checks...)
	}
	node(Island, exactly(0), atLeast(1), dialect.Bodies(one, Yield), checkIsland)
	node(Switch, exactly(2), exactly(3), checkPredicate, forwards(func(op *ir.Op) ([]*ir.Value, []*ir.Value) { return op.Operands()[:1], Outputs(op) }))
	node(SwitchN, exactly(2), atLeast(1), checkSwitchN, checkTensorData, checkTensorOutputs,
		operandOf(1, ir.I32),
		forwards(func(op *ir.Op) ([]*ir.Value, []*ir.Value) { return op.Operands()[:1], Outputs(op) }))
	toFirstResult := forwards(func(op *ir.Op) ([]*ir.Value, []*ir.Value) { return DataOperands(op), op.Results()[:1] })
	node(Merge, atLeast(1), exactly(3), checkTensorData, checkTensorOutputs, resultOf(1, ir.I32), toFirstResult)
	node(Enter, one, exactly(2), dialect.Needs(ir.StringAttr, "frame_name"), toFirstResult)
	node(Exit, one, exactly(2), toFirstResult)
	node(LoopCond, one, exactly(2), operandOf(0, ir.I1), resultOf(0, ir.I1))
	node(ControlTrigger, exactly(0), one)
	node(Source, exactly(0), exactly(3), checkSource)
	node(Sink, exactly(2), exactly(0), checkSink)
}

func checkGraph(_ *dialect.Verifier, graph *ir.Op) error {
	for op := range graph.Body().Ops() {
		if op.Dialect() != graph.Dialect() || op.Is(Graph) {
			return op.Errorf("cannot be directly inside a '%s'; put it in an island", Graph)
		}
	}
	return nil
}

func checkControlsLast(_ *dialect.Verifier, op *ir.Op) error {
	for i := 1; i < op.NumOperands(); i++ {
		if op.Operand(i-1).Type() == ControlType && op.Operand(i).Type() != ControlType {
			return op.Errorf("has data as operand #%d, after a control", i)
		}
	}
	return nil
}

func checkFetch(_ *dialect.Verifier, fetch *ir.Op) error {
	return dialect.SameTypes(fetch, "data", ir.TypesOf(DataOperands(fetch)), "the graph's results", fetch.Parent().ResultTypes())
}

func checkIsland(_ *dialect.Verifier, island *ir.Op) error {
	if len(island.Body().Args()) > 0 {
		return island.Errorf("takes no block arguments")
	}
	return nil
}

func checkYield(_ *dialect.Verifier, yield *ir.Op) error {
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
	return dialect.SameTypes(yield, "operands", yield.OperandTypes(), "the island's outputs", ir.TypesOf(outputs))
}

func checkPredicate(_ *dialect.Verifier, op *ir.Op) error {
	if t := op.Operand(1).Type(); !t.IsTensor() || tf.DropRef(t).Elem() != ir.I1 {
		return op.Errorf("needs a tensor of i1 as its predicate, not %s", t)
	}
	return nil
}

func operandOf(i int, elem *ir.Type) dialect.Check {
	return func(_ *dialect.Verifier, op *ir.Op) error { return tensorOf(op, "operand", i, op.Operand(i), elem) }
}

func resultOf(i int, elem *ir.Type) dialect.Check {
	return func(_ *dialect.Verifier, op *ir.Op) error { return tensorOf(op, "result", i, op.Result(i), elem) }
}

func tensorOf(op *ir.Op, role string, i int, value *ir.Value, elem *ir.Type) error {
	if t := value.Type(); !t.IsTensor() || t.Elem() != elem {
		return op.Errorf("needs a tensor of %s as %s #%d, not %s", elem, role, i, t)
	}
	return nil
}

func checkSwitchN(_ *dialect.Verifier, op *ir.Op) error {
	if outputs := op.Attr("num_outs").IntOr(-1); outputs != int64(len(Outputs(op))) {
		return op.Errorf("has %d outputs, and needs that as 'num_outs'", len(Outputs(op)))
	}
	return nil
}

func checkTensorData(_ *dialect.Verifier, op *ir.Op) error {
	for i, data := range DataOperands(op) {
		if !data.Type().IsTensor() {
			return op.Errorf("needs a tensor as operand #%d, not %s", i, data.Type())
		}
	}
	return nil
}

func checkTensorOutputs(_ *dialect.Verifier, op *ir.Op) error {
	for i, output := range Outputs(op) {
		if !output.Type().IsTensor() {
			return op.Errorf("needs a tensor as result #%d, not %s", i, output.Type())
		}
	}
	return nil
}

// forwards checks that each input may come out as each output.
func forwards(ends func(*ir.Op) (inputs, outputs []*ir.Value)) dialect.Check {
	return func(_ *dialect.Verifier, op *ir.Op) error {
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

func checkSource(_ *dialect.Verifier, source *ir.Op) error {
	if !source.Result(1).OnlyUser().Is(Sink) {
		return source.Errorf("needs one user of its token, a '%s'", Sink)
	}
	return nil
}

func checkSink(_ *dialect.Verifier, sink *ir.Op) error {
	source := sink.Operand(0).Def()
	if !source.Is(Source) {
		return sink.Errorf("needs the token of a '%s'", Source)
	}
	return dialect.SameTypes(sink, "data", ir.Types(sink.Operand(1).Type()), "its source's", ir.Types(source.Result(0).Type()))
}
