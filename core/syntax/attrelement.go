package syntax

import (
	"strings"

	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
)

// spellingOf is how a format writes the attributes of one kind, which is shorter than in a dictionary.
type spellingOf struct {
	parse func(*Parser) *ir.Attr
	show  func(*Printer, *ir.Attr)
	// starts is nil if only an attempt can tell.
	starts func(*Parser) bool
}

func isSet(attr *opspec.Attr) func(*ir.Op) bool {
	return func(op *ir.Op) bool {
		value := op.Attr(attr.Name)
		return value != nil && (attr.Default == "" || value.String() != attr.Default)
	}
}

func attrElement(attr *opspec.Attr, qualified bool) element {
	s := shortSpelling(attr)
	if qualified {
		s = fullSpelling
	}
	if s.starts == nil {
		s.starts = func(p *Parser) bool { return !p.At("{") && p.Foresees(func() bool { return s.parse(p) != nil }) }
	}
	return element{present: isSet(attr), Part: Part{
		Parse:  func(p *Parser, d *Draft) { d.Set(attr.Name, s.parse(p)) },
		Print:  func(p *Printer, op *ir.Op) { s.show(p, op.Attr(attr.Name)) },
		Fits:   func(op *ir.Op) bool { return op.HasAttr(attr.Name) && canSpell(attr, op.Attr(attr.Name)) },
		Shows:  []string{attr.Name},
		Starts: s.starts,
	}}
}

func canSpell(attr *opspec.Attr, value *ir.Attr) bool {
	if opening, isEnum := enumOpening(attr); isEnum {
		word := strings.TrimSuffix(strings.TrimPrefix(value.String(), opening), ">")
		return attr.Allows(value) && string(ir.AppendName(nil, word)) == word
	}
	return attr.Allows(value)
}

var fullSpelling = spellingOf{parse: (*Parser).Attr, show: func(p *Printer, value *ir.Attr) { p.Attr(value) }}

func showBare(p *Printer, value *ir.Attr) { p.Text(value.Bare()) }

func shortSpelling(attr *opspec.Attr) spellingOf {
	opening, isEnum := enumOpening(attr)
	switch {
	case attr.IsDenseArray():
		return listSpelling(attr.Number)
	case attr.Number != nil && attr.Enum != nil:
		return casesSpelling(attr)
	case attr.Number != nil:
		parse := func(p *Parser) *ir.Attr { return ir.Scalar(attr.Number, p.number(attr.Number)) }
		return spellingOf{parse: parse, show: showBare}
	case isEnum:
		return enumSpelling(opening)
	case attr.Kind[0] == '#':
		return strippedSpelling(attr.Kind)
	case attr.Kind == "string":
		return spellingOf{parse: func(p *Parser) *ir.Attr { return ir.String(p.Quoted()) }, show: showBare}
	case attr.Kind == "symbol":
		return spellingOf{(*Parser).symbolAttr, showBare, (*Parser).AtSymbol}
	case attr.Kind == "name":
		parse := func(p *Parser) *ir.Attr { return ir.String(p.SymbolName()) }
		return spellingOf{parse, func(p *Printer, value *ir.Attr) { p.Attr(ir.Symbol(value.Str())) }, (*Parser).AtSymbol}
	}
	return fullSpelling
}

// listSpelling is [1, 2] for array<i64: 1, 2>.
func listSpelling(elem *ir.Type) spellingOf {
	parse := func(p *Parser) *ir.Attr {
		var raw []byte
		p.List("[", "]", func() { raw = ir.AppendElement(raw, elem, p.number(elem)) })
		return ir.DenseArrayRaw(elem, string(raw))
	}
	show := func(p *Printer, value *ir.Attr) {
		_, elements, _ := strings.Cut(strings.TrimSuffix(value.String(), ">"), ": ")
		p.Text("[").Text(elements).Text("]")
	}
	return spellingOf{parse, show, func(p *Parser) bool { return p.At("[") }}
}

// casesSpelling is the word that an integer stands for, or the words for its bits.
func casesSpelling(attr *opspec.Attr) spellingOf {
	enum := attr.Enum
	parse := func(p *Parser) *ir.Attr { return ir.Int(attr.Number, p.Enum(enum)) }
	show := func(p *Printer, value *ir.Attr) {
		if word := attr.Word(value); enum.Separator == "" {
			p.text = ir.AppendName(p.text, word)
		} else {
			p.Text(word)
		}
	}
	return spellingOf{parse, show, func(p *Parser) bool { return p.AtEnum(enum) }}
}

// AtEnum reports whether a word of an enum comes next.
func (p *Parser) AtEnum(enum *opspec.Enum) bool {
	_, found := enum.Value(strings.Trim(p.token.text, `"`))
	return found && p.token.kind != endToken
}

// Enum reads a word of an enum, or several if they are bits, and returns their value.
func (p *Parser) Enum(enum *opspec.Enum) (value int64) {
	separator := strings.TrimSpace(enum.Separator)
	for more := true; more; more = separator != "" && p.Accept(separator) {
		if !p.AtEnum(enum) {
			p.expected("one of " + strings.Join(enum.Words(), ", "))
		}
		bits, _ := enum.Value(p.name())
		value |= bits
	}
	return value
}

// enumAttr reads the <a, b> of a dialect's enum, and spells it as MLIR does. A word of another version keeps its text.
func (p *Parser) enumAttr(name string, enum *opspec.Enum) *ir.Attr {
	var value int64
	isKnown := p.attempt(func() bool {
		p.Expect("<")
		value = p.Enum(enum)
		return p.Accept(">")
	})
	if !isKnown {
		return ir.Opaque(name+p.Bracketed(), nil)
	}
	return ir.Opaque(name+"<"+enum.Spell(value)+">", nil)
}

// enumOpening returns `#dialect<kind ` for an attribute of the kind #dialect<kind>.
func enumOpening(attr *opspec.Attr) (opening string, isEnum bool) {
	opening, isEnum = strings.CutSuffix(attr.Kind, ">")
	return opening + " ", isEnum && attr.Kind[0] == '#'
}

// enumSpelling is ` LT` for #dialect<kind LT>.
func enumSpelling(opening string) spellingOf {
	parse := func(p *Parser) *ir.Attr {
		if p.token.kind == hashToken {
			return p.Attr()
		}
		return ir.Opaque(opening+p.Word()+">", nil)
	}
	show := func(p *Printer, value *ir.Attr) {
		p.Text(strings.TrimSuffix(value.String()[len(opening)-1:], ">"))
	}
	return spellingOf{parse, show, (*Parser).AtWord}
}

// strippedSpelling is <body> for #dialect.name<body>.
func strippedSpelling(prefix string) spellingOf {
	parse := func(p *Parser) *ir.Attr {
		if !p.At("<") {
			return p.Attr()
		}
		return p.namedAttr(prefix, true)
	}
	show := func(p *Printer, value *ir.Attr) { p.Text(value.String()[len(prefix):]) }
	if aliasStems[prefix] != "" {
		show = fullSpelling.show
	}
	return spellingOf{parse, show, func(p *Parser) bool { return p.At("<") }}
}
