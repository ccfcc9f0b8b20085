// Simbench prints the milliseconds of the fastest of some runs in the simulator, as JSON. It is built for both targets.
package main

import (
	"context"
	"encoding/json"
	"log"
	"math"
	"os"
	"runtime"
	"runtime/debug"
	"time"

	"github.com/passlens/passlens/assets"
	"github.com/passlens/passlens/core/catalog"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/project"
	"github.com/passlens/passlens/core/tensor"
	"github.com/passlens/passlens/core/tpu"
)

const matmul = `!M = tensor<512x512xf32>
func.func @main(%a: !M, %b: !M) -> !M {
  %0 = "tf.MatMul"(%a, %b) : (!M, !M) -> !M
  return %0 : !M
}`

// models are the forms of MobileNetV2. Their results may be off by a share of the largest of TensorFlow's.
var models = []struct {
	name, file, results string
	tolerance           float64
}{
	{"graphdef", "mobilenet.pb", "logits", 1e-3},
	{"savedmodel", "mobilenet.zip", "logits", 1e-3},
	{"stablehlo", "mobilenet.mlir", "logits", 1e-3},
	{"tflite", "mobilenet.tflite", "logits", 1e-3},
	{"int8", "int8.tflite", "int8_logits", 0.01},
}

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func open(name string, data []byte) *ir.Snapshot {
	document := must(project.Open(must(project.Unpack([]project.File{{Name: name, Data: data}}))))
	session := project.NewSession(must(document.Choose("")))
	must(session, session.Adopt(project.Plan{}))
	return must(session.Step(0).After, session.Step(0).Err)
}

func fastest(program *ir.Snapshot, arguments []*tensor.Tensor, options tpu.Options) float64 {
	best := math.Inf(1)
	for range 10 {
		start := time.Now()
		must(tpu.Run(context.Background(), program, arguments, options))
		best = min(best, time.Since(start).Seconds()*1e3)
	}
	return best
}

func fastestOf(text string) float64 {
	program := open("program.mlir", []byte(text))
	return fastest(program, must(tpu.RandomArguments(program, "", 0)), tpu.Options{})
}

func floats(name string, shape ...int64) *tensor.Tensor {
	return tensor.FromBytes(ir.F32, shape, string(file(name)))
}

// distance returns the largest difference, as a share of the largest number that is wanted.
func distance(got, want *tensor.Tensor) float64 {
	var furthest, largest float64
	for i, x := range want.Floats() {
		furthest, largest = max(furthest, math.Abs(got.At(int64(i))-x)), max(largest, math.Abs(x))
	}
	return furthest / largest
}

func timeModels(times map[string]float64) {
	image := []*tensor.Tensor{floats("image", 1, 224, 224, 3)}
	for _, model := range models {
		program := open(model.file, file(model.file))
		report := must(tpu.Run(context.Background(), program, image, tpu.Options{F32: true}))
		if off := distance(report.Results[0], floats(model.results, 1000)); !(off <= model.tolerance) {
			log.Fatalf("the results of %s are off by %g", model.file, off)
		}
		times["mobilenet/"+model.name] = fastest(program, image, tpu.Options{})
		times["mobilenet/"+model.name+"+summaries"] = fastest(program, image, tpu.Options{Summaries: true})
	}
}

func main() {
	catalog.Install()
	runtime.GOMAXPROCS(1)
	debug.SetGCPercent(300) // as in the page's worker
	times := map[string]float64{"matmul": fastestOf(matmul)}
	for _, example := range must(assets.Examples()) {
		if example.Name == "transformer_1k" {
			times[example.Name] = fastestOf(example.Text)
		}
	}
	if file("image") != nil {
		timeModels(times)
	}
	must(os.Stdout.Write(append(must(json.Marshal(times)), '\n')))
}
