package script_test

import (
	"context"
	"strings"
	"testing"

	"github.com/passlens/passlens/core/catalog"
	"github.com/passlens/passlens/core/check"
	"github.com/passlens/passlens/core/history"
	"github.com/passlens/passlens/core/pass"
	"github.com/passlens/passlens/core/syntax"
)

func TestMain(m *testing.M) {
	catalog.Install()
	m.Run()
}

type fataler interface {
	Helper()
	Fatalf(format string, arguments ...any)
}

// outcome is a run of one script.
type outcome struct {
	*history.Step
	timeline *history.Timeline
}

func run(t fataler, script, program string) outcome {
	t.Helper()
	loaded, err := pass.Load(program)
	if err != nil {
		t.Fatalf("%v in\n%s", err, program)
	}
	timeline := history.Start(loaded)
	timeline.Run(pass.Step{Pass: catalog.Script("mine", script)})
	return outcome{timeline.Last(), timeline}
}

func mustRun(t fataler, script, program string) outcome {
	t.Helper()
	o := run(t, script, program)
	if o.Err != nil {
		t.Fatalf("%v in\n%s", o.Err, program)
	}
	return o
}

// body returns the lines inside the first function, without their indentation.
func (o outcome) body() string {
	lines := strings.Split(strings.TrimSpace(history.List(o.After, syntax.Options{}).Text), "\n")
	lines = lines[2 : len(lines)-2]
	for i := range lines {
		lines[i] = strings.TrimSpace(lines[i])
	}
	return strings.Join(lines, "\n")
}

func (o outcome) printed() string {
	var lines []string
	for _, remark := range o.Remarks {
		lines = append(lines, remark.Text)
	}
	return strings.Join(lines, "\n")
}

func (o outcome) verdict(t fataler) *check.Verdict {
	t.Helper()
	verdict, err := check.Steps(context.Background(), o.timeline, check.Options{})
	if err != nil {
		t.Fatalf("%v", err)
	}
	return verdict
}

// whyNot returns the reasons that are given for the first op of a name.
func (o outcome) whyNot(name string) string {
	var reasons []string
	for op := range o.Before.Root.Walk() {
		if op.Name() == name {
			for _, decline := range o.Details().Account(op.ID).Declines {
				reasons = append(reasons, decline.Check+": "+decline.Reason)
			}
			break
		}
	}
	return strings.Join(reasons, "\n")
}

func (o outcome) rewrites() string {
	var names []string
	for _, rewrite := range o.Details().Rewrites {
		names = append(names, rewrite.Name)
	}
	return strings.Join(names, ", ")
}

func equal(t fataler, got, want string) {
	t.Helper()
	if got != strings.TrimSpace(want) {
		t.Fatalf("got\n%s\nwant\n%s", got, want)
	}
}
