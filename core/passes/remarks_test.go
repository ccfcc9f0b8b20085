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
	const read = `"tf.ReadVariableOp"(%v) {_parallel_execution_ids = "p0:1"} : (tensor<!tf_type.resource>) -> tensor<f32>`
	const receive = `"tf._XlaRecvAtHost"(%key) {key = "k", device_ordinal = 0} : (tensor<3x!tf_type.string>) -> tensor<f32>`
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
