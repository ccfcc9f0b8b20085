package bufferize

import (
	"maps"
	"slices"

	"github.com/passlens/passlens/core/ir"
)

// access is what an op does to the buffer of one operand. With neither bit, it may still hand the buffer on.
type access uint8

const (
	reads access = 1 << iota
	writes
)

// alias says that a value lies in the buffer of an operand, if that stays in place.
type alias struct {
	use   ir.Use
	value *ir.Value
	// whole says that it is all of that buffer, and sure that it cannot be another one.
	whole, sure bool
}

// model is what the pass knows of the ops of one name. Any function may be nil.
type model struct {
	access func(a *analysis, use ir.Use) access
	// aliases returns the values that share the buffer of an operand.
	aliases func(a *analysis, use ir.Use) []alias
	// sources is the reverse, for a value that does not come from the op's own operands.
	sources func(a *analysis, v *ir.Value) []alias
	// undefined marks an op whose result has no contents yet, unless it has a tensor to copy them from.
	undefined bool
	// pinned marks an op whose operands must stay in place.
	pinned bool
	// readOnly says why a value of the op must not be overwritten, or returns "".
	readOnly func(v *ir.Value) string
	// check finds what the analysis has left that the op cannot do with.
	check func(a *analysis, op *ir.Op) error
	// yieldsCopies returns the operands of the op's terminators that need buffers of their own.
	yieldsCopies func(a *analysis, op *ir.Op) []ir.Use

	// view returns the type of the result's buffer, given that of the first operand.
	view func(op *ir.Op, source *ir.Type) *ir.Type
	// bufferType returns that of a result or a block argument. It may be nil in a cycle.
	bufferType func(r *rewriter, v *ir.Value) *ir.Type
	// does names the rewrite for the user.
	does    string
	rewrite func(r *rewriter, op *ir.Op) error
}

func allModels() map[string]*model {
	all := map[string]*model{}
	for _, some := range []map[string]*model{
		elementModels(), viewModels(), makerModels(), structuredModels(), bufferModels(),
		branchModels(), loopModels(), functionModels(),
	} {
		maps.Copy(all, some)
	}
	return all
}

func always(does access) func(*analysis, ir.Use) access {
	return func(*analysis, ir.Use) access { return does }
}

// becomesResult is the aliases of an op whose one result is all of the buffer of the operand of a name.
func becomesResult(name string) func(*analysis, ir.Use) []alias {
	return func(_ *analysis, use ir.Use) []alias {
		if !isInput(use, name) || use.Op.NumResults() == 0 {
			return nil
		}
		return []alias{{use, use.Op.Result(0), true, true}}
	}
}

func isInput(use ir.Use, name string) bool {
	start, end := use.Op.InputRange(name)
	return start <= use.Index && use.Index < end
}

// accessOf assumes the worst of an op that has no model.
func (a *analysis) accessOf(use ir.Use) access {
	switch m := a.modelOf(use.Op); {
	case m == nil:
		return reads | writes
	case m.access == nil:
		return 0
	default:
		return m.access(a, use)
	}
}

func (a *analysis) aliasesOf(use ir.Use) []alias {
	switch m := a.modelOf(use.Op); {
	case m == nil:
		return anyAlias(use)
	case m.aliases == nil:
		return nil
	default:
		return m.aliases(a, use)
	}
}

// anyAlias lets each tensor that an op gives, also to its regions, lie in the buffer of an operand.
func anyAlias(use ir.Use) (aliases []alias) {
	values := slices.Clone(use.Op.Results())
	for _, region := range use.Op.Regions() {
		if region.Entry() != nil {
			values = append(values, region.Entry().Args()...)
		}
	}
	for _, v := range values {
		if isTensor(v) {
			aliases = append(aliases, alias{use: use, value: v})
		}
	}
	return aliases
}

// sourcesOf returns the operands in whose buffers a value may lie.
func (a *analysis) sourcesOf(v *ir.Value) (sources []alias) {
	owner := ownerOf(v)
	if m := a.modelOf(owner); m != nil && m.sources != nil {
		return m.sources(a, v)
	}
	for _, use := range tensorUses(owner) {
		for _, each := range a.aliasesOf(use) {
			if each.value == v {
				sources = append(sources, each)
			}
		}
	}
	return sources
}
