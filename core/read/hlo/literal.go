package hlo

import (
	"errors"
	"math"
	"strconv"
	"strings"

	"github.com/passlens/passlens/core/dialect/hlo"
	"github.com/passlens/passlens/core/ir"
)

// literal reads the value of a constant. That of a tuple is an array. One without known elements keeps its text.
func (s *scanner) literal(t *ir.Type) *ir.Attr {
	if t.IsTensor() {
		t = ir.Tensor(t.Elem(), t.Shape()...)
	}
	switch {
	case s.accept(hlo.Elided):
		return ir.Opaque(hlo.Elided, t)
	case t.Kind() == ir.TupleKind:
		return s.tupleLiteral(t.Params())
	case !t.IsTensor() || !t.IsStatic() || !t.Elem().HasValues():
		return ir.Opaque(strings.Clone(s.stretch("a literal")), t)
	}
	return ir.DenseRaw(t, string(s.elements(nil, t.Elem(), t.Shape())))
}

func (s *scanner) tupleLiteral(types []*ir.Type) *ir.Attr {
	start := s.start()
	var parts []*ir.Attr
	s.list("(", ")", func() {
		if len(parts) == len(types) {
			s.failAt(start, "this tuple has more than the %d parts of its shape", len(types))
		}
		if !s.sees("(") && s.seesShape() {
			s.shape()
		}
		parts = append(parts, s.literal(types[len(parts)]))
	})
	if len(parts) < len(types) {
		s.failAt(start, "this tuple has %d parts, but its shape has %d", len(parts), len(types))
	}
	return ir.Array(parts...)
}

func (s *scanner) elements(raw []byte, elem *ir.Type, shape []int64) []byte {
	if len(shape) == 0 && elem.Kind() == ir.ComplexKind {
		s.expect("(")
		raw = s.number(raw, elem.Part())
		s.expect(",")
		raw = s.number(raw, elem.Part())
		s.expect(")")
		return raw
	}
	if len(shape) == 0 {
		return s.number(raw, elem)
	}
	start, count := s.start(), int64(0)
	s.list("{", "}", func() {
		raw = s.elements(raw, elem, shape[1:])
		count++
	})
	if count != shape[0] {
		s.failAt(start, "this list has %d items, but its dimension has %d", count, shape[0])
	}
	return raw
}

func (s *scanner) number(raw []byte, elem *ir.Type) []byte {
	start := s.start()
	word := s.word()
	bits, err := numberBits(word, elem)
	if err != nil {
		s.at = start
		s.expected("a number of type " + elementNames[elem])
	}
	if strings.HasSuffix(word, "nan") && s.touches("(") {
		s.stretch("a payload") // no computation can tell one NaN from another
	}
	return ir.AppendElement(raw, elem, bits)
}

func numberBits(word string, elem *ir.Type) (uint64, error) {
	switch {
	case elem == ir.I1 && word == "true":
		return 1, nil
	case elem == ir.I1 && word == "false":
		return 0, nil
	case elem.IsFloat() && word == "-nan":
		return elem.FloatToBits(math.NaN()) | 1<<(elem.Width()-1), nil
	case elem.IsFloat():
		value, err := strconv.ParseFloat(word, max(32, elem.Width()))
		if errors.Is(err, strconv.ErrRange) {
			err = nil
		}
		return elem.FloatToBits(value), err
	case elem.IsUnsigned() || elem == ir.I1:
		return strconv.ParseUint(word, 10, elem.Width())
	}
	value, err := strconv.ParseInt(word, 10, elem.Width())
	return uint64(value), err
}

// appendLiteral elides one of more elements than most, if that is positive.
func appendLiteral(text []byte, value *ir.Attr, most int) []byte {
	switch {
	case value.Kind() == ir.ArrayAttr:
		text = append(text, '(')
		for i, part := range value.Elems() {
			text = appendLiteral(appendSeparator(text, i), part, most)
		}
		return append(text, ')')
	case value.Kind() != ir.DenseAttr:
		return append(text, verbatim(value)...)
	case most > 0 && value.Len() > most:
		return append(text, hlo.Elided...)
	}
	return appendElements(text, value, value.Type().Shape(), 0)
}

// appendElements writes the part of a literal that has some last dimensions, and is the nth such part.
func appendElements(text []byte, value *ir.Attr, shape []int64, nth int) []byte {
	if len(shape) == 0 && value.Type().Elem().Kind() == ir.ComplexKind {
		text = appendNumber(append(text, '('), value, 2*nth)
		return append(appendNumber(append(text, ", "...), value, 2*nth+1), ')')
	}
	if len(shape) == 0 {
		return appendNumber(text, value, nth)
	}
	text = append(text, '{')
	for i := range int(shape[0]) {
		text = appendElements(appendSeparator(text, i), value, shape[1:], nth*int(shape[0])+i)
	}
	return append(text, '}')
}

func appendNumber(text []byte, value *ir.Attr, i int) []byte {
	elem := value.Type().Elem().Part()
	switch {
	case elem == ir.I1:
		return strconv.AppendBool(text, value.IntAt(i) != 0)
	case elem.IsUnsigned():
		return strconv.AppendUint(text, uint64(value.IntAt(i)), 10)
	case !elem.IsFloat():
		return strconv.AppendInt(text, value.IntAt(i), 10)
	}
	spelt := strconv.FormatFloat(value.FloatAt(i), 'g', -1, max(32, elem.Width()))
	return append(text, strings.ToLower(strings.TrimPrefix(spelt, "+"))...)
}
