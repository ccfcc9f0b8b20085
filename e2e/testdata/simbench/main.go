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
	"github.com/passlens/passlens/core/pass"
	"github.com/passlens/passlens/core/tpu"
)

const matmul = `!M = tensor<512x512xf32>
func.func @main(%a: !M, %b: !M) -> !M {
  %0 = "tf.MatMul"(%a, %b) : (!M, !M) -> !M
  return %0 : !M
}`

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func fastest(text string) float64 {
	program, best := must(pass.Load(text)).Freeze(), math.Inf(1)
	arguments := must(tpu.RandomArguments(program, "", 0))
	for range 10 {
		start := time.Now()
		must(tpu.Run(context.Background(), program, arguments, tpu.Options{F32: true}))
		best = min(best, time.Since(start).Seconds()*1e3)
	}
	return best
}

func main() {
	catalog.Install()
	runtime.GOMAXPROCS(1)
	debug.SetGCPercent(300) // as in the page's worker
	times := map[string]float64{"matmul": fastest(matmul)}
	for _, example := range must(assets.Examples()) {
		if example.Name == "transformer_1k" {
			times[example.Name] = fastest(example.Text)
		}
	}
	must(os.Stdout.Write(append(must(json.Marshal(times)), '\n')))
}
