package device

import (
	_ "embed"

	"github.com/passlens/passlens/core/dialect"
	"github.com/passlens/passlens/core/dialect/funcs"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
	"github.com/passlens/passlens/core/syntax"
)

//go:embed tf_device.tsv
var table string

// Dialect returns the dialect. Its ops are run by the TPU machine.
func Dialect() dialect.Dialect {
	body := opspec.Bodies(Return)
	ops := []opspec.Op{
		{Name: Launch, Verify: opspec.Checks(body)},
		{Name: Cluster, Verify: opspec.Checks(body)},
		{Name: ParallelExecute, Verify: opspec.Checks(body, opspec.Locally(checkParallelExecute))},
		{Name: Return, Format: funcs.ReturnFormat},
		{Name: "tf_device.send", Format: "$value $key $dst_host attr-dict `:` type($value)"},
		{Name: "tf_device.receive", Format: "$key $src_host attr-dict `:` type($result)"},
		{Name: "tf_device.remote_run", Format: "$host " + funcs.CallFormat},
		replicate,
	}
	return dialect.Dialect{
		Specs:     opspec.Dialect{Name: "tf_device", Complete: true, Table: table, Ops: ops},
		Syntax:    syntax.Dialect{Closed: true},
		Canonical: canonical,
	}
}

func checkParallelExecute(op *ir.Op) error {
	var returned []*ir.Type
	for _, region := range op.Regions() {
		returned = append(returned, region.Entry().Last().OperandTypes()...)
	}
	return opspec.SameTypes(op, "results", op.ResultTypes(), "the values that its regions return", returned)
}

// CheckReturn checks that a launch or cluster returns a value for each result. TensorFlow's verifier lets that pass, so
// it is up to the passes that rely on it.
func CheckReturn(op *ir.Op) error {
	return opspec.Exactly(op.NumResults()).Check(op, "returned values", op.Body().Last().NumOperands())
}
