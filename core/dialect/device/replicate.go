package device

import (
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
	"github.com/passlens/passlens/core/syntax"
)

// maxReplicas keeps a slip in 'n' from making results without end. The largest TPU pods have about 18,000 cores.
const maxReplicas = 1 << 16

var replicate = opspec.Op{
	Name:   Replicate,
	Format: "custom<Replicate>",
	Custom: opspec.Directives{"Replicate": syntax.Part{Parse: parseReplicate, Print: printReplicate}},
	Verify: opspec.Checks(opspec.Bodies(Return), checkReplicas, checkReplicateInputs, checkReplicateResults),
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
	d.Set(ir.OperandSegmentsAttr, ir.Segments(n*len(replicated), len(packed)))
	body := p.Region(d, append(replicatedArgs, packedArgs...)...)
	p.Terminate(d, body, Return)
	if body.Branches() || !body.Entry().Last().Is(Return) {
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
	p.AttrDict(op.Attrs(), ir.OperandSegmentsAttr).Text(" ").Region(op.Region(0), syntax.HideArgs)
}

func checkReplicas(_ opspec.Symbols, op *ir.Op) error {
	n := Replicas(op)
	if n < 2 || n > maxReplicas || op.Attr("n").Type() != ir.I32 {
		return op.Errorf("needs an 'n' of type i32, from 2 to %d", maxReplicas)
	}
	if op.HasAttr("devices") && op.Attr("devices").Kind() != ir.DictAttr {
		return op.Errorf("needs a dictionary as its 'devices'")
	}
	for _, entry := range op.Attr("devices").Entries() {
		for _, name := range entry.Value.Elems() {
			if name.Kind() != ir.StringAttr {
				return op.Errorf("needs strings as the devices of '%s'", entry.Name)
			}
		}
		if len(entry.Value.Elems()) != n {
			return op.Errorf("has %d replicas, but '%s' lists %d devices", n, entry.Name, len(entry.Value.Elems()))
		}
	}
	return nil
}

func checkReplicateInputs(_ opspec.Symbols, op *ir.Op) error {
	n, sizes := Replicas(op), op.Attr(ir.OperandSegmentsAttr).Ints()
	if len(sizes) != 2 || int(sizes[0])%n != 0 {
		return op.Errorf("needs a multiple of %d replicated inputs, and then the packed ones", n)
	}
	if want := NumReplicated(op) + int(sizes[1]); len(op.Body().Args()) != want {
		return op.Errorf("has %d inputs, but %d block arguments", want, len(op.Body().Args()))
	}
	for i, argument := range op.Body().Args() {
		for _, operand := range OperandsOf(op, i) {
			if !compatible(operand.Type(), argument.Type()) {
				return op.Errorf("passes %s to block argument #%d of type %s", operand.Type(), i, argument.Type())
			}
		}
	}
	return nil
}

func checkReplicateResults(_ opspec.Symbols, op *ir.Op) error {
	n, terminator := Replicas(op), op.Body().Last()
	if op.NumResults() != n*terminator.NumOperands() {
		return op.Errorf("returns %d values in each of %d replicas, but has %d results", terminator.NumOperands(), n, op.NumResults())
	}
	for i, result := range op.Results() {
		if returned := terminator.Operand(i / n).Type(); !compatible(result.Type(), returned) {
			return op.Errorf("returns %s for result #%d of type %s", returned, i, result.Type())
		}
	}
	return nil
}

func compatible(a, b *ir.Type) bool { return a.Elem() == b.Elem() && ir.CompatibleShapes(a, b) }
