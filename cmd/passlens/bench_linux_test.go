package main

import (
	"compress/gzip"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"syscall"
	"testing"
	"time"
)

const wholeBridge = "tf-replicated-clustering-bridge-v2,tfrt-lower-cluster-to-runtime-ops-tpu,tf-dialect-to-executor-v2"

// BenchmarkBesideTensorFlow runs the command line and tf-opt in turns on the largest programs of the corpus, whose
// parent folder PASSLENS_SHARED names. Each figure is the median of the rounds; tf-opt's start-up is not counted.
func BenchmarkBesideTensorFlow(b *testing.B) {
	shared := os.Getenv("PASSLENS_SHARED")
	if shared == "" {
		b.Skip("PASSLENS_SHARED is not set")
	}
	ours, peer := filepath.Join(b.TempDir(), "passlens"), shared+"/reference/tf-opt"
	measure(b, "go", "build", "-o", ours, ".")
	sizes := []string{"10k", "100k"}
	inputs := map[string]string{}
	for _, size := range sizes {
		inputs[size] = unpack(b, shared+"/corpus/large/transformer_"+size+".mlir.gz")
	}
	figures := map[string][]float64{}
	note := func(name string, value float64) { figures[name] = append(figures[name], value) }
	for b.Loop() {
		startUp := measure(b, peer, os.DevNull)
		compare := func(name string, own, theirs usage) {
			note(name+"-s", own.seconds)
			note(name+"-of-peer", own.seconds/(theirs.seconds-startUp.seconds))
			note(name+"-cpu-s", own.processor)
			note(name+"-cpu-of-peer", own.processor/(theirs.processor-startUp.processor))
		}
		for _, size := range sizes {
			input := inputs[size]
			bridge := measure(b, ours, "steps", input, "-p", wholeBridge)
			compare("bridge-"+size, bridge, measure(b, peer, input, "-p", wholeBridge))
			compare("print-"+size, measure(b, ours, "opt", input), measure(b, peer, input))
			note("bridge-"+size+"-peak-MB", bridge.megabytes)
		}
	}
	for name, values := range figures {
		slices.Sort(values)
		b.ReportMetric(values[len(values)/2], name)
	}
	b.ReportMetric(0, "ns/op")
}

// usage has the time on the clock, and that of the processor, which other work on the machine disturbs less.
type usage struct{ seconds, processor, megabytes float64 }

func measure(b *testing.B, program string, arguments ...string) usage {
	command, start := exec.Command(program, arguments...), time.Now()
	if err := command.Run(); err != nil {
		b.Fatalf("%s: %v", command, err)
	}
	state := command.ProcessState
	return usage{
		seconds:   time.Since(start).Seconds(),
		processor: (state.UserTime() + state.SystemTime()).Seconds(),
		megabytes: float64(state.SysUsage().(*syscall.Rusage).Maxrss) / 1000,
	}
}

// unpack returns the path of a plain copy of a gzipped file.
func unpack(b *testing.B, path string) string {
	check := func(err error) {
		if err != nil {
			b.Fatal(err)
		}
	}
	file, err := os.Open(path)
	check(err)
	defer func() { check(file.Close()) }()
	reader, err := gzip.NewReader(file)
	check(err)
	text, err := io.ReadAll(reader)
	check(err)
	plain := filepath.Join(b.TempDir(), "program.mlir")
	check(os.WriteFile(plain, text, 0o666))
	return plain
}
