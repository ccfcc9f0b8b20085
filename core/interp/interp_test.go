package interp_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/passlens/passlens/core/catalog"
	"github.com/passlens/passlens/core/interp"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/syntax"
	"github.com/passlens/passlens/core/tensor"
	"github.com/passlens/passlens/core/tensor/literal"
)

func TestMain(m *testing.M) {
	catalog.Install()
	m.Run()
}

// run runs the first function of a text, and returns its results as JSON with spaces between them.
func run(t *testing.T, text string, options interp.Options) (string, error) {
	t.Helper()
	program, err := syntax.Parse(text)
	if err != nil {
		t.Fatal(err)
	}
	fn := program.Root().Body().First()
	results, err := interp.Start(program.Root(), options).Call(fn, fn, nil)
	var texts []string
	for i, result := range results {
		declared := fn.Attr("function_type").Type().Results()[i]
		texts = append(texts, string(literal.JSON(interp.TensorOf(declared, result))))
	}
	return strings.Join(texts, " "), err
}

// Each program has a line that ends in "// gives: RESULTS" or "// error: WORDS". An error must be on that line.
func TestPrograms(t *testing.T) {
	archive, err := txtar.ParseFile("testdata/programs.txtar")
	if err != nil {
		t.Fatal(err)
	}
	for _, file := range archive.Files {
		t.Run(file.Name, func(t *testing.T) {
			before, rest, _ := strings.Cut(string(file.Data), "// ")
			line, _, _ := strings.Cut(rest, "\n")
			got, err := run(t, string(file.Data), interp.Options{MaxIterations: 10})
			words, wantsError := strings.CutPrefix(line, "error: ")
			place := fmt.Sprint(strings.Count(before, "\n")+1, ":")
			switch {
			case wantsError && (err == nil || !strings.HasPrefix(err.Error(), place) || !strings.Contains(err.Error(), words)):
				t.Errorf("got %v, want an error at %s with %q", err, place, words)
			case !wantsError && (err != nil || "gives: "+got != line):
				t.Errorf("got %s and %v, want %s", got, err, line)
			}
		})
	}
}

func TestPollEndsARun(t *testing.T) {
	enough := errors.New("enough")
	const endless = "func.func @f() {\n cf.br ^again\n^again:\n cf.br ^again\n}"
	_, err := run(t, endless, interp.Options{Poll: func(int) error { return enough }})
	if !errors.Is(err, enough) || errors.As(err, new(*ir.Error)) {
		t.Errorf("got %v, want the caller's error, on no op", err)
	}
}

func TestViewsShareMemoryUntilItIsFreed(t *testing.T) {
	matrix, err := interp.NewSpace(1000).BufferOf(interp.Heap, tensor.Of(ir.I32, []int64{2, 3}, 1, 2, 3, 4, 5, 6))
	if err != nil {
		t.Fatal(err)
	}
	column := matrix.View(1, []int64{2}, []int64{3})
	if err := column.Store([]int64{1}, interp.Int(ir.I32, -7)); err != nil {
		t.Fatal(err)
	}
	if got := string(literal.JSON(interp.TensorOf(nil, interp.Value{Object: matrix}))); got != "[[1,2,3],[4,-7,6]]" {
		t.Errorf("got %s", got)
	}
	if _, err := column.Load(nil, []int64{2}); err == nil || !strings.Contains(err.Error(), "index 2 in dimension 0, of size 2") {
		t.Errorf("beyond the view: got %v", err)
	}
	if _, err := matrix.View(5, []int64{2}, []int64{1}).Load(nil, []int64{1}); err == nil {
		t.Error("a view reaches beyond its memory")
	}
	if err := matrix.Free(); err != nil {
		t.Fatal(err)
	}
	if _, err := column.Load(nil, []int64{0}); !errors.Is(err, interp.ErrFreed) || column.Free() == nil {
		t.Errorf("after the end: got %v", err)
	}
}
