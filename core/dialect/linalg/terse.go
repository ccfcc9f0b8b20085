package linalg

import (
	"slices"

	"github.com/passlens/passlens/core/affine"
	"github.com/passlens/passlens/core/dialect/array"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
	"github.com/passlens/passlens/core/syntax"
	"github.com/passlens/passlens/core/tensor"
)

// terse is a structured op whose custom form gives neither maps nor the types of its results.
type terse struct {
	nest
	name, result string
	// list names the attribute that stands behind the operands, or is "".
	list string
	// copies says that the body yields the input, and is left out.
	copies bool
}

func terseOps() []terse {
	return []terse{
		{name: "map", result: "mapped", nest: nest{allButLast, mapMaps, nil}},
		{name: "reduce", result: "reduced", list: "dimensions", nest: nest{firstHalf, reduceMaps, verifyReduce}},
		{
			name: "transpose", result: "transposed", list: "permutation", copies: true,
			nest: nest{allButLast, transposeMaps, verifyTranspose},
		},
		{
			name: "broadcast", result: "broadcasted", list: "dimensions", copies: true,
			nest: nest{allButLast, broadcastMaps, verifyBroadcast},
		},
	}
}

func (t terse) spec() opspec.Op {
	spec := opspec.Op{Name: "linalg." + t.name, NameResult: array.Named(t.result)}
	spec.NameArg = argumentNames(t.inputs, "init")
	return t.nest.spec(withForm(spec, syntax.Part{Parse: t.parse, Print: t.print, Fits: t.fits}))
}

func firstHalf(op *ir.Op) int { return op.NumOperands() / 2 }

func mapMaps(op *ir.Op) []affine.Map { return identities(nil, op.OperandTypes()) }

func verifyReduce(op *ir.Op) error {
	if op.NumOperands() == 0 || op.NumOperands()%2 != 0 {
		return op.Errorf("needs some inputs, and as many outputs")
	}
	return array.Axes(op, "dimensions", rankOf(op, 0))
}

// remaining returns the map that leaves out the loops in the attribute dimensions.
func remaining(op *ir.Op, loops int) affine.Map {
	return affine.Projection(loops, array.Without(tensor.Count(int64(loops)), op.Attr("dimensions").Ints())...)
}

func reduceMaps(op *ir.Op) []affine.Map {
	loops := rankOf(op, 0)
	inputs := slices.Repeat([]affine.Map{affine.Identity(loops)}, firstHalf(op))
	return append(inputs, slices.Repeat([]affine.Map{remaining(op, loops)}, len(inputs))...)
}

func verifyTranspose(op *ir.Op) error { return array.Permutes(op, "permutation", rankOf(op, 0)) }

func transposeMaps(op *ir.Op) []affine.Map {
	order := op.Attr("permutation").Ints()
	return []affine.Map{affine.Projection(len(order), tensor.Inverse(order)...), affine.Identity(len(order))}
}

func verifyBroadcast(op *ir.Op) error { return array.Axes(op, "dimensions", rankOf(op, 1)) }

func broadcastMaps(op *ir.Op) []affine.Map {
	loops := rankOf(op, 1)
	return []affine.Map{remaining(op, loops), affine.Identity(loops)}
}

func (t terse) parse(p *syntax.Parser, d *syntax.Draft) {
	var short *payload
	if !t.copies && p.Accept("{") {
		short = parsePayload(p)
	}
	inputs, outputs := parseOperands(p, d)
	if len(outputs) == 0 || len(inputs) == 0 && (t.copies || short != nil) {
		p.Reject(d, "needs its inputs and outputs")
	}
	d.Types = slices.DeleteFunc(slices.Clone(outputs), (*ir.Type).IsMemRef)
	if t.list != "" {
		var entries []int64
		p.Expect(t.list, "=")
		p.List("[", "]", func() { entries = append(entries, p.Int()) })
		d.Set(t.list, ir.DenseArray(ir.I64, entries...))
	}
	p.AttrDict(d)
	switch {
	case t.copies:
		formula(func(b *body) *ir.Value { return b.in[0] }).addTo(p, d)
	case short != nil:
		short.addTo(p, d)
	default:
		var arguments []syntax.Arg
		p.List("(", ")", func() { arguments = append(arguments, p.Arg()) })
		p.Region(d, arguments...)
	}
}

func (t terse) fits(op *ir.Op) bool {
	return op.Body() != nil && (t.list == "" || op.Attr(t.list).Kind() == ir.DenseArrayAttr)
}

func (t terse) print(p *syntax.Printer, op *ir.Op) {
	isShort := !t.copies && hasPayload(op)
	if isShort {
		printPayload(p, op.Body().First())
	}
	printOperands(p, op, t.inputs(op))
	if t.list != "" {
		p.Text(" " + t.list + " = [")
		for i, entry := range op.Attr(t.list).Ints() {
			p.Comma(i).Int(entry)
		}
		p.Text("] ")
	}
	p.AttrDict(op.Attrs(), t.list)
	if t.copies || isShort {
		return
	}
	p.Indented(func() {
		p.Newline().Text("(")
		for i, argument := range op.Body().Args() {
			p.Comma(i).Arg(argument, nil)
		}
		p.Text(") ").Region(op.Region(0), syntax.HideArgs)
	})
}
