package engine

import (
	"slices"
	"testing"

	"github.com/passlens/passlens/assets"
	"github.com/passlens/passlens/web/protocol"
)

// BenchmarkSteps answers what the page asks for as the user steps through each large example.
func BenchmarkSteps(b *testing.B) {
	examples, err := assets.Examples()
	if err != nil {
		b.Fatal(err)
	}
	for _, example := range slices.DeleteFunc(examples, func(e assets.Example) bool { return !e.Large }) {
		b.Run(example.Name, func(b *testing.B) {
			e := opened(b, example.Text, example.Pipeline)
			for b.Loop() {
				for i, step := range e.allSteps().Steps {
					if step.Changed() {
						must(b, e, protocol.Draw, protocol.Drawing{At: at(i)})
						must(b, e, protocol.Describe, at(i))
					}
				}
			}
		})
	}
}
