package tpu

import (
	"encoding/csv"
	"fmt"
	"math"
	"os"
	"slices"
	"strconv"
	"testing"

	"github.com/passlens/passlens/core/ir"
)

func matmulProgram(elem string, m, k, n any) *ir.Snapshot {
	a, b, c := fmt.Sprintf("tensor<%vx%vx%s>", m, k, elem), fmt.Sprintf("tensor<%vx%vx%s>", k, n, elem), fmt.Sprintf("tensor<%vx%vx%s>", m, n, elem)
	return load(fmt.Sprintf(`func.func @main(%%a: %[1]s, %%b: %[2]s) -> %[3]s {
  %%0 = "tf.MatMul"(%%a, %%b) : (%[1]s, %[2]s) -> %[3]s
  return %%0 : %[3]s
}`, a, b, c)).Freeze()
}

func TestEstimateEqualsRun(t *testing.T) {
	program := matmulProgram("f32", 4, 64, 128)
	run, estimate := must(Run(t.Context(), program, must(RandomArguments(program, "", 0)), Options{})), must(Estimate(program, Options{}))
	if run.Microseconds != estimate.Microseconds || estimate.PaddingWaste != 0.5 || estimate.PeakBytes != 4*(8+64+8)*128 {
		t.Errorf("the run has %+v, and the estimate %+v", run, estimate)
	}
}

// The times are those in JAX's Pallas matmul guide. No constant of the model was fitted to them.
func TestEstimateOfLargeMatmulsOnV5e(t *testing.T) {
	for side, want := range map[int]float64{4096: 827, 8192: 6047} {
		got := must(Estimate(matmulProgram("bf16", side, side, side), Options{Chip: ChipNamed("v5e")})).Microseconds
		if math.Abs(got/want-1) > 0.25 {
			t.Errorf("%d³ takes %.0f µs, want about %.0f", side, got, want)
		}
	}
}

func TestAllReduceTime(t *testing.T) {
	v5e := ChipNamed("v5e")
	small, large := v5e.CollectiveTime(AllReduce, 4, 16), v5e.CollectiveTime(AllReduce, 90e6, 16)
	if small != 8 || large != 1000 {
		t.Errorf("on a 4 × 4 torus, got %v µs for the hops and %v µs for the links", small, large)
	}
}

// BenchmarkEstimateError reports the error against times measured on a v6e: a CSV of m, n, k and microseconds.
func BenchmarkEstimateError(b *testing.B) {
	file, err := os.Open(os.Getenv("PASSLENS_MATMUL_CSV"))
	if err != nil {
		b.Skip("PASSLENS_MATMUL_CSV names no file")
	}
	var errors []float64
	for _, row := range must(csv.NewReader(file).ReadAll())[1:] {
		got := must(Estimate(matmulProgram("bf16", row[0], row[2], row[1]), Options{Chip: ChipNamed("v6e")})).Microseconds
		errors = append(errors, 100*math.Abs(got/must(strconv.ParseFloat(row[3], 64))-1))
	}
	slices.Sort(errors)
	b.ReportMetric(float64(len(errors)), "rows")
	b.ReportMetric(errors[len(errors)/2], "%median")
	b.ReportMetric(errors[len(errors)*9/10], "%p90")
}

// A large matmul is bound by the matrix units, so it shows how many of them one device has.
func TestMegacoreChipsUseBothCores(t *testing.T) {
	const side = 8192
	for name, share := range map[string]float64{"v3": 0.5, "v4": 1, "v5p": 1, "7x": 0.5} {
		chip := ChipNamed(name)
		took := must(Estimate(matmulProgram("bf16", side, side, side), Options{Chip: chip})).Microseconds
		atPeak := 2 * side * side * side / (chip.TeraFlops * 1e6 * share)
		if took < atPeak || took > 1.5*atPeak {
			t.Errorf("%s: got %.0f µs, and %.0f at the peak", name, took, atPeak)
		}
	}
}
