package syntax

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/passlens/passlens/core/ir"
)

// FormAttr holds the text of an op whose custom form is not known, with gaps for the parts that the IR holds:
// %0 for an operand, %arg0 for an argument of the next region, ^0 for a successor, {#0} for a region, and {attributes}.
const FormAttr = "custom_form"

// UnknownType is that of a value whose type such a text does not tell.
var UnknownType = ir.OpaqueType("!passlens.unknown")

// closedDialects have no custom forms but those that are registered, so any other is a mistake.
var closedDialects = []string{"builtin", "func", "tf", "tf_device", "tf_executor", "tf_saved_model"}

// skimmer reads an op by what all custom forms share: brackets pair up, and the next op starts on a new line.
type skimmer struct {
	*Parser
	draft    *Draft
	form     strings.Builder
	depth    int
	isolated bool
	// values are those named since the last region. Each is an operand or an argument of the next region.
	values []mention
	// groups are the types after each ':', '->' or keyword outside brackets.
	groups []typeGroup
	last   string // the token before
}

type mention struct {
	Ref
	gap int      // in the form
	typ *ir.Type // if the text says `%name: type` or `%name = %initial`
}

type typeGroup struct {
	after string
	types []*ir.Type
}

func (p *Parser) unknownOp(d *Draft) {
	s := &skimmer{Parser: p, draft: d}
	if d.NamedResults == 0 {
		s.isolated = s.symbol()
	}
	for !s.atEnd() {
		if s.token.start > s.previous {
			s.form.WriteByte(' ')
		}
		s.piece()
	}
	if s.depth > 0 {
		p.Reject(d, "has a bracket that is never closed")
	}
	s.settleValues(false)
	d.Types, d.guessed = s.resultTypes(), true
	d.Set(FormAttr, ir.String(s.form.String()))
}

// symbol reports whether the op looks like a function or a global, and if so notes its name.
func (s *skimmer) symbol() bool {
	saved := s.lexer
	defer func() { s.lexer = saved }()
	name := s.draft.Def.Name
	for (s.AtWord() || s.token.kind == stringToken) && !s.startsLine() {
		s.next()
	}
	if !s.AtSymbol() || s.startsLine() || !slices.ContainsFunc([]string{"func", "module", "global"}, func(kind string) bool { return strings.HasSuffix(name, kind) }) ||
		strings.Contains(name, "_func") || strings.Contains(name, "_global") {
		return false
	}
	s.draft.Set("sym_name", ir.String(s.SymbolName()))
	return true
}

func (p *Parser) startsLine() bool {
	return strings.IndexByte(p.source[p.previous:p.token.start], '\n') >= 0
}

// lookAhead runs test and then goes back. A fault in the text counts as false.
func (p *Parser) lookAhead(test func() bool) bool {
	saved := p.lexer
	defer func() { p.lexer = saved }()
	return p.attempt(test)
}

// attempt goes back unless read succeeds. It must define no values.
func (p *Parser) attempt(read func() bool) (ok bool) {
	saved, depth := p.lexer, p.depth
	defer func() {
		failure := recover()
		if _, isFault := failure.(*ir.Error); failure != nil && !isFault {
			panic(failure)
		}
		if !ok {
			p.lexer, p.depth = saved, depth
		}
	}()
	return read()
}

func (s *skimmer) atEnd() bool {
	switch {
	case s.token.kind == endToken:
		return true
	case s.depth > 0:
		return false
	case s.At("}") || s.At("{-#") || s.At("loc") && s.byteAt(s.token.start+3) == '(':
		return true
	}
	return s.startsLine() && !slices.Contains([]string{",", ":", "=", "->"}, s.last) && s.lookAhead(s.atOp)
}

// atOp reports whether an op, a block or an alias starts here. It moves on.
func (p *Parser) atOp() bool {
	kind, text := p.token.kind, p.token.text
	if kind == valueToken {
		p.resultNames(nil)
		return p.AtWord() || p.token.kind == stringToken
	}
	p.next()
	switch kind {
	case stringToken:
		return p.At("(")
	case wordToken:
		return !p.At("=") && (strings.Contains(text, ".") || p.isBareOp(text))
	case blockToken:
		if p.At("(") {
			p.Bracketed()
		}
		return p.At(":")
	}
	return (kind == hashToken || kind == bangToken) && p.At("=")
}

// isBareOp reports whether a word without a dialect can name an op. In an unknown op's region any word can, but for
// those with which a form goes on.
func (p *Parser) isBareOp(word string) bool {
	if formats[p.dialect+"."+word] != nil || oldNames[word] != "" {
		return true
	}
	return !slices.Contains(closedDialects, p.dialect) && !slices.Contains([]string{"case", "default", "else", "do", "ins", "outs", "attributes"}, word) &&
		!p.At("(") && !p.At("{")
}

func (s *skimmer) piece() {
	start, text := s.token.start, s.token.text
	switch kind := s.token.kind; {
	case kind == valueToken:
		s.values = append(s.values, mention{Ref: s.Operand(), gap: s.form.Len(), typ: s.declaredType()})
	case kind == blockToken:
		s.form.WriteString("^" + strconv.Itoa(len(s.draft.Successors)))
		s.draft.Successors = append(s.draft.Successors, s.Successor())
	case s.At("{") && s.atRegion():
		s.region()
	case s.At("{") && s.depth == 0 && s.last != "=" && s.attempt(s.dictionary):
	case s.depth == 0 && slices.Contains([]string{":", "->", "to", "into"}, text) && s.attempt(s.types):
		s.form.WriteString(s.tidy(start, s.previous))
	case (kind == wordToken || kind == hashToken || kind == bangToken) && s.byteAt(start+len(text)) == '<' && s.attempt(s.angled):
		s.form.WriteString(s.tidy(start, s.previous))
	default:
		if s.next(); strings.Contains("([{", text) {
			s.depth++
		} else if strings.Contains(")]}", text) {
			if s.depth--; s.depth < 0 {
				s.failAt(start, "this '%s' closes nothing", text)
			}
		}
		s.form.WriteString(s.tidy(start, s.previous))
		s.last = text
		return
	}
	s.last = ""
}

// angled passes over name<...>, unless there are values in it. A dialect's type or attribute holds none.
func (s *skimmer) angled() bool {
	isKeyword := s.AtWord()
	s.next()
	start := s.token.start
	s.seek(s.closing(start))
	return !isKeyword || !strings.Contains(s.source[start:s.previous], "%")
}

func (s *skimmer) declaredType() (t *ir.Type) {
	s.lookAhead(func() bool {
		if s.Accept("=") && s.AtOperand() {
			t = s.TypeOf(s.Operand())
		} else if s.Accept(":") {
			t = s.Type()
		}
		return true
	})
	return t
}

// atRegion tells a region from a dictionary or a list in braces.
func (s *skimmer) atRegion() bool {
	return s.lookAhead(func() bool {
		s.next()
		if onNewLine := s.startsLine(); s.At("}") {
			return onNewLine
		} else if s.AtWord() {
			word := s.next()
			return !s.At("=") && !s.At(",") && (onNewLine || !s.At("}") && strings.Contains(word, "."))
		}
		return s.token.kind != hashToken && s.token.kind != bangToken && s.atOp()
	})
}

func (s *skimmer) dictionary() bool {
	if strings.Contains(s.form.String(), attributesGap) {
		return false
	}
	s.draft.SetAll(s.Dict())
	s.form.WriteString(attributesGap)
	return true
}

const attributesGap = "{attributes}"

func (s *skimmer) types() bool {
	group := typeGroup{after: s.next()}
	if s.At("(") {
		group.types = s.parenthesizedTypes()
	} else {
		for more := true; more; more = s.attempt(func() bool { return s.Accept(",") && s.lookAhead(func() bool { return s.Type() != nil }) }) {
			group.types = append(group.types, s.Type())
		}
	}
	s.groups = append(s.groups, group)
	return true
}

// resultTypes takes the types after an arrow or a "to", or else the last ones. A later use with a type corrects a wrong guess.
func (s *skimmer) resultTypes() []*ir.Type {
	count := s.draft.NamedResults
	for _, arrowsOnly := range []bool{true, false} {
		for _, group := range slices.Backward(s.groups) {
			if len(group.types) >= count && (group.after != ":" || !arrowsOnly) {
				return group.types[len(group.types)-count:]
			}
		}
	}
	return slices.Repeat([]*ir.Type{UnknownType}, count)
}

func (s *skimmer) region() {
	arguments := s.settleValues(true)
	s.form.WriteString("{#" + strconv.Itoa(len(s.draft.Regions)) + "}")
	s.draft.isolated = s.isolated
	s.Region(s.draft, arguments...)
}

// settleValues fills the gaps of the values named so far. One that is not defined is an argument if a region follows.
func (s *skimmer) settleValues(beforeRegion bool) (arguments []Arg) {
	form, done := s.form.String(), 0
	if len(s.values) > 0 {
		s.form.Reset()
		defer func() { s.form.WriteString(form[done:]) }()
	}
	indices := map[string]int{}
	for _, value := range s.values {
		s.form.WriteString(form[done:value.gap])
		done = value.gap
		defined := s.names.defined.find(value.name) != nil
		switch {
		case beforeRegion && (s.isolated || !defined):
			if _, declared := indices[value.name]; !declared {
				indices[value.name] = len(arguments)
				arguments = append(arguments, Arg{name: value.Ref, Type: cmp.Or(value.typ, UnknownType), guessed: true})
			}
			s.form.WriteString("%arg" + strconv.Itoa(indices[value.name]))
		case s.isolated:
			s.form.WriteString("%_" + value.name[1:]) // a declaration names its arguments
		default:
			s.form.WriteString("%" + strconv.Itoa(len(s.draft.Operands)))
			s.draft.AddOperands(nil, value.Ref)
		}
	}
	s.values = s.values[:0]
	return arguments
}
