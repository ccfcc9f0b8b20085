package syntax

import (
	"bytes"
	"cmp"
	"slices"
	"strconv"
	"strings"
	"unsafe"

	"github.com/passlens/passlens/core/ir"
)

// Options say how to print. The zero value prints custom forms, which only valid IR is sure to fit.
type Options struct {
	Generic bool
	// Locations prints each op's loc(...). An op without one gets its place in File.
	Locations bool
	File      string
	// InlineLocations writes locations out where they are used, and not as aliases.
	InlineLocations bool
	// Elide, if positive, replaces dense constants of more elements by dense_resource<__elided__>.
	Elide int
	// NameWeights prints weights as [ir.Attr.Brief] does, and so does not read them.
	NameWeights bool
	// AsRead keeps the names that values and blocks have in the source, and the text of ops in unknown syntax even
	// among generic ones.
	AsRead bool
}

// Span is the range of bytes that one op takes in a printed text.
type Span struct {
	Op         ir.ID
	Start, End int
	// Part is the block or the argument of the op that the span is of, in a notation that prints those apart; or 0.
	Part ir.ID
}

// Listing is a printed text that knows where its ops are and what its values are called.
type Listing struct {
	Text string
	// Spans are in the order of the text. An op that its parent's form leaves out has none.
	Spans []Span
	// ValueName returns the name that the text gives to a value, such as "%3#1".
	ValueName func(id ir.ID) string
}

// Printer writes one text. Its exported methods are for the custom forms of dialects, and can be chained.
type Printer struct {
	options   Options
	text      []byte
	names     *namer
	labels    map[*ir.Block]string
	indent    int
	dialect   string
	spans     []Span
	keepSpans bool
	lastDef   *ir.OpDef
	lastForm  *form // of lastDef
	locations ir.Set[*ir.Attr]
	resources ir.Set[string]
	// hasGeneric says that some op was printed in generic form. A printer that surveys is run only to order the aliases.
	hasGeneric, surveys bool
}

// Print returns op as text, with the resources that it uses if it is the root of a program.
func Print(op *ir.Op, options Options) string { return list(op, options, false).Text }

// List is like Print, but also tells where each op is.
func List(op *ir.Op, options Options) *Listing { return list(op, options, true) }

const usualOpBytes = 128

func list(op *ir.Op, options Options, keepSpans bool) *Listing {
	if notation := notationFor(op); notation != nil {
		return listIn(notation, op, options)
	}
	return listMLIR(op, options, keepSpans)
}

func listMLIR(op *ir.Op, options Options, keepSpans bool) *Listing {
	p := &Printer{options: options, names: newNamer(op, options), labels: map[*ir.Block]string{}, dialect: builtin,
		keepSpans: keepSpans}
	p.text = make([]byte, 0, p.likelyBytes())
	p.op(op)
	p.Text("\n")
	if op.Parent() == nil {
		p.useAliases(op)
	}
	p.locationAliases()
	if program := op.Program(); program != nil && program.Root() == op {
		p.metadata(program.Trailer.Resources)
	}
	// Nothing writes to the bytes again, and a copy of a large text would take a tenth of the time.
	return &Listing{unsafe.String(unsafe.SliceData(p.text), len(p.text)), p.spans, p.names.text}
}

// likelyBytes is generous to a text with weights, since outgrowing the guess would copy them.
func (p *Printer) likelyBytes() int {
	if p.names.weightBytes == 0 || p.options.Elide > 0 || p.options.NameWeights {
		return p.names.ops * usualOpBytes
	}
	return 2*p.names.weightBytes + 4*p.names.ops*usualOpBytes + 2*ampleRoom
}

// Text writes text as it is.
func (p *Printer) Text(text string) *Printer {
	p.text = append(p.text, text...)
	return p
}

// Int writes a number.
func (p *Printer) Int(value int64) *Printer {
	p.text = strconv.AppendInt(p.text, value, 10)
	return p
}

// Newline starts a line at the op's indentation.
func (p *Printer) Newline() *Printer {
	p.text = append(p.text, '\n')
	for range p.indent {
		p.text = append(p.text, "  "...)
	}
	return p
}

// Indented runs a function whose new lines start one level further in.
func (p *Printer) Indented(write func()) {
	p.indent++
	write()
	p.indent--
}

// Comma writes a comma before each item of a list but the first.
func (p *Printer) Comma(i int) *Printer {
	if i > 0 {
		p.Text(", ")
	}
	return p
}

// Value writes the name of a value.
func (p *Printer) Value(value *ir.Value) *Printer {
	p.text = p.names.of(value).append(p.text)
	return p
}

// Name returns the name of a value.
func (p *Printer) Name(value *ir.Value) string { return string(p.names.of(value).append(nil)) }

// Values writes names with commas between them.
func (p *Printer) Values(values []*ir.Value) *Printer {
	for i, value := range values {
		p.Comma(i).Value(value)
	}
	return p
}

// TypedValues writes `%a, %b : i32, f32`.
func (p *Printer) TypedValues(values []*ir.Value) *Printer {
	return p.Values(values).Text(" : ").Types(ir.TypesOf(values))
}

// Type writes a type.
func (p *Printer) Type(t *ir.Type) *Printer { return p.Text(t.String()) }

// Types writes types with commas between them.
func (p *Printer) Types(types []*ir.Type) *Printer {
	for i, t := range types {
		p.Comma(i).Type(t)
	}
	return p
}

// Signature writes `(operand types) -> result types`.
func (p *Printer) Signature(op *ir.Op) *Printer {
	p.Text("(")
	for i := range op.NumOperands() {
		p.Comma(i).Type(op.Operand(i).Type())
	}
	p.Text(") -> ")
	if op.NumResults() == 1 && op.Result(0).Type().Kind() != ir.FunctionKind {
		return p.Type(op.Result(0).Type())
	}
	p.Text("(")
	for i, result := range op.Results() {
		p.Comma(i).Type(result.Type())
	}
	return p.Text(")")
}

// Attr writes an attribute.
func (p *Printer) Attr(attr *ir.Attr) *Printer {
	isDense := attr.Kind() == ir.DenseAttr || attr.Kind() == ir.DenseStringsAttr
	if isDense && p.options.Elide > 0 && !attr.IsSplat() && attr.Len() > p.options.Elide {
		return p.Text("dense_resource<__elided__> : ").Type(attr.Type())
	}
	if p.options.NameWeights && attr.Kind() == ir.DenseAttr {
		return p.Text(attr.Brief())
	}
	p.noteResources(attr)
	p.text = attr.AppendTo(p.text)
	return p
}

// Elements writes an attribute without its type.
func (p *Printer) Elements(attr *ir.Attr) *Printer {
	p.Attr(attr)
	p.text = bytes.TrimSuffix(p.text, []byte(" : "+attr.Type().String()))
	return p
}

// AttrDict writes ` {name = value}` with the attributes that are not in except, if there are any.
func (p *Printer) AttrDict(attrs ir.Attrs, except ...string) *Printer {
	return p.entries(" {", attrs, "}", func(name string) bool { return !slices.Contains(except, name) })
}

// KeywordAttrDict is like AttrDict, with the word `attributes` in front.
func (p *Printer) KeywordAttrDict(attrs ir.Attrs, except ...string) *Printer {
	return p.entries(" attributes {", attrs, "}", func(name string) bool { return !slices.Contains(except, name) })
}

func (p *Printer) entries(opening string, attrs ir.Attrs, closing string, keep func(string) bool) *Printer {
	count := 0
	for _, entry := range attrs {
		if !keep(entry.Name) {
			continue
		}
		if count == 0 {
			p.Text(opening)
		}
		p.Comma(count)
		if p.text = ir.AppendName(p.text, entry.Name); entry.Value != ir.Unit {
			p.Text(" = ").Attr(entry.Value)
		}
		count++
	}
	if count > 0 {
		p.Text(closing)
	}
	return p
}

// Successor writes the label of a block.
func (p *Printer) Successor(block *ir.Block) *Printer {
	return p.Text(cmp.Or(p.labels[block], "^bb0"))
}

// Arg writes `%name: type`, with these attributes and its location.
func (p *Printer) Arg(argument *ir.Value, attrs ir.Attrs) *Printer {
	p.Value(argument).Text(": ").Type(argument.Type()).AttrDict(attrs)
	return p.argumentLocation(argument)
}

// UntypedArg writes the name of an argument, and its location.
func (p *Printer) UntypedArg(argument *ir.Value) *Printer {
	return p.Value(argument).argumentLocation(argument)
}

func (p *Printer) argumentLocation(argument *ir.Value) *Printer {
	if p.options.Locations && argument.Loc() != nil {
		p.Text(" ").Text(argument.Loc().String())
	}
	return p
}

func (p *Printer) op(op *ir.Op) {
	p.text = withRoom(p.text)
	span := p.beginSpan(op)
	for i := 0; i < op.NumResults(); {
		name := p.names.of(op.Result(i))
		p.Comma(i).text = name.appendGroup(p.text)
		if name.size > 1 {
			p.Text(":").Int(int64(name.size))
		}
		i += int(name.size)
	}
	if op.NumResults() > 0 {
		p.Text(" = ")
	}
	p.opForm(op)
	p.location(op)
	p.endSpan(span)
}

// Unnamed writes an op without its results and its location.
func (p *Printer) Unnamed(op *ir.Op) *Printer {
	span := p.beginSpan(op)
	p.opForm(op)
	p.endSpan(span)
	return p
}

func (p *Printer) opForm(op *ir.Op) {
	if p.lastDef != op.Def() {
		p.lastDef, p.lastForm = op.Def(), formOf(op.Def())
	}
	if form := p.lastForm; form != nil && !p.options.Generic && form.fits(op) {
		name := op.Name()
		if op.Dialect() == p.dialect && strings.Count(name, ".") == 1 {
			name = name[len(p.dialect)+1:]
		}
		form.Print(p.Text(name), op)
	} else if form != nil || !p.unknownOp(op) {
		p.genericOp(op)
	}
}

const ampleRoom = 64 << 10

// withRoom doubles a list that is nearly full. Left to append, a large one grows by a quarter, and is copied five times over.
func withRoom[T any](list []T) []T {
	if cap(list)-len(list) < min(len(list)/16, ampleRoom) {
		return append(make([]T, 0, 2*cap(list)), list...)
	}
	return list
}

// WrappedOp writes an op in generic form without its results.
func (p *Printer) WrappedOp(op *ir.Op) {
	span := p.beginSpan(op)
	p.genericOp(op)
	p.location(op)
	p.endSpan(span)
}

func (p *Printer) beginSpan(op *ir.Op) int {
	if p.keepSpans {
		p.spans = append(p.spans, Span{Op: op.ID(), Start: len(p.text)})
	}
	return len(p.spans) - 1
}

func (p *Printer) endSpan(span int) {
	if p.keepSpans {
		p.spans[span].End = len(p.text)
	}
}

func (p *Printer) genericOp(op *ir.Op) {
	p.text = ir.AppendQuoted(p.text, op.Name())
	p.GenericTail(op)
}

// GenericTail writes what follows the name in the generic form.
func (p *Printer) GenericTail(op *ir.Op) {
	p.hasGeneric = true
	if p.surveys {
		p.surveyOp(op)
		return
	}
	p.Text("(")
	for i := range op.NumOperands() {
		p.Comma(i).Value(op.Operand(i))
	}
	p.Text(")")
	if len(op.Successors()) > 0 {
		p.Text("[")
		for i, successor := range op.Successors() {
			p.Comma(i).Successor(successor)
		}
		p.Text("]")
	}
	def, attrs := op.Def(), op.Attrs()
	if whole := attrs.Get(propertiesAttr); whole != nil && !def.Known {
		p.Text(" <").Attr(whole).Text(">")
		attrs = attrs.Without(propertiesAttr)
	}
	p.entries(" <{", attrs, "}>", def.IsProperty)
	if len(op.Regions()) > 0 {
		p.Text(" (")
		for i, region := range op.Regions() {
			p.Comma(i).Region(region, labelEmptyBlock)
		}
		p.Text(")")
	}
	p.AttrDict(attrs, def.Properties...).Text(" : ").Signature(op)
}
