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

func second(body string) string {
	return strings.Replace(lessonText(body), "lesson: 1", "lesson: 2", 1)
}

func TestScriptsAndTrialsAreProseInVersion1(t *testing.T) {
	const body = "~~~program a.mlir\n~~~\n~~~script mine\nx = 1\n~~~\n~~~trial one\n// expect: 2 a.b in c.d\n~~~\n"
	old, err := Read(lessonText(body))
	if err != nil || old.Sources[0].Plan != nil || !strings.Contains(old.Pages[0].Text, "x = 1\n```\n```trial one") {
		t.Errorf("got %+v, %v", old, err)
	}
	now, err := Read(second(body + "~~~show\npipeline: cse,mine\n~~~\n~~~task\nask: Write it.\nscript: mine\n~~~"))
	if err != nil {
		t.Fatal(err)
	}
	entries := []project.Entry{{Pass: "cse"}, {Pass: "mine", Script: "x = 1\n"}}
	trials := []Trial{{Title: "one", Expected: []Expectation{{2, "a.b", "c.d"}}}}
	if diff := cmp.Diff(entries, now.Sources[0].Plan.Entries) + cmp.Diff(trials, now.Pages[0].Task.Trials); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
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
		{"---\npasslens-lesson: 3\n---\n", `version "3"`, 3},
		{lessonText("Only prose"), "needs a program", 6},
		{lessonText("~~~program a.mlir\n"), "not closed", 6},
		{lessonText("~~~show\nexample: branch\nstop: 1\n~~~"), "expected one of example", 8},
		{lessonText("~~~show\nexample: branch\npipeline: cze\n~~~"), "unknown pass", 9},
		{lessonText("~~~show\n~~~\n~~~show\npipeline: cse\n~~~"), "needs an example", 10},
		{lessonText("~~~task\nask: What?\n~~~"), "a task needs", 8},
		{lessonText("~~~task\nask: What?\nchoices: a | b\nanswer: c\n~~~"), "not among the choices", 10},
		{second("~~~script mine\n~~~"), "needs a program before it", 6},
		{second("~~~show\nexample: cse\nanalysis: all\n~~~"), "the analysis is one of", 9},
		{second("~~~trial t\n// expect: no arith.addi\n~~~"), "expected a count and an op", 7},
		{second("~~~trial t\n\nfunc.func\n~~~"), "in the trial", 8},
		{second("~~~task\nask: What?\nscript: mine\n~~~\n## Next"), "trials and a task with script go together", 10},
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
