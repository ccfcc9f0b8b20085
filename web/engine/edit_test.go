package engine

import (
	"flag"
	"os"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/passlens/passlens/assets"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/project"
	"github.com/passlens/passlens/web/protocol"
)

// TestMain seeds the property tests; the command line can still choose otherwise.
func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1")
	_ = flag.Set("rapid.checks", "20")
	os.Exit(m.Run())
}

func TestEdits(t *testing.T) {
	e := opened(t, program, "")
	abs, add := find(t, e, 0, "abs")[0], find(t, e, 0, "addv2")[0]
	argument := must(t, e, protocol.Inspect, protocol.Place{Op: abs}).Operands[0].ID
	for want, edit := range map[string]project.Edit{
		`{n = 3 : i64, note`:    {Kind: project.SetAttr, Op: abs, OpName: "tf.Abs", Name: "n", Text: "3"},
		`%0 = "tf.Abs"(%x) :`:   {Kind: project.RemoveAttr, Op: abs, OpName: "tf.Abs", Name: "note"},
		`-> tensor<*xf32>`:      {Kind: project.SetType, Op: abs, OpName: "tf.Abs", Text: "tensor<*xf32>"},
		`"tf.AddV2"(%0, %x)`:    {Kind: project.SetOperand, Op: add, OpName: "tf.AddV2", Index: 1, Value: argument},
		`%3 = "tf.Mul"(%0, %0)`: {Kind: project.InsertOp, Op: abs, OpName: "tf.Abs", Name: "tf.Mul"},
		`"tf.AddV2"(%x, %1)`:    {Kind: project.BypassOp, Op: abs, OpName: "tf.Abs"},
	} {
		if follow(t, e, project.Entry{Edit: edit}); !strings.Contains(textOf(t, e, 1), want) {
			t.Errorf("%s gives no %s:\n%s", edit.Kind, want, textOf(t, e, 1))
		}
	}
	for reason, edit := range map[string]project.Edit{
		"still has users": {Kind: project.DeleteOp, Op: abs, OpName: "tf.Abs"},
		"is not there":    {Kind: project.DeleteOp, Op: add, OpName: "tf.Abs"},
		"expected":        {Kind: project.SetAttr, Op: abs, OpName: "tf.Abs", Name: "n", Text: "[1,"},
	} {
		_, fault := try(e, protocol.Try, protocol.Trial{Edit: edit})
		refused(t, fault, reason)
	}
}

func TestAnInvalidEditCanBeMended(t *testing.T) {
	e := opened(t, program, "")
	add := find(t, e, 0, "addv2")[0]
	retype := func(text string) project.Entry {
		return project.Entry{Edit: project.Edit{Kind: project.SetType, Op: add, OpName: "tf.AddV2", Text: text}}
	}
	broken := follow(t, e, retype("tensor<3xf32>"), project.Entry{Pass: "cse"})
	same(t, []any{broken.Ready, broken.Steps[1].Fault.Op != 0}, []any{2, true})
	mended := follow(t, e, retype("tensor<3xf32>"), retype("tensor<2xf32>"), project.Entry{Pass: "cse"})
	same(t, []any{mended.Ready, mended.Steps[3].Changed}, []any{4, true})
}

func randomEdit(t *rapid.T, s *state) project.Edit {
	kinds := []project.EditKind{project.SetAttr, project.RemoveAttr, project.SetType, project.SetOperand, project.InsertOp, project.DeleteOp, project.BypassOp}
	ops := slices.Collect(s.Root.Walk())
	node := ops[rapid.IntRange(0, len(ops)-1).Draw(t, "op")]
	edit := project.Edit{Kind: rapid.SampledFrom(kinds).Draw(t, "kind"), Op: protocol.ID(node.ID), OpName: node.Name(), Index: rapid.IntRange(0, 1).Draw(t, "index"),
		Name:  rapid.SampledFrom(append(ir.Map(node.Attrs, func(a ir.NamedAttr) string { return a.Name }), "tf.Neg")).Draw(t, "name"),
		Text:  rapid.SampledFrom([]string{"tensor<*xf32>", "i1", "[1]", `""`}).Draw(t, "text"),
		Value: rapid.Uint32Range(1, uint32(s.MaxValueID())).Draw(t, "value")}
	return edit
}

// Undo is going back to an earlier plan. Whatever the edits between did, each step must then have its text again.
func TestRandomEditsUndoneGiveBackTheText(t *testing.T) {
	examples, err := assets.Examples()
	if err != nil {
		t.Fatal(err)
	}
	for _, example := range slices.DeleteFunc(examples, func(e assets.Example) bool { return e.Large }) {
		t.Run(example.Name, func(t *testing.T) {
			e := opened(t, example.Text, example.Pipeline)
			original := e.run().Plan.Entries
			rapid.Check(t, func(t *rapid.T) {
				var plans [][]project.Entry
				var texts []string
				step := rapid.IntRange(0, len(original)).Draw(t, "step")
				entries, ready := original, follow(t, e, original...).Ready
				for range rapid.IntRange(1, 4).Draw(t, "edits") {
					edit := randomEdit(t, e.state(e.step(step).After))
					if _, fault := try(e, protocol.Try, protocol.Trial{Step: step, Edit: edit}); fault != nil {
						same(t, strings.Contains(fault.Message, "internal error"), false)
						continue
					}
					plans, texts = append(plans, entries), append(texts, textOf(t, e, step)+textOf(t, e, ready-1))
					entries, step = slices.Insert(slices.Clone(entries), step, project.Entry{Edit: edit}), step+1
					ready = follow(t, e, entries...).Ready
					must(t, e, protocol.Draw, protocol.Drawing{At: at(step)})
					must(t, e, protocol.Inspect, protocol.Place{At: at(step), Op: edit.Op})
				}
				for i, plan := range slices.Backward(plans) {
					ready, step = follow(t, e, plan...).Ready, step-1
					same(t, textOf(t, e, step)+textOf(t, e, ready-1), texts[i])
				}
			})
		})
	}
}
