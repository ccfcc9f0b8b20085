// Package analysis answers the questions that several passes share: symbols, callees and dominance.
package analysis

import (
	"strconv"

	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/syntax"
)

// Symbols is the symbol table of one module. It knows of the changes that go through it.
type Symbols struct {
	module *ir.Op
	byName map[string]*ir.Op
	suffix int
}

// SymbolsOf reads the table of the module that is or holds op.
func SymbolsOf(op *ir.Op) *Symbols {
	s := &Symbols{module: ir.SymbolTableOf(op), byName: map[string]*ir.Op{}}
	for symbol := range s.module.Body().Ops() {
		if name := ir.SymbolName(symbol); name != "" {
			s.byName[name] = symbol
		}
	}
	return s
}

// Module returns the op that has the table.
func (s *Symbols) Module() *ir.Op { return s.module }

// Lookup returns the op of a name, or nil.
func (s *Symbols) Lookup(name string) *ir.Op {
	if symbol := s.byName[name]; symbol != nil && !symbol.Erased() {
		return symbol
	}
	return nil
}

// Resolve returns the op that a symbol reference means, or nil.
func (s *Symbols) Resolve(reference *ir.Attr) *ir.Op {
	if reference.Kind() != ir.SymbolAttr {
		return nil
	}
	found := s.Lookup(reference.Str())
	for _, nested := range reference.Elems() {
		if !found.Has(ir.SymbolTable) {
			return nil
		}
		found = SymbolsOf(found).Lookup(nested.Str())
	}
	return found
}

// Insert enters a new symbol, and appends it to the module if it is in no block yet. If its name is taken, it gets the
// first free suffix of _0, _1 and so on.
func (s *Symbols) Insert(symbol *ir.Op) *ir.Op {
	wanted := ir.SymbolName(symbol)
	name := wanted
	for ; s.Lookup(name) != nil && s.Lookup(name) != symbol; s.suffix++ {
		name = wanted + "_" + strconv.Itoa(s.suffix)
	}
	symbol.SetAttr(ir.SymbolNameAttr, ir.String(name))
	if s.byName[name] = symbol; symbol.Block() == nil {
		s.module.Body().Append(symbol)
	}
	return symbol
}

// CalleeAttr returns the name of the attribute in which a call op names its callee, and "" for other ops.
func CalleeAttr(op *ir.Op) string {
	if op.Has(ir.Call) {
		for _, name := range [...]string{"f", "callee", "func"} {
			if op.Attr(name).Kind() == ir.SymbolAttr {
				return name
			}
		}
	}
	return ""
}

// Callee returns the function that a call op calls, or nil.
func (s *Symbols) Callee(op *ir.Op) *ir.Op { return s.Resolve(op.Attr(CalleeAttr(op))) }

// SymbolUse is a reference to a symbol somewhere in one attribute of an op.
type SymbolUse struct {
	User      *ir.Op
	Attr      string
	Reference *ir.Attr
}

// OwnSymbolUses returns the references in op's own attributes, and in its text if its syntax is unknown.
func OwnSymbolUses(op *ir.Op) []SymbolUse { return appendUses(nil, op) }

func appendUses(uses []SymbolUse, op *ir.Op) []SymbolUse {
	for _, entry := range op.Attrs() {
		syntax.MapSymbols(entry, func(reference *ir.Attr) *ir.Attr {
			uses = append(uses, SymbolUse{op, entry.Name, reference})
			return reference
		})
	}
	return uses
}

// SymbolUses returns the references on and inside op, in the order of the text. It stays out of nested modules.
func SymbolUses(op *ir.Op) []SymbolUse {
	var uses []SymbolUse
	var visit func(*ir.Op)
	visit = func(each *ir.Op) {
		if uses = appendUses(uses, each); each != op && each.Has(ir.SymbolTable) {
			return
		}
		for _, region := range each.Regions() {
			for _, block := range region.Blocks() {
				for inner := block.First(); inner != nil; inner = inner.Next() {
					visit(inner)
				}
			}
		}
	}
	visit(op)
	return uses
}

// Retarget makes the use refer to another name. So do equal references in the same attribute.
func (u SymbolUse) Retarget(name string) {
	attr := ir.Named(u.Attr, u.User.Attr(u.Attr))
	u.User.SetAttr(u.Attr, syntax.MapSymbols(attr, func(reference *ir.Attr) *ir.Attr {
		if reference == u.Reference {
			return ir.Symbol(name, reference.Strings()...)
		}
		return reference
	}))
}

// Referenced returns the symbols that op and the ops inside it refer to, each once.
func (s *Symbols) Referenced(op *ir.Op) []*ir.Op {
	var found ir.Set[*ir.Op]
	for _, use := range SymbolUses(op) {
		if symbol := s.Lookup(use.Reference.Str()); symbol != nil {
			found.Add(symbol)
		}
	}
	return found.Items()
}

// Reachable returns the symbols that the roots refer to, directly or through others, nearest first.
func (s *Symbols) Reachable(roots ...*ir.Op) []*ir.Op {
	var found ir.Set[*ir.Op]
	for _, root := range roots {
		found.AddAll(s.Referenced(root)...)
	}
	for i := 0; i < found.Len(); i++ {
		found.AddAll(s.Referenced(found.Items()[i])...)
	}
	return found.Items()
}

// UsesByName returns the references in the module, under the name that each starts with.
func (s *Symbols) UsesByName() map[string][]SymbolUse {
	uses := map[string][]SymbolUse{}
	for _, use := range SymbolUses(s.module) {
		uses[use.Reference.Str()] = append(uses[use.Reference.Str()], use)
	}
	return uses
}
