package stablehlo

import (
	"fmt"
	"slices"
	"strings"

	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/syntax"
)

// convolutionDimensions is ` dim_numbers = [b, 0, f]x[0, i, o]->[b, 0, f]`.
func (f flavor) convolutionDimensions() syntax.Part {
	head := "#" + f.op("conv<")
	return spelled("dimension_numbers", func(p *syntax.Parser) *ir.Attr {
		p.Expect("dim_numbers", "=")
		layout := p.Bracketed()
		for _, separator := range []string{"x", "->"} {
			p.Expect(separator)
			layout += separator + p.Bracketed()
		}
		return ir.Opaque(respell(head+layout+">"), nil)
	}, func(a *ir.Attr) string {
		if layout := strings.TrimSuffix(strings.TrimPrefix(a.String(), head), ">"); isLayout(layout) {
			return " dim_numbers = " + layout
		}
		return ""
	})
}

var (
	windowWords = []string{"stride", "pad", "lhs_dilate", "rhs_dilate", "reverse"}
	windowAttrs = []string{"window_strides", "padding", "lhs_dilation", "rhs_dilation", "window_reversal"}
)

// window is ` {stride = [1], pad = [[0, 0]]}`.
func (f flavor) window() syntax.Part {
	return syntax.Part{
		Parse: func(p *syntax.Parser, d *syntax.Draft) {
			p.Expect("{")
			for !p.Accept("}") {
				word := p.Word()
				if !slices.Contains(windowWords, word) {
					p.Reject(d, "has no window entry '%s'; there are %s", word, strings.Join(windowWords, ", "))
				}
				p.Expect("=")
				d.Set(windowAttrs[slices.Index(windowWords, word)], f.parseWindowEntry(p, word))
				p.Accept(",")
			}
		},
		Print: func(p *syntax.Printer, op *ir.Op) {
			var entries []string
			for i, name := range windowAttrs {
				if op.HasAttr(name) {
					entries = append(entries, windowWords[i]+" = "+f.spellWindowEntry(windowWords[i], op.Attr(name).Ints()))
				}
			}
			p.Text(" {" + strings.Join(entries, ", ") + "}")
		},
		Shows: windowAttrs,
		Fits: func(op *ir.Op) bool {
			return op.Attr("padding").Len()%2 == 0 && !slices.ContainsFunc(windowAttrs, func(name string) bool {
				a := op.Attr(name)
				return a != nil && (a.Kind() != ir.DenseAttr && a.Kind() != ir.DenseArrayAttr || a.Len() > 64)
			})
		},
	}
}

func (f flavor) parseWindowEntry(p *syntax.Parser, word string) *ir.Attr {
	var values []int64
	switch word {
	case "pad":
		p.List("[", "]", func() {
			if values = append(values, parseInts(p)...); len(values)%2 != 0 {
				p.Failf("expected a low and a high padding for each dimension")
			}
		})
		return ir.Dense(ir.Tensor(ir.I64, int64(len(values)/2), 2), values...)
	case "reverse":
		p.List("[", "]", func() { values = append(values, min(max(p.Attr().IntOr(0), -1), 1)&1) })
		return f.vector(ir.I1, values)
	}
	return f.vector(ir.I64, parseInts(p))
}

// vector makes a list as the dialect holds them: MHLO in a tensor, and StableHLO in an array.
func (f flavor) vector(elem *ir.Type, values []int64) *ir.Attr {
	if f == mhlo {
		return ir.DenseVector(elem, values...)
	}
	return ir.DenseArray(elem, values...)
}

func (f flavor) spellWindowEntry(word string, values []int64) string {
	var items []string
	switch {
	case word == "pad":
		for pair := range slices.Chunk(values, 2) {
			items = append(items, spellInts(pair))
		}
	case word == "reverse" && f == stablehlo:
		items = ir.Map(values, func(value int64) string { return fmt.Sprint(value != 0) })
	default:
		return spellInts(values)
	}
	return "[" + strings.Join(items, ", ") + "]"
}
