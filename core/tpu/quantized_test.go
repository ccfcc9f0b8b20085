package tpu

import (
	"math"
	"slices"
	"testing"

	"github.com/passlens/passlens/core/tensor"
)

const quantizedLayer = `// given: [[[0.3, -1.1]]]
!X = tensor<1x2x!quant.uniform<i8:f32, 0.25:3>>
!W = tensor<1x2x!quant.uniform<i8:f32, 0.125>>
!Y = tensor<1x1x!quant.uniform<i8:f32, 0.0625:-5>>
func.func @main(%x: tensor<1x2xf32>) -> tensor<1x1xf32> {
  %none = "tfl.no_value"() {value} : () -> none
  %w = "tfl.pseudo_qconst"() {qtype = !W, value = dense<[[12, -4]]> : tensor<1x2xi8>} : () -> !W
  %0 = "tfl.quantize"(%x) {qtype = !X} : (tensor<1x2xf32>) -> !X
  %1 = "tfl.fully_connected"(%0, %w, %none) {fused_activation_function = "NONE", keep_num_dims = false, weights_format = "DEFAULT"} : (!X, !W, none) -> !Y
  %2 = "tfl.dequantize"(%1) : (!Y) -> tensor<1x1xf32>
  return %2 : tensor<1x1xf32>
}`

// In real numbers the layer gives 0.3 × 1.5 + 1.1 × 0.5 = 1. With its input rounded to 0.25 and −1, it gives 0.875.
func TestQuantizedLayer(t *testing.T) {
	program, report := load(quantizedLayer), must(runText(quantizedLayer, Options{}))
	layer, snapshot := program.Root().Find("tfl.fully_connected")[0], program.Freeze()
	if got := report.Results[0].At(0); got != 0.875 || !IsQuantized(snapshot) {
		t.Errorf("got %v", got)
	}
	if got := report.Rescales[layer.ID()]; !slices.Equal(got, []tensor.Rescale{{Of: "result", Real: 0.5, Multiplier: 1 << 30}}) {
		t.Errorf("got %+v", got)
	}
	arguments := must(ParseArguments(snapshot, "", []byte(`{"arguments": [[[0.3, -1.1]]]}`)))
	if d := must(Deviations(t.Context(), snapshot, arguments, Options{}))[layer.Result(0).ID()]; math.Abs(d.Max-0.125) > 1e-6 || d.Step != 0.0625 {
		t.Errorf("got %+v", d)
	}
}
