package executor

import (
	_ "embed"
	"slices"

	"github.com/passlens/passlens/core/dialect"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
	"github.com/passlens/passlens/core/syntax"
)

//go:embed tf_executor.tsv
var table string

// Dialect returns the dialect. Its ops are run by the TPU machine.
func Dialect() dialect.Dialect {
	ops := slices.Concat([]opspec.Op{graph, fetch, island, yield}, flowNodes())
	return dialect.Dialect{
		Specs:     opspec.Dialect{Name: "tf_executor", Complete: true, Table: table, Ops: ops},
		Syntax:    syntax.Dialect{Closed: true, ParseType: parseType},
		Canonical: canonical,
	}
}

func parseType(_ *syntax.Parser, name string) *ir.Type {
	switch name {
	case "control":
		return ControlType
	case "token":
		return TokenType
	}
	return nil
}

const terminatorFormat = "($fetches^ `:` type($fetches))? attr-dict"

var graph = opspec.Op{
	Name:   Graph,
	Format: "custom<Body> attr-dict",
	Custom: opspec.Directives{"Body": syntax.Part{Parse: parseGraph, Print: printGraph}},
	Verify: opspec.Checks(opspec.Bodies(Fetch), opspec.Locally(checkGraph)),
}

var fetch = opspec.Op{
	Name:   Fetch,
	Format: terminatorFormat,
	Verify: opspec.Checks(opspec.Inside(Graph), opspec.Locally(checkControlsLast), opspec.Locally(checkFetch)),
}

var island = opspec.Op{
	Name:   Island,
	Traits: ir.KeepsConstants,
	Alone: "it is in an island of its own, so no pattern sees the ops before and after it; " +
		"tf-executor-island-coarsening merges islands",
	Format: "custom<Island>",
	Custom: opspec.Directives{"Island": IslandSyntax("wraps", Yield, ControlType)},
	Verify: node(opspec.Exactly(0), opspec.Bodies(Yield), opspec.Locally(checkIsland)),
}

var yield = opspec.Op{
	Name:   Yield,
	Format: terminatorFormat,
	Verify: opspec.Checks(opspec.Inside(Island), opspec.Locally(checkYield)),
}

// flowNodes returns the ops of TensorFlow 1's branches and loops.
func flowNodes() []opspec.Op {
	const plain = "operands custom<Types> attr-dict"
	one, two := opspec.Exactly(1), opspec.Exactly(2)
	types := func(short signature) opspec.Directives { return opspec.Directives{"Types": nodeType(short)} }
	toEachOutput := forwards(func(op *ir.Op) ([]*ir.Value, []*ir.Value) { return op.Inputs("data"), Outputs(op) })
	toOutput := forwards(func(op *ir.Op) ([]*ir.Value, []*ir.Value) { return DataOperands(op), op.Outputs("output") })
	return []opspec.Op{
		{
			Name: Switch, Format: plain, Custom: types(switchSignature),
			Verify: node(two, opspec.Locally(checkPredicate), toEachOutput),
		},
		{
			Name:     SwitchN,
			Operands: opspec.Named("data: tensor(any); index: tensor(i32); control_inputs..."),
			Results:  opspec.Named("outputs...: tensor(any); control"),
			Format:   "$data `,` $index `of` $num_outs (` ` `(` $control_inputs^ `)`)? custom<Types> attr-dict",
			Custom:   types(switchNSignature),
			Verify:   node(two, opspec.Locally(checkSwitchN), toEachOutput),
		},
		{
			Name: Merge, Format: plain, Custom: types(mergeSignature),
			Results: opspec.Named("output: tensor(any); value_index: tensor(i32); control"),
			Verify:  node(opspec.AtLeast(1), opspec.Locally(checkTensorData), toOutput),
		},
		{
			Name:   Enter,
			Attrs:  opspec.Attrs("frame_name: string"),
			Format: "operands `frame` $frame_name custom<Options> custom<Types> attr-dict",
			Custom: opspec.Directives{"Options": frameOptions, "Types": nodeType(passSignature)},
			Verify: node(one, toOutput),
		},
		{Name: Exit, Format: plain, Custom: types(passSignature), Verify: node(one, toOutput)},
		{
			Name: LoopCond, Format: plain, Custom: types(passSignature),
			Operands: opspec.Named("input: tensor(i1); control_inputs..."),
			Results:  opspec.Named("output: tensor(i1); control"),
			Verify:   node(one),
		},
		{
			Name:     ControlTrigger,
			Operands: opspec.Named("control_inputs...: !tf_executor.control"),
			Results:  opspec.Named("control: !tf_executor.control"),
			Format:   "$control_inputs attr-dict",
			Verify:   node(opspec.Exactly(0)),
		},
		{
			Name: Source, Format: "custom<Types> attr-dict", Custom: types(sourceSignature),
			Verify: node(opspec.Exactly(0), opspec.Locally(checkSource)),
		},
		{
			Name:     Sink,
			Operands: opspec.Named("token: !tf_executor.token; input; control_inputs...: !tf_executor.control"),
			Format:   "`[` $token `]` $input (`,` $control_inputs^)? `:` type($input) attr-dict",
			Verify:   node(two, opspec.Locally(checkSink)),
		},
	}
}

// node returns the checks of an op of a graph that takes so many operands besides its controls, and then its own.
func node(data opspec.Count, own ...opspec.Check) []opspec.Check {
	checkEnds := func(op *ir.Op) error {
		if op.NumResults() > 0 && Control(op).Type() != ControlType {
			return op.Errorf("needs a control as its last result")
		}
		return data.Check(op, "operands besides its controls", len(DataOperands(op)))
	}
	return append(opspec.Checks(opspec.Inside(Graph), opspec.Locally(checkControlsLast), opspec.Locally(checkEnds)), own...)
}
