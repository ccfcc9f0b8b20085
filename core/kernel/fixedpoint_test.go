package kernel

import (
	"math"
	"testing"

	"github.com/passlens/passlens/core/ir"
)

func TestAgainstTensorFlowLite(t *testing.T) {
	for fn := range recording("lite").Ops() {
		name, body := fn.Attr("sym_name").Str(), fn.Body()
		given := FromAttr(fn.Attr("given"))
		values := map[*ir.Value]*Tensor{body.Arg(0): {Elem: body.Arg(0).Type().Elem(), Shape: given.Shape, Ints: given.Ints}}
		for _, op := range body.WithoutTerminator() {
			inputs := ir.Map(op.Operands(), func(v *ir.Value) *Tensor { return values[v] })
			call := Call{Name: op.Name(), Attrs: op.Attrs(), Inputs: inputs, Results: op.ResultTypes(), MaxElements: 1 << 20}
			values[op.Result(0)] = must(call.Run())[0]
		}
		// TensorFlow Lite approximates these functions in fixed point, where the simulator rounds the exact value.
		slack := map[string]int64{"logistic": 1, "softmax": 1}[name]
		got, want := values[body.Last().Operand(0)].Ints, fn.Attr("want").Ints()
		for i := range want {
			if max(got[i]-want[i], want[i]-got[i]) > slack {
				t.Errorf("%s: element %d is %d, want %d", name, i, got[i], want[i])
			}
		}
	}
}

func TestRescale(t *testing.T) {
	var c Call
	if r := c.rescale("", 0.1875); r.Multiplier != 3<<29 || r.Shift != -2 {
		t.Errorf("3/16 is %+v", r)
	}
	for _, factor := range []float64{0, 1e-12, 0.0003, 0.25, 1 - 1e-12, 7.3} {
		for x := int64(-70000); x < 70000; x += 997 {
			if got := c.rescale("", factor).times(x); math.Abs(float64(got)-factor*float64(x)) > 0.75 {
				t.Fatalf("%d × %v is %d", x, factor, got)
			}
		}
	}
}
