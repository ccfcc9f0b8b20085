package stablehlo

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/syntax"
)

// spacedOperands keeps its space when there are none.
var spacedOperands = syntax.Part{
	Parse: operands.Parse,
	Print: func(p *syntax.Printer, op *ir.Op) { p.Text(" ").Values(op.Operands()) },
}

// defaults are the values that a custom form leaves out.
var defaults = map[string]string{
	"api_version": "1 : i32", "has_side_effect": "false", "called_computations": "[]", "output_operand_aliases": "[]",
	"custom_call_schedule": "#mhlo<custom_call_schedule NONE>", "composite_attributes": "{}", "version": "0 : i32",
	"lower": "false", "largest": "true",
}

var withoutDefaults = syntax.Part{
	Parse: attributes.Parse,
	Print: func(p *syntax.Printer, op *ir.Op) {
		var hidden []string
		for _, attr := range op.Attrs() {
			usual, has := defaults[attr.Name]
			if attr.Name == "result_accuracy" {
				usual, has = fmt.Sprintf("#%s.result_accuracy<mode = #%[1]s.result_accuracy_mode<DEFAULT>>", op.Dialect()), true
			}
			if op.Def().IsProperty(attr.Name) && (has && attr.Value.String() == usual || attr.Name == "name" || attr.Name == "call_target_name") {
				hidden = append(hidden, attr.Name)
			}
		}
		p.AttrDict(op.Attrs(), hidden...)
	},
}

// field is `, word =` and a part.
func field(word string, part syntax.Part) syntax.Part {
	return syntax.Part{
		Parse: func(p *syntax.Parser, d *syntax.Draft) {
			p.Expect(",", word, "=")
			part.Parse(p, d)
		},
		Print: func(p *syntax.Printer, op *ir.Op) { part.Print(p.Text(", "+word+" ="), op) },
		Shows: part.Shows,
		Fits:  part.Fits,
	}
}

// optional is a field that is there if its attribute is. Without a word it is only a comma and the part.
func optional(part syntax.Part, word string) syntax.Part {
	lead := []string{","}
	if word != "" {
		lead = append(lead, word, "=")
	}
	return syntax.Part{
		Parse: func(p *syntax.Parser, d *syntax.Draft) {
			if p.AcceptAll(lead...) {
				part.Parse(p, d)
			}
		},
		Print: func(p *syntax.Printer, op *ir.Op) {
			if name := part.Shows[0]; op.HasAttr(name) && op.Attr(name).String() != defaults[name] {
				part.Print(p.Text(strings.Join(lead, " ")), op)
			}
		},
		Shows: part.Shows,
		Fits:  func(op *ir.Op) bool { return !op.HasAttr(part.Shows[0]) || part.Fits(op) },
	}
}

// spelled is a part for one attribute. Spell returns its text, or "" if it has none.
func spelled(name string, parse func(*syntax.Parser) *ir.Attr, spell func(*ir.Attr) string) syntax.Part {
	return syntax.Part{
		Parse: func(p *syntax.Parser, d *syntax.Draft) { d.Set(name, parse(p)) },
		Print: func(p *syntax.Printer, op *ir.Op) { p.Text(spell(op.Attr(name))) },
		Shows: []string{name},
		Fits:  func(op *ir.Op) bool { return op.HasAttr(name) && spell(op.Attr(name)) != "" },
	}
}

func anyAttr(name string) syntax.Part {
	return spelled(name, (*syntax.Parser).Attr, func(a *ir.Attr) string { return " " + a.String() })
}

func parseInts(p *syntax.Parser) (values []int64) {
	p.List("[", "]", func() { values = append(values, p.Int()) })
	return values
}

func spellInts(values []int64) string { return strings.ReplaceAll(fmt.Sprint(values), " ", ", ") }

func isIntList(a *ir.Attr) bool {
	return a.Kind() == ir.DenseArrayAttr && a == ir.DenseArray(ir.I64, a.Ints()...)
}

func intList(name string) syntax.Part {
	return spelled(name, func(p *syntax.Parser) *ir.Attr { return ir.DenseArray(ir.I64, parseInts(p)...) }, func(a *ir.Attr) string {
		if !isIntList(a) {
			return ""
		}
		return " " + spellInts(a.Ints())
	})
}

func (f flavor) enumValue(kind, word string) *ir.Attr {
	return ir.Opaque(fmt.Sprintf("#%s<%s %s>", f, kind, word), nil)
}

// enumWord returns LT for #stablehlo<comparison_direction LT>, or "".
func (f flavor) enumWord(kind string, a *ir.Attr) string {
	word, found := strings.CutPrefix(a.String(), fmt.Sprintf("#%s<%s ", f, kind))
	if word = strings.TrimSuffix(word, ">"); !found || !isWord(word) {
		return ""
	}
	return word
}

// Nothing verifies these dialects' attributes, so a custom form must check that it can spell them.
var (
	isWord    = regexp.MustCompile(`^[A-Za-z_]\w*$`).MatchString
	isNumbers = regexp.MustCompile(`^\[(-?\d{1,18}(, -?\d{1,18})*)?\]$`).MatchString
	isScalar  = regexp.MustCompile(`^([\w.+-]*\w|#[\w.]+<\w+>)$`).MatchString
	isBounds  = regexp.MustCompile(`^\[[\d?, -]*[\d?]\]$`).MatchString
	isLayout  = regexp.MustCompile(`^\[[\w?, ]*\]x\[[\w?, ]*\]->\[[\w?, ]*\]$`).MatchString
)

func (f flavor) enum(name, kind string) syntax.Part {
	return spelled(name, func(p *syntax.Parser) *ir.Attr { return f.enumValue(kind, p.Word()) }, func(a *ir.Attr) string {
		if word := f.enumWord(kind, a); word != "" {
			return "  " + word
		}
		return ""
	})
}

func (f flavor) precisions() syntax.Part {
	return spelled("precision_config", func(p *syntax.Parser) *ir.Attr {
		var values []*ir.Attr
		p.List("[", "]", func() { values = append(values, f.enumValue("precision", p.Word())) })
		return ir.Array(values...)
	}, func(a *ir.Attr) string {
		words := ir.Map(a.Elems(), func(value *ir.Attr) string { return f.enumWord("precision", value) })
		if a.Kind() != ir.ArrayAttr || slices.Contains(words, "") {
			return ""
		}
		return " [" + strings.Join(words, ", ") + "]"
	})
}

var callTarget = spelled("call_target_name", func(p *syntax.Parser) *ir.Attr { return ir.String(p.SymbolName()) }, func(a *ir.Attr) string {
	if a.Kind() != ir.StringAttr {
		return ""
	}
	return " " + ir.Symbol(a.Str()).String()
})

var elementIndex = spelled("index", func(p *syntax.Parser) *ir.Attr {
	p.Expect("[")
	index := ir.Int32(p.Int())
	p.Expect("]")
	return index
}, func(a *ir.Attr) string { return fmt.Sprintf("[%d]", a.IntOr(0)) })

// floatFormat is `, format = e5m10`.
var floatFormat = field("format", syntax.Part{
	Parse: func(p *syntax.Parser, d *syntax.Draft) {
		var exponent, mantissa int32
		if _, err := fmt.Sscanf(p.Word(), "e%dm%d", &exponent, &mantissa); err != nil {
			p.Reject(d, "needs a format such as e5m10")
		}
		d.Set("exponent_bits", ir.Int32(exponent))
		d.Set("mantissa_bits", ir.Int32(mantissa))
	},
	Print: func(p *syntax.Printer, op *ir.Op) {
		p.Text(" e").Int(op.Attr("exponent_bits").Int()).Text("m").Int(op.Attr("mantissa_bits").Int())
	},
	Shows: []string{"exponent_bits", "mantissa_bits"},
	Fits: func(op *ir.Op) bool {
		return min(op.Attr("exponent_bits").IntOr(-1), op.Attr("mantissa_bits").IntOr(-1)) >= 0
	},
})

var sliceAttrs = []string{"start_indices", "limit_indices", "strides"}

// sliceRanges is ` [1:3, 0:8:2]`.
var sliceRanges = syntax.Part{
	Parse: func(p *syntax.Parser, d *syntax.Draft) {
		var starts, limits, strides []int64
		p.List("[", "]", func() {
			starts = append(starts, p.Int())
			p.Expect(":")
			if limits, strides = append(limits, p.Int()), append(strides, 1); p.Accept(":") {
				strides[len(strides)-1] = p.Int()
			}
		})
		for i, values := range [][]int64{starts, limits, strides} {
			d.Set(sliceAttrs[i], ir.DenseArray(ir.I64, values...))
		}
	},
	Print: func(p *syntax.Printer, op *ir.Op) {
		p.Text(" [")
		for i, stride := range op.Attr("strides").Ints() {
			if p.Comma(i).Int(op.Attr("start_indices").IntAt(i)).Text(":").Int(op.Attr("limit_indices").IntAt(i)); stride != 1 {
				p.Text(":").Int(stride)
			}
		}
		p.Text("]")
	},
	Shows: sliceAttrs,
	Fits: func(op *ir.Op) bool {
		return !slices.ContainsFunc(sliceAttrs, func(name string) bool {
			return !isIntList(op.Attr(name)) || op.Attr(name).Len() != op.Attr("strides").Len()
		})
	},
}

// topK is `(%x, k = 2)`, to which MHLO may add `, largest = false`.
func topK(f flavor) syntax.Part {
	parts := []syntax.Part{syntax.Literal("("), {
		Parse: operands.Parse,
		Print: func(p *syntax.Printer, op *ir.Op) { p.Values(op.Operands()) },
	}, field("k", syntax.IntAttr("k", ir.I64))}
	shows := []string{"k"}
	if f == mhlo {
		parts, shows = append(parts, optional(anyAttr("largest"), "largest")), append(shows, "largest")
	}
	all := syntax.Declare(append(parts, syntax.Literal(")"))...)
	return syntax.Part{Parse: all.Parse, Print: all.Print, Fits: all.Fits, Shows: shows}
}

var dotDimensions = spelled("dot_dimension_numbers", func(p *syntax.Parser) *ir.Attr {
	var fields []string
	pair := func(kind string) {
		left := parseInts(p)
		p.Expect("x")
		fields = append(fields, "lhs_"+kind+"_dimensions = "+spellInts(left), "rhs_"+kind+"_dimensions = "+spellInts(parseInts(p)))
	}
	if p.AcceptAll(",", "batching_dims", "=") {
		pair("batching")
	}
	p.Expect(",", "contracting_dims", "=")
	pair("contracting")
	return ir.Opaque(respell("#stablehlo.dot<"+strings.Join(fields, ", ")+">"), nil)
}, func(a *ir.Attr) string {
	head, fields := fieldsOf(a.String())
	if head != "#stablehlo.dot" {
		return ""
	}
	for name, value := range fields {
		if !slices.Contains(strings.Fields(fieldOrders["dot"]), name) || !isNumbers(value) {
			return ""
		}
	}
	pair := func(kind string) string {
		return fmt.Sprintf(", %s_dims = %s x %s", kind, fields.or("lhs_"+kind+"_dimensions", "[]"), fields.or("rhs_"+kind+"_dimensions", "[]"))
	}
	return strings.TrimPrefix(pair("batching")+pair("contracting"), ", batching_dims = [] x []")
})

const algorithmHead = "#stablehlo.dot_algorithm"

var dotAlgorithm = spelled("algorithm", func(p *syntax.Parser) *ir.Attr {
	if !p.At("<") {
		return p.Attr()
	}
	return ir.Opaque(respell(algorithmHead+p.Bracketed()), nil)
}, func(a *ir.Attr) string {
	if fields, found := strings.CutPrefix(a.String(), algorithmHead+"<"); found {
		return " <" + fields
	}
	return ""
})
