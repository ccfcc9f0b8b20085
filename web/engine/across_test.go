package engine

import (
	"fmt"
	"strings"
	"testing"

	"github.com/passlens/passlens/core/project"
	"github.com/passlens/passlens/web/protocol"
)

// openMarks opens a log whose pass n marks one of its ops with n, and whose last pass makes a my.late of each.
func openMarks(t *testing.T, passes, ops, padding int) (*Engine, protocol.Timeline) {
	var log strings.Builder
	for n := 1; n <= passes; n++ {
		fmt.Fprintf(&log, "// -----// IR Dump After P (pass-%d) //----- //\nmodule {\n  // %s\n", n, strings.Repeat("x", padding))
		fmt.Fprintf(&log, "  \"my.op\"() {mark = %d} : () -> ()\n", n)
		name := "my.early"
		if n == passes {
			name = "my.late"
		}
		log.WriteString(strings.Repeat("  \""+name+"\"() : () -> ()\n", ops) + "}\n\n\n")
	}
	e := &Engine{}
	must(t, e, protocol.Open, protocol.None{}, project.File{Name: "run.log", Data: []byte(log.String())})
	return e, must(t, e, protocol.Follow, project.Plan{})
}

func TestSeekFindsTheFirstStepWithAMatch(t *testing.T) {
	for _, padding := range []int{0, 1 << 20} {
		e, _ := openMarks(t, 40, 3, padding)
		for query, want := range map[string][2]int{
			"op:my.early": {0, 3}, "MARK=17": {17, 1}, "my.late": {40, 3}, "/la[t]e/": {40, 3}, "xxx": {41, 0},
		} {
			var got protocol.Sighting
			for !got.Done {
				got = must(t, e, protocol.Seek, protocol.Seeking{Text: query, From: got.Step})
			}
			if byText := padding > 0 && !isPattern(query); [2]int{got.Step, got.Count} != want || got.ByText != byText {
				t.Errorf("%s with %d bytes a step: got %+v, want step and count %v", query, padding, got, want)
			}
		}
	}
}

func TestCountsFillInFromTheStepInView(t *testing.T) {
	e, timeline := openMarks(t, 50, 1000, 0)
	if !timeline.Unread || timeline.Uncounted != 50 {
		t.Fatalf("got %d steps to count, want 50", timeline.Uncounted)
	}
	counted := must(t, e, protocol.CountSteps, 45)
	if _, has := counted.Rows[25]; !has {
		t.Error("the counts do not begin near step 45")
	}
	for counted.Left > 0 {
		counted = must(t, e, protocol.CountSteps, 45)
	}
	steps := must(t, e, protocol.Follow, project.Plan{}).Steps
	if got, want := steps[7].Counts, (protocol.Counts{Modified: 1}); got != want {
		t.Errorf("step 7: got %+v, want %+v", got, want)
	}
	if got, want := steps[50].Counts, (protocol.Counts{Added: 1000, Removed: 1000, Modified: 1}); got != want {
		t.Errorf("step 50: got %+v, want %+v", got, want)
	}
}
