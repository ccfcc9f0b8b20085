package calibrate_test

import (
	"encoding/binary"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/passlens/passlens/core/calibrate"
	"github.com/passlens/passlens/core/catalog"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/pass"
	"github.com/passlens/passlens/core/tensor"
	"github.com/passlens/passlens/core/tpu"
)

func TestMain(m *testing.M) {
	catalog.Install()
	m.Run()
}

// dense computes the tanh of (x0 - 2·x1 + 0.5, 3·x0 + x1).
const dense = `
func.func @main(%x: tensor<1x2xf32>) -> tensor<1x2xf32> {
  %w = "tf.Const"() {value = dense<[[1.0, 3.0], [-2.0, 1.0]]> : tensor<2x2xf32>} : () -> tensor<2x2xf32>
  %b = "tf.Const"() {value = dense<[0.5, 0.0]> : tensor<2xf32>} : () -> tensor<2xf32>
  %0 = "tf.MatMul"(%x, %w) : (tensor<1x2xf32>, tensor<2x2xf32>) -> tensor<1x2xf32>
  %1 = "tf.BiasAdd"(%0, %b) : (tensor<1x2xf32>, tensor<2xf32>) -> tensor<1x2xf32>
  %2 = "tf.Tanh"(%1) : (tensor<1x2xf32>) -> tensor<1x2xf32>
  return %2 : tensor<1x2xf32>
}`

const twoSamples = `[{"arguments": [[[1, -1]]]}, {"arguments": [[[-0.5, 0.25]]]}]`

func calibrated(t *testing.T, text, pipelineText, samples string) (*ir.Program, error) {
	t.Helper()
	program, err := pass.Load(text)
	if err != nil {
		t.Fatal(err)
	}
	pipeline, err := pass.Parse(pipelineText)
	if err != nil {
		t.Fatal(err)
	}
	return program, calibrate.Into(pipeline, program.Root(), []byte(samples)).Run(program)
}

func npy(shape string, numbers ...float32) string {
	header := fmt.Sprintf("{'descr': '<f4', 'fortran_order': False, 'shape': (%s), }\n", shape)
	data := binary.LittleEndian.AppendUint16([]byte("\x93NUMPY\x01\x00"), uint16(len(header)))
	data, _ = binary.Append(append(data, header...), binary.LittleEndian, numbers)
	return string(data)
}

func TestRangesAreThoseOfAllSamplesInEveryForm(t *testing.T) {
	want := [][]float64{{-1, 1}, {-1.25, 3}, {-1.25, 3.5}, {math.Tanh(-1.25), math.Tanh(3.5)}}
	for name, samples := range map[string]string{
		"a list":        twoSamples,
		"lines":         "\ufeff{\"arguments\": [[[1, -1]]]}\r\n{\"arguments\": [[[-0.5, 0.25]]]}\r\n",
		"samples":       `{"samples": [[[[1, -1]]], [[[-0.5, 0.25]]]]}`,
		"a stack":       npy("2, 1, 2", 1, -1, -0.5, 0.25),
		"a large batch": npy("2, 2", 1, -1, -0.5, 0.25),
	} {
		program, err := calibrated(t, dense, "", samples)
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		got := ir.Map(program.Root().Find("quantfork.stats"), func(op *ir.Op) []float64 {
			return op.Attr("layerStats").Floats()
		})
		near := func(a, b []float64) bool { return math.Abs(a[0]-b[0])+math.Abs(a[1]-b[1]) < 1e-6 }
		if !slices.EqualFunc(got, want, near) {
			t.Errorf("%s: got the ranges %v, want %v", name, got, want)
		}
	}
}

func TestBadSamplesAreNamed(t *testing.T) {
	for samples, want := range map[string]string{
		"":                   "needs samples",
		"[1, 2]":             "not of the form",
		`{"arguments": [[[1`: "not of the form",
		npy("3,", 1, 2, 3):   "as argument 0",
		`[{"arguments": [[[1, 2]]]}, {"arguments": [[[1]]]}]`: "sample 1: argument 0",
	} {
		if _, err := calibrated(t, dense, "", samples); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q in it", samples, err, want)
		}
	}
}

func TestACalibratedModelRunsOnIntegersToTheSameResults(t *testing.T) {
	program, err := calibrated(t, dense, "tf-to-tflite-int8", twoSamples)
	if err != nil {
		t.Fatal(err)
	}
	layers := program.Root().Find("tfl.fully_connected", "tfl.tanh")
	if len(layers) != 2 || slices.ContainsFunc(layers, func(op *ir.Op) bool { return tensor.Step(op.Result(0).Type()) == 0 }) {
		t.Fatalf("got %d layers, want two on integers", len(layers))
	}
	x := []*tensor.Tensor{tensor.Of(ir.F32, []int64{1, 2}, 0.25, 0.125)}
	report, err := tpu.Run(t.Context(), program.Freeze(), x, tpu.Options{})
	if err != nil {
		t.Fatal(err)
	}
	for i, want := range []float64{math.Tanh(0.5), math.Tanh(0.875)} {
		if got := report.Results[0].At(int64(i)); math.Abs(got-want) > 0.03 {
			t.Errorf("result %d is %v, want %v", i, got, want)
		}
	}
}

func TestTheOpWithTheCoarsestScaleRanksFirst(t *testing.T) {
	program, err := pass.Load(`
!fine = tensor<2x!quant.uniform<i8:f32, 0.125>>
!coarse = tensor<2x!quant.uniform<i8:f32, 2.0>>
func.func @main(%x: tensor<2xf32>) -> !fine {
  %q = "tfl.quantize"(%x) {qtype = !fine} : (tensor<2xf32>) -> !fine
  %sum = "tfl.add"(%q, %q) {fused_activation_function = "NONE"} : (!fine, !fine) -> !coarse
  %back = "tfl.mul"(%sum, %q) {fused_activation_function = "NONE"} : (!coarse, !fine) -> !fine
  return %back : !fine
}`)
	if err != nil {
		t.Fatal(err)
	}
	x := []*tensor.Tensor{tensor.Of(ir.F32, []int64{2}, 1.25, 1.25)}
	ranking, err := tpu.RankErrors(t.Context(), program.Freeze(), x, tpu.Options{})
	if err != nil || len(ranking) != 3 {
		t.Fatalf("got %v, %v", ranking, err)
	}
	// The sum is 2.5 and is stored as 2. The product is exact, but has the sum's error.
	if first := ranking[0]; !first.Op.Is("tfl.add") || math.Abs(first.Own.Relative-0.2) > 1e-6 {
		t.Errorf("the first is %s with %v", first.Op.Name(), first.Own)
	}
	if last := ranking[2]; !last.Op.Is("tfl.mul") || last.Own.Relative != 0 || math.Abs(last.Total.Relative-0.2) > 1e-6 {
		t.Errorf("the last is %s with %v and %v", last.Op.Name(), last.Own, last.Total)
	}
}

func TestEachSignatureOfTheSameTypeIsMeasured(t *testing.T) {
	signature := func(name, shape string) string {
		return strings.NewReplacer("NAME", name, "T", "tensor<"+shape+"xf32>").Replace(`
func.func @NAME(%x: T) -> T attributes {tf_saved_model.exported_names = ["NAME"]} {
  %0 = "tfl.abs"(%x) : (T) -> T
  return %0 : T
}`)
	}
	text := signature("serve", "1x2") + signature("serving_default", "1x2") + signature("other", "3")
	program, err := calibrated(t, text, "", twoSamples)
	got := ir.Map(tpu.Functions(program.Root()), func(fn *ir.Op) int { return len(fn.Find("quantfork.stats")) })
	if err != nil || !slices.Equal(got, []int{2, 2, 0}) {
		t.Errorf("the functions have %v ranges: %v", got, err)
	}
}
