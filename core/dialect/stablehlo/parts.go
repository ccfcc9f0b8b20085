package stablehlo

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/syntax"
)

// spelled is a part for one attribute. Spell returns its text, or "" if it has none.
func spelled(name string, parse func(*syntax.Parser) *ir.Attr, spell func(*ir.Attr) string) syntax.Part {
	return syntax.Part{
		Parse: func(p *syntax.Parser, d *syntax.Draft) { d.Set(name, parse(p)) },
		Print: func(p *syntax.Printer, op *ir.Op) { p.Text(spell(op.Attr(name))) },
		Shows: []string{name},
		Fits:  func(op *ir.Op) bool { return op.HasAttr(name) && spell(op.Attr(name)) != "" },
	}
}

func parseInts(p *syntax.Parser) (values []int64) {
	p.List("[", "]", func() { values = append(values, p.Int()) })
	return values
}

func spellInts(values []int64) string { return strings.ReplaceAll(fmt.Sprint(values), " ", ", ") }

func isIntList(a *ir.Attr) bool {
	return a.Kind() == ir.DenseArrayAttr && a == ir.DenseArray(ir.I64, a.Ints()...)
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

// These dialects' own attributes keep their text, so a custom form must check that it can spell them.
var (
	isWord    = regexp.MustCompile(`^[A-Za-z_]\w*$`).MatchString
	isNumbers = regexp.MustCompile(`^\[(-?\d{1,18}(, -?\d{1,18})*)?\]$`).MatchString
	isScalar  = regexp.MustCompile(`^([\w.+-]*\w|#[\w.]+<\w+>)$`).MatchString
	isBounds  = regexp.MustCompile(`^\[([\d?, -]*[\d?])?\]$`).MatchString
	isLayout  = regexp.MustCompile(`^\[[\w?, ]*\]x\[[\w?, ]*\]->\[[\w?, ]*\]$`).MatchString
)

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

// floatFormat is ` e5m10`.
var floatFormat = syntax.Part{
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
}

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
