package main

import (
	"cmp"
	"fmt"
	"strings"
	"sync"

	"github.com/passlens/passlens/core/dialect/sdy"
	"github.com/passlens/passlens/core/history"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/sharding"
)

// fieldChange is a field of a sharding that a pass changed. One that is absent has no value.
type fieldChange struct {
	Op        string `json:"op"`
	Name      string `json:"name,omitempty"`
	Attribute string `json:"attribute"`
	Field     string `json:"field,omitempty"`
	Old       string `json:"old,omitempty"`
	New       string `json:"new,omitempty"`
}

// meshesOfInput lends the meshes of a run's input to the steps that have lost them.
func meshesOfInput(run history.Run) func() sharding.Meshes {
	return sync.OnceValue(func() sharding.Meshes { return sdy.MeshesIn(run.Alone(0).After.Root) })
}

func shardingChanges(step *history.Step, lend func() sharding.Meshes) (changes []fieldChange) {
	if len(step.Diff().Modified) == 0 {
		return nil
	}
	before, after := sdy.NewSurvey(step.Before, lend), sdy.NewSurvey(step.After, lend)
	names := history.Names(step.After)
	var attrs []history.AttrChange
	// A pass often changes one attribute of many ops in the same way.
	byChange := map[history.AttrChange][]fieldChange{}
	for _, modified := range step.Diff().Modified {
		node := modified.After
		attrs = modified.AppendAttrChanges(attrs[:0])
		for _, attr := range attrs {
			attr.Op = 0
			fields, isKnown := byChange[attr]
			if !isKnown {
				fields = attrFieldChanges(attr, before, after)
				byChange[attr] = fields
			}
			for _, change := range fields {
				change.Op, change.Attribute = node.Name(), attr.Name
				if symbol := node.Attrs.Get(ir.SymbolNameAttr); symbol != nil {
					change.Name = "@" + symbol.Str()
				} else if len(node.Results) > 0 {
					change.Name = names(node.Results[0].ID)
				}
				changes = append(changes, change)
			}
		}
	}
	return changes
}

// attrFieldChanges gives a sharding that comes or goes as one change.
func attrFieldChanges(attr history.AttrChange, before, after *sdy.Survey) (changes []fieldChange) {
	whole := fieldChange{Old: before.InBrief(attr.Name, attr.Old), New: after.InBrief(attr.Name, attr.New)}
	if (whole.Old == "") != (whole.New == "") {
		return []fieldChange{whole}
	}
	for _, d := range sharding.Compare(before.Fields(attr.Name, attr.Old), after.Fields(attr.Name, attr.New)) {
		if d.Old != d.New {
			changes = append(changes, fieldChange{Field: d.Name, Old: d.Old, New: d.New})
		}
	}
	return changes
}

// shardingReport stands before a diff, where patch passes over it.
func shardingReport(changes []fieldChange) string {
	var text strings.Builder
	for _, c := range changes {
		what := strings.Join(strings.Fields(c.Name+" "+c.Op+" "+c.Attribute+" "+c.Field), " ")
		fmt.Fprintf(&text, "# %s: %s -> %s\n", what, cmp.Or(c.Old, "none"), cmp.Or(c.New, "none"))
	}
	return text.String()
}
