package syntax_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/pass"
	"github.com/passlens/passlens/core/syntax"
)

// maker builds random IR from a seed.
type maker struct{ *rand.Rand }

func pick[T any](m maker, choices ...T) T { return choices[m.IntN(len(choices))] }

func several[T any](m maker, most int, one func() T) []T {
	list := make([]T, m.IntN(most+1))
	for i := range list {
		list[i] = one()
	}
	return list
}

func (m maker) text() string {
	return strings.Join(several(m, 4, func() string {
		return pick(m, "a", "_b", ".", " ", "\"", "\\", "\n", "\x00", "\xff", "é", "<", "// -----")
	}), "")
}

func (m maker) number() *ir.Type {
	return pick(m, ir.I1, ir.I8, ir.UI8, ir.I32, ir.I64, ir.F16, ir.BF16, ir.F32, ir.F64)
}

func (m maker) shape(sizes ...int64) []int64 {
	return several(m, 3, func() int64 { return pick(m, sizes...) })
}

func (m maker) typ() *ir.Type {
	switch m.IntN(8) {
	case 0:
		return ir.Unranked(m.number())
	case 1:
		return ir.Tuple(several(m, 2, m.typ)...)
	case 2:
		return ir.Function(several(m, 2, m.typ), several(m, 2, m.typ))
	case 3:
		return pick(m, m.number(), ir.Index, ir.None, ir.ComplexType(ir.F32), ir.OpaqueType(`!my.type<"a>b", [1]>`))
	}
	return ir.Tensor(m.number(), m.shape(0, 1, 7, ir.Dynamic)...)
}

func (m maker) real() float64 {
	return pick(m, 0, math.Copysign(0, -1), 1, math.Inf(-1), m.NormFloat64(), math.Exp(m.NormFloat64()*20))
}

func (m maker) attr() *ir.Attr {
	switch m.IntN(9) {
	case 0:
		return ir.Array(several(m, 3, m.attr)...)
	case 1:
		return ir.Dict(m.attrs()...)
	case 2:
		return ir.OfType(m.typ())
	case 3:
		return ir.Float(pick(m, ir.F16, ir.BF16, ir.F32, ir.F64), m.real())
	case 4:
		return pick(m, ir.Int64(int64(m.Uint64())), ir.Bool(true), ir.Unit, ir.Symbol("f"+m.text()), ir.DenseArray(ir.I32, 1, -2))
	case 5, 6:
		t := ir.Tensor(m.number(), m.shape(1, 2, 11)...)
		values := make([]float64, t.NumElements())
		for i := range values {
			if values[i] = float64(m.IntN(2)); t.Elem().IsFloat() {
				values[i] = m.real()
			}
		}
		return ir.Dense(t, values...)
	}
	return ir.String(m.text())
}

func (m maker) attrs() (attrs ir.Attrs) {
	for range m.IntN(3) {
		attrs = attrs.With("k"+m.text(), m.attr())
	}
	return attrs
}

func (m maker) fill(block *ir.Block, visible []*ir.Value, depth int) {
	visible = append(visible[:len(visible):len(visible)], block.Args()...)
	for range 1 + m.IntN(3) {
		operands := several(m, min(3, len(visible)), func() *ir.Value { return pick(m, visible...) })
		op := ir.AtEnd(block).Op(pick(m, "my.op", "other.a.b"), operands, several(m, 3, m.typ), m.attrs()...)
		for range m.IntN(depth + 1) {
			m.fill(op.AddRegion().AddBlock(several(m, 2, m.typ)...), visible, depth-1)
		}
		visible = append(visible, op.Results()...)
	}
}

// describe lists what each op holds. Types and attributes are interned, so equal ones have equal addresses.
func describe(root *ir.Op) string {
	var text strings.Builder
	numbers := map[*ir.Value]int{}
	for op := range root.Walk() {
		fmt.Fprint(&text, "\n", op.Name(), len(op.Regions()), ir.Map(op.Operands(), func(v *ir.Value) int { return numbers[v] }))
		defined := op.Results()
		for _, region := range op.Regions() {
			defined = append(defined[:len(defined):len(defined)], region.Entry().Args()...)
		}
		for _, value := range defined {
			numbers[value] = len(numbers)
			fmt.Fprintf(&text, " %p", value.Type())
		}
		for _, entry := range op.Attrs() {
			fmt.Fprintf(&text, " %q=%p", entry.Name, entry.Value)
		}
	}
	return text.String()
}

func TestRandomIRSurvivesPrinting(t *testing.T) {
	for seed := range uint64(300) {
		module := ir.NewOp(ir.State{Def: ir.Lookup("builtin.module")})
		maker{rand.New(rand.NewPCG(seed, 0))}.fill(module.AddRegion().AddBlock(), nil, 2)
		for _, options := range []syntax.Options{{}, {Generic: true}, {Locations: true, File: "f"}} {
			text := syntax.Print(module, options)
			program, err := syntax.Parse(text)
			if err != nil {
				t.Fatalf("seed %d: %v in\n%s", seed, err, text)
			}
			if describe(program.Root()) != describe(module) {
				t.Fatalf("seed %d: printed\n%s\nand read\n%s", seed, text, syntax.Print(program.Root(), options))
			}
		}
	}
}

func reprint(t *testing.T, text string, options syntax.Options) string {
	t.Helper()
	program, err := pass.Load(text)
	if err != nil {
		t.Fatalf("%v in\n%s", err, text)
	}
	return syntax.Print(program.Root(), options)
}

func TestEveryFormOfAnExampleReadsAlike(t *testing.T) {
	for _, p := range pass.All() {
		want, custom := reprint(t, p.Example, syntax.Options{Generic: true}), reprint(t, p.Example, syntax.Options{})
		for form, text := range map[string]string{
			"custom":    custom,
			"generic":   want,
			"CRLF, BOM": "\ufeff" + strings.ReplaceAll(custom, "\n", "\r\n"),
		} {
			if got := reprint(t, text, syntax.Options{Generic: true}); got != want {
				t.Errorf("%s, %s: got\n%s\nwant\n%s", p.Name, form, got, want)
			}
		}
	}
}
