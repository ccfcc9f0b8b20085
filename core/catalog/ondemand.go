//go:build !lean

package catalog

import (
	"github.com/passlens/passlens/core/pass"
	"github.com/passlens/passlens/core/passes/bufferize"
	"github.com/passlens/passlens/core/passes/export"
	"github.com/passlens/passlens/core/passes/hlo"
	"github.com/passlens/passlens/core/passes/linalg"
	"github.com/passlens/passlens/core/passes/lite"
	"github.com/passlens/passlens/core/passes/loops"
	"github.com/passlens/passlens/core/passes/quantize"
)

// onDemand returns the passes that the first download only describes, from ondemand.json.
func onDemand() []pass.Pass {
	return []pass.Pass{
		bufferize.OneShot,

		linalg.GeneralizeNamedOps,
		linalg.FuseElementwiseOps,
		linalg.ConvertToLoops,
		linalg.ConvertToAffineLoops,

		loops.Tile,
		loops.Unroll,
		loops.LowerAffine,
		loops.SCFToCF,

		export.LegalizeVariablesTF,
		export.LegalizeRandom,
		export.RaiseCustomOps,
		export.FoldConstantsToSubgraph,
		export.TFRRaiseToTF,

		hlo.StableHLOInsertCalibrationStatisticsSaver,
		hlo.StableHLONCHWConvolutionToNHWC,
		hlo.StableHLOUnwrapXLACallModuleOp,
		hlo.StableHLOCustomCallLegalizeComposite,

		lite.LegalizeTF,
		lite.Optimize,
		lite.PrepareTF,

		quantize.LitePostQuantize,
		quantize.QuantPostQuantize,
		quantize.StableHLOPostQuantize,
		quantize.QuantPreprocessOp,
		quantize.LiteQuantize,
		quantize.LitePrepareQuantize,
		quantize.QuantPrepareQuantize,
	}
}
