package tfrt

import (
	"slices"

	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/syntax"
)

// attrLists writes two lists of pairs as dictionaries, whose order is kept. Empty ones at the end are left out.
var attrLists = syntax.PartOf(func(names ...string) syntax.Part {
	return syntax.Part{
		Parse: func(p *syntax.Parser, d *syntax.Draft) {
			for _, name := range names {
				d.Set(name, parsePairs(p))
			}
		},
		Print: func(p *syntax.Printer, op *ir.Op) {
			first, second := op.Attr(names[0]), op.Attr(names[1])
			if first.Len()+second.Len() > 0 {
				printPairs(p, first)
			}
			if second.Len() > 0 {
				printPairs(p, second)
			}
		},
	}
})

func parsePairs(p *syntax.Parser) *ir.Attr {
	var pairs []*ir.Attr
	if !p.At("{") {
		return ir.Array()
	}
	p.List("{", "}", func() {
		readName := p.Quoted
		if p.AtWord() {
			readName = p.Word
		}
		name, value := readName(), ir.Unit
		if p.Accept("=") {
			value = p.Attr()
		}
		pairs = append(pairs, ir.Array(ir.String(name), value))
	})
	return ir.Array(pairs...)
}

func printPairs(p *syntax.Printer, pairs *ir.Attr) {
	p.Text(" {")
	for i, pair := range pairs.Elems() {
		if isPair(pair) {
			p.Comma(i).Text(string(ir.AppendName(nil, pair.At(0).Str()))).Text(" = ").Attr(pair.At(1))
		}
	}
	p.Text("}")
}

// resultCount is ` : N` for an op that gives tensors.
var resultCount = syntax.Part{
	Parse: func(p *syntax.Parser, d *syntax.Draft) {
		const most = 1 << 12 // unless the text names them, so that a short one cannot take much memory
		var count int64
		if p.Accept(":") {
			count = p.Int()
		}
		if count < 0 || count > int64(max(most, d.NamedResults)) {
			p.Refuse(d, "cannot have %d results", count)
		}
		d.SetTypes("results", slices.Repeat(ir.Types(tensorType), int(count))...)
	},
	Print: func(p *syntax.Printer, op *ir.Op) {
		if count := len(op.Outputs("results")); count > 0 {
			p.Text(" : ").Int(int64(count))
		}
	},
}
