package device

import (
	"github.com/passlens/passlens/core/dialect"
	"github.com/passlens/passlens/core/ir"
)

// maxReplicas keeps a slip in 'n' from making results without end. The largest TPU pods have about 18,000 cores.
const maxReplicas = 1 << 16

func init() {
	body := dialect.Bodies(dialect.Exactly(1), Return)
	dialect.RegisterChecks(Launch, body, dialect.Needs(ir.StringAttr, "device"))
	dialect.RegisterChecks(Cluster, body)
	dialect.RegisterChecks(LaunchFunc, dialect.Needs(ir.StringAttr, "device"), dialect.Needs(ir.SymbolAttr, "func"))
	dialect.RegisterChecks(ClusterFunc, dialect.Needs(ir.SymbolAttr, "func"))
	dialect.RegisterChecks(ParallelExecute, dialect.Bodies(dialect.AtLeast(1), Return), checkParallelExecute)
	dialect.RegisterChecks(Replicate, body, dialect.Needs(ir.IntAttr, "n"), checkReplicas, checkReplicateInputs, checkReplicateResults)
}

func checkParallelExecute(_ *dialect.Verifier, op *ir.Op) error {
	var returned []*ir.Type
	for _, region := range op.Regions() {
		returned = append(returned, region.Entry().Last().OperandTypes()...)
	}
	return dialect.SameTypes(op, "results", op.ResultTypes(), "the values that its regions return", returned)
}

func checkReplicas(_ *dialect.Verifier, op *ir.Op) error {
	n := Replicas(op)
	if n < 2 || n > maxReplicas || op.Attr("n").Type() != ir.I32 {
		return op.Errorf("needs an 'n' of type i32, from 2 to %d", maxReplicas)
	}
	if op.HasAttr("devices") && op.Attr("devices").Kind() != ir.DictAttr {
		return op.Errorf("needs a dictionary as its 'devices'")
	}
	for _, entry := range op.Attr("devices").Entries() {
		for _, name := range entry.Value.Elems() {
			if name.Kind() != ir.StringAttr {
				return op.Errorf("needs strings as the devices of '%s'", entry.Name)
			}
		}
		if len(entry.Value.Elems()) != n {
			return op.Errorf("has %d replicas, but '%s' lists %d devices", n, entry.Name, len(entry.Value.Elems()))
		}
	}
	return nil
}

func checkReplicateInputs(_ *dialect.Verifier, op *ir.Op) error {
	n, sizes := Replicas(op), op.Attr(dialect.SegmentsAttr).Ints()
	if len(sizes) != 2 || int(sizes[0])%n != 0 {
		return op.Errorf("needs a multiple of %d replicated inputs, and then the packed ones", n)
	}
	if want := NumReplicated(op) + int(sizes[1]); len(op.Body().Args()) != want {
		return op.Errorf("has %d inputs, but %d block arguments", want, len(op.Body().Args()))
	}
	for i, argument := range op.Body().Args() {
		for _, operand := range OperandsOf(op, i) {
			if !compatible(operand.Type(), argument.Type()) {
				return op.Errorf("passes %s to block argument #%d of type %s", operand.Type(), i, argument.Type())
			}
		}
	}
	return nil
}

func checkReplicateResults(_ *dialect.Verifier, op *ir.Op) error {
	n, terminator := Replicas(op), op.Body().Last()
	if op.NumResults() != n*terminator.NumOperands() {
		return op.Errorf("returns %d values in each of %d replicas, but has %d results", terminator.NumOperands(), n, op.NumResults())
	}
	for i, result := range op.Results() {
		if returned := terminator.Operand(i / n).Type(); !compatible(result.Type(), returned) {
			return op.Errorf("returns %s for result #%d of type %s", returned, i, result.Type())
		}
	}
	return nil
}

func compatible(a, b *ir.Type) bool { return a.Elem() == b.Elem() && ir.CompatibleShapes(a, b) }

// CheckReturn checks that a launch or cluster returns a value for each result. TensorFlow's verifier lets that pass, so
// it is up to the passes that rely on it.
func CheckReturn(op *ir.Op) error {
	return dialect.Exactly(op.NumResults()).Check(op, "returned values", op.Body().Last().NumOperands())
}
