package scene

import (
	"slices"
	"strconv"
	"strings"

	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/web/scene/display"
)

// splitByRepeats gives a part to each long stretch in which the same ops come round again and again, as the layers of
// a model do. Feeders have no say, since layers share some of them. It returns nil if there is no such stretch.
func splitByRepeats(members []member) (parts []part) {
	const leastShare, shortest = 12, 24
	var defs ir.Set[*ir.OpDef]
	tokens := make([]uint32, 0, len(members))
	// The members up to ends[i] are those of the first i tokens.
	ends := make([]int, 1, len(members)+1)
	for i := range members {
		if def := members[i].shown.Def; !members[i].isFeeder && symbolName(members[i].op) == "" {
			defs.Add(def)
			tokens, ends = append(tokens, uint32(defs.Index(def))), append(ends, i+1)
		}
	}
	repeats := findRepeats(tokens, max(shortest, len(tokens)/leastShare))
	if len(repeats) == 0 {
		return nil
	}
	done := 0
	for i, r := range repeats {
		l := layersOf(members, ends, r)
		// A few ops before the next stretch are not worth a part.
		if i+1 < len(repeats) && 4*(repeats[i+1].start-r.end) < r.period {
			l.bounds[len(l.bounds)-1] = ends[repeats[i+1].start]
		}
		l.passJoined(done)
		parts = append(append(parts, loose(members[done:l.bounds[0]])...), l.whole(parts))
		done = l.bounds[len(l.bounds)-1]
	}
	return append(parts, loose(members[done:])...)
}

// layers are the repeats of one stretch. Layer i has the members from bounds[i] up to bounds[i+1].
type layers struct {
	members []member
	bounds  []int
	period  int
	noun    string
}

func layersOf(members []member, ends []int, r repeat) layers {
	l := layers{members: members, bounds: []int{ends[r.start]}, period: r.period, noun: "repeat"}
	// What is left at either end joins its neighbour, unless it is most of a layer.
	for at := r.start + waistOf(members, ends, r); 2*(r.end-at) > r.period; at += r.period {
		if 2*(at-r.start) > r.period {
			l.bounds = append(l.bounds, ends[at])
		}
	}
	l.bounds = append(l.bounds, ends[r.end])
	multiplies := func(m member) bool { return m.shown.Def.Has(ir.Contraction) }
	if r.period >= 8 && slices.ContainsFunc(members[l.bounds[1]:l.bounds[2]], multiplies) {
		l.noun = "layer"
	}
	return l
}

// passJoined moves each bound past the members that must stay together, though never so far that one layer has all.
func (l layers) passJoined(earliest int) {
	reach := (l.bounds[len(l.bounds)-1] - l.bounds[0]) / 4
	for i, bound := range l.bounds {
		end := min(bound+reach, len(l.members))
		for bound > 0 && bound < end && l.members[bound-1].joinsNext {
			bound++
		}
		earliest = max(earliest, bound)
		l.bounds[i] = earliest
	}
}

// waistOf returns the place in the period that the fewest values pass on their way to ops nearby. Of several such, it
// takes the nearest to the period's start.
func waistOf(members []member, ends []int, r repeat) int {
	definer, lastUse := map[ir.ID]int{}, map[ir.ID]int{}
	for at := range fewestRepeats * r.period {
		member := members[ends[r.start+at+1]-1]
		for _, operand := range member.shown.Operands {
			if from, isKnown := definer[operand]; isKnown && at-from <= r.period {
				lastUse[operand] = at
			}
		}
		for _, result := range member.op.Results {
			definer[result.ID] = at
		}
	}
	changes := make([]int, fewestRepeats*r.period+1)
	for value, last := range lastUse {
		changes[definer[value]+1]++
		changes[last+1]--
	}
	waist, least, passing := 0, -1, 0
	for at := range 2 * r.period {
		passing += changes[at]
		cost := passing*r.period + min(at-r.period, 2*r.period-at)
		if at >= r.period && (least < 0 || cost < least) {
			waist, least = at-r.period, cost
		}
	}
	return waist
}

// whole returns the part of all layers, with a key that none of its siblings has.
func (l layers) whole(siblings []part) part {
	count := len(l.bounds) - 1
	all := l.span(0, count)
	all.title = counted(count, l.noun)
	all.key = "every " + strconv.Itoa(l.period)
	for slices.ContainsFunc(siblings, func(p part) bool { return p.key == all.key }) {
		all.key += "'"
	}
	return all
}

// smallLayer is the size of those that are not worth a part each.
const smallLayer = 16

// span returns the part of the layers from first up to end.
func (l layers) span(first, end int) part {
	p := part{members: l.members[l.bounds[first]:l.bounds[end]]}
	noun := strings.ToUpper(l.noun[:1]) + l.noun[1:]
	p.title = noun + " " + display.Number(end)
	if end-first > 1 {
		p.title = noun + "s " + display.Number(first+1) + "–" + display.Number(end)
	}
	if weight := weightOf(p.members); end-first > 1 && weight > min(leafOps, (end-first)*smallLayer) {
		p.split = func() []part { return l.groups(first, end) }
	}
	p.key = p.title
	return p
}

func (l layers) groups(first, end int) (parts []part) {
	size := roundUp(end-first, fanOut)
	for at := first; at < end; at += size {
		parts = append(parts, l.span(at, min(at+size, end)))
	}
	return parts
}
