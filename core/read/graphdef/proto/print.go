package proto

import (
	"math"
	"strconv"
	"strings"

	"google.golang.org/protobuf/encoding/protowire"
)

// Print returns the text, with a line for each field.
func (m *Message) Print() []byte {
	p := printer{indent: "  ", separator: '\n'}
	p.fields(m, 0)
	return p.out
}

// PrintShort returns the text on one line.
func (m *Message) PrintShort() string {
	p := printer{separator: ' '}
	p.fields(m, 0)
	return strings.TrimSpace(string(p.out))
}

type printer struct {
	out       []byte
	indent    string
	separator byte
}

func (p *printer) line(depth int, parts ...string) {
	for range depth {
		p.out = append(p.out, p.indent...)
	}
	for _, part := range parts {
		p.out = append(p.out, part...)
	}
	p.out = append(p.out, p.separator)
}

func (p *printer) fields(m *Message, depth int) {
	for _, e := range m.entries() {
		switch {
		case e.kind == messageKind:
			p.line(depth, e.name, " {")
			p.fields(e.message, depth+1)
			p.line(depth, "}")
		case e.kind == bytesKind:
			p.line(depth, e.name, ": ", quote(e.load()))
		case e.repeated:
			for bits := range (&Message{repeated: []entry{e}}).Ints(e.name) {
				p.line(depth, e.name, ": ", spell(e.field, uint64(bits)))
			}
		default:
			p.line(depth, e.name, ": ", spell(e.field, e.bits))
		}
	}
}

func spell(f *field, bits uint64) string {
	switch f.kind {
	case boolKind:
		return strconv.FormatBool(bits != 0)
	case floatKind:
		return spellFloat(float64(math.Float32frombits(uint32(bits))), 32)
	case doubleKind:
		return spellFloat(math.Float64frombits(bits), 64)
	case uintKind, fixed32Kind:
		return strconv.FormatUint(bits, 10)
	case enumKind:
		if known := f.of.numbered(protowire.Number(bits)); known != nil {
			return known.name
		}
	}
	return strconv.FormatInt(int64(bits), 10)
}

func spellFloat(value float64, bits int) string {
	return strings.ToLower(strings.TrimPrefix(strconv.FormatFloat(value, 'g', -1, bits), "+"))
}

func quote(text string) string {
	const letters, specials = `nrt\'"`, "\n\r\t\\'\""
	out := append(make([]byte, 0, len(text)+2), '"')
	for _, c := range []byte(text) {
		switch at := strings.IndexByte(specials, c); {
		case at >= 0:
			out = append(out, '\\', letters[at])
		case c < ' ' || c > '~':
			out = append(out, '\\', '0'+c>>6, '0'+c>>3&7, '0'+c&7)
		default:
			out = append(out, c)
		}
	}
	return string(append(out, '"'))
}
