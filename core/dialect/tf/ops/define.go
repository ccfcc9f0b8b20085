package ops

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

var (
	checks   = tensorop.Verify
	infer    = tensorop.Infer
	inferAll = tensorop.InferAll
	fold     = tensorop.Fold
	eval     = tensorop.Eval
	evalAll  = tensorop.EvalAll
)

// specs collects the ops of the dialect.
type specs []opspec.Op

// add gives one spec to some ops, named without their dialect and with spaces between them.
func (s *specs) add(names string, shared spec) {
	*s = append(*s, opspec.Family("tf."+names, shared)...)
}

// addUnregistered is add for ops that TensorFlow runs but its MLIR does not know, so that no table names their
// operands.
func (s *specs) addUnregistered(names, operands string, shared spec) {
	shared.Unregistered = true
	shared.Operands = opspec.Named(operands)
	s.add(names, shared)
}

// computations returns the specs of the ops, by theme.
func computations() []opspec.Op {
	var s specs
	for _, theme := range []func(*specs){
		unaryOps, binaryOps, comparisonOps, castOps, reductionOps, matrixOps,
		valueOps, shapeOps, reshapingOps, joiningOps, slicingOps, paddingOps, indexOps, searchOps,
		convolutionOps, poolingOps, activationOps, normalizationOps, imageOps, quantizationOps,
		variableOps, optimizerOps, listOps, randomOps, stringOps, datasetOps, xlaOps, deviceOps,
		controlOps, recordOps, referenceOps, containerOps, visionOps,
	} {
		theme(&s)
	}
	return s
}
