package funcs

import (
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
	"github.com/passlens/passlens/core/rewrite"
)

func callDirectly(r *rewrite.Rewriter, op *ir.Op) bool {
	callee := opspec.Constant(op.Input("callee"))
	if callee.Kind() != ir.SymbolAttr {
		return r.Decline("its callee is not a constant")
	}
	return r.ReplaceWithOp(Call, op.Inputs("arguments"), ir.Named("callee", callee))
}

func materialize(b ir.Builder, value *ir.Attr, t *ir.Type) *ir.Op {
	if value.Kind() != ir.SymbolAttr || t.Kind() != ir.FunctionKind {
		return nil
	}
	return b.Op(constant.Name, nil, ir.Types(t), ir.Named("value", value))
}
