package stablehlo

import (
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
	"github.com/passlens/passlens/core/syntax"
)

// newerOps returns those that JAX 0.10 has, and the tables, which are of TensorFlow's version, lack.
func (f flavor) newerOps() []opspec.Op {
	const elementwise = ir.Pure | ir.SameShape | ir.InfersType | ir.CompatibleTypes
	result := opspec.Named("result")
	mulhi := opspec.Op{
		Name: f.op("mulhi"), Operands: opspec.Named("lhs; rhs"), Results: result, Traits: elementwise | ir.Commutative,
		Format: "operands attr-dict custom<Arrow>",
	}
	switch f {
	case chlo:
		return []opspec.Op{mulhi, f.scan()}
	case mhlo:
		mulhi.Format = "operands" + withOneType
		function := opspec.Op{
			Operands: opspec.Named("operand"), Results: result, Traits: elementwise, Format: "$operand" + withOneType,
			Attrs: opspec.Attrs("result_accuracy?: any"),
		}
		return append(f.family("acos acosh asin asinh atanh cosh sinh", function), mulhi, f.scan())
	}
	return []opspec.Op{
		{Name: f.op("async_start"), Operands: opspec.Named("operands..."), Results: result, Regions: opspec.Named("body")},
		{Name: f.op("async_done"), Operands: opspec.Named("operand"), Results: opspec.Named("results...")},
	}
}

func (f flavor) scan() opspec.Op {
	return opspec.Op{
		Name:     f.op("scan"),
		Operands: opspec.Named("inputs...; inits..."),
		Results:  opspec.Named("outputs...; carries..."),
		Regions:  opspec.Named("body"),
		Attrs:    opspec.Attrs("dimension: i64; scan_dim_size?: i64; is_reverse?: bool ~ false; is_associative?: bool"),
		Traits:   ir.OperandSegments | ir.ResultSegments | ir.RecursiveEffects | ir.IsolatedFromAbove,
		Format:   "custom<Scan>",
		Custom:   opspec.Directives{"Scan": syntax.Part{Parse: parseScan, Print: printScan}},
		NameArg:  scanArgumentName,
	}
}

// parseScan reads `(%x, ...) inits (%zero, ...) dimension=0 [attributes {...}] {...} : signature`.
func parseScan(p *syntax.Parser, d *syntax.Draft) {
	operand := func() { d.Operands = append(d.Operands, p.Operand()) }
	p.List("(", ")", operand)
	inputs := len(d.Operands)
	p.Expect("inits")
	p.List("(", ")", operand)
	p.Expect("dimension", "=")
	d.Set("dimension", ir.Int64(p.Int()))
	if p.Accept("attributes") {
		p.AttrDict(d)
	}
	p.Region(d)
	p.Expect(":")
	d.OperandTypes, d.Types = p.Signature()
	carries := len(d.Operands) - inputs
	if carries > len(d.Types) {
		p.Reject(d, "has %d initial values, but only %d results", carries, len(d.Types))
	}
	d.Set(ir.OperandSegmentsAttr, ir.Segments(inputs, carries))
	d.Set(ir.ResultSegmentsAttr, ir.Segments(len(d.Types)-carries, carries))
}

func printScan(p *syntax.Printer, op *ir.Op) {
	p.Text("(").Values(op.Inputs("inputs")).Text(") inits (").Values(op.Inputs("inits"))
	p.Text(") dimension=").Int(op.Attr("dimension").Int()).Text(" ")
	p.KeywordAttrDict(op.Attrs(), "dimension", ir.OperandSegmentsAttr, ir.ResultSegmentsAttr)
	p.Text(" ").Region(op.Region(0), 0).Text(" : ").Signature(op)
}

func scanArgumentName(argument *ir.Value) string {
	if argument.Index() < len(argument.Block().Parent().Inputs("inputs")) {
		return "input"
	}
	return "carry"
}
