package dialect

import "github.com/passlens/passlens/core/ir"

// The attributes that make an op a symbol.
const (
	SymbolNameAttr = "sym_name"
	VisibilityAttr = "sym_visibility"
)

// SymbolName returns the name that op defines, or "".
func SymbolName(op *ir.Op) string { return op.Attr(SymbolNameAttr).Str() }

// IsPublic reports whether a symbol can be seen from outside its module.
func IsPublic(op *ir.Op) bool {
	visibility := op.Attr(VisibilityAttr)
	return visibility == nil || visibility.Str() == "public"
}

// SetPrivate hides a symbol from outside its module.
func SetPrivate(op *ir.Op) { op.SetAttr(VisibilityAttr, ir.String("private")) }

// SymbolTableOf returns the nearest op that is or holds op and has a symbol table.
func SymbolTableOf(op *ir.Op) *ir.Op {
	for !op.Has(ir.SymbolTable) && op.Parent() != nil {
		op = op.Parent()
	}
	return op
}
