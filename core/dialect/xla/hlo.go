package xla

import (
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/tensor"
)

func fromHLO(*ir.Op) (*Instruction, error) {
	return nil, tensor.Unsupported("has no kernel")
}
