package history

import (
	"strings"

	"github.com/passlens/passlens/core/ir"
)

// countDialects counts the ops of each dialect, but for the module around them all.
func countDialects(snapshot *ir.Snapshot) map[string]int {
	byDef := map[*ir.OpDef]int{}
	for node := range snapshot.Root.Walk() {
		if node != snapshot.Root {
			byDef[node.Def]++
		}
	}
	counts := map[string]int{}
	for def, count := range byDef {
		counts[strings.Clone(def.Dialect)] += count // the name may be a part of the step's text
	}
	return counts
}
