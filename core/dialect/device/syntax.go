package device

import (
	"github.com/passlens/passlens/core/dialect"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/syntax"
)

func init() {
	text, attributes := syntax.StringAttr, syntax.Attributes
	syntax.Register(syntax.Declare(attributes, syntax.TypedOperands), Return)
	syntax.Register(syntax.Format{Parse: parseReplicate, Print: printReplicate}, Replicate)
	syntax.Register(syntax.Declare(syntax.OperandList, text("key"), text("dst_host"), attributes, syntax.OneType(0)), "tf_device.send")
	syntax.Register(syntax.Declare(text("key"), text("src_host"), attributes, syntax.OneType(1)), "tf_device.receive")
	syntax.Register(syntax.Declare(text("host"), syntax.SymbolAttr("callee"), syntax.CallOperands, attributes, syntax.FunctionalType),
		"tf_device.remote_run")
}

// parseReplicate reads `([%a, %b] as %x: type, %packed as %y: type) {n = 2 : i32} {...}`.
func parseReplicate(p *syntax.Parser, d *syntax.Draft) {
	var replicated [][]syntax.Ref
	var packed []syntax.Ref
	var replicatedArgs, packedArgs []syntax.Arg
	if p.At("(") {
		p.List("(", ")", func() {
			if p.Accept("[") {
				replicated = append(replicated, p.Operands())
				p.Expect("]", "as")
				replicatedArgs = append(replicatedArgs, p.Arg())
			} else {
				packed = append(packed, p.Operand())
				p.Expect("as")
				packedArgs = append(packedArgs, p.Arg())
			}
		})
	}
	p.AttrDict(d)
	n := int(d.Attrs.Get("n").Int())
	if n < 2 || n > maxReplicas {
		p.Reject(d, "needs an 'n' from 2 to %d", maxReplicas)
	}
	for i, values := range replicated {
		if len(values) != n {
			p.Reject(d, "has %d replicas, but input #%d has %d values", n, i, len(values))
		}
		d.AddOperands(replicatedArgs[i].Type, values...)
	}
	for i, value := range packed {
		d.AddOperands(packedArgs[i].Type, value)
	}
	d.Set(dialect.SegmentsAttr, dialect.Segments(n*len(replicated), len(packed)))
	body := p.Region(d, append(replicatedArgs, packedArgs...)...)
	p.Terminate(d, body, Return)
	if len(body.Blocks()) > 1 || !body.Entry().Last().Is(Return) {
		p.Reject(d, "needs a single block that ends in '%s'", Return)
	}
	d.Types = repeatEach(body.Entry().Last().OperandTypes(), n)
}

func printReplicate(p *syntax.Printer, op *ir.Op) {
	if op.NumOperands() > 0 {
		p.Text("(")
		for i, argument := range op.Body().Args() {
			if p.Comma(i); i < NumReplicated(op) {
				p.Text("[").Values(OperandsOf(op, i)).Text("]")
			} else {
				p.Values(OperandsOf(op, i))
			}
			p.Text(" as ").Arg(argument, nil)
		}
		p.Text(")")
	}
	p.AttrDict(op.Attrs(), dialect.SegmentsAttr).Text(" ").Region(op.Region(0), syntax.HideArgs)
}
