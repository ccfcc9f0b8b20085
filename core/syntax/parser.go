// Package syntax reads and prints MLIR text. The generic form is built in; each custom form is compiled from the
// format in an op's spec.
package syntax

import (
	"slices"
	"strconv"
	"strings"

	"github.com/passlens/passlens/core/ir"
)

// The limits of one text. Past them the parser refuses at once.
const (
	MaxBytes   = 512 << 20
	MaxOps     = 2_000_000
	MaxNesting = 256
	// maxAliasBytes bounds an alias with the aliases inside it written out, which could otherwise double at each step.
	maxAliasBytes = 16 << 20
)

// builtin is the dialect of an op name without one, outside any op.
const builtin = "builtin"

const (
	tooDeep    = "this is nested more than %d levels deep, which is the limit"
	tooManyOps = "the text has more than %d ops, which is the limit"
)

// Parser reads one text. Its exported methods are for the custom forms of dialects, and fail by unwinding to Parse.
type Parser struct {
	lexer
	names     *nameScope
	blocks    *blockScope
	dialect   string // of op names without one
	depth     int
	drafts    []*Draft // one for each depth, used again for every op
	ops       int
	aliases   map[string]alias
	deepest   int // of the alias being defined
	expanded  int // bytes that aliases have stood for so far
	written   int // the same, less locations
	types     map[string]*ir.Type
	dicts     map[string]ir.Attrs
	recentOps [4]namedOp
	tails     []tail
	operands  []*ir.Value // used again for every op
	locations []deferredLocation
	trailer   ir.Trailer
	opaques   map[string]*ir.Type // by their text without spacing
	// open holds the values of unknown forms that no known op has used yet. Such a use has the last word on the type.
	open map[*ir.Value]bool
	// earlyUses holds the starts of operands that stand before a region of an unknown op, and are defined later.
	earlyUses   map[int]bool
	regionStart int
	record      record
	// usedEarly says that some value was used before its definition, which leaves its uses out of order.
	usedEarly bool
	split
	misfits
}

type alias struct {
	attr  *ir.Attr
	typ   *ir.Type
	bytes int
	depth int
	start int
}

// Parse reads a module, in MLIR or in a [Notation]. Ops that stand outside any module are put into one. The error
// is an *ir.Error.
func Parse(source string) (*ir.Program, error) { return parseProgram(source, false) }

// ParseDump is Parse for what another compiler printed, whose ops may be of another version also in generic form.
func ParseDump(source string) (*ir.Program, error) { return parseProgram(source, true) }

func parseProgram(source string, isDump bool) (*ir.Program, error) {
	if name := NotationOf(source); name != "" {
		program, err := dialects[name].Notation.Parse(source)
		if err == nil {
			program.Trailer.Notation, program.Trailer.Dumped = name, isDump
		}
		return program, err
	}
	earlyUses := map[int]bool{}
	read := func(p *Parser) *ir.Program {
		p.earlyUses, p.open = earlyUses, map[*ir.Value]bool{}
		p.isDump = isDump
		program := ir.NewProgram(p.file())
		program.Trailer.Resources, program.Trailer.Dumped = p.trailer.Resources, isDump
		if p.usedEarly {
			program.ResetUseOrder()
		}
		p.record.attach(program, p.source)
		return program
	}
	program, err := parse(source, read)
	if len(earlyUses) > 0 {
		return parse(source, read)
	}
	return program, err
}

// ParseType reads a text that is one type.
func ParseType(source string) (*ir.Type, error) { return parse(source, (*Parser).Type) }

// ParseAttr reads a text that is one attribute.
func ParseAttr(source string) (*ir.Attr, error) { return parse(source, (*Parser).Attr) }

func parse[T any](source string, production func(*Parser) T) (result T, err error) {
	defer func() {
		switch failure := recover().(type) {
		case nil:
		case *ir.Error:
			var none T
			result, err = none, failure
		default:
			panic(failure)
		}
	}()
	p := &Parser{aliases: map[string]alias{}, types: map[string]*ir.Type{}, dicts: map[string]ir.Attrs{}}
	p.opaques = map[string]*ir.Type{}
	p.source = strings.TrimPrefix(source, "\uFEFF")
	if len(source) > MaxBytes {
		p.failAt(0, "the text is larger than %d MiB, which is the limit", MaxBytes>>20)
	}
	p.seek(0)
	result = production(p)
	if p.token.kind != endToken {
		p.expected("the end of the text")
	}
	return result, nil
}

// countOps refuses a text with too many ops before it has taken their memory, if they stand one to a line.
func (p *Parser) countOps() {
	ops, offset := 0, 0
	for line := range strings.Lines(p.source) {
		if text := strings.TrimLeft(line, " \t"); strings.HasPrefix(text, `"`) || strings.HasPrefix(text, "%") && strings.Contains(text, " = ") {
			if ops++; ops > MaxOps {
				p.failAt(offset, tooManyOps, MaxOps)
			}
		}
		offset += len(line)
	}
}

func (p *Parser) file() *ir.Op {
	if len(p.source) > 8*MaxOps {
		p.countOps()
	}
	module := newModule(ir.Pos{Line: 1, Col: 1})
	body := module.Body()
	p.names, p.blocks, p.dialect = newNameScope(), &blockScope{}, builtin
	for p.token.kind != endToken {
		p.watchSeparator(body)
		switch {
		case p.token.kind == hashToken || p.token.kind == bangToken:
			p.aliasDefinition()
		case p.At("{-#"):
			p.metadata()
		default:
			p.Op(body)
		}
	}
	p.checkNames()
	p.checkBlocks()
	p.resolveLocations(p.locations)
	p.separateParts(body)
	if body.Len() == 1 && body.First().Is(ir.ModuleName) {
		return body.First().Detach()
	}
	return module
}

func (p *Parser) aliasDefinition() {
	start, before := p.token.start, p.expanded
	name := p.next()
	if earlier, taken := p.aliases[name]; taken && earlier.start >= p.partStart {
		p.failAt(start, "the alias %s is defined twice", name)
	} else if taken {
		p.settleEarlierParts()
	}
	p.Expect("=")
	defined := alias{start: start}
	p.deepest = 0
	if name[0] == '!' {
		defined.typ = p.Type()
	} else {
		defined.attr = p.Attr()
	}
	defined.depth = p.deepest
	if defined.bytes = p.previous - start + p.expanded - before; p.expanded-before > maxAliasBytes {
		p.failAt(start, "the aliases in %s stand for more than %d MiB of text, which is the limit", name, maxAliasBytes>>20)
	}
	p.aliases[name] = defined
}

func (p *Parser) useAlias(name string, start int) alias {
	found, defined := p.aliases[name]
	if !defined {
		p.refuseAt(start, "the alias %s is not defined", name)
	}
	if p.deepest = max(p.deepest, p.depth+found.depth); p.deepest > MaxNesting {
		p.refuseAt(start, tooDeep, MaxNesting)
	}
	// Locations are never written out all at once, so only a single one is bounded.
	if p.expanded += found.bytes; found.attr.Kind() != ir.LocationAttr {
		if p.written += found.bytes; p.written > MaxBytes {
			p.refuseAt(start, "the aliases stand for more than %d MiB of text, which is the limit", MaxBytes>>20)
		}
	}
	return found
}

// metadata reads {-# section: { group: { key: value } } #-}.
func (p *Parser) metadata() {
	entries := func(each func(key string)) {
		p.List("{", "}", func() { each(p.metadataKey()) })
	}
	p.List("{-#", "#-}", func() {
		section := p.metadataKey()
		entries(func(group string) {
			entries(func(key string) {
				if p.token.kind != stringToken && p.token.kind != wordToken {
					p.expected("a string or a bool")
				}
				p.trailer.Resources = append(p.trailer.Resources, ir.Resource{Section: section, Group: group, Key: key, Value: strings.Clone(p.next())})
			})
		})
	})
}

func (p *Parser) metadataKey() string {
	key := p.name()
	p.Expect(":")
	return key
}

func (p *Parser) enter() {
	if p.depth++; p.depth > MaxNesting {
		p.refuseAt(p.token.start, tooDeep, MaxNesting)
	}
	p.deepest = max(p.deepest, p.depth)
}

func (p *Parser) leave() { p.depth-- }

// At reports whether the next token is this word or punctuation.
func (p *Parser) At(text string) bool { return p.token.text == text }

// Accept consumes the next token if it is this word or punctuation.
func (p *Parser) Accept(text string) bool {
	if !p.At(text) {
		return false
	}
	p.next()
	return true
}

// AcceptAll consumes these words or punctuation if they all come next, and otherwise none.
func (p *Parser) AcceptAll(texts ...string) bool {
	return p.attempt(func() bool { return !slices.ContainsFunc(texts, func(text string) bool { return !p.Accept(text) }) })
}

// Expect consumes these words or punctuation.
func (p *Parser) Expect(texts ...string) {
	for _, text := range texts {
		if !p.Accept(text) {
			p.expected("'" + text + "'")
		}
	}
}

// Failf fails at the next token.
func (p *Parser) Failf(format string, arguments ...any) {
	p.failAt(p.token.start, format, arguments...)
}

// List reads items between two brackets, with commas between them.
func (p *Parser) List(opening, closing string, item func()) {
	p.Expect(opening)
	if p.Accept(closing) {
		return
	}
	for item(); !p.Accept(closing); item() {
		if !p.Accept(",") {
			p.expected("',' or '" + closing + "'")
		}
	}
}

// AtWord reports whether the next token is a bare word.
func (p *Parser) AtWord() bool { return p.token.kind == wordToken }

// Word reads a bare word.
func (p *Parser) Word() string {
	if !p.AtWord() {
		p.expected("a word")
	}
	return strings.Clone(p.next())
}

// Quoted reads a string literal.
func (p *Parser) Quoted() string {
	if p.token.kind != stringToken {
		p.expected("a string")
	}
	start := p.token.start
	return p.unquote(p.next(), start)
}

// name reads a word, or a string that stands for one.
func (p *Parser) name() string {
	if p.token.kind == stringToken {
		return strings.Clone(p.Quoted())
	}
	if !p.AtWord() {
		p.expected("a name")
	}
	return p.Word()
}

// AtInt reports whether an integer comes next.
func (p *Parser) AtInt() bool { return p.token.kind == intToken || p.At("-") }

// Int reads an integer.
func (p *Parser) Int() int64 { return ir.Scalar(ir.I64, p.number(ir.I64)).Int() }

// Float reads a float or an integer.
func (p *Parser) Float() float64 {
	if p.token.kind == intToken && !strings.HasPrefix(p.token.text, "0x") {
		value, _ := strconv.ParseFloat(p.next(), 64)
		return value
	}
	return ir.F64.FloatFromBits(p.number(ir.F64))
}

// AtSymbol reports whether the next token is @name.
func (p *Parser) AtSymbol() bool { return p.token.kind == symbolToken }

// SymbolName reads @name.
func (p *Parser) SymbolName() string {
	if !p.AtSymbol() || len(p.token.text) == 1 {
		p.expected("a symbol, such as @main")
	}
	start := p.token.start
	name := p.next()[1:]
	if name[0] == '"' {
		return p.unquote(name, start+1)
	}
	return name
}

// Bracketed consumes the bracket that comes next and all up to its partner, and returns that text with aliases written
// out and white space made single.
func (p *Parser) Bracketed() string {
	if p.token.kind != punctuationToken || !strings.Contains("<([{", p.token.text) {
		p.expected("a bracket")
	}
	start := p.token.start
	p.seek(p.closing(start))
	return p.tidy(start, p.previous)
}

func (p *Parser) tidy(start, end int) string {
	var text strings.Builder
	locationEnd := 0
	for offset := start; offset < end; {
		if after := p.skipSpace(offset); after > offset {
			if !strings.ContainsRune("<([{", rune(p.source[offset-1])) && !strings.ContainsRune(">)]},", rune(p.byteAt(after))) ||
				!strings.Contains(p.source[offset:after], "\n") {
				text.WriteByte(' ')
			}
			offset = after
			continue
		}
		kind, stop := p.scan(offset)
		word := p.source[offset:stop]
		if word == "loc" && p.byteAt(stop) == '(' && stop < end && offset >= locationEnd {
			locationEnd = p.closing(stop)
		}
		if _, isAlias := p.aliases[word]; isAlias && (kind == hashToken || kind == bangToken) && p.byteAt(stop) != '<' {
			found := p.useAlias(word, offset)
			word = found.attr.String() + found.typ.String()
			if offset < locationEnd && found.attr.Kind() == ir.LocationAttr {
				word = ir.Loc{Attr: found.attr}.Text()
			}
		}
		text.WriteString(word)
		offset = stop
	}
	return text.String()
}
