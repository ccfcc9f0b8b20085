package rewrite

import (
	"slices"
	"sync"
)

var canonical []Pattern

// RegisterCanonical adds patterns to those of the canonicalize pass. Call it from an init function in
// core/passes: dialects are below this package, and cannot import it.
func RegisterCanonical(patterns ...Pattern) { canonical = append(canonical, patterns...) }

// Canonical returns every registered pattern.
var Canonical = sync.OnceValue(func() *Patterns { return Index(canonical) })

// CanonicalFor returns the registered patterns that look only at the ops of these names, or with no names, all.
func CanonicalFor(names ...string) []Pattern {
	return slices.DeleteFunc(slices.Clone(canonical), func(p Pattern) bool { return len(names) > 0 && !slices.Equal(p.Roots, names) })
}
