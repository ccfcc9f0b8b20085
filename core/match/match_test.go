package match

import (
	"slices"
	"testing"

	"github.com/passlens/passlens/assets"
	"github.com/passlens/passlens/core/history"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/pass"
	"github.com/passlens/passlens/core/syntax"
)

// throughText returns a snapshot as a dump would give it, and the true ID of each of its ops in the order of the text.
func throughText(t testing.TB, s *ir.Snapshot) (*ir.Snapshot, []ir.ID) {
	program, err := syntax.Parse(history.List(s, syntax.Options{}).Text)
	if err != nil {
		t.Fatal(err)
	}
	return program.Freeze(), ir.Map(slices.Collect(s.Root.Walk()), func(n *ir.Node) ir.ID { return n.ID })
}

// Our own op IDs are the truth. Run with -v for the figures.
func TestMatchingAgreesWithOurIDs(t *testing.T) {
	examples, err := assets.Examples()
	if err != nil {
		t.Fatal(err)
	}
	var right, claimed, survivors int
	for _, example := range examples {
		if example.Large {
			continue
		}
		program, err := pass.Load(example.Text)
		pipeline, pipelineErr := pass.Parse(example.Pipeline)
		if err != nil || pipelineErr != nil {
			t.Fatal(example.Name, err, pipelineErr)
		}
		timeline := history.Start(program)
		timeline.Run(pipeline...)
		for _, step := range timeline.Steps {
			if !step.Changed() || step.Err != nil {
				continue
			}
			before, beforeIDs := throughText(t, step.Before)
			after, afterIDs := throughText(t, step.After)
			truth := map[ir.ID]ir.ID{}
			for i, node := range slices.Collect(before.Root.Walk()) {
				truth[node.ID] = beforeIDs[i]
			}
			for i, node := range slices.Collect(Renumber(before, after).Root.Walk()) {
				was, matched := truth[node.ID]
				if matched {
					claimed++
				}
				if was == afterIDs[i] {
					right++
				}
				if slices.Contains(beforeIDs, afterIDs[i]) {
					survivors++
				}
			}
		}
	}
	precision, recall := float64(right)/float64(claimed), float64(right)/float64(survivors)
	t.Logf("precision %.2f%% and recall %.2f%% over %d surviving ops", 100*precision, 100*recall, survivors)
	if !(precision >= 0.98 && recall >= 0.98) {
		t.Error("want at least 98% of each")
	}
}

func TestLocationsOutweighStructure(t *testing.T) {
	parse := func(first, second string) *ir.Snapshot {
		program, err := syntax.Parse(`"my.op"() : () -> () loc("` + first + `") "my.op"() : () -> () loc("` + second + `")`)
		if err != nil {
			t.Fatal(err)
		}
		return program.Freeze()
	}
	before := parse("a", "b")
	if diff := history.Compare(before, Renumber(before, parse("b", "a"))); len(diff.Moved) != 1 || len(diff.Added)+len(diff.Modified) > 0 {
		t.Errorf("got %+v, want one op moved", diff)
	}
	if Renumber(before, parse("a", "b")).Root != before.Root {
		t.Error("the same text does not share the earlier snapshot")
	}
}
