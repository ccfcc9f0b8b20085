package proto

import (
	"errors"
	"math"
	"strconv"
	"strings"

	"github.com/passlens/passlens/core/internal/spelling"
	"github.com/passlens/passlens/core/ir"
)

type parser struct {
	scanner
	depth, values int
}

// Parse reads a message of a type from its text.
func Parse(name, text string) *Message {
	p, m := &parser{scanner: scanner{text: &text}}, New(name)
	m.text = p.text
	p.fields(m, 0)
	if p.rest() != "" {
		p.expected("the name of a field")
	}
	return m
}

// fields reads those of a message, up to its closing mark.
func (p *parser) fields(m *Message, closing byte) {
	// Numbers of one field that follow each other are packed.
	var run *field
	var packed []byte
	endRun := func() {
		if run != nil {
			m.put(entry{field: run, bytes: string(packed)})
		}
		run, packed = nil, packed[:0]
	}
	for p.peek() != closing {
		f := p.fieldName(m.schema)
		if f != run {
			endRun()
		}
		p.list(f, func() {
			if !f.repeated || !f.kind.isNumber() {
				p.value(m, f)
				return
			}
			run, packed = f, appendNumber(packed, f.kind.wireType(), p.number(f))
		})
		if !p.accept(',') {
			p.accept(';')
		}
	}
	endRun()
}

func (p *parser) fieldName(s *schema) *field {
	name := p.word("a field of " + s.name)
	f := s.named(name)
	if f == nil {
		p.failf(p.at-len(name), "a %s has no field %q%s", s.name, name, s.suggest(name))
	}
	if !p.accept(':') && f.kind != messageKind && f.kind != skippedKind {
		p.expected("':'")
	}
	return f
}

func (s *schema) suggest(wrong string) string {
	return spelling.Suggest(wrong, ir.Map(s.fields, func(f *field) string { return f.name }))
}

// list reads one value, or those of a repeated field in brackets.
func (p *parser) list(f *field, value func()) {
	if !f.repeated || !p.accept('[') {
		value()
		return
	}
	for first := true; !p.accept(']'); first = false {
		if !first && !p.accept(',') {
			p.expected("',' or ']'")
		}
		value()
	}
}

func (p *parser) value(m *Message, f *field) {
	p.values++
	if p.values > maxValues {
		p.failf(p.at, "the file has more than %d fields, which is the limit", maxValues)
	}
	switch f.kind {
	case messageKind:
		closing := p.open()
		p.fields(m.enter(f, int64(p.at-1)), closing)
		p.close()
	case skippedKind:
		p.skipMessage()
	case bytesKind:
		m.put(entry{field: f, bytes: p.quoted()})
	default:
		m.put(entry{field: f, bits: p.number(f)})
	}
}

// open reads the start of a message, and returns the mark that will end it.
func (p *parser) open() (closing byte) {
	if p.depth == maxDepth {
		p.failf(p.at, "messages are nested more than %d deep, which is the limit", maxDepth)
	}
	p.depth++
	if p.accept('<') {
		return '>'
	}
	if !p.accept('{') {
		p.expected("'{'")
	}
	return '}'
}

func (p *parser) close() {
	p.at++
	p.depth--
}

func (p *parser) skipMessage() {
	closing := p.open()
	for c := p.peek(); c != closing; c = p.peek() {
		switch {
		case c == 0 || c == '}' || c == '>':
			p.expected(strconv.QuoteRune(rune(closing)))
		case c == '{' || c == '<':
			p.skipMessage()
		case isQuote(c):
			p.quoted()
		default:
			p.at++
		}
	}
	p.close()
}

// number returns the bits that the wire would have.
func (p *parser) number(f *field) uint64 {
	p.peek()
	start, word := p.at, ""
	if p.accept('-') {
		word = "-"
	}
	word += p.word("a value for " + f.name)
	bits, err := parseNumber(f, word)
	if err != nil && f.kind == enumKind {
		p.failf(start, "there is no %s %q%s", f.of.name[1:], word, f.of.suggest(word))
	}
	if err != nil {
		p.failf(start, "%q is no value for %s", word, f.name)
	}
	return bits
}

func parseNumber(f *field, word string) (uint64, error) {
	switch f.kind {
	case floatKind:
		value, err := parseFloat(word, 32)
		return uint64(math.Float32bits(float32(value))), err
	case doubleKind:
		value, err := parseFloat(word, 64)
		return math.Float64bits(value), err
	case boolKind:
		if value, err := strconv.ParseBool(word); !value {
			return 0, err
		}
		return 1, nil
	case uintKind, fixed32Kind:
		return strconv.ParseUint(word, 0, 64)
	case enumKind:
		if known := f.of.named(word); known != nil {
			return uint64(known.number), nil
		}
	}
	value, err := strconv.ParseInt(word, 0, 64)
	return uint64(value), err
}

func parseFloat(word string, bits int) (float64, error) {
	const quietNaN = 0x7FF8 << 48
	word = strings.ToLower(word)
	if !strings.HasSuffix(word, "inf") {
		word = strings.TrimSuffix(word, "f")
	}
	if strings.TrimPrefix(word, "-") == "nan" {
		return math.Float64frombits(quietNaN), nil
	}
	value, err := strconv.ParseFloat(word, bits)
	if errors.Is(err, strconv.ErrRange) {
		return value, nil // it is an infinity
	}
	return value, err
}
