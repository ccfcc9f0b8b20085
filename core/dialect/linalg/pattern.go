package linalg

import (
	"strings"
	"unicode"

	"github.com/passlens/passlens/core/affine"
	"github.com/passlens/passlens/core/ir"
)

// pattern spells the indexing maps of a named op: a letter for each loop, a colon, and the letters that index each
// operand, or "-" for none. In "mnk: mk kn mn" a loop that the output lacks is a reduction.
//
// D, H and W slide a window: they stand for d, h and w times a stride, plus z, y and x times a dilation.
type pattern string

var windowLoops = map[rune]rune{'D': 'z', 'H': 'y', 'W': 'x'}

func (p pattern) maps(attrs ir.Attrs, _ []*ir.Type) (maps []affine.Map) {
	loops, operands, _ := strings.Cut(string(p), ":")
	counter := func(letter rune) *affine.Expr { return affine.Dim(strings.IndexRune(loops, letter)) }
	for letters := range strings.FieldsSeq(operands) {
		m, window := affine.Map{Dims: len(loops)}, 0
		for _, letter := range strings.Trim(letters, "-") {
			if unicode.IsLower(letter) {
				m.Results = append(m.Results, counter(letter))
				continue
			}
			corner := counter(unicode.ToLower(letter)).Times(factor(attrs.Get("strides"), window))
			tap := counter(windowLoops[letter]).Times(factor(attrs.Get("dilations"), window))
			m.Results = append(m.Results, corner.Plus(tap))
			window++
		}
		maps = append(maps, m)
	}
	return maps
}

func factor(list *ir.Attr, i int) *affine.Expr {
	if i >= list.Len() || !list.Type().Elem().IsInt() {
		return affine.Const(1)
	}
	return affine.Const(list.IntAt(i))
}

// withZeroPoints adds two scalar inputs.
func (p pattern) withZeroPoints() pattern {
	output := strings.LastIndex(string(p), " ")
	return p[:output] + " - -" + p[output:]
}

func (p pattern) verifyWindows(op *ir.Op) error {
	var windows int64
	for _, letter := range p {
		if unicode.IsUpper(letter) {
			windows++
		}
	}
	for _, name := range []string{"strides", "dilations"} {
		list := op.Attr(name)
		if !op.Def().IsProperty(name) || list == nil {
			continue
		}
		if t := list.Type(); list.Kind() != ir.DenseAttr || t.Elem() != ir.I64 || t.Rank() != 1 || t.Dim(0) != windows {
			return op.Errorf("needs %d elements of type i64 as '%s'", windows, name)
		}
	}
	return nil
}
