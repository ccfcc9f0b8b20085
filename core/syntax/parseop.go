package syntax

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
)

// Reject fails at the op's name.
func (p *Parser) Reject(d *Draft, format string, arguments ...any) {
	p.failAt(d.start, "'%s' op %s", d.Def.Name, fmt.Sprintf(format, arguments...))
}

// Op reads an op with its result names, and appends it to block.
func (p *Parser) Op(block *ir.Block) *ir.Op {
	var buffer [4]Ref
	firstLine := p.position(p.token.start).Line
	names := p.resultNames(buffer[:0]) // here an index is the number of results that share the name
	for len(p.drafts) <= p.depth {
		p.drafts = append(p.drafts, &Draft{})
	}
	d := p.drafts[p.depth]
	*d = Draft{Operands: d.Operands[:0], start: p.token.start, bound: d.bound[:0], typed: d.typed[:0]}
	for _, name := range names {
		d.NamedResults += name.index
	}
	pos := p.position(d.start)
	if p.token.kind == stringToken {
		p.genericOp(d)
	} else {
		p.customOp(d)
	}
	op := p.finish(d, pos, block)
	if len(names) > 0 && d.NamedResults != op.NumResults() {
		p.Reject(d, "has %d results, but %d are named", op.NumResults(), d.NamedResults)
	}
	results := op.Results()
	if d.open {
		for _, result := range results {
			p.open[result] = true
		}
	}
	lines := ir.Lines{First: firstLine, Last: p.position(p.previous).Line}
	p.record.ops.add(opLines{op, lines})
	for _, name := range names {
		p.define(name, results[:name.index])
		results = results[name.index:]
	}
	return op
}

func (p *Parser) resultNames(names []Ref) []Ref {
	if !p.AtOperand() {
		return nil
	}
	for more := true; more; more = p.Accept(",") {
		name := p.valueName()
		if name.index = 1; p.Accept(":") {
			count := p.Int()
			if count < 1 || count > MaxOps {
				p.failAt(name.start, "%s cannot stand for %d results", name.name, count)
			}
			name.index = int(count)
		}
		names = append(names, name)
	}
	p.Expect("=")
	return names
}

func (p *Parser) finish(d *Draft, pos ir.Pos, block *ir.Block) *ir.Op {
	if p.ops++; p.ops > MaxOps {
		p.failAt(d.start, tooManyOps, MaxOps)
	}
	if len(d.OperandTypes) != len(d.Operands) {
		p.Reject(d, "has %d operands, but %d types for them", len(d.Operands), len(d.OperandTypes))
	}
	p.operands = p.operands[:0]
	for i, ref := range d.Operands {
		p.operands = append(p.operands, p.resolve(ref, d.OperandTypes[i]))
	}
	op := ir.NewOp(ir.State{Def: d.Def, Loc: ir.Loc{Pos: pos}, Operands: p.operands, Types: d.Types, Attrs: d.Attrs,
		Successors: d.Successors, Regions: d.Regions})
	if block.Append(op); d.wrapped != nil {
		p.shareLocation(d.wrapped, op, d.wrapped.Next())
	}
	if start := p.skipLocation(); start > 0 {
		p.locations = append(p.locations, deferredLocation{start: start, op: op})
	}
	return op
}

func (p *Parser) genericOp(d *Draft) {
	name := p.Quoted()
	if name == "" {
		p.failAt(d.start, "an op needs a name")
	}
	if strings.HasPrefix(name, "std.") {
		name = p.modernName(name)
	}
	p.Expect("(")
	d.Operands = p.appendOperands(d.Operands)
	p.Expect(")")
	remembered, spelling := p.tailAhead(name)
	if remembered != nil && remembered.spelling == spelling && remembered.name == name {
		remembered.apply(p, d)
		return
	}
	d.Def = ir.Lookup(name)
	start, expanded := p.token.start, p.expanded
	if p.At("[") {
		p.List("[", "]", func() { d.Successors = append(d.Successors, p.Successor()) })
	}
	p.GenericTail(d)
	isPlain := len(d.Successors)+len(d.Regions) == 0 && len(d.Operands) == len(d.OperandTypes)
	if remembered != nil && isPlain && p.previous == start+len(spelling) && p.expanded == expanded {
		*remembered = tail{name, spelling, d.Def, d.Attrs, slices.Clip(d.OperandTypes), slices.Clip(d.Types)}
	}
}

// GenericTail reads what follows the operands in the generic form: properties, regions, attributes and types.
func (p *Parser) GenericTail(d *Draft) {
	var properties, attrs ir.Attrs
	if p.Accept("<") {
		if d.Def.Known || p.At("{") {
			properties = p.Dict()
		} else {
			d.Set(propertiesAttr, p.Attr())
		}
		p.Expect(">")
	}
	if p.At("(") {
		p.List("(", ")", func() { p.Region(d) })
	}
	if p.At("{") {
		attrs = p.Dict()
	}
	p.Expect(":")
	d.OperandTypes, d.Types = p.Signature()
	d.setGeneric(properties, attrs, p.isDump)
}

func (p *Parser) customOp(d *Draft) {
	if !p.AtWord() {
		p.expected("an op")
	}
	named := p.opNamed(p.modernName(p.next()))
	d.Def = named.def
	switch form, isClosed := named.form, named.isClosed; {
	case form != nil && isClosed:
		form.read(p, d)
	case form != nil:
		p.formOrUnknown(form, d)
	case isClosed:
		p.Reject(d, "has no custom form that is known; write it in the generic form")
	case d.Def.Known:
		d.Def = ir.LookupWithProperties(d.Def.Name, nil)
		p.unknownOp(d)
	default:
		p.unknownOp(d)
	}
}

// namedOp is what the tables say of the name of an op.
type namedOp struct {
	def      *ir.OpDef
	form     *form
	isClosed bool
}

// opNamed looks among the last few names first, which a text mostly repeats.
func (p *Parser) opNamed(name string) namedOp {
	for _, recent := range p.recentOps {
		if recent.def != nil && recent.def.Name == name {
			return recent
		}
	}
	def := ir.Lookup(name)
	copy(p.recentOps[1:], p.recentOps[:])
	p.recentOps[0] = namedOp{def, formOf(def), dialectNamed(def.Dialect).Closed}
	return p.recentOps[0]
}

// AttrDict reads the op's attribute dictionary, if there is one.
func (p *Parser) AttrDict(d *Draft) {
	if p.At("{") {
		d.SetAll(p.Dict())
	}
}

// AtOperand reports whether the next token is %name.
func (p *Parser) AtOperand() bool { return p.token.kind == valueToken }

func (p *Parser) valueName() Ref {
	if !p.AtOperand() || len(p.token.text) == 1 {
		p.expected("a value, such as %0")
	}
	start := p.token.start
	return Ref{name: p.next(), start: start}
}

// Operand reads %name or %name#index.
func (p *Parser) Operand() Ref {
	ref := p.valueName()
	if p.token.kind == hashToken && p.token.start == p.previous {
		index, err := strconv.ParseUint(p.token.text[1:], 10, 31)
		if err != nil {
			p.expected("the number of a result")
		}
		p.next()
		ref.index = int(index)
	}
	return ref
}

// Operands reads any number of operands with commas between them. It leaves a comma that something else follows.
func (p *Parser) Operands() []Ref { return p.appendOperands(nil) }

func (p *Parser) appendOperands(refs []Ref) []Ref {
	if !p.AtOperand() {
		return refs
	}
	refs = append(refs, p.Operand())
	for p.At(",") && p.byteAt(p.skipSpace(p.token.start+1)) == '%' {
		p.next()
		refs = append(refs, p.Operand())
	}
	return refs
}

// Arg declares an argument of a region's first block.
type Arg struct {
	Type     *ir.Type
	Attrs    ir.Attrs
	name     Ref
	location int
	open     bool
}

// NamedArg returns an argument whose name and type the text gives apart.
func NamedArg(name Ref, t *ir.Type) Arg { return Arg{Type: t, name: name} }

// UntypedArg reads the name of an argument whose type the text gives elsewhere, and its optional location.
func (p *Parser) UntypedArg(t *ir.Type) Arg {
	arg := NamedArg(p.valueName(), t)
	arg.location = p.skipLocation()
	return arg
}

// Arg reads `%name: type`, with optional attributes and location.
func (p *Parser) Arg() Arg {
	arg := Arg{name: p.valueName()}
	p.Expect(":")
	if arg.Type = p.Type(); p.At("{") {
		arg.Attrs = p.Dict()
	}
	arg.location = p.skipLocation()
	return arg
}

// UnnamedArg reads a type, with optional attributes and location, as the declaration of a function has it.
func (p *Parser) UnnamedArg() Arg {
	arg := Arg{Type: p.Type()}
	if p.At("{") {
		arg.Attrs = p.Dict()
	}
	if p.Accept("loc") {
		p.Bracketed()
	}
	return arg
}

// FunctionResults reads `-> type` or `-> (type {attributes}, ...)`, if an arrow comes next.
func (p *Parser) FunctionResults() (results []Arg) {
	switch {
	case !p.Accept("->"):
	case p.At("("):
		p.List("(", ")", func() { results = append(results, p.UnnamedArg()) })
	default:
		results = []Arg{{Type: p.Type()}}
	}
	return results
}

func (p *Parser) addArg(block *ir.Block, arg Arg) {
	value := block.AddArg(arg.Type)
	if arg.open {
		p.open[value] = true
	}
	p.define(arg.name, []*ir.Value{value})
	if arg.location > 0 {
		p.locations = append(p.locations, deferredLocation{start: arg.location, argument: value})
	}
}

// Region reads {...} as the op's next region. The arguments are those that the op's own syntax declared.
func (p *Parser) Region(d *Draft, args ...Arg) *ir.Region {
	if !p.At("{") {
		p.expected("'{'")
	}
	p.enter()
	defer p.leave()
	d.inRegion = true
	names, blocks, dialect, start := p.names, p.blocks, p.dialect, p.regionStart
	p.regionStart = p.token.start
	if d.Def.Has(ir.IsolatedFromAbove) || d.isolated {
		p.names = newNameScope()
	}
	p.blocks, p.dialect = &blockScope{}, defaultDialect(d.Def, dialect)
	defined := len(p.names.defined.list)
	region := p.regionBody(args)
	p.checkBlocks()
	if p.names != names {
		p.checkNames()
	} else {
		names.defined.forgetAfter(defined)
	}
	p.names, p.blocks, p.dialect, p.regionStart = names, blocks, dialect, start
	d.Regions, d.inRegion = append(d.Regions, region), false
	return region
}

// defaultDialect is lenient: MLIR forgets the outer default inside an op that has none.
func defaultDialect(def *ir.OpDef, outer string) string {
	if own := opspec.OfDef(def).DefaultDialect; own != "" {
		return own
	}
	if lendsDialect(def) {
		return def.Dialect
	}
	return outer
}

// lendsDialect reports whether the ops inside an unknown op may leave out the name of its dialect.
func lendsDialect(def *ir.OpDef) bool {
	// Without a spec, the name is all there is to go by.
	isFunction := def.Spec == nil && strings.HasSuffix(def.Name, "func")
	return isFunction || dialectNamed(def.Dialect).SelfNaming
}

func (p *Parser) regionBody(args []Arg) *ir.Region {
	region, start := &ir.Region{}, p.token.start
	p.Expect("{")
	var block *ir.Block
	if len(args) > 0 || p.token.kind != blockToken && !p.At("}") {
		block = region.AddBlock()
		for _, arg := range args {
			p.addArg(block, arg)
		}
	}
	for !p.Accept("}") {
		switch p.token.kind {
		case endToken:
			p.failAt(start, "this '{' is never closed")
		case blockToken:
			block = p.blockLabel(region)
		default:
			p.Op(block)
		}
	}
	return region
}

func (p *Parser) blockLabel(region *ir.Region) *ir.Block {
	block := p.blockNamed(p.token.text)
	if block.Region() != nil {
		p.Failf("the block %s is defined twice", p.token.text)
	}
	p.record.labels.add(label{block, p.next()})
	region.Insert(nil, block)
	if p.At("(") {
		p.List("(", ")", func() { p.addArg(block, p.Arg()) })
	}
	p.Expect(":")
	return block
}

// WrappedOp reads an op without result names as the only one of a new region, as in `island wraps "tf.NoOp"() ...`.
// The outer op and the terminator get its location.
func (p *Parser) WrappedOp(d *Draft) *ir.Op {
	p.enter()
	defer p.leave()
	region := &ir.Region{}
	d.Regions = append(d.Regions, region)
	d.wrapped = p.Op(region.AddBlock())
	return d.wrapped
}

// Terminate appends an op of this name to the region, unless it already ends in a terminator.
func (p *Parser) Terminate(d *Draft, region *ir.Region, name string, operands ...*ir.Value) {
	if region.Entry() == nil {
		region.AddBlock()
	}
	block := region.Blocks()[len(region.Blocks())-1]
	if !block.Last().Has(ir.Terminator) {
		block.Append(ir.NewOp(ir.State{Def: p.opNamed(name).def, Loc: ir.Loc{Pos: p.position(d.start)}, Operands: operands}))
	}
}
