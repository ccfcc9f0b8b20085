package engine

import (
	"io/fs"
	"os"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/passlens/passlens/assets"
	"github.com/passlens/passlens/core/lesson"
	"github.com/passlens/passlens/core/project"
	"github.com/passlens/passlens/web/protocol"
)

// gradeScript submits a script for the task of a page.
func gradeScript(t *testing.T, read lesson.Lesson, page lesson.Page, script string) string {
	source := read.Sources[page.Source]
	e := opened(t, source.Text, "")
	entries := slices.Clone(source.Plan.Entries)
	entries[0].Script = script
	followPlan(t, e, project.Plan{Entries: entries})
	return must(t, e, protocol.Grade, protocol.Attempt{Conditions: page.Task.Conditions, Trials: page.Task.Trials}).Refusal
}

// The archive has a script for each task that asks for one, and wrong ones with what their refusal must say.
func TestTasksForScriptsTakeRightOnesAndRefuseWrongOnes(t *testing.T) {
	text, err := os.ReadFile("../../assets/testdata/solutions.txtar")
	if err != nil {
		t.Fatal(err)
	}
	solutions := txtar.Parse(text).Files
	for _, name := range assets.Course {
		text, _ := fs.ReadFile(assets.Lessons(), name+".md") // reading nothing fails below
		read := must(t, new(Engine), protocol.ReadLesson, string(text))
		for _, page := range read.Pages {
			if page.Task == nil || page.Task.Trials == nil {
				continue
			}
			solved := false
			for _, solution := range solutions {
				reason, isForPage := strings.CutPrefix(solution.Name, name+": "+page.Title)
				if !isForPage {
					continue
				}
				refusal, reason := gradeScript(t, read, page, string(solution.Data)), strings.TrimPrefix(reason, ": ")
				solved = solved || reason == ""
				if !strings.Contains(refusal, reason) || reason == "" && refusal != "" {
					t.Errorf("%s: got the refusal %q", solution.Name, refusal)
				}
			}
			if !solved || gradeScript(t, read, page, read.Sources[page.Source].Plan.Entries[0].Script) == "" {
				t.Errorf("%s: %s has no solution, or needs none", name, page.Title)
			}
		}
	}
}
