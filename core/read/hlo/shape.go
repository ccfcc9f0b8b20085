package hlo

import (
	"math"
	"strconv"
	"strings"

	"github.com/passlens/passlens/core/dialect/hlo"
	"github.com/passlens/passlens/core/ir"
)

// smallFloats are MLIR's names. HLO has them in lower case.
const smallFloats = "f8E5M2 f8E4M3 f8E3M4 f8E4M3FN f8E5M2FNUZ f8E4M3FNUZ f8E4M3B11FNUZ f8E8M0FNU " +
	"f6E2M3FN f6E3M2FN f4E2M1FN"

var elements, elementNames = listElements()

func listElements() (map[string]*ir.Type, map[*ir.Type]string) {
	elements := map[string]*ir.Type{
		"pred": ir.I1, "s1": ir.SignedType(1), "u1": ir.UnsignedType(1),
		"c64": ir.ComplexType(ir.F32), "c128": ir.ComplexType(ir.F64),
	}
	for width := 2; width <= 64; width *= 2 {
		elements["s"+strconv.Itoa(width)] = ir.IntType(width)
		elements["u"+strconv.Itoa(width)] = ir.UnsignedType(width)
	}
	for name := range strings.FieldsSeq("f16 bf16 f32 f64 " + smallFloats) {
		elements[strings.ToLower(name)] = ir.FloatType(name)
	}
	names := map[*ir.Type]string{}
	for name, t := range elements {
		names[t] = name
	}
	return elements, names
}

// seesShape reports whether a shape comes next, and not a name.
func (s *scanner) seesShape() bool {
	start := s.start()
	word := s.word()
	found := s.touches("[") || s.touches("(") && (word == "" || word == "b")
	s.at = start
	return found
}

// shape reads f32[2,3]{1,0}, or a tuple of shapes.
func (s *scanner) shape() *ir.Type {
	if s.sees("(") {
		var parts []*ir.Type
		s.list("(", ")", func() { parts = append(parts, s.shape()) })
		return ir.Tuple(parts...)
	}
	start := s.start()
	if !s.seesShape() {
		s.expected("a shape such as f32[2,3]")
	}
	name := s.word()
	if name == "token" || name == "opaque" || name == "b" {
		s.at = start
		return hlo.OtherType(s.stretch("a shape"))
	}
	elem := elements[name]
	if elem == nil {
		s.failAt(start, "HLO has no element type '%.40s' that Passlens knows", name)
	}
	sizes, bounds := s.dimensions()
	if !s.touches("{") {
		return hlo.Array(elem, sizes, bounds, "")
	}
	start = s.at
	t := hlo.Array(elem, sizes, bounds, strings.Clone(s.stretch("a layout")))
	if _, err := hlo.LayoutOf(t); err != nil {
		s.failAt(start, "%v", err)
	}
	return t
}

// dimensions also returns their text, if one of them has a bound.
func (s *scanner) dimensions() (sizes []int64, bounds string) {
	start, isBounded, elements := s.at, false, 1.0
	s.list("[", "]", func() {
		size := ir.Dynamic
		switch {
		case s.accept("?"):
		case s.accept("<="):
			isBounded = true
			s.count("a bound")
		default:
			size = s.count("the size of a dimension")
		}
		sizes, elements = append(sizes, size), elements*float64(max(size, 1))
	})
	if elements > math.MaxInt64/64 {
		s.failAt(start, "this shape has too many elements to count")
	}
	if isBounded {
		bounds = strings.Clone(s.text[start:s.at])
	}
	return sizes, bounds
}

func appendShape(text []byte, t *ir.Type) []byte { return appendShapeWith(text, t, true) }

func appendShapeWith(text []byte, t *ir.Type, withLayout bool) []byte {
	if t.Kind() == ir.TupleKind {
		text = append(text, '(')
		for i, part := range t.Params() {
			text = appendShapeWith(appendSeparator(text, i), part, withLayout)
		}
		return append(text, ')')
	}
	if !t.IsTensor() || !t.HasRank() || elementNames[t.Elem()] == "" {
		return append(text, hlo.OtherText(t)...)
	}
	dimensions, layout := hlo.Spell(t)
	text = append(append(text, elementNames[t.Elem()]...), dimensions...)
	if withLayout {
		text = append(text, layout...)
	}
	return text
}

// appendSeparator writes the comma before each item of a list but the first.
func appendSeparator(text []byte, i int) []byte {
	if i > 0 {
		return append(text, ", "...)
	}
	return text
}
