package scene

import (
	"slices"
	"strconv"
	"strings"

	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/web/scene/display"
)

// An opened part shows its ops if they are at most leafOps, and otherwise about fanOut smaller parts.
const leafOps, fanOut = 300, 10

// part is some members that an overview draws as one box.
type part struct {
	members []member
	// key tells it from its siblings, also after a step. Without a title, it is named for its ops.
	key, title string
	// isScope says that its ops need not come after those of the part before it.
	isScope bool
	// split, if set, gives its parts in place of [split].
	split func() []part
}

// split cuts members into a few parts: around an op that holds many of them, by their scopes, by their layers, or
// else evenly.
func split(members []member) []part {
	if at := dominantIn(members); at >= 0 {
		return slices.Concat(loose(members[:at]), loose(members[at:at+1]), loose(members[at+1:]))
	}
	if parts := splitByScope(members); parts != nil {
		return bundled(parts)
	}
	if parts := splitByRepeats(members); parts != nil {
		return bundled(parts)
	}
	return splitEvenly(members)
}

// dominantIn returns the index of the heaviest member if that has a good share of all, or -1.
func dominantIn(members []member) int {
	heaviest := 0
	for i := range members {
		if members[i].weight > members[heaviest].weight {
			heaviest = i
		}
	}
	if 5*int(members[heaviest].weight) < weightOf(members) {
		return -1
	}
	return heaviest
}

func stretch(members []member) part {
	return part{members: members, key: strconv.Itoa(int(members[len(members)-1].shown.ID))}
}

// loose returns one part, or for a few members a part each.
func loose(members []member) (parts []part) {
	const few = 4
	if len(members) > few {
		return []part{stretch(members)}
	}
	for i := range members {
		parts = append(parts, stretch(members[i:i+1]))
	}
	return parts
}

// splitEvenly ends each part near its share, at the op that a hash of the IDs prefers. So the ends stay where they
// are if a step adds or removes some ops.
func splitEvenly(members []member) (parts []part) {
	total := weightOf(members)
	share := total / min(fanOut, max(2, 2*total/leafOps))
	for rest := members; len(rest) > 0; {
		end, best, weight := len(rest), uint64(0), 0
		for i := 0; i < len(rest)-1 && 2*total >= 3*share && 4*weight < 5*share; i++ {
			weight += int(rest[i].weight)
			if merit := meritAsEnd(rest[i]); 4*weight >= 3*share && merit > best {
				end, best = i+1, merit
			}
		}
		parts = append(parts, stretch(rest[:end]))
		rest, total = rest[end:], total-weightOf(rest[:end])
	}
	return parts
}

func meritAsEnd(m member) uint64 {
	merit := uint64(uint32(m.shown.ID)*0x9e3779b1) + 1
	if !m.isFeeder {
		merit += 1 << 32
	}
	if !m.joinsNext {
		merit += 1 << 33
	}
	return merit
}

// roundUp returns the least of 1, 2, 5, 10, 20 … that cuts a count into no more than some groups.
func roundUp(count, groups int) int {
	for power := 1; ; power *= 10 {
		for _, digit := range []int{1, 2, 5} {
			if digit*power*groups >= count {
				return digit * power
			}
		}
	}
}

// tellingOps names the ops that say most about some members: products of matrices, and then the commonest.
func tellingOps(members []member, room int) string {
	const sample = 2 * leafOps
	first, last := symbolName(members[0].op), symbolName(members[len(members)-1].op)
	if first != "" && last != "" {
		return display.Shorten("@"+first, room/2) + " … " + display.Shorten("@"+last, room/2)
	}
	var defs ir.Set[*ir.OpDef]
	scores := map[*ir.OpDef]int{}
	for _, member := range members[max(0, len(members)-sample):] {
		def := member.shown.Def
		defs.Add(def)
		switch {
		case def.Has(ir.Contraction):
			scores[def] += sample * sample
		case member.isFeeder:
			scores[def]++
		default:
			scores[def] += sample
		}
	}
	ranked := slices.Clone(defs.Items())
	slices.SortStableFunc(ranked, func(a, b *ir.OpDef) int { return scores[b] - scores[a] })
	text := ""
	for _, def := range ranked {
		name := strings.TrimPrefix(def.Name, def.Dialect+".")
		if text != "" && len(text)+len(name) > room-4 {
			return text + "…"
		}
		text += display.Shorten(name, room) + ", "
	}
	return strings.TrimSuffix(text, ", ")
}
