package sim

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/passlens/passlens/core/dump"
	"github.com/passlens/passlens/core/history"
	"github.com/passlens/passlens/core/kernel"
	"github.com/passlens/passlens/core/pass"
	"github.com/passlens/passlens/core/syntax"
)

const (
	examples = "../../assets/examples/"
	bridge   = "tf-replicated-clustering-bridge-v2,tfrt-lower-cluster-to-runtime-ops-tpu,tf-dialect-to-executor-v2"
)

func bridged(t *testing.T, example string) (*history.Timeline, []*kernel.Tensor) {
	t.Helper()
	timeline := history.Start(must(pass.Load(string(must(os.ReadFile(examples + example + ".mlir"))))))
	if timeline.Run(must(pass.Parse(bridge))...); timeline.Last().Err != nil {
		t.Fatal(timeline.Last().Err)
	}
	given := must(os.ReadFile(examples + example + ".arguments.json"))
	return timeline, must(ParseArguments(timeline.Steps[0].After, fmt.Appendf(nil, `{"arguments": %s}`, given)))
}

// The examples hold loops, branches, outside compilation and sharding, so this runs each in every form of the bridge.
func TestNoStepOfTheBridgeChangesTheNumbers(t *testing.T) {
	for _, path := range must(filepath.Glob(examples + "*.arguments.json")) {
		name := strings.TrimSuffix(filepath.Base(path), ".arguments.json")
		if strings.HasPrefix(name, "quantized") {
			continue
		}
		timeline, arguments := bridged(t, name)
		if v := must(Check(t.Context(), timeline, arguments, Options{})); v.Step != 0 || len(v.Skipped) > 0 || v.Ran < 15 {
			t.Errorf("%s: %+v", name, v)
		}
	}
}

func TestCheckFindsTheAlteredStepOfADump(t *testing.T) {
	operands := regexp.MustCompile(`(tf\.ReluGrad(?:"|\\22)\()(%\w+), (%\w+)`)
	for _, c := range []struct {
		what, example, op string
		alter             func(text string) string
	}{
		{"constant", "outside_compilation", "tf.Const", strings.NewReplacer("dense<5.000000e-01>", "dense<2.500000e-01>").Replace},
		{"replica group", "outside_compilation", "tf.Const", strings.NewReplacer("dense<[[0, 1]]> : tensor<1x2xi32>", "dense<[[0], [1]]> : tensor<2x1xi32>", "1x2xi32", "2x1xi32").Replace},
		{"operand order", "mlp_train", "tf.ReluGrad", func(text string) string { return operands.ReplaceAllString(text, "$1$3, $2") }},
	} {
		timeline, arguments := bridged(t, c.example)
		for _, from := range []string{"tf-resource-op-lifting", "tf-device-cluster-outlining", "tf-tpu-rewrite"} {
			var log strings.Builder
			altered := false
			for _, step := range timeline.Steps {
				text := history.List(step.After, syntax.Options{}).Text
				if altered = altered || step.Name == from; altered {
					text = c.alter(text)
				}
				fmt.Fprintf(&log, "// -----// IR Dump After Pass (%s) //----- //\n%s\n", step.Name, text)
			}
			read := must(dump.Read(dump.File{Name: "log", Text: log.String()})).Timeline()
			v := must(Check(t.Context(), read, arguments, Options{}))
			if got := read.Steps[v.Step].Name; got != from || v.Fault == nil {
				t.Errorf("%s altered from %s on: got %s, %+v", c.what, from, got, v)
			} else if from != "tf-tpu-rewrite" && !strings.Contains(v.Fault.Message, c.op) {
				t.Errorf("%s altered from %s on: blames %v, want %s", c.what, from, v.Fault, c.op)
			}
		}
	}
}

// A rule of TensorFlow Lite's passes and the kernels of the ops on either side of it are written apart, and must agree.
func TestLiteRulesKeepTheNumbers(t *testing.T) {
	for _, name := range []string{"prepare", "legalize", "optimize"} {
		archive := must(txtar.ParseFile("../passes/lite/testdata/" + name + ".txtar"))
		for _, file := range archive.Files {
			if !strings.HasSuffix(file.Name, ".mlir") {
				continue
			}
			timeline := history.Start(must(pass.Load(string(file.Data))))
			timeline.Run(must(pass.Parse(string(archive.Comment)))...)
			if v, err := Check(t.Context(), timeline, must(RandomArguments(timeline.Steps[0].After, 1)), Options{}); err != nil || v.Step != 0 || len(v.Skipped) > 0 {
				t.Errorf("%s, %s: %v, %+v", name, file.Name, err, v)
			}
		}
	}
}
