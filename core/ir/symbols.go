package ir

// The attributes that make an op a symbol.
const (
	SymbolNameAttr = "sym_name"
	VisibilityAttr = "sym_visibility"
)

// SymbolName returns the name that op defines, or "".
func SymbolName(op *Op) string { return op.Attr(SymbolNameAttr).Str() }

// IsPublic reports whether a symbol can be seen from outside its module.
func IsPublic(op *Op) bool {
	visibility := op.Attr(VisibilityAttr)
	return visibility == nil || visibility.Str() == "public"
}

// SetPrivate hides a symbol from outside its module.
func SetPrivate(op *Op) { op.SetAttr(VisibilityAttr, String("private")) }

// SymbolTableOf returns the nearest op that is or holds op and has a symbol table.
func SymbolTableOf(op *Op) *Op {
	for !op.Has(SymbolTable) && op.Parent() != nil {
		op = op.Parent()
	}
	return op
}
