package bufferize

import (
	"github.com/passlens/passlens/core/dialect/memref"
	"github.com/passlens/passlens/core/ir"
)

// typeMemo has the types of the buffers that tensors will get. A nil entry is being worked out.
type typeMemo struct {
	known map[*ir.Value]*ir.Type
	// learnt lists the entries in their order, so that those which rest on a wrong guess can be forgotten.
	learnt []*ir.Value
}

// typeOf returns the type of the buffer that a tensor has or will have, and that of any other value. It is nil only
// while [rewriter.meet] is on a cycle.
func (r *rewriter) typeOf(v *ir.Value) *ir.Type {
	switch {
	case !isTensor(v):
		return v.Type()
	case v.Def().Is(toTensor):
		return v.Def().Operand(0).Type()
	}
	t, isKnown := r.types.known[v]
	if isKnown {
		return t
	}
	if t = r.inferType(v); t != nil {
		r.types.known[v], r.types.learnt = t, append(r.types.learnt, v)
	}
	return t
}

func (r *rewriter) inferType(v *ir.Value) *ir.Type {
	switch m := r.modelOf(ownerOf(v)); {
	case m == nil:
	case m.bufferType != nil:
		return m.bufferType(r, v)
	case m.view != nil:
		if source := r.typeOf(v.Def().Operand(0)); source != nil {
			return m.view(v.Def(), source)
		}
		return nil
	default:
		if sources := r.sourcesOf(v); len(sources) > 0 && sources[0].whole {
			return r.typeOf(sources[0].use.Value())
		}
	}
	return withLayout(v.Type(), r.String("unknown-type-conversion"))
}

func withLayout(tensor *ir.Type, choice string) *ir.Type {
	if choice == plainLayout {
		return memref.Plain(tensor, nil)
	}
	return memref.AnyLayout(tensor, nil)
}

func plainType(_ *rewriter, v *ir.Value) *ir.Type { return memref.Plain(v.Type(), nil) }

// meet returns the type of a buffer that may be that of any of some values: theirs if they agree, and else one that
// allows any layout. The values may depend on v, for which the first type found is the guess.
func (r *rewriter) meet(v *ir.Value, values ...*ir.Value) (met *ir.Type) {
	memo := r.types
	guessedFrom := len(memo.learnt)
	memo.known[v] = nil
	defer delete(memo.known, v)
	for _, each := range values {
		switch t := r.typeOf(each); {
		case met == nil:
			met, memo.known[v], guessedFrom = t, t, len(memo.learnt)
		case t != nil && t != met:
			if v.IsArg() {
				memo.forget(guessedFrom)
			}
			return memref.AnyLayout(v.Type(), met.MemorySpace())
		}
	}
	return met
}

func (memo *typeMemo) forget(from int) {
	for _, v := range memo.learnt[from:] {
		delete(memo.known, v)
	}
	memo.learnt = memo.learnt[:from]
}

// typeOfSources is the bufferType of a value that may be the buffer of any of its sources.
func typeOfSources(r *rewriter, v *ir.Value) *ir.Type {
	sources := r.sourcesOf(v)
	if len(sources) == 0 {
		return memref.AnyLayout(v.Type(), nil)
	}
	return r.meet(v, ir.Map(sources, func(source alias) *ir.Value { return source.use.Value() })...)
}
