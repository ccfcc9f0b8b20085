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
		startUp := measure(b, peer, os.DevNull).seconds
		bridges := map[string]usage{}
		for _, size := range sizes {
			bridges[size] = measure(b, ours, "steps", inputs[size], "-p", wholeBridge)
			note("bridge-"+size+"-s", bridges[size].seconds)
		}
		for _, size := range sizes {
			note("bridge-"+size+"-of-peer", bridges[size].seconds/(measure(b, peer, inputs[size], "-p", wholeBridge).seconds-startUp))
			printing := measure(b, ours, "opt", inputs[size]).seconds
			note("print-"+size+"-s", printing)
			note("print-"+size+"-of-peer", printing/(measure(b, peer, inputs[size]).seconds-startUp))
		}
		note("growth", bridges["100k"].seconds/bridges["10k"].seconds)
		note("peak-MB", bridges["100k"].megabytes)
	}
	b.Logf("growth by round: %.1f", figures["growth"])
	for name, values := range figures {
		slices.Sort(values)
		b.ReportMetric(values[len(values)/2], name)
	}
	b.ReportMetric(0, "ns/op")
}

type usage struct{ seconds, megabytes float64 }

func measure(b *testing.B, program string, arguments ...string) usage {
	command, start := exec.Command(program, arguments...), time.Now()
	if err := command.Run(); err != nil {
		b.Fatalf("%s: %v", command, err)
	}
	return usage{time.Since(start).Seconds(), float64(command.ProcessState.SysUsage().(*syscall.Rusage).Maxrss) / 1000}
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
