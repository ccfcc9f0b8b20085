package passes

import (
	"strings"
	"testing"
)

func TestARuleThatChangesTheNumbersSaysSo(t *testing.T) {
	const normalize = `
func.func @main(%x: tensor<2x3xf32>) -> tensor<2x3xf32> {
  %axes = arith.constant AXES
  %0 = "tfl.square"(%x) : (tensor<2x3xf32>) -> tensor<2x3xf32>
  %1 = "tfl.sum"(%0, %axes) {keep_dims = true} : (tensor<2x3xf32>, tensor<COUNTxi32>) -> tensor<?x1xf32>
  %2 = "tfl.sqrt"(%1) : (tensor<?x1xf32>) -> tensor<?x1xf32>
  %3 = "tfl.div"(%x, %2) {fused_activation_function = "NONE"} : (tensor<2x3xf32>, tensor<?x1xf32>) -> tensor<2x3xf32>
  return %3 : tensor<2x3xf32>
}`
	for _, c := range []struct {
		axes, count string
		remarks     int
	}{{"dense<1> : tensor<1xi32>", "1", 0}, {"dense<[0, 1]> : tensor<2xi32>", "2", 1}} {
		text, timeline := outcome(t, strings.NewReplacer("AXES", c.axes, "COUNT", c.count).Replace(normalize), "tfl-optimize")
		if remarks := timeline.Last().Remarks; !strings.Contains(text, "tfl.l2_normalization") || len(remarks) != c.remarks {
			t.Errorf("%s: %v on\n%s\nwant %d remarks on a normalization", c.axes, remarks, text, c.remarks)
		}
	}
}

func TestAnEffectThatGetsNoControlEdgeSaysSo(t *testing.T) {
	const printThen = `
func.func @f(%s: tensor<!tf_type.string>, %key: tensor<3x!tf_type.string>, %v: tensor<!tf_type.resource>) {
  tf_executor.graph {
    %a = tf_executor.island wraps "tf.PrintV2"(%s) {_parallel_execution_ids = "p0:0"} : (tensor<!tf_type.string>) -> ()
    %x, %b = tf_executor.island wraps NEXT
    tf_executor.fetch
  }
  return
}`
	const read = `"tf.ReadVariableOp"(%v) {_parallel_execution_ids = "p0:1"}
		: (tensor<!tf_type.resource>) -> tensor<f32>`
	const receive = `"tf._XlaRecvAtHost"(%key) {key = "k", device_ordinal = 0}
		: (tensor<3x!tf_type.string>) -> tensor<f32>`
	for _, c := range []struct {
		next, fetch string
		remarks     int
	}{{read, "fetch %control, %control_0 :", 0}, {receive, "fetch %control_0 :", 1}} {
		input := strings.Replace(printThen, "NEXT", c.next, 1)
		text, timeline := outcome(t, input, "tf-executor-update-control-dependencies")
		if remarks := timeline.Last().Remarks; !strings.Contains(text, c.fetch) || len(remarks) != c.remarks {
			t.Errorf("%v on\n%s\nwant %d remarks and %q", remarks, text, c.remarks, c.fetch)
		}
	}
}

func TestCanonicalizeNamesEachDialectWithoutRulesOnce(t *testing.T) {
	const function = `
func.func @NAME(%x: tensor<f32>) -> tensor<f32> {
  %one = arith.constant dense<1.0> : tensor<f32>
  %0 = "tf.Sub"(%x, %one) : (tensor<f32>, tensor<f32>) -> tensor<f32>
  %1 = "toy.double"(%0) : (tensor<f32>) -> tensor<f32>
  %2 = "toy.halve"(%1) : (tensor<f32>) -> tensor<f32>
  return %2 : tensor<f32>
}`
	input := strings.Replace(function, "NAME", "f", 1) + strings.Replace(function, "NAME", "g", 1)
	_, timeline := outcome(t, input, "func.func(canonicalize)")
	if remarks := timeline.Last().Remarks; len(remarks) != 1 || !strings.Contains(remarks[0].Text, "the toy dialect") {
		t.Errorf("got %v, want one remark on the toy dialect", remarks)
	}
}

func TestAModelWithoutRangesSaysThatItStayedInFloat(t *testing.T) {
	const model = `
module attributes {tf.versions = {producer = 2129 : i32}} {
func.func @main(%in: tensor<1x2xf32>) -> tensor<1x2xf32> {
  %w = "tf.Const"() {value = dense<[[0.5, -1.0], [0.25, 2.0]]> : tensor<2x2xf32>} : () -> tensor<2x2xf32>
  %low = "tf.Const"() {value = dense<-8.0> : tensor<f32>} : () -> tensor<f32>
  %high = "tf.Const"() {value = dense<8.0> : tensor<f32>} : () -> tensor<f32>
  %x = RANGE(%in, %low, %high) : (tensor<1x2xf32>, tensor<f32>, tensor<f32>) -> tensor<1x2xf32>
  %y = "tf.MatMul"(%x, %w) : (tensor<1x2xf32>, tensor<2x2xf32>) -> tensor<1x2xf32>
  %out = RANGE(%y, %low, %high) : (tensor<1x2xf32>, tensor<f32>, tensor<f32>) -> tensor<1x2xf32>
  return %out : tensor<1x2xf32>
}
}`
	_, timeline := outcome(t, strings.ReplaceAll(model, "RANGE", `"tf.ClipByValue"`), "tf-to-tflite-int8")
	if remarks := timeline.Last().Remarks; len(remarks) != 1 || !strings.Contains(remarks[0].Text, "stayed in float") {
		t.Errorf("without ranges: got %v, want one remark", remarks)
	}
	_, timeline = outcome(t, strings.ReplaceAll(model, "RANGE", `"tf.FakeQuantWithMinMaxVars"`), "tf-to-tflite-int8")
	if remarks := timeline.Last().Remarks; len(remarks) != 0 {
		t.Errorf("with ranges: got %v, want no remark", remarks)
	}
}
