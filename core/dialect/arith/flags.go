package arith

import (
	"slices"
	"strings"

	"github.com/passlens/passlens/core/ir"
)

const (
	overflowAttr = "overflowFlags"
	fastMathAttr = "fastmath"
)

// flagsIn returns the words of an attribute such as #arith.overflow<nsw, nuw>.
func flagsIn(flags *ir.Attr) []string {
	_, list, _ := strings.Cut(flags.Str(), "<")
	return strings.FieldsFunc(list, func(r rune) bool { return strings.ContainsRune(", >", r) })
}

func hasFlag(flags *ir.Attr, word string) bool { return slices.Contains(flagsIn(flags), word) }

// sharedOverflow returns the promises about overflow that both ops make.
func sharedOverflow(a, b *ir.Op) ir.NamedAttr {
	lacking := func(word string) bool { return word == "none" || !hasFlag(b.Attr(overflowAttr), word) }
	shared := slices.DeleteFunc(flagsIn(a.Attr(overflowAttr)), lacking)
	if len(shared) == 0 {
		return ir.Named(overflowAttr, nil)
	}
	return ir.Named(overflowAttr, ir.Opaque("#arith.overflow<"+strings.Join(shared, ", ")+">", nil))
}
