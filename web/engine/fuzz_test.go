package engine

import (
	"strings"
	"testing"

	"github.com/passlens/passlens/core/project"
	"github.com/passlens/passlens/web/protocol"
)

// Whatever a project file says, opening it and showing its view gives an answer or a refusal, and no internal error.
func FuzzProject(f *testing.F) {
	entries := []project.Entry{{Pass: "cse"}, {Pass: "inline", Off: true}}
	for _, kind := range []project.EditKind{project.SetAttr, project.SetType, project.SetOperand, project.InsertOp, project.BypassOp, project.DeleteOp} {
		edit := project.Entry{Edit: project.Edit{Kind: kind, Op: 5, OpName: "tf.AddV2", Name: "tf.Neg", Index: 1, Value: 2, Text: "f32"}}
		file, _ := project.Project{Text: program, Arguments: []byte("[[1, 2]]"), Plan: project.Plan{Entries: append(entries, edit)},
			View: project.View{Step: 1, Rewrite: 1, Against: 1, Op: 3}}.Encode()
		f.Add(file)
	}
	file, _ := project.Project{Files: []project.File{{Name: "a.mlir", Data: []byte(program)}, {Name: "b.mlir", Data: []byte("module {}")}}, Plan: project.Plan{HandOver: true, From: 1, Entries: entries}}.Encode()
	f.Add(file)
	f.Fuzz(func(t *testing.T, file []byte) {
		e := &Engine{}
		passes := func(fault *protocol.Fault) bool {
			if fault != nil && strings.Contains(fault.Message, "internal error") {
				t.Fatal(fault.Message)
			}
			return fault == nil
		}
		document, fault := try(e, protocol.Open, protocol.None{}, project.File{Name: "a.passlens", Data: file})
		for timeline := (protocol.Timeline{}); passes(fault) && !timeline.Done; {
			stored, _ := try(e, protocol.Upgrade, protocol.Stored{Plan: document.Plan, View: viewOf(document.View)})
			timeline, fault = try(e, protocol.Follow, stored.Plan)
		}
		view := document.View
		passes(faultIn(try(e, protocol.Describe, view.At)))
		passes(faultIn(try(e, protocol.Draw, protocol.Drawing{At: view.At, Reveal: view.Op})))
		passes(faultIn(try(e, protocol.Inspect, view)))
		passes(faultIn(try(e, protocol.ListInputs, protocol.RunRequest{At: view.At})))
		passes(faultIn(try(e, protocol.Save, view)))
	})
}

func faultIn[Answer any](_ Answer, fault *protocol.Fault) *protocol.Fault { return fault }
