package linalg

import (
	"slices"

	"github.com/passlens/passlens/core/dialect/array"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/syntax"
)

// payload is the one op in the body of a map or a reduce, which the short form writes as { arith.addf }.
type payload struct {
	name  string
	attrs ir.Attrs
}

// parsePayload starts behind the opening brace.
func parsePayload(p *syntax.Parser) *payload {
	short := &payload{name: p.Word()}
	if p.At("{") {
		short.attrs = p.Dict()
	}
	p.Expect("}")
	return short
}

// payloadOperands puts the arguments of a body in the payload's order, in which the sum so far comes first.
func payloadOperands(def *ir.OpDef, arguments []*ir.Value) []*ir.Value {
	if def.Name != "linalg.reduce" {
		return arguments
	}
	last := len(arguments) - 1
	return slices.Concat(arguments[last:], arguments[:last])
}

func (short *payload) addTo(p *syntax.Parser, d *syntax.Draft) {
	types, last := d.OperandTypes, len(d.OperandTypes)-1
	result := elementOf(types[last])
	if d.Def.Name == "linalg.map" {
		types = types[:last]
	}
	addBody(p, d, types, func(b ir.Builder, arguments []*ir.Value) *ir.Value {
		return b.Value(short.name, payloadOperands(d.Def, arguments), result, short.attrs...)
	})
}

func hasPayload(op *ir.Op) bool {
	body := op.Body()
	if body.Len() != 2 || len(body.Args()) == 0 {
		return false
	}
	only := body.First()
	return only.NumResults() == 1 && len(only.Regions()) == 0 && slices.Equal(body.Last().Operands(), only.Results()) &&
		slices.Equal(only.Operands(), payloadOperands(op.Def(), body.Args()))
}

func printPayload(p *syntax.Printer, only *ir.Op) {
	attrs := only.Attrs()
	if array.Word(attrs.Get("fastmath")) == "none" {
		attrs = attrs.Without("fastmath")
	}
	p.Text(" { ").Text(only.Name()).AttrDict(attrs).Text(" }")
}
