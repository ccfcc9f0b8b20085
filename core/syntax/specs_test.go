package syntax_test

import (
	"testing"

	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
	"github.com/passlens/passlens/core/syntax"
)

func TestEveryFormatCompiles(t *testing.T) {
	for _, def := range ir.KnownOps() {
		if err := syntax.CheckFormat(opspec.OfDef(def)); err != nil {
			t.Error(err)
		}
	}
}
