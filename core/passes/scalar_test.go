package passes

import (
	"slices"
	"strings"
	"testing"

	"github.com/passlens/passlens/core/history"
	"github.com/passlens/passlens/core/ir"
)

const unruly = `
func.func @f(%n: index, %x: f32, %m: memref<?xindex>) -> f32 {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %slot = memref.alloca() : memref<index>
  scf.for %i = %zero to %n step %one {
    %row = arith.muli %n, %i : index
    %next = arith.addi %row, %one : index
    %share = arith.divui %one, %n : index
    %read = memref.load %m[%zero] : memref<?xindex>
    %rest = arith.remui %one, %zero : index
    memref.store %next, %m[%share] : memref<?xindex>
    memref.store %read, %m[%rest] : memref<?xindex>
    memref.store %read, %slot[] : memref<index>
  }
  %nothing = arith.constant 0.0 : f32
  %sum = arith.addf %x, %nothing : f32
  return %sum : f32
}`

func TestTheClassicPassesSayWhyNot(t *testing.T) {
	const hoisting = "loop-invariant-code-motion"
	for _, c := range []struct{ pass, op, want string }{
		{hoisting, "arith.muli", "operand #1 (rhs) varies: it is the counter of scf.for"},
		{hoisting, "arith.addi", "the result of arith.muli, which stays in the loop because of the counter of scf.for"},
		{hoisting, "arith.divui", "it may divide by zero, and the loop may run no turn"},
		{hoisting, "memref.load", "it reads memory"},
		{"sccp", "arith.muli", "operand #0 varies: it is argument #0 of the function"},
		{"sccp", "arith.remui", "no operand varies, but it divides by zero"},
		{"canonicalize", "arith.addf", "x + 0.0 is not x if x is -0.0"},
		{"canonicalize", "arith.muli", "x * 1 = x"},
		{"mem2reg", "memref.alloca", "inside a region of scf.for"},
	} {
		_, timeline := outcome(t, unruly, c.pass)
		step := timeline.Last()
		ops := slices.Collect(step.Before.Root.Walk())
		op := ops[slices.IndexFunc(ops, func(node *ir.Node) bool { return node.Name() == c.op })]
		declines := step.Details().Account(op.ID).Declines
		if !slices.ContainsFunc(declines, func(d history.Decline) bool { return strings.Contains(d.Reason, c.want) }) {
			t.Errorf("%s says %v of %s, want %q", c.pass, declines, c.op, c.want)
		}
	}
}

func TestAFoldIsNamedForItsLaw(t *testing.T) {
	_, timeline := outcome(t, `
func.func @f(%x: i32) -> i32 {
  %zero = arith.constant 0 : i32
  %0 = arith.addi %zero, %x : i32
  return %0 : i32
}`, "canonicalize")
	var names []string
	for _, r := range timeline.Last().Details().Rewrites {
		names = append(names, r.Name)
	}
	want := []string{"fold: constants go to the right", "fold: x + 0 = x", "remove dead op"}
	if !slices.Equal(names, want) {
		t.Errorf("got the rewrites %q, want %q", names, want)
	}
}

func TestAnUnknownLevelOfRegionSimplifyIsRefused(t *testing.T) {
	if text, _ := outcome(t, unruly, "canonicalize{region-simplify=most}"); !strings.Contains(text, "or aggressive") {
		t.Errorf("got %s", text)
	}
}
