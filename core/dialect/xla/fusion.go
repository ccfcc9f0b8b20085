package xla

import (
	"slices"

	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
)

// fusionKernel runs its computation, and is costed as one op.
func fusionKernel() kernel {
	k := costing(onValues(1, callComputation), nil)
	k.cost = fusionCost
	return k
}

// fusionCost counts what enters and leaves a fusion, and the products in it. All else stays in registers.
func fusionCost(in *Instruction, inputs, results []*ir.Type) opspec.Work {
	var body *ir.Block
	if len(in.Computations) == 1 && in.Computations[0].Region != nil {
		body = in.Computations[0].Region.Entry()
	}
	if body == nil || body.Last() == nil || len(body.Args()) != len(inputs) {
		return opspec.Work{Reads: inputs, Writes: results}
	}
	var work opspec.Work
	for i, parameter := range body.Args() {
		picked, isPicked := partsRead(parameter)
		if !isPicked {
			picked = inputs[i : i+1]
		}
		work.Reads = append(work.Reads, picked...)
	}
	for _, result := range body.Last().Operands() {
		work.Writes = append(work.Writes, partsWritten(result)...)
	}
	for op := range body.Ops() {
		if costOf := opspec.Of(op).Cost; costOf != nil {
			work.Fused = append(work.Fused, costOf(op, op.OperandTypes(), op.ResultTypes()).Matmuls()...)
		}
	}
	return work
}

// instructionName returns that of an op, which may be nil, or "".
func instructionName(op *ir.Op) string {
	if op == nil || !Owns(op) {
		return ""
	}
	in, err := InstructionOf(op)
	if err != nil {
		return ""
	}
	return in.Name
}

// partsRead returns the parts of a value that its users pick. It is false if one of them reads it whole.
func partsRead(v *ir.Value) (parts []*ir.Type, isPicked bool) {
	for _, use := range v.Uses() {
		switch name := instructionName(use.Op); {
		case use.Index > 0:
			return nil, false
		case name == "slice" || name == "dynamic_slice" || name == "gather":
			parts = append(parts, use.Op.Result(0).Type())
		case name != "dynamic_update_slice":
			return nil, false
		}
	}
	var elements int64
	for _, part := range parts {
		elements += part.NumElements()
	}
	return parts, elements < v.Type().NumElements()
}

// partsWritten returns what is stored for a result. An update of a parameter is done in place.
func partsWritten(v *ir.Value) []*ir.Type {
	switch op := v.Def(); instructionName(op) {
	case "tuple":
		return slices.Concat(ir.Map(op.Operands(), partsWritten)...)
	case "dynamic_update_slice":
		if op.NumOperands() > 1 && op.Operand(0).IsArg() {
			return ir.Types(op.Operand(1).Type())
		}
	}
	return ir.Types(v.Type())
}
