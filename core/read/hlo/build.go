package hlo

import (
	"slices"

	"github.com/passlens/passlens/core/dialect/funcs"
	"github.com/passlens/passlens/core/dialect/hlo"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/syntax"
)

// builder makes IR of a module that has been read.
type builder struct {
	*parser
	// fused has the computations that become regions, once they have a block.
	fused map[*computation]*ir.Block
	built map[*computation]bool
	spans map[*ir.Op]span
}

func (p *parser) build(whole span, attrs ir.Attrs) *ir.Program {
	b := &builder{parser: p, fused: map[*computation]*ir.Block{}, spans: map[*ir.Op]span{}}
	b.built = map[*computation]bool{}
	module := b.op(ir.ModuleName, whole, ir.State{Attrs: attrs})
	body := module.AddRegion().AddBlock()
	// A caller mostly comes after what it calls, so going backward finds the fusions first.
	for _, c := range slices.Backward(p.computations) {
		if !b.built[c] {
			b.built[c] = true
			body.Prepend(b.function(c))
		}
	}
	program := ir.NewProgram(module)
	b.attachSource(program)
	return program
}

func (b *builder) op(name string, at span, state ir.State) *ir.Op {
	state.Def, state.Loc = ir.Lookup(name), at.Loc
	op := ir.NewOp(state)
	b.spans[op] = at
	return op
}

func (b *builder) function(c *computation) *ir.Op {
	shapes := ir.Map(c.parameters, func(parameter *instruction) *ir.Type { return parameter.shape })
	attrs := withParameterAttrs(c.attrs, c).With(ir.SymbolNameAttr, ir.String(c.name))
	attrs = attrs.With("function_type", ir.OfType(ir.Function(shapes, ir.Types(c.root.shape))))
	fn := b.op(funcs.Func, c.span, ir.State{Attrs: attrs})
	if !c.isEntry {
		ir.SetPrivate(fn)
	}
	b.fill(fn.AddRegion().AddBlock(), c, funcs.Return, 0)
	return fn
}

func withParameterAttrs(attrs ir.Attrs, c *computation) ir.Attrs {
	if !slices.ContainsFunc(c.parameters, func(parameter *instruction) bool { return len(parameter.attrs) > 0 }) {
		return attrs
	}
	each := ir.Map(c.parameters, func(parameter *instruction) *ir.Attr { return ir.Dict(parameter.attrs...) })
	return attrs.With(argAttrs, ir.Array(each...))
}

func (b *builder) fill(block *ir.Block, c *computation, terminator string, depth int) {
	if depth > syntax.MaxNesting/2 {
		failAt(c.Pos, tooDeep, syntax.MaxNesting/2)
	}
	for _, parameter := range c.parameters {
		parameter.value = block.AddArg(parameter.shape)
		parameter.value.SetLoc(parameter.Attr)
	}
	for _, in := range c.body {
		operands := ir.Map(in.operands, func(operand *instruction) *ir.Value { return operand.value })
		op := b.op(hlo.Prefix+in.opcode, in.span, ir.State{Operands: operands, Types: ir.Types(in.shape), Attrs: in.attrs})
		in.value = op.Result(0)
		block.Append(op)
		if inner := b.byName[in.attrs.Get("calls").Str()]; op.Is(hlo.Fusion) && inner.canBeRegion() && !b.built[inner] {
			op.SetAttrs(withParameterAttrs(in.attrs.Without("calls"), inner))
			b.built[inner], b.fused[inner] = true, op.AddRegion().AddBlock()
			b.fill(b.fused[inner], inner, hlo.Return, depth+1)
		}
	}
	// The text has no line for it.
	root := ir.State{Def: ir.Lookup(terminator), Loc: ir.Loc{Pos: c.root.Pos}, Operands: ir.Values(c.root.value)}
	block.Append(ir.NewOp(root))
}

func (c *computation) canBeRegion() bool {
	return c != nil && c.callers == 1 && !c.isEntry && len(c.attrs) == 0
}

func (b *builder) attachSource(program *ir.Program) {
	names := make([]string, program.MaxValueID()+1)
	partLines := map[ir.ID]ir.Lines{}
	for _, c := range b.computations {
		for _, parameter := range c.parameters {
			partLines[parameter.value.ID()] = parameter.lines()
		}
		for _, in := range slices.Concat(c.parameters, c.body) {
			names[in.value.ID()] = "%" + in.name
		}
		if block := b.fused[c]; block != nil {
			names[block.ID()], partLines[block.ID()] = "%"+c.name, c.lines()
		}
	}
	lines := make([]ir.Lines, program.MaxOpID()+1)
	for op, at := range b.spans {
		lines[op.ID()] = at.lines()
	}
	program.SetSource(b.text, names, lines)
	program.SetPartLines(partLines)
}
