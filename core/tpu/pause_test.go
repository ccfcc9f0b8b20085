package tpu

import (
	"context"
	"errors"
	"slices"
	"testing"

	"github.com/passlens/passlens/core/ir"
)

// Its ops run in the order of the lines 7, 8, 9, 2, 3, 10, 8 (the end of a turn), 9, 2, 3, 10, 8, 12.
const squares = `func.func private @square(%n: index) -> index {
  %s = arith.muli %n, %n : index
  return %s : index
}

func.func @main() -> memref<2xindex> {
  %m = memref.alloc() : memref<2xindex>
  affine.for %i = 1 to 3 {
    %s = func.call @square(%i) : (index) -> index
    affine.store %s, %m[%i - 1] : memref<2xindex>
  }
  return %m : memref<2xindex>
}`

func TestMoves(t *testing.T) {
	program := load(squares)
	store := program.Root().Find("affine.store")[0].ID()
	for _, c := range []struct {
		pause        Pause
		number, line int
	}{
		{Pause{1, Stay, 0}, 1, 7},
		{Pause{3, Into, 0}, 4, 2},
		{Pause{3, Over, 0}, 6, 10},
		{Pause{2, Over, 0}, 13, 12},
		{Pause{4, Out, 0}, 6, 10},
		{Pause{5, Over, 0}, 6, 10},
		{Pause{6, Out, 0}, 13, 12},
		{Pause{0, ToOp, store}, 6, 10},
		{Pause{6, ToOp, store}, 11, 10},
	} {
		at := must(runText(squares, Options{Pause: &c.pause})).Stopped
		if at == nil || at.Number != c.number || int(program.Find(at.Op).Loc().Line) != c.line {
			t.Errorf("%+v: got %+v, want op %d, on line %d", c.pause, at, c.number, c.line)
		}
	}
	if report := must(runText(squares, Options{Pause: &Pause{From: 13, Move: Into}})); report.Stopped != nil {
		t.Errorf("after the last op, the run is at %+v", report.Stopped)
	}
}

func TestAPauseShowsValuesAndMemory(t *testing.T) {
	root := load(squares).Root()
	report := must(runText(squares, Options{Summaries: true, Pause: &Pause{From: 10, Move: Stay}}))
	if got := report.Values[root.Find("arith.muli")[0].Result(0).ID()][0].Text; got != "4" {
		t.Errorf("the square is %s, want 4", got)
	}
	if !slices.Equal(report.Stopped.Callers, []ir.ID{root.Find("func.call")[0].ID()}) {
		t.Errorf("the callers are %v", report.Stopped.Callers)
	}
	if m := report.Memory[0]; m.Start.Int(0) != 1 || !slices.Equal(m.StartHoles, []bool{false, true}) {
		t.Errorf("the memory is %+v, want a 1 and a hole", m)
	}
}

func TestACountedLoopCanBeCancelled(t *testing.T) {
	const long = "func.func @main() {\n affine.for %i = 0 to 1000000000000 {\n }\n return\n}"
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	progress := func(ops int) error {
		if ops > 1_000_000 {
			cancel()
		}
		return nil
	}
	if _, err := Run(ctx, load(long).Freeze(), nil, Options{Progress: progress}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v, want the cancellation", err)
	}
}
