package tpu

import (
	"math"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/passlens/passlens/core/pass"
)

// BenchmarkLoopsAgainstCPython takes the fastest of some runs of each, in turns.
func BenchmarkLoopsAgainstCPython(b *testing.B) {
	program := must(pass.Load(string(must(os.ReadFile("testdata/matmul_loops.mlir"))))).Freeze()
	arguments := must(RandomArguments(program, "", 0))
	ours, python := math.Inf(1), math.Inf(1)
	for b.Loop() {
		start := time.Now()
		must(Run(b.Context(), program, arguments, Options{}))
		ours = min(ours, time.Since(start).Seconds())
		printed := must(exec.Command("python3", "testdata/matmul_loops.py").Output())
		python = min(python, must(strconv.ParseFloat(strings.TrimSpace(string(printed)), 64)))
	}
	b.ReportMetric(1000*ours, "ms")
	b.ReportMetric(1000*python, "CPython-ms")
	b.ReportMetric(ours/python, "ratio")
}
