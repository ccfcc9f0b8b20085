// This made ../version1/*.zst and edits-1.json.zst. It runs in a checkout of version 1 (commit d2930ef): copy it to
// web/engine there, and run `OUT=/path/to/core/project go test ./web/engine -run TestRecord`.
package engine

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"

	"github.com/passlens/passlens/assets"
	"github.com/passlens/passlens/core/history"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/syntax"
	"github.com/passlens/passlens/web/protocol"
)

type recordedStep struct {
	Pass, Text        string
	Ops, Values       []ir.ID
	Places            []ir.Pos
	LastOp, LastValue ir.ID
}

// fixture is a project whose last entry is an edit. Line is that of the edit's op in the input.
type fixture struct {
	Project       Project
	Before, After string
	Line          int32
}

func generic(s *ir.Snapshot) string { return history.List(s, syntax.Options{Generic: true}).Text }

func digest(text string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(text)))[:16] }

func pack[T any](t *testing.T, path string, value T) {
	text, _ := json.Marshal(value)
	packer, _ := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedBestCompression))
	if err := os.WriteFile(filepath.Join(os.Getenv("OUT"), path), packer.EncodeAll(text, nil), 0o666); err != nil {
		t.Fatal(err)
	}
}

func valuesOf(s *ir.Snapshot) (values []ir.ID) {
	for node := range s.Root.Walk() {
		definitions := slices.Clone(node.Results)
		for _, block := range slices.Concat(node.Regions...) {
			definitions = append(definitions, block.Args...)
		}
		values = append(values, ir.Map(definitions, func(d ir.Definition) ir.ID { return d.ID })...)
	}
	return values
}

func TestRecord(t *testing.T) {
	examples, _ := assets.Examples()
	var fixtures []fixture
	for _, example := range examples {
		if example.Large {
			continue
		}
		e := opened(t, example.Text, example.Pipeline)
		var steps []recordedStep
		for i, step := range e.timeline.Steps[1:] {
			after := step.After
			r := recordedStep{Pass: e.plan.Entries[i].Pass, LastOp: after.MaxOpID(), LastValue: after.MaxValueID()}
			if step.Changed() {
				r.Text, r.Values = generic(after), valuesOf(after)
				for node := range after.Root.Walk() {
					r.Ops, r.Places = append(r.Ops, node.ID), append(r.Places, node.Loc.Pos)
				}
			}
			steps = append(steps, r)
		}
		pack(t, "version1/"+example.Name+"."+digest(example.Text)+".zst", steps)
		fixtures = append(fixtures, makeFixtures(t, e, example)...)
	}
	pack(t, "testdata/edits-1.json.zst", fixtures)
}

// makeFixtures makes each kind of edit at an early, a middle and the last step. Before the last comes another edit.
func makeFixtures(t *testing.T, e *Engine, example assets.Example) (fixtures []fixture) {
	random, passes := rand.New(rand.NewPCG(1, 2)), e.plan.Entries
	kinds := []protocol.EditKind{protocol.SetAttr, protocol.RemoveAttr, protocol.SetType, protocol.SetOperand,
		protocol.InsertOp, protocol.DeleteOp, protocol.BypassOp, protocol.SetText}
	early := protocol.Entry{Edit: protocol.Edit{Kind: protocol.SetAttr, Op: 1, OpName: "builtin.module", Name: "tf.a", Text: "1"}}
	middle, late := passes[:len(passes)/2], slices.Insert(slices.Clone(passes), 1, early)
	for _, entries := range [][]protocol.Entry{passes[:1], middle, late} {
		for _, kind := range kinds {
			follow(t, e, entries...)
			before := e.timeline.Last().After
			ops, values := slices.Collect(before.Root.Walk()), valuesOf(before)
			for range 300 {
				op := ops[random.IntN(len(ops))]
				edit := protocol.Edit{Kind: kind, Op: uint32(op.ID), OpName: op.Name(), Name: "tf.Neg", Text: "tensor<*xf32>"}
				switch {
				case kind == protocol.RemoveAttr && len(op.Attrs) > 0:
					edit.Name = op.Attrs[0].Name
				case kind == protocol.SetOperand:
					edit.Value = uint32(values[random.IntN(len(values))])
				case kind == protocol.SetText:
					text := strings.Replace(history.List(before, syntax.Options{}).Text, "dense<1", "dense<2", 1)
					edit = protocol.Edit{Kind: kind, Text: text}
				}
				trial := e.timeline.Branch(len(e.timeline.Steps))
				if runEdit(trial, edit) != nil || !trial.Last().Changed() {
					continue
				}
				plan := protocol.Plan{Entries: append(slices.Clone(entries), protocol.Entry{Edit: edit})}
				saved := Project{Format: projectFormat, Version: 1, Name: example.Name, Text: example.Text, Plan: plan}
				after := trial.Last().After
				fixtures = append(fixtures, fixture{saved, digest(generic(before)), digest(generic(after)), op.Loc.Line})
				break
			}
		}
	}
	return fixtures
}
