package tfl_test

import (
	"slices"
	"testing"

	"github.com/passlens/passlens/core/dialect/tensorop/optest"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/tensor"
)

func TestIntegerKernelsAgainstTensorFlowLite(t *testing.T) {
	for fn := range optest.Recording(t, "testdata/lite.mlir.gz").Ops() {
		name, body, given := fn.Attr("sym_name").Str(), fn.Body(), fn.Attr("given")
		input := tensor.Of(body.Arg(0).Type().Elem(), given.Type().Shape(), given.Ints()...)
		values := map[*ir.Value]*tensor.Tensor{body.Arg(0): input}
		for _, op := range body.WithoutTerminator() {
			results, err := optest.Run(op, ir.Map(op.Operands(), func(v *ir.Value) *tensor.Tensor { return values[v] }))
			if err != nil {
				t.Fatalf("%s: %s %v", name, op.Name(), err)
			}
			values[op.Result(0)] = results[0]
		}
		// TensorFlow Lite approximates these functions in fixed point, where the simulator rounds the exact value.
		var slack int64
		if name == "logistic" || name == "softmax" {
			slack = 1
		}
		got, want := values[body.Last().Operand(0)].Ints(), fn.Attr("want").Ints()
		for i := range want {
			if max(got[i]-want[i], want[i]-got[i]) > slack {
				t.Errorf("%s: element %d is %d, want %d", name, i, got[i], want[i])
			}
		}
	}
}

func TestFolds(t *testing.T) {
	optest.Folds(t,
		"tfl.cast([1.0e10, -1.0e10, 2.9] : 3xf32) -> 3xi32 = [2147483647, -2147483648, 2]",
		"tfl.gather([4, 5, 6] : 3xi64; [2, 0] : 2xi32) {axis = 0 : i32} -> 2xi64 = [6, 4]",
		"tfl.shape(2x3xf32) -> 2xi32 = [2, 3]",
		"tfl.reshape([1, 2] : 2xi32; [2, 1] : 2xi32) -> 2x1xi32 = [[1], [2]]",
	)
}

func TestMirrorPadHeedsItsMode(t *testing.T) {
	for mode, want := range map[string][]int64{"REFLECT": {2, 1, 2}, "SYMMETRIC": {1, 1, 2}} {
		op := optest.Op(t, "tfl.mirror_pad(2xi32; 1x2xi32) {mode = #tfl<mirror_pad_attr "+mode+">} -> 3xi32")
		margins := tensor.Vector(ir.I32, 1, 0).Expand(0)
		results, err := optest.Run(op, []*tensor.Tensor{tensor.Vector(ir.I32, 1, 2), margins})
		if err != nil || !slices.Equal(results[0].Ints(), want) {
			t.Errorf("%s gives %v and the error %v", mode, results, err)
		}
	}
}

func TestKernelsOnConstants(t *testing.T) {
	for line, want := range map[string][]int64{
		"tfl.dilate([1, 2] : 2xi32; 3 : 1xi32; 9 : i32) -> 4xi32":                         {1, 9, 9, 2},
		"tfl.sparse_to_dense([[0, 1]] : 1x2xi32; 2 : 2xi32; 7 : i32; 5 : i32) -> 2x2xi32": {5, 7, 5, 5},
	} {
		op := optest.Op(t, line)
		valueOf := func(v *ir.Value) *tensor.Tensor { return tensor.FromAttr(v.Def().Attr("value")) }
		results, err := optest.Run(op, ir.Map(op.Operands(), valueOf))
		if err != nil || !slices.Equal(results[0].Ints(), want) {
			t.Errorf("%s gives %v and the error %v", line, results, err)
		}
	}
}

func TestReverseCopiesIntegersWhateverTheirScales(t *testing.T) {
	op := optest.Op(t, "tfl.reverse_v2(2x!quant.uniform<i8:f32, 0.5>; 1xi32) -> 2x!quant.uniform<i8:f32, 2.0:1>")
	x := tensor.Vector(op.Operand(0).Type().Elem(), 4, -8)
	results, err := optest.Run(op, []*tensor.Tensor{x, tensor.Vector(ir.I32, 0)})
	if err != nil || !slices.Equal(results[0].Ints(), []int64{-8, 4}) {
		t.Errorf("got %v and the error %v", results, err)
	}
}

func TestVerifiers(t *testing.T) {
	const (
		dense  = `{fused_activation_function = "NONE", keep_num_dims = false, weights_format = "DEFAULT"}`
		joined = `{axis = 0 : i32, fused_activation_function = "NONE"}`
	)
	optest.Verifies(t,
		"tfl.reshape(6xf32; [4] : 1xi32) -> 4xf32 ! the 6 elements",
		"tfl.transpose(2x2xf32; 0 : 2xi32) -> 2x2xf32 ! needs a permutation",
		"tfl.fully_connected(2x3xf32; 4x3xf32; 4xf32) "+dense+" -> 2x4xf32",
		"tfl.fully_connected(2x2xf32; 4x3xf32; 4xf32) "+dense+" -> 2x4xf32 ! rows of 3 elements",
		"tfl.fully_connected(2x3xf32; 4x3xf32; 4xf32) "+dense+" -> 2x3xf32 ! gives 8 elements",
		"tfl.concatenation(2xf32; ?xf32) "+joined+" -> 5xf32",
		"tfl.concatenation(2xf32; 2xf32) "+joined+" -> 5xf32 ! gives the shape [4]",
		"tfl.pack(2xf32; 2xf32) {axis = 0 : i32, values_count = 3 : i32} -> 2x2xf32 ! values_count is 3",
		"tfl.unpack(2x3xf32) {axis = 0 : i32, num = 2 : i32} -> 3xf32; 2xf32 ! gives the shape [3]",
		"tfl.split(0 : i32; 3xf32) {num_splits = 2 : i32} -> *xf32; *xf32 ! into 2 equal parts",
		"tfl.slice(3xf32; -1 : 1xi32; 1 : 1xi32) -> 1xf32 ! outside",
	)
}
