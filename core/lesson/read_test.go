package lesson

import (
	"errors"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/project"
)

// lessonText has ~ for a backtick.
func lessonText(body string) string {
	return strings.ReplaceAll("---\npasslens-lesson: 1\n---\n# Title\n## Page\n"+body, "~", "`")
}

func TestRead(t *testing.T) {
	const prose = "Some\n~~~~text\n## kept\n~~~task\n~~~~\n"
	got, err := Read(lessonText("~~~show\nexample: branch\npipeline: cse,\n  inline\n~~~\n" + prose +
		"## Second\n~~~task\nask: Which?\nchoices: a | b\nanswer: b\n~~~"))
	if err != nil {
		t.Fatal(err)
	}
	plan := &project.Plan{Entries: []project.Entry{{Pass: "cse"}, {Pass: "inline"}}}
	task := &Task{
		Ask: "Which?", Typed: true, Choices: []string{"a", "b"},
		Conditions: map[string]string{"ask": "Which?", "choices": "a | b", "answer": "b"},
	}
	want := Lesson{Title: "Title", Sources: []Source{{Name: "branch", Plan: plan}}, Pages: []Page{
		{Title: "Page", Text: strings.ReplaceAll(prose, "~", "`"), Scene: &Scene{}},
		{Title: "Second", Task: task},
	}}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestBadLessons(t *testing.T) {
	for _, c := range []struct {
		text, reason string
		line         int
	}{
		{"# A README", "a lesson begins with", 1},
		{"---\npasslens-lesson: 2\n---\n", `version "2"`, 3},
		{lessonText("Only prose"), "needs a program", 6},
		{lessonText("~~~program a.mlir\n"), "not closed", 6},
		{lessonText("~~~show\nexample: branch\nstop: 1\n~~~"), "expected one of example", 8},
		{lessonText("~~~show\nexample: branch\npipeline: cze\n~~~"), "unknown pass", 9},
		{lessonText("~~~show\n~~~\n~~~show\npipeline: cse\n~~~"), "needs an example", 10},
		{lessonText("~~~task\nask: What?\n~~~"), "a task needs", 8},
		{lessonText("~~~task\nask: What?\nchoices: a | b\nanswer: c\n~~~"), "not among the choices", 10},
	} {
		_, err := Read(c.text)
		fault, _ := errors.AsType[*ir.Error](err)
		if fault == nil || !strings.Contains(fault.Message, c.reason) || int(fault.Line) != c.line {
			t.Errorf("got %v, want %q in line %d", err, c.reason, c.line)
		}
	}
}

func FuzzReadLesson(f *testing.F) {
	f.Add(lessonText("~~~program a.mlir\n~~~\n~~~show\npipeline: cse\n~~~\n~~~task\nask: a\n b\ncount: c\n~~~"))
	f.Fuzz(func(t *testing.T, text string) {
		got, _ := Read(text)
		for _, page := range got.Pages {
			if page.Source >= len(got.Sources) {
				t.Errorf("the page %q has no source", page.Title)
			}
		}
	})
}
