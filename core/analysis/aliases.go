package analysis

import (
	"slices"
	"strings"

	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
)

// Aliases sorts values into classes that may refer to the same memory. Two arguments of a function count as different
// memory, as do two allocations and two globals.
type Aliases struct {
	// parents has each value that refers to memory. The root of a class is its own parent.
	parents map[*ir.Value]*ir.Value
	globals map[string]*ir.Value
}

// IsAddress reports whether the values of a type refer to memory: a memref, a pointer, or a struct that holds one.
func IsAddress(t *ir.Type) bool {
	return t.IsMemRef() || isPointer(t) || t.Kind() == ir.DialectKind && slices.ContainsFunc(t.Params(), isPointer)
}

func isPointer(t *ir.Type) bool { return strings.HasSuffix(t.Name(), ".ptr") }

// AliasesIn finds those of all values under an op.
func AliasesIn(root *ir.Op) *Aliases {
	a := &Aliases{parents: map[*ir.Value]*ir.Value{}, globals: map[string]*ir.Value{}}
	for op := range root.Walk() {
		switch {
		case op.Has(ir.IsolatedFromAbove):
		case len(op.Successors()) > 0:
			a.followBranch(op, opspec.Of(op).Passes)
		case len(op.Regions()) > 0:
			a.followRegions(op)
		default:
			a.followResults(op)
		}
	}
	return a
}

// Of returns the value that stands for the class of another, or nil if that refers to no memory.
func (a *Aliases) Of(v *ir.Value) *ir.Value {
	if a.parents[v] == nil {
		if !IsAddress(v.Type()) {
			return nil
		}
		return v
	}
	for a.parents[v] != v {
		a.parents[v] = a.parents[a.parents[v]]
		v = a.parents[v]
	}
	return v
}

// join keeps the root of the source, so that a class is named for where its memory comes from.
func (a *Aliases) join(source, derived *ir.Value) {
	root, other := a.Of(source), a.Of(derived)
	if root == nil {
		return
	}
	if other == nil {
		other = derived
	}
	a.parents[root], a.parents[other] = root, root
}

func (a *Aliases) followResults(op *ir.Op) {
	if op.NumResults() == 0 {
		return
	}
	if symbol := symbolOf(op); symbol != "" && op.NumOperands() == 0 && op.Has(ir.Pure) {
		if a.globals[symbol] == nil {
			a.globals[symbol] = op.Result(0)
		}
		a.join(a.globals[symbol], op.Result(0))
	}
	for _, result := range op.Results() {
		for i, operand := range op.Operands() {
			if a.Of(operand) != nil && derives(op, i, result) {
				a.join(operand, result)
			}
		}
	}
}

// derives reports whether a result may refer to the memory that an operand does.
func derives(op *ir.Op, operand int, result *ir.Value) bool {
	from := op.Operand(operand).Type()
	switch {
	case op.Has(ir.View):
		return operand == 0 && (IsAddress(result.Type()) || op.NumResults() == 1)
	case IsAddress(result.Type()):
		return opspec.EffectsOf(op)&opspec.Allocates == 0
	}
	// A pointer is aligned as an integer.
	return op.Has(ir.Pure) && result.Type() == ir.I64 && (isPointer(from) || from == ir.I64)
}

func symbolOf(op *ir.Op) string {
	for _, attr := range op.Attrs() {
		if attr.Value.Kind() == ir.SymbolAttr {
			return attr.Value.Str()
		}
	}
	return ""
}

func (a *Aliases) followBranch(op *ir.Op, passes *opspec.Passing) {
	for i, successor := range op.Successors() {
		passed := op.Operands()
		if passes != nil {
			start, end := passes.Range(op, i)
			passed = passed[min(start, len(passed)):min(end, len(passed))]
		}
		a.joinInOrder(passed, successor.Args())
	}
}

// followRegions joins what goes into the regions of an op, what they yield, and its results.
func (a *Aliases) followRegions(op *ir.Op) {
	for _, region := range op.Regions() {
		if region.Entry() == nil {
			continue
		}
		a.joinInOrder(op.Operands(), region.Entry().Args())
		a.joinInOrder(region.Entry().Args(), op.Results())
		for _, block := range region.Blocks() {
			if last := block.Last(); last != nil && len(last.Successors()) == 0 {
				a.joinInOrder(last.Operands(), op.Results())
			}
		}
	}
}

// joinInOrder pairs the addresses of two lists, if each has as many.
func (a *Aliases) joinInOrder(sources, derived []*ir.Value) {
	isOther := func(v *ir.Value) bool { return !IsAddress(v.Type()) }
	sources, derived = slices.DeleteFunc(slices.Clone(sources), isOther), slices.DeleteFunc(slices.Clone(derived), isOther)
	for i := 0; len(sources) == len(derived) && i < len(sources); i++ {
		a.join(sources[i], derived[i])
	}
}
