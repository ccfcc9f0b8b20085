package tpu

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/tensor"
)

func TestSurveyAgreesWithPlainSummary(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	for i, shape := range [][]int64{{2000}, {3, 700}, {1100, 3}, {5, 41, 37}, {1500, 1}, {2, 2, 300}} {
		for _, draw := range []func() float64{
			random.NormFloat64,
			func() float64 { return float64(random.IntN(17)) },
			func() float64 { return -2.5 },
		} {
			x := tensor.Zeros(ir.Types(ir.F32, ir.BF16)[i%2], shape...)
			for at := range x.Len() {
				x.SetFloat(at, draw())
			}
			var got, want Summary
			want.measure(x)
			want.draw(x)
			if !got.survey(x) {
				t.Fatalf("%s is not surveyed", x.Type())
			}
			if diff := cmp.Diff(want, got, cmpopts.EquateApprox(0, 1e-5), cmpopts.IgnoreUnexported(got)); diff != "" {
				t.Errorf("%s: %s", x.Type(), diff)
			}
			x.SetFloat(random.Int64N(x.Len()), []float64{math.NaN(), math.Inf(1), math.Inf(-1)}[i%3])
			if s := Summarize(x); s.NaNs+s.Infinities != 1 {
				t.Errorf("%s: a number that is not finite goes unnoticed", x.Type())
			}
		}
	}
}
