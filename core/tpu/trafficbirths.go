package tpu

import (
	"fmt"
	"slices"
	"strings"

	"github.com/passlens/passlens/core/history"
	"github.com/passlens/passlens/core/ir"
)

// Birth is the step at which a transit first appears, and the op that it was there.
type Birth struct {
	Step int
	Op   ir.ID
}

// Births traces the transits after a step back through the passes that only made them anew.
func Births(timeline *history.Timeline, last int, transits []Transit) []Birth {
	births := make([]Birth, len(transits))
	followed := map[ir.ID][]int{}
	for i, t := range transits {
		births[i].Op = t.Op.ID()
		followed[t.Op.ID()] = append(followed[t.Op.ID()], i)
	}
	for index := last; index > 0 && len(followed) > 0; index-- {
		step := timeline.Steps[index]
		var earlier *forebears
		for _, node := range step.Diff().Added {
			heirs := followed[node.ID]
			if heirs == nil {
				continue
			}
			if earlier == nil {
				earlier = forebearsIn(step)
			}
			delete(followed, node.ID)
			birth := Birth{index, node.ID}
			if former := earlier.formerSelf(node); former != nil {
				birth = Birth{0, former.ID}
				followed[former.ID] = append(followed[former.ID], heirs...)
			}
			for _, i := range heirs {
				births[i] = birth
			}
		}
	}
	return births
}

// familyOf is the same for a collective, or an op that reshards, in all its spellings. It is "" for other ops.
func familyOf(node *ir.Node) string {
	name := strings.TrimSuffix(strings.TrimPrefix(node.Name(), node.Def.Dialect+"."), "-start")
	switch name = strings.ReplaceAll(name, "_", "-"); {
	case tfExchanges[node.Name()] != "":
		return string(tfExchanges[node.Name()])
	case node.Def.Has(ir.Distributed):
		return name
	case slices.Contains([]string{"reshard", "sharding-constraint", "custom-call", "copy", "XlaSharding"}, name):
		return string(Reshard)
	}
	return ""
}

// forebears are the ops of a step's input that may be transits.
type forebears struct {
	step *history.Step
	byID map[ir.ID]*ir.Node
	// byLikeness has the collectives, and those of the other ops that the step removed.
	byLikeness map[string]*ir.Node
}

func forebearsIn(step *history.Step) *forebears {
	f := &forebears{step, map[ir.ID]*ir.Node{}, map[string]*ir.Node{}}
	for node := range step.Before.Root.Walk() {
		if familyOf(node) != "" {
			f.byID[node.ID] = node
		}
		if channelOf(node) != "" {
			f.byLikeness[likenessOf(node)] = node
		}
	}
	for _, node := range step.Diff().Removed {
		f.byLikeness[likenessOf(node)] = node
	}
	delete(f.byLikeness, "")
	return f
}

// formerSelf returns the op that a new one only repeats, or nil.
func (f *forebears) formerSelf(node *ir.Node) *ir.Node {
	for _, id := range append([]ir.ID{node.Origin}, f.step.Lineage().Origin(node.ID).From...) {
		if former := f.byID[id]; former != nil && familyOf(former) == familyOf(node) {
			return former
		}
	}
	return f.byLikeness[likenessOf(node)]
}

// likenessOf is what stays of an op when the program is written anew, as from HLO to MLIR. It may be "".
func likenessOf(node *ir.Node) string {
	switch family := familyOf(node); {
	case family == string(Reshard) && len(node.Results) == 1:
		return fmt.Sprint(family, node.Results[0].Type.Shape())
	case family != "" && channelOf(node) != "":
		return family + channelOf(node)
	}
	return ""
}

// channelOf returns the number that a collective of XLA's keeps through passes, or "".
func channelOf(node *ir.Node) string {
	_, handle, _ := strings.Cut(node.Attrs.Get("channel_handle").Str(), "handle = ")
	handle, _, _ = strings.Cut(handle, ",")
	return handle + node.Attrs.Get("channel_id").Str()
}
