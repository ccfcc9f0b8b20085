package hlo

import (
	"slices"
	"strings"

	"github.com/passlens/passlens/core/dialect/hlo"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/syntax"
)

// parser reads a module.
type parser struct {
	*scanner
	tables
	computations []*computation
	byName       map[string]*computation
	// calls are the places that name a computation.
	calls        []call
	instructions int
}

type call struct {
	computation string
	offset      int
}

type computation struct {
	name string
	span
	isEntry bool
	attrs   ir.Attrs
	// body has the instructions but for the parameters, which are in the order of their numbers.
	body, parameters []*instruction
	root             *instruction
	callers          int
}

type instruction struct {
	name, opcode string
	span
	shape    *ir.Type
	operands []*instruction
	attrs    ir.Attrs
	// number is that of a parameter.
	number int64
	value  *ir.Value
}

// span is where something stands in the text, and where it came from.
type span struct {
	ir.Loc
	lastLine int32
}

func (s span) lines() ir.Lines { return ir.Lines{First: s.Line, Last: s.lastLine} }

func parse(text string) (*ir.Program, error) {
	return read(text, func(s *scanner) *ir.Program {
		p := &parser{scanner: s, byName: map[string]*computation{}}
		return p.module()
	})
}

func (p *parser) module() *ir.Program {
	var attrs ir.Attrs
	whole := span{Loc: ir.Loc{Pos: p.pos(p.start())}}
	if p.acceptWord("HloModule") {
		name := strings.Clone(p.name("the module's name"))
		attrs, _ = p.attrs()
		attrs = attrs.With(ir.SymbolNameAttr, ir.String(name))
	}
	p.readTables()
	for len(p.computations) == 0 || !p.atEnd() {
		p.computation()
	}
	whole.lastLine = p.computations[len(p.computations)-1].lastLine
	p.chooseEntry()
	for _, c := range p.calls {
		if p.byName[c.computation] == nil {
			p.failAt(c.offset, "there is no computation '%s'", c.computation)
		}
		p.byName[c.computation].callers++
	}
	return p.build(whole, attrs)
}

func (p *parser) noteCall(computation string, offset int) {
	p.calls = append(p.calls, call{computation, offset})
}

// chooseEntry takes the last computation if none is marked, as XLA does.
func (p *parser) chooseEntry() {
	entries := slices.DeleteFunc(slices.Clone(p.computations), func(c *computation) bool { return !c.isEntry })
	switch len(entries) {
	case 0:
		p.computations[len(p.computations)-1].isEntry = true
	case 1:
	default:
		failAt(entries[1].Pos, "a module has only one ENTRY, and that is '%s'", entries[0].name)
	}
}

func (p *parser) computation() {
	c := &computation{span: span{Loc: ir.Loc{Pos: p.pos(p.start())}}}
	if p.acceptWord("HloModule") {
		failAt(c.Pos, "a second module starts here; give each a file of its own")
	}
	c.isEntry = p.acceptWord("ENTRY")
	c.name = strings.Clone(p.name("a computation"))
	if p.byName[c.name] != nil {
		failAt(c.Pos, "there is already a computation '%s'", c.name)
	}
	if p.sees("(") {
		p.signature()
	}
	p.expect("{")
	names := map[string]*instruction{}
	var last *instruction
	for last == nil || !p.accept("}") {
		last = p.instruction(c, names)
	}
	if c.root == nil {
		c.root = last
	}
	c.lastLine = p.pos(p.at).Line
	c.attrs, _ = p.attrs()
	c.orderParameters()
	p.computations, p.byName[c.name] = append(p.computations, c), c
}

// signature passes over `(a: f32[2]) -> f32[]`, since the instructions say it again.
func (p *parser) signature() {
	p.list("(", ")", func() {
		p.name("the name of a parameter")
		p.expect(":")
		p.shape()
	})
	p.expect("->")
	p.shape()
}

func (c *computation) orderParameters() {
	slices.SortStableFunc(c.parameters, func(a, b *instruction) int { return int(a.number - b.number) })
	for i, parameter := range c.parameters {
		if parameter.number != int64(i) {
			failAt(parameter.Pos, "this is parameter(%d), where '%s' needs a parameter(%d)", parameter.number, c.name, i)
		}
	}
}

func (p *parser) instruction(c *computation, names map[string]*instruction) *instruction {
	in := &instruction{span: span{Loc: ir.Loc{Pos: p.pos(p.start())}}}
	if p.instructions++; p.instructions > syntax.MaxOps {
		failAt(in.Pos, "the text has more than %d instructions, which is the limit", syntax.MaxOps)
	}
	if p.acceptWord("ROOT") {
		if c.root != nil {
			failAt(in.Pos, "a computation has only one ROOT, and that is '%s'", c.root.name)
		}
		c.root = in
	}
	in.name = p.name("an instruction")
	if names[in.name] != nil {
		failAt(in.Pos, "there is already an instruction '%s'", in.name)
	}
	p.expect("=")
	in.shape = p.shape()
	in.opcode = p.name("an opcode")
	value := p.inParentheses(in, names)
	in.attrs, in.Attr = p.attrs()
	if value != nil {
		in.attrs = in.attrs.With(hlo.ValueAttr, value)
	}
	in.lastLine = p.pos(len(strings.TrimRight(p.text[:p.at], " \t\r\n"))).Line
	if names[in.name] = in; in.opcode == "parameter" {
		c.parameters = append(c.parameters, in)
	} else {
		c.body = append(c.body, in)
	}
	return in
}

// inParentheses reads the operands or a parameter's number, or returns a constant's literal.
func (p *parser) inParentheses(in *instruction, names map[string]*instruction) (literal *ir.Attr) {
	switch in.opcode {
	case "parameter":
		p.expect("(")
		in.number = p.count("the number of the parameter")
		p.expect(")")
	case "constant":
		p.expect("(")
		literal = p.literal(in.shape)
		p.expect(")")
	default:
		p.list("(", ")", func() { in.operands = append(in.operands, p.operand(names)) })
	}
	return literal
}

func (p *parser) operand(names map[string]*instruction) *instruction {
	if p.seesShape() {
		p.shape()
	}
	start := p.start()
	name := p.name("an operand")
	if names[name] == nil {
		p.failAt(start, "no instruction '%s' comes before this one in its computation", name)
	}
	return names[name]
}
