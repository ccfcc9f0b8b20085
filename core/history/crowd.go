package history

import (
	"slices"
	"strings"

	"github.com/passlens/passlens/core/aside"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/syntax"
)

// feature is something that a log can tell of an op.
type feature uint8

const (
	opName feature = iota
	symbolAround
	shownPlace
	wholeLocation
	textShape
	valueNames
	featureCount
)

func (s *suspect) has(f feature) []string {
	switch f {
	case opName:
		return []string{s.Name()}
	case symbolAround:
		return s.symbols
	case shownPlace:
		return []string{placeOf(s.Loc.Attr)}
	case wholeLocation:
		return []string{locationKey(s.Loc.Attr)}
	case textShape:
		return []string{aside.ReadOp(s.line).Shape}
	}
	return []string{aside.ReadOp(s.line).Values}
}

// crowd is the ops that fit some clues. It keeps the ways that it was split, so that many lines of a log take little
// longer than one.
type crowd struct {
	members  []*suspect
	splits   [featureCount]map[string]*crowd
	distinct ir.Set[ir.ID]
}

// with returns the members that have a feature.
func (c *crowd) with(f feature, value string) *crowd {
	if c.splits[f] == nil {
		split := map[string]*crowd{}
		for _, member := range c.members {
			for _, own := range member.has(f) {
				if split[own] == nil {
					split[own] = &crowd{}
				}
				split[own].members = append(split[own].members, member)
			}
		}
		c.splits[f] = split
	}
	if found := c.splits[f][value]; found != nil {
		return found
	}
	return &crowd{}
}

// or returns c, unless it is empty.
func (c *crowd) or(wider *crowd) *crowd {
	if len(c.members) == 0 {
		return wider
	}
	return c
}

func (c *crowd) ids() []ir.ID {
	if c.distinct.Len() == 0 {
		for _, member := range c.members {
			c.distinct.Add(member.ID)
		}
	}
	return c.distinct.Items()
}

// spelledBy returns the members of whose attributes and result types an op in generic form has the most, and lacks the
// fewest. It gives up on a large crowd.
func (c *crowd) spelledBy(generic string) *crowd {
	const mostCompared = 200
	best, bestScore := &crowd{}, 0
	if len(c.members) > mostCompared {
		return best
	}
	for i, member := range c.members {
		score := member.agreement(generic)
		if i == 0 || score > bestScore {
			best.members, bestScore = nil, score
		}
		if score == bestScore {
			best.members = append(best.members, member)
		}
	}
	return best
}

func (s *suspect) agreement(generic string) (score int) {
	const longest = 1000
	count := func(isThere bool) {
		score--
		if isThere {
			score += 2
		}
	}
	results := generic[max(0, strings.LastIndex(generic, "->")):]
	for _, result := range s.Results {
		if result.Type != ir.Unknown {
			count(strings.Contains(results, result.Type.String()))
		}
	}
	for _, attr := range s.Attrs {
		if attr.Name != syntax.FormAttr && !attr.Value.IsWeights() && len(attr.Value.Raw()) < longest {
			spellings := []string{attr.Name + " = " + attr.Value.String(), attr.Name + ",", attr.Name + "}"}
			count(slices.ContainsFunc(spellings, func(text string) bool { return strings.Contains(generic, text) }))
		}
	}
	return score
}
