package ops_test

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/passlens/passlens/core/dialect/dim"
	"github.com/passlens/passlens/core/dialect/tensorop/optest"
	"github.com/passlens/passlens/core/dialect/tf"
	"github.com/passlens/passlens/core/dialect/tf/ops"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
	"github.com/passlens/passlens/core/tensor"
)

// tolerance is a few units in the last place, since TensorFlow rounds after each step and the kernels only at the end.
var tolerance = map[*ir.Type]float64{ir.F64: 1e-12, ir.F32: 2e-5, ir.F16: 2e-3, ir.BF16: 2e-2}

func expect(t *testing.T, got *tensor.Tensor, recorded *ir.Attr) {
	t.Helper()
	want := tensor.FromAttr(recorded)
	near := func(a, b float64) bool {
		allowed := tolerance[want.Elem] * max(1, min(math.Abs(a), math.Abs(b)))
		return a == b || math.IsNaN(a) && math.IsNaN(b) || math.Abs(a-b) <= allowed
	}
	sameNumbers := slices.Equal(got.Ints(), want.Ints()) && slices.EqualFunc(got.Floats(), want.Floats(), near)
	if got.Type() != want.Type() || !sameNumbers {
		t.Errorf("got %s\nwant %s", got.Attr(), recorded)
	}
}

func inputOf(operand *ir.Value) *tensor.Tensor {
	input := tensor.FromAttr(operand.Def().Attr("value"))
	if operand.Def().Is("test.variable") {
		return tf.Handle(&tensor.Variable{Value: input})
	}
	return input
}

func TestKernelsAgainstTensorFlow(t *testing.T) {
	for op := range optest.Recording(t, "testdata/recorded.mlir.gz").Ops() {
		if op.Dialect() == "test" {
			continue
		}
		t.Run(op.Name(), func(t *testing.T) {
			inputs := ir.Map(op.Operands(), inputOf)
			results, err := optest.Run(op, inputs)
			if err != nil {
				t.Fatal(err)
			}
			for i, want := range op.Attr("want").Elems() {
				expect(t, results[i], want)
			}
			for i, input := range inputs {
				if source := op.Operand(i).Def(); input.Variable != nil {
					expect(t, input.Variable.Value, source.Attr("want"))
				} else if input.Attr() != source.Attr("value") {
					t.Errorf("the kernel changed operand #%d", i)
				}
			}
		})
	}
}

// recorded knows the value of every operand.
type recorded struct{}

func (recorded) Constant(v *ir.Value) *ir.Attr { return v.Def().Attr("value") }

func (r recorded) AsShape(v *ir.Value) *ir.Type { return dim.Join(r.Constant(v).Ints()) }

var sizedByData = []string{
	"tf.Where", "tf.Unique", "tf.ListDiff", "tf.DynamicPartition", "tf.BroadcastGradientArgs",
	"tf.SegmentSum", "tf.SegmentMean", "tf.SparseSegmentSum", "tf.SparseSegmentMean", "tf.SparseSegmentSqrtN",
}

func TestRulesGiveRecordedShapes(t *testing.T) {
	for op := range optest.Recording(t, "testdata/recorded.mlir.gz").Ops() {
		readsVariable := op.Operand(0).Def().Is("test.variable")
		if op.Dialect() == "test" || op.Is("tf.Identity") || op.NumResults() == 0 || readsVariable {
			continue
		}
		got, _ := ops.Infer(op, recorded{})
		for i, want := range op.ResultTypes() {
			fits := i < len(got) && got[i].HasRank() && ir.CompatibleShapes(got[i], want)
			if !fits || !got[i].IsStatic() && !op.Is(sizedByData...) {
				t.Errorf("%s gives %v, want %s as result %d", op.Name(), got, want, i)
			}
		}
	}
}

func TestMistakesAreExplained(t *testing.T) {
	for line, want := range map[string]string{
		"tf.AddV2(1.0 : 2xf32; 1.0 : 3xf32) -> *xf32":           "[2] and [3] do not broadcast",
		"tf.FloorDiv(1 : i32; 0 : i32) -> i32":                  "divides an integer by zero",
		"tf.GatherV2(1.0 : 2xf32; 2 : i32; 0 : i32) -> f32":     "index 2, which is not in [0, 2)",
		"tf.Fill(2000000000 : 3xi32; 1.0 : f32) -> *xf32":       "beyond the memory budget",
		"tf.Reshape(1.0 : 2xf32; 2.0 : 1xf32) -> *xf32":         "needs integers as shape",
		"tf.Conv2D(1.0 : f32) -> f32":                           "lacks its operand filter",
		"tf.ReadVariableOp(1.0 : f32) -> f32":                   "needs a variable as resource",
		"tf.Slice(1.0 : 2xf32; 0 : 1xi32; -1 : 2xi32) -> *xf32": "cannot be computed on (tensor<2xf32>,",
	} {
		op := optest.Op(t, line)
		_, err := optest.Run(op, ir.Map(op.Operands(), inputOf))
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got the error %v, want %q", line, err, want)
		}
	}
}

func TestFoldsAtTheEdgesOfTypes(t *testing.T) {
	optest.Folds(t,
		"tf.FloorDiv([2.0, -1.0] : 2xf32; 0.2 : f32) -> 2xf32 = [10.0, -5.0]",
		"tf.FloorMod(18446744073709551615 : ui64; 10 : ui64) -> ui64 = 5",
		"tf.Min([18446744073709551615, 3] : 2xui64; 0 : i32) -> ui64 = 3",
		"tf.LeftShift(1 : i8; [-1, 7, 9] : 3xi8) -> 3xi8 = [1, -128, -128]",
		"tf.RightShift(255 : ui8; 200 : ui8) -> ui8 = 1",
		"tf.ArgMin([4611686018427387905, 4611686018427387904] : 2xi64; 0 : i32) -> i64 = 1",
		"tf.Cast(1.999 : f32) {Truncate = true} -> bf16 = 0x3FFF",
		"tf.ReverseV2([0x7C01, 0xFFFF] : 2xf16; 0 : 1xi32) -> 2xf16 = [0xFFFF, 0x7C01]",
		"tf.Neg(0x7E00 : f16) -> f16 = 0xFE00",
		"tf.LeakyRelu(-1.5 : f64) -> f64 = -0.30000000447034836",
		"tf.ToBool(0.0 : 1xf32) -> i1 = true",
	)
}

func TestVerifiers(t *testing.T) {
	const window = `{padding = "VALID", strides = [1, 1, 1, 1]}`
	optest.Verifies(t,
		"tf.Reshape(6xf32; [-1, 2] : 2xi32) -> 3x2xf32",
		"tf.Reshape(6xf32; [-1, 4] : 2xi32) -> *xf32 ! into the shape [-1 4]",
		"tf.Reshape(6xf32; 2xi32) -> 2x2xf32 ! the 6 elements",
		"tf.Transpose(2x3xf32; [1, 0] : 2xi32) -> ?x2xf32",
		"tf.Transpose(2x3xf32; [1, 0] : 2xi32) -> 2x3xf32 ! gives the shape [3, 2]",
		"tf.BiasAdd(2x3xf32; 2xf32) -> 2x3xf32 ! each of the 3 channels",
		"tf.ConcatV2(2x3xf32; 1x3xf32; i32) -> *xf32",
		"tf.ConcatV2(2x3xf32; 1x4xf32; i32) -> *xf32 ! differ in the dimensions [0 1]",
		"tf.Pack(2xf32; 2xf32) {axis = 2} -> *xf32 ! not in [-2, 2)",
		"tf.Unpack(3xf32) -> f32; f32 ! needs 3 results",
		"tf.Split(0 : i32; 3xf32) -> *xf32; *xf32 ! into 2 equal parts",
		"tf.SplitV(3xf32; [1, 1] : 2xi32; 0 : i32) -> *xf32; *xf32 ! into parts of [1 1]",
		"tf.Slice(3xf32; 2 : 1xi32; 2 : 1xi32) -> 2xf32 ! takes [2, 4)",
		"tf.StridedSlice(3xf32; 1xi32; 1xi32; 0 : 1xi32) -> *xf32 ! none may be 0",
		"tf.Conv2D(1x5x5x4xf32; 3x3x2x8xf32) "+window+" -> 1x3x3x8xf32",
		"tf.Conv2D(1x5x5x3xf32; 3x3x2x8xf32) "+window+" -> *xf32 ! no multiple",
		"tf.Conv2D(1x5x5x2xf32; 3x3x2x8xf32) "+window+" -> 1x5x5x8xf32 ! gives the shape [1, 3, 3, 8]",
		"tf.BatchMatMulV2(2x1x1xf32; 3x1x1xf32) -> *xf32 ! do not broadcast",
		"tf.BatchMatMul(2x1x1xf32; 1x1xf32) -> 3x1x1xf32",
		"tf.Softmax(f32) -> f32 ! rank 1 or more",
		"tf.Fill(1xi32; 1xf32) -> *xf32 ! value of rank 0",
		"tf.Tile(2xf32; 2xi32) -> *xf32 ! an entry in multiples",
		"tf.GatherV2(2x2xf32; 2x1xi32; 0 : i32) {batch_dims = 1} -> *xf32 ! one of its 1 batch",
		"tf.Select(3xi1; 2x2xf32; 2x2xf32) -> 2x2xf32 ! needs a row",
		"tf.OneHot(2xi32; -1 : i32; f32; f32) -> *xf32 ! negative depth",
	)
}

func TestOpsThatTensorFlowDoesNotRegisterStayUnknown(t *testing.T) {
	op := optest.Op(t, "tf.EuclideanNorm([3.0, 4.0] : 2xf32; 0 : i32) -> f32")
	if _, err := opspec.Fold(op); err == nil || op.Def().Known {
		t.Error("the op is folded, or counts as registered")
	}
	results, err := optest.Run(op, ir.Map(op.Operands(), inputOf))
	if err != nil || results[0].At(0) != 5 {
		t.Errorf("got %v and the error %v", results, err)
	}
}
