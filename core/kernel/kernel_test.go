package kernel

import (
	"compress/gzip"
	"io"
	"math"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/syntax"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// tolerance is a few units in the last place, since TensorFlow rounds after each step and the kernels only at the end.
func tolerance(elem *ir.Type) float64 {
	return map[*ir.Type]float64{ir.F64: 1e-12, ir.F32: 2e-5, ir.F16: 2e-3, ir.BF16: 2e-2}[elem]
}

func expect(t *testing.T, got *Tensor, recorded *ir.Attr) {
	t.Helper()
	want := FromAttr(recorded)
	near := func(a, b float64) bool {
		return a == b || math.IsNaN(a) && math.IsNaN(b) || math.Abs(a-b) <= tolerance(want.Elem)*max(1, min(math.Abs(a), math.Abs(b)))
	}
	if got.Type() != want.Type() || !slices.Equal(got.Ints, want.Ints) || !slices.EqualFunc(got.Floats, want.Floats, near) {
		t.Errorf("got %s\nwant %s", got.Attr(), recorded)
	}
}

func recording(name string) *ir.Block {
	text := must(io.ReadAll(must(gzip.NewReader(must(os.Open("testdata/" + name + ".mlir.gz"))))))
	return must(syntax.Parse(string(text))).Root().Body()
}

func TestAgainstTensorFlow(t *testing.T) {
	for op := range recording("recorded").Ops() {
		if op.Dialect() == "test" {
			continue
		}
		t.Run(op.Name(), func(t *testing.T) {
			call := Call{Name: op.Name(), Attrs: op.Attrs(), Results: op.ResultTypes(), MaxElements: 1 << 20}
			for _, operand := range op.Operands() {
				input := FromAttr(operand.Def().Attr("value"))
				if operand.Def().Is("test.variable") {
					input = Handle(&Variable{input})
				}
				call.Inputs = append(call.Inputs, input)
			}
			results, err := call.Run()
			if err != nil {
				t.Fatal(err)
			}
			for i, want := range op.Attr("want").Elems() {
				expect(t, results[i], want)
			}
			for i, input := range call.Inputs {
				if source := op.Operand(i).Def(); input.Variable != nil {
					expect(t, input.Variable.Value, source.Attr("want"))
				} else if input.Attr() != source.Attr("value") {
					t.Errorf("the kernel changed operand #%d", i)
				}
			}
		})
	}
}

func parsed(text string) *Tensor {
	return FromAttr(must(syntax.ParseAttr("dense<" + strings.Replace(text, " : ", "> : tensor<", 1) + ">")))
}

func TestMistakesAreExplained(t *testing.T) {
	for _, c := range [][]string{
		{"tf.AddV2", "[2] and [3] do not broadcast", "1.0 : 2xf32", "1.0 : 3xf32"},
		{"tf.AddV2", "different element types", "1.0 : f32", "1 : i32"},
		{"tf.MatMul", "contract over 3 and 2", "1.0 : 2x3xf32", "1.0 : 2x3xf32"},
		{"tf.FloorDiv", "divides an integer by zero", "1 : i32", "0 : i32"},
		{"tf.GatherV2", "index 2, which is not in [0, 2)", "1.0 : 2xf32", "2 : i32", "0 : i32"},
		{"tf.Reshape", "cannot be reshaped", "1.0 : 6xf32", "[4, -1] : 2xi32"},
		{"tf.Fill", "beyond the memory budget", "2000000000 : 3xi32", "1.0 : f32"},
		{"tf.Sum", "has axis 1, but the rank is 1", "1.0 : 2xf32", "1 : i32"},
		{"tf.Conv2D", "cannot be computed on (tensor<f32>)", "1.0 : f32"},
		{"tf.Svd", "has no kernel"},
	} {
		call := Call{Name: c[0], Inputs: ir.Map(c[2:], parsed), MaxElements: 1 << 20}
		if _, err := call.Run(); err == nil || !strings.Contains(err.Error(), c[1]) {
			t.Errorf("%s: got error %v, want %q", c[0], err, c[1])
		}
	}
}

// The sizes straddle those of tiles and blocks.
func TestBlockedProductEqualsPlainOne(t *testing.T) {
	const m, k, n = blockRows + 5, blockDepth + 7, 2*tileSide + 1
	call := Call{Name: "tf.MatMul", MaxElements: 1 << 20, Inputs: []*Tensor{Zeros(ir.I64, m, k), Zeros(ir.I64, k, n)}}
	for _, input := range call.Inputs {
		for i := range input.Ints {
			input.Ints[i] = int64(i*i%17 - 8)
		}
	}
	plain := must(call.Run())[0]
	call.Inputs = ir.Map(call.Inputs, func(x *Tensor) *Tensor { return call.cast(x, ir.F64) })
	expect(t, must(call.Run())[0], call.cast(plain, ir.F64).Attr())
}
