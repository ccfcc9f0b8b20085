package passes

import (
	"compress/gzip"
	"io"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/passlens/passlens/core/history"
	"github.com/passlens/passlens/core/pass"
	"github.com/passlens/passlens/core/syntax"
)

const bridge = "tf-replicated-clustering-bridge-v2,tfrt-lower-cluster-to-runtime-ops-tpu,tf-dialect-to-executor-v2"

// BenchmarkBesideTensorFlow times the largest programs of the corpus, whose parent folder PASSLENS_SHARED names.
// "of-peer" is our time over that of tf-opt, without its start-up.
func BenchmarkBesideTensorFlow(b *testing.B) {
	shared := os.Getenv("PASSLENS_SHARED")
	if shared == "" {
		b.Skip("PASSLENS_SHARED is not set")
	}
	peer := func(source, pipeline string) time.Duration {
		command := exec.Command(shared+"/reference/tf-opt", "-p", pipeline)
		command.Stdin = strings.NewReader(source)
		start := time.Now()
		if err := command.Run(); err != nil {
			b.Fatal(err)
		}
		return time.Since(start)
	}
	startUp := min(peer("", ""), peer("", ""), peer("", ""))
	for _, name := range []string{"resnet50_train", "transformer_10k", "transformer_100k"} {
		source := unpack(b, shared+"/corpus/large/"+name+".mlir.gz")
		for _, work := range []struct{ name, pipeline string }{{"print", ""}, {"bridge", bridge}} {
			b.Run(name+"/"+work.name, func(b *testing.B) {
				var timeline *history.Timeline
				for b.Loop() {
					timeline = compile(b, source, work.pipeline)
				}
				b.ReportMetric(b.Elapsed().Seconds()/float64(b.N)/(peer(source, work.pipeline)-startUp).Seconds(), "of-peer")
				var memory runtime.MemStats
				runtime.GC()
				runtime.ReadMemStats(&memory)
				b.ReportMetric(float64(memory.HeapAlloc>>20), "MB-held")
				runtime.KeepAlive(timeline)
			})
		}
	}
}

// compile parses, runs a pipeline with its history if there is one, and prints.
func compile(b *testing.B, source, pipelineText string) (timeline *history.Timeline) {
	pipeline, err := pass.Parse(pipelineText)
	if err != nil {
		b.Fatal(err)
	}
	program, err := pass.Load(source)
	if err != nil {
		b.Fatal(err)
	}
	if len(pipeline) > 0 {
		timeline = history.Start(program)
		if timeline.Run(pipeline...); timeline.Last().Err != nil {
			b.Fatal(timeline.Last().Err)
		}
	}
	syntax.Print(program.Root(), syntax.Options{})
	return timeline
}

func unpack(b *testing.B, path string) string {
	file, err := os.Open(path)
	if err != nil {
		b.Fatal(err)
	}
	defer file.Close()
	reader, err := gzip.NewReader(file)
	if err != nil {
		b.Fatal(err)
	}
	text, err := io.ReadAll(reader)
	if err != nil {
		b.Fatal(err)
	}
	return string(text)
}
