package engine

import (
	"strings"
	"testing"

	"github.com/passlens/passlens/core/project"
	"github.com/passlens/passlens/web/protocol"
)

// lessonText has ~ for a backtick.
func lessonText(body string) string {
	return strings.ReplaceAll("---\npasslens-lesson: 1\n---\n# Title\n## Page\n"+body, "~", "`")
}

func TestReadLesson(t *testing.T) {
	lesson, err := ReadLesson(lessonText("~~~show\nexample: branch\npipeline: cse,\n  inline\n~~~\nSome\n~~~~text\n## kept\n~~~task\n~~~~\n" +
		"## Second\n~~~task\nask: Which?\nchoices: a | b\nanswer: b\n~~~\n"))
	same(t, err, nil)
	same(t, lesson.Sources, []protocol.Source{{Name: "branch", Plan: &project.Plan{Entries: []project.Entry{{Pass: "cse"}, {Pass: "inline"}}}}})
	same(t, lesson.Pages[0].Text, "Some\n````text\n## kept\n```task\n````\n")
	same(t, lesson.Pages[1].Task.Choices, []string{"a", "b"})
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
		{lessonText("~~~task\nask: What?\n~~~"), "a task needs", 8},
		{lessonText("~~~task\nask: What?\nchoices: a | b\nanswer: c\n~~~"), "not among the choices", 10},
	} {
		_, fault := try(new(Engine), protocol.ReadLesson, c.text)
		refused(t, fault, c.reason)
		same(t, fault.Line, c.line)
	}
}

func FuzzReadLesson(f *testing.F) {
	f.Add(lessonText("~~~program a.mlir\n~~~\n~~~show\npipeline: cse\n~~~\n~~~task\nask: a\n b\ncount: c\n~~~"))
	f.Fuzz(func(t *testing.T, text string) {
		lesson, _ := ReadLesson(text)
		for _, page := range lesson.Pages {
			same(t, page.Source < len(lesson.Sources), true)
		}
	})
}

func TestGrade(t *testing.T) {
	e := opened(t, `func.func @main(%x: tensor<2xf32>) -> tensor<2xf32> {
		%0 = "tf.LeakyRelu"(%x) {alpha = 0.25 : f32} : (tensor<2xf32>) -> tensor<2xf32>
		%dead = "tf.Sin"(%x) : (tensor<2xf32>) -> tensor<2xf32>
		return %0 : tensor<2xf32> }`, "inline{default-pipeline=},cse")
	sine := protocol.Place{At: at(2), Op: find(t, e, 0, "sin")[0]}
	for _, c := range []struct {
		attempt protocol.Attempt
		reason  string
	}{
		{protocol.Attempt{Place: sine, Conditions: map[string]string{"step": "cse", "select": "op:tf.Sin", "lacks": "op:tf.Sin", "check": "same"}}, ""},
		{protocol.Attempt{Place: sine, Conditions: map[string]string{"select": "op:tf.Leaky"}}, "the selected tf.Sin is not"},
		{protocol.Attempt{Conditions: map[string]string{"has": "op:tf.Sin"}}, "not yet as asked"},
		{protocol.Attempt{Conditions: map[string]string{"step": "gone"}}, "no step is named gone"},
		{protocol.Attempt{Answer: " 0.25", Conditions: map[string]string{"value": "alpha", "of": "leaky"}}, ""},
		{protocol.Attempt{Answer: "0.26", Conditions: map[string]string{"value": "alpha", "of": "leaky"}}, "0.26 is not right"},
		{protocol.Attempt{Answer: "0", Conditions: map[string]string{"count": "op:tf.Sin", "at": "last"}}, ""},
		{protocol.Attempt{Answer: "1", Conditions: map[string]string{"result": "0"}}, "no run has given"},
	} {
		if _, fault := try(e, protocol.Grade, c.attempt); c.reason != "" {
			refused(t, fault, c.reason)
		} else {
			same(t, fault, nil)
		}
	}
}
