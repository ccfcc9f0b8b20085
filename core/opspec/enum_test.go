package opspec_test

import (
	"testing"

	"github.com/passlens/passlens/core/catalog"
	"github.com/passlens/passlens/core/opspec"
	"github.com/passlens/passlens/core/syntax"
)

func TestAnEnumHasItsWord(t *testing.T) {
	catalog.Install()
	for _, c := range []struct{ op, attr, value, want string }{
		{"arith.cmpi", "predicate", "2", "slt"},
		{"arith.cmpi", "predicate", "99", ""},
		{"llvm.add", "overflowFlags", "3 : i32", "nsw, nuw"},
		{"llvm.getelementptr", "noWrapFlags", "7 : i32", "inbounds|nuw"},
		{"arith.addf", "fastmath", "#arith.fastmath<ninf, nnan>", "nnan,ninf"},
		{"arith.addf", "fastmath", "#arith.fastmath<nnan, fast>", "fast"},
		{"vector.reduction", "kind", "#vector.kind<maxf>", "maxf"},
		{"index.cmp", "pred", "#index<cmp_predicate ule>", "ule"},
		{"memref.alloc", "alignment", "64", ""},
		{"other.op", "predicate", "2", ""},
	} {
		value, err := syntax.ParseAttr(c.value)
		if got := opspec.EnumWord(c.op, c.attr, value); err != nil || got != c.want {
			t.Errorf("%s of %s: got %q and %v, want %q", c.value, c.op, got, err, c.want)
		}
	}
}

func TestAFormatWaitsForItsDirectives(t *testing.T) {
	const table = "heading\nwaits.op\t\t\t\t\t\t\t\t\t\t\tcustom<Missing>() attr-dict\n"
	opspec.Define(&opspec.Dialect{Name: "waits", Table: table}, syntax.ParseAttr)
	if format := opspec.Find("waits.op").Format; format != "" {
		t.Errorf("got the format %q", format)
	}
}
