package hlo

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/passlens/passlens/core/dialect/funcs"
	"github.com/passlens/passlens/core/dialect/hlo"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/syntax"
)

// printer writes a module. Parameters come first, and the computation of a fusion ahead of the one that it is in.
type printer struct {
	options syntax.Options
	text    []byte
	spans   []syntax.Span
	names   []string
}

func list(module *ir.Op, options syntax.Options) *syntax.Listing {
	if !fits(module) {
		return nil
	}
	p := &printer{options: options, names: namesIn(module)}
	p.spanning(module, 0, func() {
		p.write("HloModule ", cmp.Or(ir.SymbolName(module), "module"))
		p.text = appendAttrs(p.text, module.Attrs())
	})
	for fn := range module.Body().Ops() {
		p.computation(fn, "%"+funcs.Name(fn))
	}
	return syntax.NewListing(string(p.text), p.spans, p.names)
}

// fits reports whether HLO can say all that a module holds.
func fits(module *ir.Op) bool {
	for op := range module.Walk() {
		blocks := len(op.Regions())
		if blocks > 1 || blocks == 1 && len(op.Region(0).Blocks()) != 1 {
			return false
		}
		if op != module && !isComputation(op, module) && !isInstruction(op) && !isRoot(op) {
			return false
		}
	}
	return true
}

func isComputation(op, module *ir.Op) bool {
	return op.Is(funcs.Func) && op.Parent() == module && len(op.Regions()) == 1 && isRoot(op.Body().Last())
}

func isInstruction(op *ir.Op) bool {
	hasBody := len(op.Regions()) == 1
	return strings.HasPrefix(op.Name(), hlo.Prefix) && op.NumResults() == 1 && !op.Parent().Is(ir.ModuleName) &&
		(!hasBody || op.Is(hlo.Fusion) && isRoot(op.Body().Last())) && !slices.Contains(op.Operands(), nil)
}

func isRoot(op *ir.Op) bool {
	return op.Is(funcs.Return, hlo.Return) && op.NumOperands() == 1 && op.Operand(0).Block() == op.Block()
}

// namesIn gives each value and each fusion's block the name that it was read with, or else one that is not taken.
func namesIn(module *ir.Op) []string {
	program := module.Program()
	names, taken, next := make([]string, program.MaxValueID()+1), map[string]bool{}, 0
	for id := range names {
		names[id] = program.Trailer.Source.Name(ir.ID(id))
		taken[names[id]] = true
	}
	ensure := func(id ir.ID, stem string) {
		for names[id] == "" {
			next++
			if name := "%" + stem + "." + strconv.Itoa(next); !taken[name] {
				names[id] = name
			}
		}
	}
	for op := range module.Walk() {
		for _, result := range op.Results() {
			ensure(result.ID(), strings.TrimPrefix(op.Name(), hlo.Prefix))
		}
		if op == module || len(op.Regions()) == 0 {
			continue
		}
		for _, argument := range op.Body().Args() {
			ensure(argument.ID(), "param")
		}
		if op.Is(hlo.Fusion) {
			ensure(op.Body().ID(), "fused_computation")
		}
	}
	return names
}

func (p *printer) write(parts ...string) {
	for _, part := range parts {
		p.text = append(p.text, part...)
	}
}

// spanning writes some lines, and notes that they are of an op or of a part of it.
func (p *printer) spanning(op *ir.Op, part ir.ID, write func()) {
	at := len(p.spans)
	p.spans = append(p.spans, syntax.Span{Op: op.ID(), Part: part, Start: len(p.text)})
	write()
	p.spans[at].End = len(p.text)
	p.write("\n")
}

// computation writes the body of a function or a fusion.
func (p *printer) computation(holder *ir.Op, name string) {
	body := holder.Body()
	for op := range body.Ops() {
		if len(op.Regions()) > 0 {
			p.computation(op, p.names[op.Body().ID()])
		}
	}
	if !p.options.AsRead {
		p.write("\n") // in a diff, this line would be of no op
	}
	part := ir.ID(0)
	if holder.Is(hlo.Fusion) {
		part = body.ID()
	}
	p.spanning(holder, part, func() {
		p.heading(holder, name)
		for _, argument := range body.Args() {
			p.spanning(holder, argument.ID(), func() { p.parameter(holder, argument) })
		}
		for _, op := range body.WithoutTerminator() {
			p.spanning(op, 0, func() { p.instruction(op) })
		}
		if p.write("}"); part == 0 {
			p.text = appendAttrs(p.text, holder.Attrs())
		}
	})
}

func (p *printer) heading(holder *ir.Op, name string) {
	if holder.Is(funcs.Func) && ir.IsPublic(holder) {
		p.write("ENTRY ")
	}
	p.write(name, " (")
	for i, argument := range holder.Body().Args() {
		p.text = appendSeparator(p.text, i)
		p.write(p.names[argument.ID()][1:], ": ")
		p.text = appendShapeWith(p.text, argument.Type(), false)
	}
	p.write(") -> ")
	p.text = appendShapeWith(p.text, holder.Body().Last().Operand(0).Type(), false)
	p.write(" {\n")
}

func (p *printer) define(value *ir.Value) {
	if p.write("  "); value.Block().Last().Operand(0) == value {
		p.write("ROOT ")
	}
	p.write(p.names[value.ID()], " = ")
	p.text = appendShape(p.text, value.Type())
}

func (p *printer) parameter(holder *ir.Op, argument *ir.Value) {
	p.define(argument)
	p.write(" parameter(", strconv.Itoa(argument.Index()), ")")
	p.attrs(holder.Attr(argAttrs).At(argument.Index()).Entries(), argument.Loc())
}

func (p *printer) instruction(op *ir.Op) {
	p.define(op.Result(0))
	p.write(" ", strings.TrimPrefix(op.Name(), hlo.Prefix), "(")
	for i, operand := range op.Operands() {
		p.text = append(appendSeparator(p.text, i), p.names[operand.ID()]...)
	}
	attrs := op.Attrs()
	if value := op.Attr(hlo.ValueAttr); op.Is(hlo.Constant) && value != nil {
		p.text, attrs = appendLiteral(p.text, value, p.options.Elide), attrs.Without(hlo.ValueAttr)
	}
	if p.write(")"); len(op.Regions()) > 0 {
		attrs = attrs.With("calls", ir.Opaque(p.names[op.Body().ID()], nil))
	}
	p.attrs(attrs, op.Loc().Attr)
}

func (p *printer) attrs(attrs ir.Attrs, location *ir.Attr) {
	if p.options.Locations {
		attrs = withMetadata(attrs, location)
	}
	p.text = appendAttrs(p.text, attrs)
}
