package tpu

import (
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
		var earlier []*ir.Node
		for _, node := range step.Diff().Added {
			heirs := followed[node.ID]
			if heirs == nil {
				continue
			}
			if earlier == nil {
				earlier = slices.DeleteFunc(slices.Collect(step.Before.Root.Walk()), isNoTransit)
			}
			delete(followed, node.ID)
			birth := Birth{index, node.ID}
			if former := formerSelf(node, earlier, step); former != nil {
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

func isNoTransit(node *ir.Node) bool { return familyOf(node) == "" }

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

// formerSelf returns the op of the step before that a new one only repeats, or nil.
func formerSelf(node *ir.Node, earlier []*ir.Node, step *history.Step) *ir.Node {
	origins, channel := step.Lineage().Origin(node.ID).From, channelOf(node)
	var alike *ir.Node
	for _, other := range earlier {
		switch {
		case familyOf(other) != familyOf(node):
		case slices.Contains(origins, other.ID) || other.ID == node.Origin:
			return other
		case alike != nil:
		case channel != "" && channelOf(other) == channel,
			familyOf(node) == string(Reshard) && sameShape(node, other) && slices.Contains(step.Diff().Removed, other):
			alike = other
		}
	}
	return alike
}

func sameShape(a, b *ir.Node) bool {
	return len(a.Results) == 1 && len(b.Results) == 1 && slices.Equal(a.Results[0].Type.Shape(), b.Results[0].Type.Shape())
}

// channelOf returns the number that a collective of XLA's keeps through passes, or "".
func channelOf(node *ir.Node) string {
	_, handle, _ := strings.Cut(node.Attrs.Get("channel_handle").Str(), "handle = ")
	handle, _, _ = strings.Cut(handle, ",")
	return handle + node.Attrs.Get("channel_id").Str()
}
