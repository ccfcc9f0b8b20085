package canonical

import (
	"slices"

	"github.com/passlens/passlens/core/analysis"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/rewrite"
)

// SavedModel are the patterns of tf_saved_model.
var SavedModel = []rewrite.Pattern{
	rewrite.On("drop empty initializers", dropEmptyInitializers, "tf_saved_model.session_initializer"),
}

func dropEmptyInitializers(r *rewrite.Rewriter, op *ir.Op) bool {
	symbols, listed := analysis.SymbolsOf(op), op.Attr("initializers").Elems()
	kept := slices.DeleteFunc(slices.Clone(listed), func(name *ir.Attr) bool {
		fn := symbols.Resolve(name)
		if fn.Body() == nil || fn.Body().Len() > 2 || fn.Body().Len() == 2 && !fn.Body().First().Is("tf.NoOp") {
			return false
		}
		fn.Erase()
		return true
	})
	switch len(kept) {
	case 0:
		return r.Erase()
	case len(listed):
		return r.Decline("each initializer does something")
	}
	op.SetAttr("initializers", ir.Array(kept...))
	return true
}
