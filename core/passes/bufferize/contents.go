package bufferize

import (
	"slices"

	"github.com/passlens/passlens/core/ir"
)

// walk says how to go back from a tensor through the operands whose buffers it shares.
type walk struct {
	until func(v *ir.Value) bool
	// follows may be nil, to follow all.
	follows func(step alias) bool
}

// back returns the values at which a walk stops since they are what it looks for, and those where it cannot go on.
func (a *analysis) back(from *ir.Value, w walk) (found, ends []*ir.Value) {
	var seen ir.Set[*ir.Value]
	seen.Add(from)
	for i := 0; i < seen.Len(); i++ {
		v := seen.Items()[i]
		if w.until(v) {
			found = append(found, v)
			continue
		}
		var sources []alias
		if a.modelOf(ownerOf(v)) != nil {
			sources = a.sourcesOf(v)
		}
		isEnd := len(sources) == 0
		for _, step := range sources {
			if w.follows == nil || w.follows(step) {
				seen.Add(step.use.Value())
			} else {
				isEnd = true
			}
		}
		if isEnd {
			ends = append(ends, v)
		}
	}
	return found, ends
}

// definitionsOf returns the values that gave a tensor its contents. There are none if those are undefined.
func (a *analysis) definitionsOf(v *ir.Value) []*ir.Value {
	definitions, isKnown := a.definitions[v]
	if isKnown {
		return definitions
	}
	switch sources := a.sourcesOf(v); {
	case a.isFreshlyWritten(v):
		definitions = ir.Values(v)
	case len(sources) == 1:
		definitions = a.definitionsOf(sources[0].use.Value())
	default:
		definitions, _ = a.back(v, walk{until: a.isFreshlyWritten})
	}
	a.definitions[v] = definitions
	return definitions
}

// isFreshlyWritten reports whether a tensor gets new contents where it is defined, and is not only handed on.
func (a *analysis) isFreshlyWritten(v *ir.Value) bool {
	op := v.Def()
	if v.IsArg() || a.modelOf(op) == nil {
		return true
	}
	if a.modelOf(op).undefined {
		return len(tensorUses(op)) > 0
	}
	sources := a.sourcesOf(v)
	isInside := func(inner *ir.Value) bool { return op.Contains(ownerOf(inner)) }
	staysInside := func(step alias) bool { return isInside(step.use.Value()) }
	return len(sources) == 0 || slices.ContainsFunc(sources, func(source alias) bool {
		if a.accessOf(source.use)&writes != 0 || !staysInside(source) {
			return a.accessOf(source.use)&writes != 0
		}
		found, _ := a.back(source.use.Value(), walk{a.isFreshlyWritten, staysInside})
		return len(found) > 0
	})
}

// isRead reports whether some op reads the contents of a tensor, perhaps through a view.
func (a *analysis) isRead(v *ir.Value) bool {
	if isRead, isKnown := a.readValues[v]; isKnown {
		return isRead
	}
	var seen ir.Set[*ir.Value]
	seen.Add(v)
	isRead := false
	for i := 0; i < seen.Len() && !isRead; i++ {
		isRead = a.readValues[seen.Items()[i]] || seen.Items()[i].AnyUse(func(use ir.Use) bool {
			does := a.accessOf(use)
			if does == 0 {
				for _, view := range a.aliasesOf(use) {
					seen.Add(view.value)
				}
			}
			return does&reads != 0
		})
	}
	a.readValues[v] = isRead
	return isRead
}

// needsContents reports whether an op reads an operand, or hands it on unchanged to one that does.
func (a *analysis) needsContents(use ir.Use) bool {
	if does := a.accessOf(use); does != 0 {
		return does&reads != 0
	}
	return slices.ContainsFunc(a.aliasesOf(use), func(view alias) bool { return a.isRead(view.value) })
}
