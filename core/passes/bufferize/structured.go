package bufferize

import (
	"github.com/passlens/passlens/core/dialect/linalg"
	"github.com/passlens/passlens/core/ir"
)

const softmax = "linalg.softmax"

// structuredModels has the ops of linalg, each of whose results is one of its outputs, overwritten.
func structuredModels() map[string]*model {
	shared := &model{
		access: structuredAccess, aliases: outputAlias, does: "compute into the buffer", rewrite: rewriteStructured,
	}
	models := map[string]*model{softmax: shared}
	for _, name := range linalg.StructuredOps() {
		models[name] = shared
	}
	return models
}

func firstOutput(op *ir.Op) int {
	if op.Is(softmax) {
		return 1
	}
	return linalg.NumInputs(op)
}

func structuredAccess(_ *analysis, use ir.Use) (does access) {
	if linalg.BodyReads(use.Op, use.Index) || use.Op.Is(softmax) && use.Index == 0 {
		does = reads
	}
	if use.Index >= firstOutput(use.Op) {
		does |= writes
	}
	return does
}

func outputAlias(_ *analysis, use ir.Use) []alias {
	if at := use.Index - firstOutput(use.Op); at >= 0 && at < use.Op.NumResults() {
		return []alias{{use, use.Op.Result(at), true, true}}
	}
	return nil
}

func rewriteStructured(r *rewriter, op *ir.Op) error {
	r.useBuffers(op)
	return dropResults(op, op.Operands()[firstOutput(op):])
}

// isElementwise reports whether each turn of an op touches two of its operands at the same indexes, and no other turn
// touches them there.
func isElementwise(x, y ir.Use) bool {
	if !linalg.IsStructured(x.Op) {
		return x.Op.Is(materialize)
	}
	described := linalg.Of(x.Op)
	operands := described.Operands()
	return described.IsParallel() && operands[x.Index].Map.IsIdentity() && operands[y.Index].Map.IsIdentity()
}
