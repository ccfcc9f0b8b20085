package project

import (
	"errors"
	"strings"
	"testing"

	"github.com/passlens/passlens/core/history"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/syntax"
)

// modelRun has a constant that is large enough to be weights.
func modelRun(first int32) (*Run, *ir.Attr) {
	numbers := make([]int32, 5000)
	numbers[0] = first
	weights := ir.DenseVector(ir.I32, numbers...)
	program := must(syntax.Parse(`func.func @main() -> tensor<5000xi32> {
  %w = arith.constant ` + weights.String() + `
  %0 = arith.addi %w, %w : tensor<5000xi32>
  return %0 : tensor<5000xi32>
}`))
	program.Trailer.Model = true
	return Start(program), weights
}

func typeOver(run *Run, old, now string) (Edit, error) {
	text := history.List(run.Last().After, syntax.Options{AsRead: true}).Text
	return Pin(run.Last().After, Edit{Kind: SetText, Text: strings.ReplaceAll(text, old, now)})
}

func TestAnEditOfAModelsTextKeepsItsWeights(t *testing.T) {
	run, weights := modelRun(1)
	edit := must(typeOver(run, "arith.addi", "arith.muli"))
	if len(edit.Text)+len(edit.Base.Text) > 1000 {
		t.Fatalf("the edit holds the weights:\n%.300s", edit.Text)
	}
	run.Add(Entry{Edit: edit})
	contains(t, printed(run.Last().After), "arith.muli", weights.String())

	other, otherWeights := modelRun(2)
	other.Add(Entry{Edit: edit})
	if other.Unplaced[0] == nil {
		contains(t, printed(other.Last().After), "arith.muli")
	}
	contains(t, printed(other.Last().After), otherWeights.String())
}

func TestWeightsThatAreNotThereAreRefused(t *testing.T) {
	run, _ := modelRun(1)
	if _, err := typeOver(run, "5000", "4000"); err == nil || !strings.Contains(err.Error(), "do not fit") {
		t.Errorf("with another size: got %v", err)
	}
	err := RunEdit(run.Timeline, must(typeOver(run, "__weights_", "__weights_0")))
	if !errors.As(err, new(*Unplaced)) {
		t.Errorf("with another name: got %v", err)
	}
}
