// Package dialect says what a dialect consists of. Each folder below it has one, and core/catalog lists them.
package dialect

import (
	"slices"
	"sync"

	"github.com/passlens/passlens/core/opspec"
	"github.com/passlens/passlens/core/rewrite"
	"github.com/passlens/passlens/core/syntax"
)

// Dialect is the specs of some ops, and the text of the types and attributes that go with them.
type Dialect struct {
	Specs opspec.Dialect
	// Syntax has the name of the specs, unless it gives its own.
	Syntax syntax.Dialect
	// Canonical are the patterns of the canonicalize pass. Of those with equal benefit, the earlier is tried first.
	Canonical []rewrite.Pattern
}

var canonical []rewrite.Pattern

// Canonical returns the patterns of all dialects.
func Canonical() []rewrite.Pattern { return slices.Clip(canonical) }

// CanonicalIndex is Canonical, ready for the driver.
var CanonicalIndex = sync.OnceValue(func() *rewrite.Patterns { return rewrite.Index(canonical) })

// CanonicalFor returns the patterns that look only at the ops of one name.
func CanonicalFor(name string) []rewrite.Pattern {
	isForOthers := func(p rewrite.Pattern) bool { return !slices.Equal(p.Roots, []string{name}) }
	return slices.DeleteFunc(slices.Clone(canonical), isForOthers)
}

// Install makes the parser, the verifier and all else know some dialects. It is for start-up.
func Install(dialects ...Dialect) {
	for _, d := range dialects {
		if d.Syntax.Name == "" {
			d.Syntax.Name = d.Specs.Name
		}
		syntax.Define(&d.Syntax)
		canonical = append(canonical, d.Canonical...)
	}
	// The default of an attribute may be of another dialect than its op.
	for _, d := range dialects {
		if d.Specs.Name != "" {
			opspec.Define(&d.Specs, syntax.ParseAttr)
		}
	}
}
