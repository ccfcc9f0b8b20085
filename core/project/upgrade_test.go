package project

import (
	"encoding/json"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/passlens/passlens/core/history"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/read"
	"github.com/passlens/passlens/core/syntax"
)

// fixture is a project that version 1 saved, whose last entry is an edit. Before and After are digests of the IR that
// it had around that edit, and Line is where the edit's op came from.
type fixture struct {
	Project       Project
	Before, After string
	Line          int32
}

func fixtures() (all []fixture) {
	text := must(read.Unpack(string(must(os.ReadFile("testdata/edits-1.json.zst")))))
	must(0, json.Unmarshal([]byte(text), &all))
	return all
}

// upgraded also takes the project through a file of today.
func upgraded(p Project) *Run {
	p.Plan.Entries, _ = Upgrade(must(syntax.Parse(p.Text)), p.Plan.Entries, View{})
	p = must(Decode(must(p.Encode())))
	return ran(p.Text, p.Plan.Entries...)
}

// checkPlace says whether a fixture's edit is placed, and fails if it is on another op.
func checkPlace(t *testing.T, f fixture, run *Run) bool {
	t.Helper()
	entry, step := f.Project.Plan.Entries[len(f.Project.Plan.Entries)-1], run.Last()
	if run.Unplaced[run.Count()-1] != nil {
		return false
	}
	if entry.Edit.Kind == SetText {
		if shown(step.After) != shown(must(parse(entry.Edit.Text))) {
			t.Errorf("%s: a text edit does not give its text", f.Project.Name)
		}
		return true
	}
	if digest(generic(step.Before)) == f.Before && digest(generic(step.After)) != f.After {
		t.Errorf("%s: %s gives other IR than in version 1", f.Project.Name, entry.Title())
	}
	touched := step.Diff().Removed
	for _, change := range step.Diff().Modified {
		touched = append(touched, change.Before)
	}
	isOwn := func(op *ir.Node) bool { return op.Name() == entry.Edit.OpName && op.Loc.Line == f.Line }
	if entry.Edit.Kind != InsertOp && !slices.ContainsFunc(touched, isOwn) {
		t.Errorf("%s: %s is not on the op of line %d", f.Project.Name, entry.Title(), f.Line)
	}
	return true
}

// An edit may be unplaced only where today's passes give other IR.
func TestVersion1EditsKeepTheirOps(t *testing.T) {
	all, placed := fixtures(), 0
	for _, f := range all {
		run := upgraded(f.Project)
		if checkPlace(t, f, run) {
			placed++
		} else if digest(generic(run.Last().Before)) == f.Before {
			t.Errorf("%s: %s: %v", f.Project.Name, run.Last().Name, run.Unplaced[run.Count()-1])
		}
	}
	t.Logf("%d of %d are placed", placed, len(all))
	if placed < len(all)*95/100 {
		t.Error("want at least 95%")
	}
}

func TestVersion1EditsOfOtherInputsAreNeverGuessed(t *testing.T) {
	all, placed := fixtures(), 0
	for _, f := range all {
		f.Project.Text += "// no longer the example\n"
		lastOfInput := must(parse(f.Project.Text)).MaxOpID()
		edit := f.Project.Plan.Entries[len(f.Project.Plan.Entries)-1].Edit
		run := upgraded(f.Project)
		isPlain := ir.ID(edit.Op) <= lastOfInput && edit.Kind != SetOperand
		if checkPlace(t, f, run) {
			placed++
		} else if isPlain && run.Last().Before.Find(ir.ID(edit.Op)) != nil {
			t.Errorf("%s: %s is about an op of the input, and unplaced", f.Project.Name, run.Last().Name)
		}
	}
	t.Logf("%d of %d are placed", placed, len(all))
}

// The anchors in this file were written once, and every later release has to find their ops.
func TestVersion2StillOpens(t *testing.T) {
	p := must(Decode(must(os.ReadFile("testdata/edits-2.passlens"))))
	twin := `%twin = "tf.Const"() {value = dense<2.0> : tensor<f32>} : () -> tensor<f32>` + "\n"
	for _, text := range []string{p.Text, strings.Replace(p.Text, "%c =", twin+"%c =", 1)} {
		last := history.List(ran(text, p.Plan.Entries...).Last().After, syntax.Options{AsRead: true}).Text
		contains(t, last, `%c = "tf.Const"() <{value = dense<5.0`, `"tf.Mul"(%x, %c)`, `"tf.Neg"(%mul)`)
	}
}

// Version 1 gave the second sum the number 7, and %n the number 3 among values and blocks.
func TestVersion1DidNotCountWhatATextLeavesOut(t *testing.T) {
	const text = `func.func @main(%n: index, %x: f32, %m: memref<4xf32>) -> index {
  linalg.fill ins(%x : f32) outs(%m : memref<4xf32>)
  affine.for %i = 0 to 4 {
    affine.store %x, %m[%i] : memref<4xf32>
  }
  %a = arith.addi %n, %n : index
  %b = arith.addi %a, %a : index
  return %b : index
}`
	edit := Edit{Kind: SetOperand, Op: 7, OpName: "arith.addi", Index: 1, Value: 3}
	run := upgraded(Project{Text: text, Plan: Plan{Entries: []Entry{{Edit: edit}}}})
	if got := shown(run.Last().After); !strings.Contains(got, `"arith.addi"(%0, %arg0)`) {
		t.Errorf("the second sum does not take the argument:\n%s", got)
	}
}
