package scene

import (
	"slices"
	"testing"

	"github.com/passlens/passlens/assets"
	"github.com/passlens/passlens/core/history"
	"github.com/passlens/passlens/core/pass"
	"github.com/passlens/passlens/web/scene/display"
)

// Ops that share a row before and after a step should keep their order. Run with -v for the figures.
func TestExamplesHoldStill(t *testing.T) {
	examples, err := assets.Examples()
	if err != nil {
		t.Fatal(err)
	}
	for _, example := range slices.DeleteFunc(examples, func(e assets.Example) bool { return e.Large }) {
		pipeline, err := pass.Parse(example.Pipeline)
		if err != nil {
			t.Fatal(err)
		}
		timeline := history.Start(load(t, example.Text))
		timeline.Run(pipeline...)
		var builder Builder
		last := builder.Build(timeline.Steps[0].After, Change{}, Options{})
		pairs, kept := 0, 0
		for _, step := range slices.DeleteFunc(timeline.Steps, func(s *history.Step) bool { return !s.Changed() }) {
			next := builder.Build(step.After, Change{Before: step.Before, Diff: step.Diff()}, Options{})
			checkPicture(t, next)
			rows := map[[4]float32][][2]float32{}
			for _, is := range next.Boxes {
				if at := last.Find(is.Op); is.Kind == display.Plain && at >= 0 && last.Boxes[at].Kind == display.Plain {
					was := last.Boxes[at]
					row := [4]float32{float32(was.Parent), was.Y, float32(is.Parent), is.Y}
					for _, other := range rows[row] {
						if pairs++; (other[0] < was.X) == (other[1] < is.X) {
							kept++
						}
					}
					rows[row] = append(rows[row], [2]float32{was.X, is.X})
				}
			}
			last = next
		}
		if t.Logf("%s: %d of %d pairs keep their order", example.Name, kept, pairs); kept*100 < pairs*95 {
			t.Error("want at least 95%")
		}
	}
}
