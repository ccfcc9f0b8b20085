package llvm

import (
	"slices"

	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
	"github.com/passlens/passlens/core/syntax"
)

const (
	bundleSlot      = "op_bundle_operands"
	bundleSizesAttr = "op_bundle_sizes"
	bundleTagsAttr  = "op_bundle_tags"
)

// bundles is ` ["tag"(%a : i32), "other"()]`, or nothing.
var bundles = syntax.Part{
	Parse: parseBundles,
	Print: printBundles,
	Shows: []string{bundleSizesAttr, bundleTagsAttr},
	Fits:  func(op *ir.Op) bool { return checkBundles(op) == nil },
}

var callDirectives = opspec.Directives{
	"Bundles": bundles,
	"Callee":  syntax.Part{Parse: parseCallee, Print: printCallee, Shows: []string{calleeAttr}, Fits: hasCallee},
	"Signature": syntax.Part{
		Parse: parseCallSignature, Print: printCallSignature, Shows: []string{argAttrsAttr, resultAttrsAttr},
	},
}

func hasCallee(op *ir.Op) bool { return op.HasAttr(calleeAttr) || op.Input(operandsSlot) != nil }

func parseCallee(p *syntax.Parser, d *syntax.Draft) {
	if p.AtOperand() {
		d.Bind(operandsSlot, p.Operand())
	} else {
		d.Set(calleeAttr, ir.Symbol(p.SymbolName()))
	}
	p.Expect("(")
	d.Bind(operandsSlot, p.Operands()...)
	p.Expect(")")
}

func printCallee(p *syntax.Printer, op *ir.Op) {
	if op.HasAttr(calleeAttr) {
		p.Text(" ").Attr(op.Attr(calleeAttr))
	} else {
		p.Text(" ").Value(op.Operand(0))
	}
	p.Text("(").Values(argumentsOf(op)).Text(")")
}

func parseCallSignature(p *syntax.Parser, d *syntax.Draft) {
	spec := opspec.OfDef(d.Def)
	var inputs []*ir.Type
	if isIndirect(d.Def, d.Attrs) {
		inputs = ir.Types(p.Type())
		p.Expect(",")
	}
	s := parseSignature(p, d)
	if s.named > 0 || s.variadic {
		p.Reject(d, "needs only types in its signature")
	}
	d.SetTypes(spec.Operands[0].Name, append(inputs, typesOf(s.inputs)...)...)
	d.SetTypes(spec.Results[0].Name, typesOf(s.results)...)
}

func printCallSignature(p *syntax.Printer, op *ir.Op) {
	if isIndirect(op.Def(), op.Attrs()) {
		p.Text(" ").Type(op.Operand(0).Type()).Text(",")
	}
	p.Text(" (")
	for i, argument := range argumentsOf(op) {
		p.Comma(i).Type(argument.Type()).AttrDict(attrsAt(op, argAttrsAttr, i))
	}
	p.Text(")")
	if op.NumResults() == 0 {
		p.Text(" -> ()")
	} else {
		printResult(p, op, op.Result(0).Type())
	}
}

func checkBundles(op *ir.Op) error {
	if op.Attr(bundleTagsAttr).Len() != op.Attr(bundleSizesAttr).Len() {
		return op.Errorf("needs a tag for each bundle of operands")
	}
	return checkRuns(op, bundleSlot, bundleSizesAttr)
}

// checkRuns checks that an attribute cuts the operands of a slot into runs.
func checkRuns(op *ir.Op, slot, sizesAttr string) error {
	sizes, total := op.Attr(sizesAttr).Ints(), int64(0)
	for _, size := range sizes {
		total += size
	}
	isNegative := func(size int64) bool { return size < 0 }
	if slices.ContainsFunc(sizes, isNegative) || total != int64(len(op.Inputs(slot))) {
		return op.Errorf("needs sizes in '%s' that add up to its operands as '%s'", sizesAttr, slot)
	}
	return nil
}

// parseRun reads `%a, %b : i32, f32)` into a slot, and returns the number of operands.
func parseRun(p *syntax.Parser, d *syntax.Draft, slot string) int {
	refs, types := p.TypedOperands(d)
	p.Expect(")")
	d.Bind(slot, refs...)
	d.SetTypes(slot, types...)
	return len(refs)
}

func parseBundles(p *syntax.Parser, d *syntax.Draft) {
	var tags []string
	var sizes []int
	if p.At("[") {
		p.List("[", "]", func() {
			tags = append(tags, p.Quoted())
			p.Expect("(")
			sizes = append(sizes, parseRun(p, d, bundleSlot))
		})
	}
	d.Set(bundleSizesAttr, ir.Segments(sizes...))
	if len(tags) > 0 {
		d.Set(bundleTagsAttr, ir.StringArray(tags...))
	}
}

func printBundles(p *syntax.Printer, op *ir.Op) {
	operands, sizes := op.Inputs(bundleSlot), op.Attr(bundleSizesAttr).Ints()
	if len(sizes) == 0 {
		return
	}
	p.Text(" [")
	for i, size := range sizes {
		p.Comma(i).Attr(op.Attr(bundleTagsAttr).At(i)).Text("(")
		if size > 0 {
			p.TypedValues(operands[:size])
		}
		p.Text(")")
		operands = operands[size:]
	}
	p.Text("]")
}

var landingPad = opspec.Op{
	Name:     "llvm.landingpad",
	Operands: opspec.Named("clauses..."),
	Format:   "(`cleanup` $cleanup^)? custom<Clauses> attr-dict `:` type($res)",
	Custom:   opspec.Directives{"Clauses": syntax.Part{Parse: parseClauses, Print: printClauses}},
}

func parseClauses(p *syntax.Parser, d *syntax.Draft) {
	for p.Accept("(") {
		if !p.Accept("filter") {
			p.Expect("catch")
		}
		parseRun(p, d, "clauses")
	}
}

func printClauses(p *syntax.Printer, op *ir.Op) {
	for _, clause := range op.Operands() {
		word := " (catch "
		if isArray(clause.Type()) {
			word = " (filter "
		}
		p.Text(word).Value(clause).Text(" : ").Type(clause.Type()).Text(")")
	}
}
