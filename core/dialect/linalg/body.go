package linalg

import (
	"github.com/passlens/passlens/core/dialect/array"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/syntax"
)

// body builds the region of a named op, which its custom form leaves out.
type body struct {
	ir.Builder
	parser *syntax.Parser
	draft  *syntax.Draft
	// in has an element of each input, and out one of the output.
	in  []*ir.Value
	out *ir.Value
}

// formula returns what a body yields.
type formula func(b *body) *ir.Value

// addBody gives a draft a region with arguments of some types, which yields what build returns.
func addBody(p *syntax.Parser, d *syntax.Draft, types []*ir.Type, build func(ir.Builder, []*ir.Value) *ir.Value) {
	region := &ir.Region{}
	block := region.AddBlock(ir.Map(types, elementOf)...)
	p.Terminate(d, region, "linalg.yield")
	block.Last().SetOperands(build(ir.Before(block.Last()), block.Args()))
	d.Regions = append(d.Regions, region)
}

// addTo gives a draft with one output its body.
func (f formula) addTo(p *syntax.Parser, d *syntax.Draft) {
	addBody(p, d, d.OperandTypes, func(builder ir.Builder, arguments []*ir.Value) *ir.Value {
		last := len(arguments) - 1
		return f(&body{builder, p, d, arguments[:last], arguments[last]})
	})
}

// function names the op that computes a function of two numbers, for each class of them, or "".
type function struct{ floats, integers, truths, complexes string }

var functionsOfTwo = map[string]function{
	"add":          {"arith.addf", "arith.addi", "arith.ori", "complex.add"},
	"sub":          {"arith.subf", "arith.subi", "", "complex.sub"},
	"mul":          {"arith.mulf", "arith.muli", "arith.andi", "complex.mul"},
	"div":          {"arith.divf", "arith.divsi", "", "complex.div"},
	"div_unsigned": {"", "arith.divui", "", ""},
	"max_signed":   {"arith.maximumf", "arith.maxsi", "arith.maxsi", ""},
	"min_signed":   {"arith.minimumf", "arith.minsi", "arith.minsi", ""},
	"max_unsigned": {"arith.maximumf", "arith.maxui", "arith.maxui", ""},
	"min_unsigned": {"arith.minimumf", "arith.minui", "arith.minui", ""},
	"powf":         {"math.powf", "", "", ""},
}

var functionsOfOne = map[string]string{
	"exp": "math.exp", "log": "math.log", "abs": "math.absf", "ceil": "math.ceil", "floor": "math.floor",
	"negf": "arith.negf", "round": "math.round", "sqrt": "math.sqrt", "rsqrt": "math.rsqrt", "tanh": "math.tanh",
	"erf": "math.erf",
}

// arity returns how many operands a function takes.
func arity(name string) int {
	if _, takesTwo := functionsOfTwo[name]; takesTwo {
		return 2
	}
	if name == "select" {
		return 3
	}
	return 1
}

// apply builds a function by the name that it has in #linalg.elementwise_kind.
func (b *body) apply(name string, operands ...*ir.Value) *ir.Value {
	x := operands[len(operands)-1]
	switch {
	case name == "select":
		return b.Value("arith.select", operands, x.Type())
	case len(operands) == 2:
		return b.combine(name, operands[0], x)
	case !x.Type().IsFloat():
	case name == "square":
		return b.combine("mul", x, x)
	case name == "reciprocal":
		return b.combine("div", b.constant(ir.Float(x.Type(), 1)), x)
	case functionsOfOne[name] != "":
		return b.Value(functionsOfOne[name], operands, x.Type())
	}
	b.parser.Reject(b.draft, "cannot compute %s of %s", name, x.Type())
	return nil
}

func (b *body) combine(name string, x, y *ir.Value) *ir.Value {
	f, t := functionsOfTwo[name], x.Type()
	var op string
	switch {
	case t.IsFloat():
		op = f.floats
	case t == ir.I1:
		op = f.truths
	case t.IsInt():
		op = f.integers
	case t.Kind() == ir.ComplexKind && f.complexes != "":
		return b.onComplex(f.complexes, x, y)
	}
	if op == "" {
		b.parser.Reject(b.draft, "cannot compute %s of %s", name, t)
	}
	return b.Value(op, ir.Values(x, y), t)
}

// onComplex builds an op that has no spec, with the property that the real one has.
func (b *body) onComplex(name string, x, y *ir.Value) *ir.Value {
	const flags = "fastmath"
	return b.Insert(ir.NewOp(ir.State{
		Def: ir.LookupWithProperties(name, []string{flags}), Loc: b.Block().Last().Loc(),
		Operands: ir.Values(x, y), Types: ir.Types(x.Type()),
		Attrs: ir.Lookup("arith.addf").Defaults,
	})).Result(0)
}

func (b *body) constant(value *ir.Attr) *ir.Value {
	return b.Value("arith.constant", nil, value.Type(), ir.Named("value", value))
}

// promote converts an element to the type of the output, as the op's attribute cast says.
func (b *body) promote(x *ir.Value) *ir.Value {
	return b.cast(x, b.out.Type(), array.Word(b.draft.Attrs.Get("cast")) == "cast_unsigned")
}

func (b *body) cast(x *ir.Value, to *ir.Type, isUnsigned bool) *ir.Value {
	from := x.Type()
	var signed, unsigned string
	switch {
	case from == to:
		return x
	case from.IsFloat() && to.IsInt():
		signed, unsigned = "arith.fptosi", "arith.fptoui"
	case from.IsInt() && to.IsFloat():
		signed, unsigned = "arith.sitofp", "arith.uitofp"
	case from == ir.Index && to.IsInt():
		signed = "arith.index_cast"
	case from.IsInt() && to.IsInt() && from.Width() < to.Width():
		signed, unsigned = "arith.extsi", "arith.extui"
	case from.IsInt() && to.IsInt() && from.Width() > to.Width():
		signed = "arith.trunci"
	case from.IsFloat() && to.IsFloat() && from.Width() < to.Width():
		signed = "arith.extf"
	case from.IsFloat() && to.IsFloat() && from.Width() > to.Width():
		signed = "arith.truncf"
	default:
		b.parser.Reject(b.draft, "cannot convert %s to %s", from, to)
	}
	if isUnsigned && unsigned != "" {
		return b.Value(unsigned, ir.Values(x), to)
	}
	return b.Value(signed, ir.Values(x), to)
}
