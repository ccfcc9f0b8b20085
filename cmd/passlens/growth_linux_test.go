package main

import (
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// growthCalls are command lines less their input, which follows the first word.
var growthCalls = []struct{ name, line string }{
	{"opt", "opt"},
	{"canonicalize", "opt -p canonicalize"},
	{"bottom-up", "opt -p canonicalize{top-down=false}"},
	{"classic", "opt -p cse,sccp,inline,symbol-dce,convert-scf-to-cf"},
	{"shapes", "opt -p tf-shape-inference"},
	{"coarsening", "opt -p tf-functional-to-executor-conversion,tf-executor-split-into-island-per-op," +
		"tf-executor-island-coarsening"},
	{"bridge", "steps -p " + wholeBridge},
	{"tflite", "steps -p tf-to-tflite-int8"},
	{"steps", "steps"},
	{"diff", "steps -p tf-simple-device-assignment --step 1"},
	{"stats", "stats"},
	{"blame", "blame -p canonicalize,cse,inline"},
	{"compare", "compare -a canonicalize -b tf-simple-device-assignment --step 1"},
	{"collectives", "collectives"},
}

// BenchmarkGrowth tells how many times as long a command takes on an input of ten times the size. The times are those
// of the processor, start-up included, and the best of the rounds.
func BenchmarkGrowth(b *testing.B) {
	program := filepath.Join(b.TempDir(), "passlens")
	measure(b, "go", "build", "-o", program, ".")
	for _, s := range shapes {
		b.Run(s.name, func(b *testing.B) {
			small, large := saved(b, s.text(s.size)), saved(b, s.text(10*s.size))
			for _, call := range growthCalls {
				b.Run(call.name, func(b *testing.B) {
					onSmall, onLarge := time.Hour, time.Hour
					for b.Loop() {
						onSmall = min(onSmall, processorTime(b, program, call.line, small))
						onLarge = min(onLarge, processorTime(b, program, call.line, large))
					}
					b.ReportMetric(0, "ns/op")
					b.ReportMetric(onLarge.Seconds(), "large-s")
					b.ReportMetric(onLarge.Seconds()/onSmall.Seconds(), "times")
				})
			}
		})
	}
}

func saved(t testing.TB, text string) string {
	path := filepath.Join(t.TempDir(), "input.mlir")
	if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
	return path
}

// processorTime bears with exitInput: runs may differ, and TensorFlow's passes refuse a function of several blocks.
func processorTime(b *testing.B, program, line, input string) time.Duration {
	words := strings.Fields(line)
	command := exec.Command(program, append([]string{words[0], input}, words[1:]...)...)
	if err := command.Run(); err != nil && command.ProcessState.ExitCode() != exitInput {
		b.Fatalf("%s: %v", command, err)
	}
	return command.ProcessState.UserTime() + command.ProcessState.SystemTime()
}

// A shape that is not valid would be refused at once, and so seem to grow slowly.
func TestTheShapesOfTheBenchmarkAreValid(t *testing.T) {
	for _, s := range shapes {
		var complaint strings.Builder
		if execute([]string{"opt", saved(t, s.text(3))}, nil, io.Discard, &complaint) != 0 {
			t.Errorf("%s: %s", s.name, &complaint)
		}
	}
}
