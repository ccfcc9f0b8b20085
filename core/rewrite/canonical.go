package rewrite

import "sync"

var canonical []Pattern

// RegisterCanonical adds patterns to those of the canonicalize pass. Call it from an init function in
// core/passes/canonical: dialects are below this package, and cannot import it.
func RegisterCanonical(patterns ...Pattern) { canonical = append(canonical, patterns...) }

// Canonical returns every registered pattern.
var Canonical = sync.OnceValue(func() *Patterns { return Index(canonical) })
