package syntax

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
)

// FormAttr holds the text of an op whose custom form is not known, with gaps for the parts that the IR holds:
// %0 for an operand, %arg0 for an argument of the next region, {loc0} for that argument's location, ^0 for a
// successor, {#0} for a region, and {attributes}. An argument whose name may matter has it behind its gap: %arg0`clk`.
const FormAttr = "custom_form"

// skimmer reads an op by what all custom forms share: brackets pair up, and the next op starts on a new line.
type skimmer struct {
	*Parser
	draft    *Draft
	form     strings.Builder
	depth    int
	isolated bool
	// values are those named since the last region. Each is an operand or an argument of the next region.
	values []mention
	last   string // the token before
	proofs
}

func (p *Parser) unknownOp(d *Draft) {
	s := &skimmer{Parser: p, draft: d}
	if d.NamedResults == 0 {
		s.isolated = s.symbol()
	}
	for !s.atEnd() {
		if s.depth > 0 && s.atLocation() && len(s.values) > 0 {
			s.argumentLocation()
			continue
		}
		if s.token.start > s.previous {
			s.form.WriteByte(' ')
		}
		s.piece()
	}
	if s.depth > 0 {
		p.Reject(d, "has a bracket that is never closed")
	}
	s.settleValues(false)
	s.settleTypes()
	d.Set(FormAttr, ir.String(s.form.String()))
}

var (
	definerName = regexp.MustCompile(`(func|module|global)(_v\d+)?$`)
	userName    = regexp.MustCompile(`_func|_global`)
)

// symbol reports whether the op defines a symbol, and if so notes its name. An op does if it is named like a function
// or a global, gives a visibility, or declares arguments.
func (s *skimmer) symbol() bool {
	saved := s.lexer
	defer func() { s.lexer = saved }()
	hasVisibility := false
	for (s.AtWord() || s.token.kind == stringToken) && !s.startsLine() {
		word := strings.Trim(s.next(), `"`)
		hasVisibility = hasVisibility || word == "public" || word == "private" || word == "nested"
	}
	if !s.AtSymbol() || s.startsLine() {
		return false
	}
	symbol, name := s.SymbolName(), s.draft.Def.Name
	namedSo := definerName.MatchString(name) && !userName.MatchString(name)
	if !namedSo && !hasVisibility && !s.declaresArguments() {
		return false
	}
	s.draft.Set("sym_name", ir.String(symbol))
	return true
}

// declaresArguments reports whether `(%new: type` or `(word %new: type` comes next. It moves on.
func (s *skimmer) declaresArguments() bool {
	if !s.Accept("(") {
		return false
	}
	if s.AtWord() {
		s.next()
	}
	return s.AtOperand() && s.names.defined.find(s.next()) == nil && s.At(":")
}

func (p *Parser) startsLine() bool {
	return strings.IndexByte(p.source[p.previous:p.token.start], '\n') >= 0
}

// Foresees runs test and then goes back. A fault in the text counts as false.
func (p *Parser) Foresees(test func() bool) bool {
	saved := p.lexer
	defer func() { p.lexer = saved }()
	return p.attempt(test)
}

// attempt goes back unless read succeeds. It must define no values.
func (p *Parser) attempt(read func() bool) (ok bool) {
	saved, depth := p.lexer, p.depth
	if catch(func() { ok = read() }) != nil || !ok {
		p.lexer, p.depth = saved, depth
	}
	return ok
}

func (s *skimmer) atEnd() bool {
	switch {
	case s.token.kind == endToken:
		return true
	case s.depth > 0:
		return false
	case s.last == ",":
		return s.At("}") || s.atLocation() || s.startsLine() && s.Foresees(s.atSureOp)
	case s.last == ":" || s.last == "=" || s.last == "->":
		return s.At("}") || s.atLocation()
	}
	return s.atBoundary()
}

// atBoundary reports whether an op that is whole ends here.
func (p *Parser) atBoundary() bool {
	return p.token.kind == endToken || p.At("}") || p.At("{-#") || p.atLocation() ||
		p.startsLine() && p.Foresees(p.atOp)
}

// atLocation tells a location from a keyword of the same spelling.
func (p *Parser) atLocation() bool {
	return p.At("loc") && p.Foresees(func() bool {
		p.Expect("loc", "(")
		return p.token.kind == hashToken || p.token.kind == stringToken ||
			p.At("unknown") || p.At("callsite") || p.At("fused")
	})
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

// atSureOp is atOp for the line after a comma, where a list may go on with a word or a block.
func (p *Parser) atSureOp() bool {
	return p.token.kind != blockToken && (!p.AtWord() || p.namesOp(p.token.text)) && p.atOp()
}

// namesOp reports whether a word is known to be the name of an op.
func (p *Parser) namesOp(word string) bool {
	return strings.Contains(word, ".") || opspec.Find(p.dialect+"."+word) != nil || oldNames[word] != ""
}

// isBareOp reports whether a word without a dialect can name an op. In an unknown op's region any word can, but for
// those with which a form goes on.
func (p *Parser) isBareOp(word string) bool {
	if p.namesOp(word) {
		return true
	}
	goesOn := slices.Contains([]string{"case", "default", "else", "do", "ins", "outs", "attributes"}, word)
	return !dialectNamed(p.dialect).Closed && !goesOn && !p.At("(") && !p.At("{")
}

func (s *skimmer) piece() {
	start, text := s.token.start, s.token.text
	s.watchTypes()
	switch kind := s.token.kind; {
	case kind == valueToken:
		s.mention()
	case kind == blockToken:
		s.form.WriteString("^" + strconv.Itoa(len(s.draft.Successors)))
		s.draft.Successors = append(s.draft.Successors, s.Successor())
	case s.At("{") && s.atRegion():
		s.region()
	case s.At("{") && s.depth == 0 && s.last != "=" && s.attempt(s.dictionary):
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

// atRegion tells a region from a dictionary or a list in braces.
func (s *skimmer) atRegion() bool {
	return s.Foresees(func() bool {
		s.next()
		onNewLine := s.startsLine()
		if s.At("}") {
			return onNewLine
		}
		if !s.AtWord() {
			return s.token.kind != hashToken && s.token.kind != bangToken && s.atOp()
		}
		word := s.next()
		if s.At("=") || s.At(",") {
			return false
		}
		if !onNewLine {
			return !s.At("}") && strings.Contains(word, ".")
		}
		return s.namesOp(word) || !s.At(":") && (s.isolated || lendsDialect(s.draft.Def))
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

func (s *skimmer) region() {
	hasLabel := s.byteAt(s.skipSpace(s.token.start+1)) == '^' // then the label declares the arguments
	arguments := s.settleValues(!hasLabel)
	s.form.WriteString("{#" + strconv.Itoa(len(s.draft.Regions)) + "}")
	s.draft.isolated = s.isolated
	s.Region(s.draft, arguments...)
}
