package project

import (
	"slices"
	"strings"
	"testing"

	"github.com/passlens/passlens/assets"
	"github.com/passlens/passlens/core/history"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/syntax"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func ran(text string, entries ...Entry) *Run {
	run := Start(must(syntax.Parse(text)))
	run.Finish(entries)
	return run
}

func printed(s *ir.Snapshot) string { return history.List(s, syntax.Options{}).Text }

func generic(s *ir.Snapshot) string { return history.List(s, syntax.Options{Generic: true}).Text }

func opsOf(s *ir.Snapshot) []*ir.Node { return slices.Collect(s.Root.Walk()) }

func smallExamples() []assets.Example {
	return slices.DeleteFunc(must(assets.Examples()), func(e assets.Example) bool { return e.Large })
}

func contains(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("found no %s in:\n%s", part, text)
		}
	}
}
