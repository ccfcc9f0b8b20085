// Package xla computes and costs the ops that StableHLO, MHLO, CHLO and HLO share. The four spell an op differently,
// so each is first seen as an [Instruction], in the terms of the StableHLO specification.
package xla

import (
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
)

// Instruction is an op in StableHLO's terms. Its operands are the op's own, in their order.
type Instruction struct {
	Op *ir.Op
	// Name is that of StableHLO, or else of MHLO or CHLO, without the dialect: "dot_general".
	Name string
	// Attrs have the names of the specification. The fields of a structured attribute stand among them on their own,
	// as lhs_contracting_dimensions and input_batch_dimension do, and a channel's handle is channel_id. An enum is its
	// word as a string, and a flag is present or not. Read a list with Ints. One that is left out has its default.
	Attrs ir.Attrs
	// Results are the types of the values that a kernel gives. If Packs is set, the op has them as one tuple.
	Results []*ir.Type
	Packs   bool
	// Computations are in the order of StableHLO's regions.
	Computations []Computation
}

// Computation is a region of the op, or a function that it names.
type Computation struct {
	Region *ir.Region
	Symbol *ir.Attr
}

// Run runs the computation for the call of its op.
func (k Computation) Run(c *opspec.Call, arguments []opspec.Value) ([]opspec.Value, error) {
	if k.Region != nil {
		return c.Machine.Region(k.Region, arguments)
	}
	return c.Machine.Function(k.Symbol, arguments)
}

// Owns reports whether an op is of one of the four dialects.
func Owns(op *ir.Op) bool {
	dialect := op.Dialect()
	return dialect == "stablehlo" || dialect == "hlo" || dialect == "mhlo" || dialect == "chlo"
}

// InstructionOf sees an op of any of the four dialects as an instruction.
func InstructionOf(op *ir.Op) (*Instruction, error) {
	if op.Dialect() == "hlo" {
		return fromHLO(op)
	}
	return fromMLIR(op)
}
