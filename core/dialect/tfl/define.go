package tfl

import (
	"github.com/passlens/passlens/core/dialect/tensorop"
	"github.com/passlens/passlens/core/opspec"
)

// Short names for what nearly every spec here uses.
type (
	spec  = opspec.Op
	call  = tensorop.Call
	query = tensorop.Query
)

var checks = tensorop.Verify

// specs collects the ops of the dialect.
type specs []opspec.Op

// add gives one spec to some ops, named without their dialect and with spaces between them.
func (s *specs) add(names string, shared spec) {
	*s = append(*s, opspec.Family("tfl."+names, shared)...)
}

// computations returns the specs of the ops that work on tensors.
func computations() []opspec.Op {
	var s specs
	for _, theme := range []func(*specs){
		unaryOps, binaryOps, reductionOps, valueOps, reshapingOps, joiningOps, slicingOps, indexOps,
		layerOps, recurrentOps, activationOps, imageOps, quantizationOps, sparseOps, spectrumOps, tableOps, controlOps,
	} {
		theme(&s)
	}
	return s
}
