package scene

import (
	"cmp"
	"slices"

	"github.com/passlens/passlens/core/dialect/executor"
	"github.com/passlens/passlens/core/ir"
)

// member is an op of a block that is too large to be drawn at once.
type member struct {
	op *ir.Node
	// shown is the op that an island wraps, or else op.
	shown  *ir.Node
	weight int32
	// isFeeder says that it only prepares an operand, as a constant or the read of a variable does.
	isFeeder bool
	// joinsNext says that no part may end with it, since it lies between ops that the user has seen together.
	joinsNext bool
	// scopesTaken is the length of the part of its name that the parts around it have in their titles.
	scopesTaken uint16
}

// feederDepth is the longest chain of feeders.
const feederDepth = 3

func weightOf(members []member) (weight int) {
	for i := range members {
		weight += int(members[i].weight)
	}
	return weight
}

func opsOf(members []member) []*ir.Node {
	return ir.Map(members, func(m member) *ir.Node { return m.op })
}

// membersOf moves each feeder down to its first user. Compilers gather them at the top, far from the layers that
// they belong to.
func (m *model) membersOf(ops []*ir.Node) []member {
	members := ir.Map(ops, func(op *ir.Node) member {
		return member{op: op, shown: cmp.Or(m.wrapped(op), op), weight: m.weights[op.ID]}
	})
	if m.ProgramOrder {
		return m.joinKept(members)
	}
	m.findFeeders(members)
	homes := m.homesOf(members)
	for _, op := range ops {
		for _, result := range op.Results {
			m.definers[result.ID] = 0
		}
	}
	return m.joinKept(sortedByHome(members, homes))
}

// joinKept holds the ops of [Options.Keep] in one part, if they stand close.
func (m *model) joinKept(members []member) []member {
	const reach = leafOps / 3
	last := -1
	for i := 0; i < len(members) && len(m.Keep) > 1; i++ {
		if !slices.Contains(m.Keep, uint32(members[i].shown.ID)) {
			continue
		}
		for between := last; last >= 0 && i-last <= reach && between < i; between++ {
			members[between].joinsNext = true
		}
		last = i
	}
	return members
}

// findFeeders also fills m.definers with one more than the index of the member that defines each value.
func (m *model) findFeeders(members []member) {
	depths := make([]uint8, 1+len(members))
	for i := range members {
		member, depth := &members[i], uint8(1)
		for _, operand := range member.shown.Operands {
			depth = max(depth, depths[m.definers[operand]]+1)
		}
		results := member.op.Results
		givesData := len(results) > 0 && results[0].Type != executor.ControlType
		member.isFeeder = depth <= feederDepth && givesData && len(member.shown.Regions) == 0
		if !member.isFeeder {
			depth = feederDepth
		}
		depths[i+1] = depth
		for _, result := range results {
			m.definers[result.ID] = int32(i + 1)
		}
	}
}

// homesOf returns the index of the member before which each is to stand, or len(members) for the end.
func (m *model) homesOf(members []member) []int32 {
	const unused = -1
	homes := make([]int32, len(members))
	for i := range homes {
		homes[i] = unused
	}
	next := int32(len(members))
	for i := len(members) - 1; i >= 0; i-- {
		if !members[i].isFeeder {
			next = int32(i)
		}
		if !members[i].isFeeder || homes[i] == unused {
			homes[i] = next
		}
		m.callHome(members[i].op, i, homes)
	}
	return homes
}

// callHome brings the earlier members that an op uses to the home of member i, unless they have an earlier one.
func (m *model) callHome(op *ir.Node, i int, homes []int32) {
	for _, operand := range op.Operands {
		definer := int(m.definers[operand]) - 1
		if definer >= 0 && definer < i && (homes[definer] < 0 || homes[i] < homes[definer]) {
			homes[definer] = homes[i]
		}
	}
	for child := range op.Children() {
		m.callHome(child, i, homes)
	}
}

func sortedByHome(members []member, homes []int32) []member {
	starts := make([]int32, len(members)+2)
	for _, home := range homes {
		starts[home+1]++
	}
	for i := range len(members) {
		starts[i+1] += starts[i]
	}
	sorted := make([]member, len(members))
	for i, home := range homes {
		sorted[starts[home]] = members[i]
		starts[home]++
	}
	return sorted
}
