// Package dialect says what a dialect consists of. Each folder below it has one, and core/catalog lists them.
package dialect

import (
	"github.com/passlens/passlens/core/opspec"
	"github.com/passlens/passlens/core/syntax"
)

// Dialect is the specs of some ops, and the text of the types and attributes that go with them.
type Dialect struct {
	Specs opspec.Dialect
	// Syntax has the name of the specs, unless it gives its own.
	Syntax syntax.Dialect
}

// Install makes the parser, the verifier and all else know some dialects. It is for start-up.
func Install(dialects ...Dialect) {
	for _, d := range dialects {
		if d.Syntax.Name == "" {
			d.Syntax.Name = d.Specs.Name
		}
		syntax.Define(&d.Syntax)
	}
	// The default of an attribute may be of another dialect than its op.
	for _, d := range dialects {
		if d.Specs.Name != "" {
			opspec.Define(&d.Specs, syntax.ParseAttr)
		}
	}
}
