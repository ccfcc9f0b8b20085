package project

import (
	"slices"

	"github.com/passlens/passlens/core/ir"
)

// numbering lists the IDs of an input's ops, and those of its values and blocks, in the order in which version 1 counted
// them from 1. That release knew none of MLIR's own structured ops, so it lacked the terminators and bodies that their
// text leaves out.
type numbering struct {
	source      *ir.Source
	ops, values []ir.ID
}

func numberingOf(input *ir.Snapshot) numbering {
	n := numbering{source: input.Source(), ops: []ir.ID{0}, values: []ir.ID{0}}
	n.add(input.Root)
	return n
}

// newlyKnown are the dialects whose ops version 1 read as text.
var newlyKnown = []string{"affine", "linalg", "llvm", "memref", "scf", "tensor", "tosa", "vector"}

func (n *numbering) add(op *ir.Node) {
	n.ops = append(n.ops, op.ID)
	for _, result := range op.Results {
		if n.source.Name(result.ID) != "" || !slices.Contains(newlyKnown, op.Def.Dialect) {
			n.values = append(n.values, result.ID)
		}
	}
	isImplicit := func(inner *ir.Node) bool {
		return n.source.Lines(inner.ID).First == 0 && slices.Contains(newlyKnown, op.Def.Dialect)
	}
	for _, block := range slices.Concat(op.Regions...) {
		written := slices.DeleteFunc(slices.Clone(block.Ops), isImplicit)
		isNamed := len(block.Args) > 0 && n.source.Name(block.Args[0].ID) != ""
		if len(written) == 0 && len(block.Ops) > 0 && !isNamed {
			continue
		}
		n.values = append(n.values, block.ID)
		for _, argument := range block.Args {
			n.values = append(n.values, argument.ID)
		}
		for _, inner := range written {
			n.add(inner)
		}
	}
}
