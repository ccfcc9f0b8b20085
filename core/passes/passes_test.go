package passes

import (
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/tools/txtar"

	"github.com/passlens/passlens/core/history"
	"github.com/passlens/passlens/core/pass"
	"github.com/passlens/passlens/core/syntax"
)

var update = flag.Bool("update", false, "rewrite the expected results")

// outcome returns the text that a pipeline leaves, or its error, and the timeline.
func outcome(t *testing.T, input, pipelineText string) (string, *history.Timeline) {
	t.Helper()
	pipeline, err := pass.Parse(pipelineText)
	if err != nil {
		t.Fatal(err)
	}
	program, err := pass.Load(input)
	if err != nil {
		t.Fatal(err)
	}
	timeline := history.Start(program)
	if timeline.Run(pipeline...); timeline.Last().Err != nil {
		return timeline.Last().Err.Error() + "\n", timeline
	}
	return history.List(timeline.Last().After, syntax.Options{}).Text, timeline
}

func compareWithFile(t *testing.T, path string, got []byte) {
	t.Helper()
	want, _ := os.ReadFile(path)
	difference := cmp.Diff(strings.Split(string(want), "\n"), strings.Split(string(got), "\n"))
	if difference != "" && !*update {
		t.Errorf("%s (-want +got; -update rewrites it):\n%s", path, difference)
	} else if difference != "" {
		if err := os.WriteFile(path, got, 0o666); err != nil {
			t.Fatal(err)
		}
	}
}

// TestCases runs the archives in each theme's testdata. The first line that is no comment is the pipeline. Each file
// NAME.mlir is an input, and NAME.want its result or error.
func TestCases(t *testing.T) {
	paths, _ := filepath.Glob("*/testdata/*.txtar")
	for _, path := range paths {
		t.Run(path, func(t *testing.T) {
			archive, err := txtar.ParseFile(path)
			if err != nil {
				t.Fatal(err)
			}
			got := &txtar.Archive{Comment: archive.Comment}
			for _, file := range archive.Files {
				if name, isInput := strings.CutSuffix(file.Name, ".mlir"); isInput {
					text, _ := outcome(t, string(file.Data), string(archive.Comment))
					got.Files = append(got.Files, file, txtar.File{Name: name + ".want", Data: []byte(text)})
				}
			}
			compareWithFile(t, path, txtar.Format(got))
		})
	}
}

func TestExamples(t *testing.T) {
	for _, p := range pass.All() {
		t.Run(p.Name, func(t *testing.T) {
			if p.Summary == "" || p.Doc == "" || p.Class == "" {
				t.Error("the pass needs a summary, an explanation and a class")
			}
			text, timeline := outcome(t, p.Example, p.ExamplePipeline())
			if step := timeline.Last(); !step.Changed() && step.Err == nil && len(step.Remarks) == 0 {
				t.Error("the pass neither changes, refuses nor remarks on its example")
			}
			compareWithFile(t, filepath.Join("testdata", p.Name+".want"), []byte(text))
		})
	}
}
