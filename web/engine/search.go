package engine

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/syntax"
	"github.com/passlens/passlens/web/protocol"
	"github.com/passlens/passlens/web/scene"
)

// term is one condition of a search. It returns what it found in an op besides its name.
type term func(s *state, node *ir.Node) (found string, matches bool)

func (e *Engine) search(query protocol.Query) (matches protocol.Matches, _ error) {
	const maxShown = 50
	terms, err := parseQuery(query.Text)
	if err != nil || len(terms) == 0 {
		return matches, err
	}
	m := e.moment(query.At)
	add := func(s *state, nodes []*ir.Node, prefix string) {
		for _, node := range nodes {
			found, holds := matchAll(terms, s, node)
			if !holds {
				continue
			}
			matches.Count++
			if len(matches.Ops) < mostListed {
				matches.Ops = append(matches.Ops, protocol.ID(node.ID))
			}
			if len(matches.First) < maxShown {
				note := prefix + cmp.Or(found, whereabouts(s, node))
				matches.First = append(matches.First, protocol.Member{Ref: refOf(node), New: note})
			}
		}
	}
	add(m.after, m.after.index().ops, "")
	if query.Removed {
		add(m.before, m.diff.Removed, "removed · ")
	}
	return matches, nil
}

func matchAll(terms []term, s *state, node *ir.Node) (shown string, matches bool) {
	for _, t := range terms {
		found, holds := t(s, node)
		if !holds {
			return "", false
		}
		shown = cmp.Or(found, shown)
	}
	return shown, true
}

// whereabouts tells matches of one name apart: by what the op is known as or else its type, and by its function.
func whereabouts(s *state, node *ir.Node) string {
	text := refOf(node).Note
	if text == "" && len(node.Results) > 0 {
		text = typeText(node.Results[0].Type)
	}
	for _, parent := range slices.Backward(s.parents(node)) {
		if symbol := refOf(parent).Note; strings.HasPrefix(symbol, "@") {
			return strings.TrimSpace(text + " in " + symbol)
		}
	}
	return text
}

func isPattern(query string) bool {
	query = strings.TrimSpace(query)
	return len(query) > 2 && query[0] == '/' && query[len(query)-1] == '/'
}

func parseQuery(text string) (terms []term, _ error) {
	text = strings.TrimSpace(text)
	if isPattern(text) {
		pattern, err := regexp.Compile(text[1 : len(text)-1])
		if err != nil {
			return nil, fmt.Errorf("the regular expression is not valid: %w", err)
		}
		return []term{anywhere(pattern.MatchString)}, nil
	}
	for word := range strings.FieldsSeq(spacedEquals.ReplaceAllString(text, "=")) {
		terms = append(terms, termsOf(word)...)
	}
	return terms, nil
}

var (
	// spacedEquals is the one of `name = value`, as the text has it. In `name= word`, the word stands for itself.
	spacedEquals = regexp.MustCompile(`\s+=\s*`)
	endsInLine   = regexp.MustCompile(`:\d+$`)
)

func termsOf(word string) []term {
	name, value, isAttr := strings.Cut(word, "=")
	opName, isOp := strings.CutPrefix(word, "op:")
	switch {
	case len(name) > 1 && name[0] == '%' && value != "":
		return append(termsOf(value), defining(name))
	case len(name) > 1 && name[0] == '%':
		return []term{defining(name)}
	case isAttr:
		return []term{inAttr(containing(name), containing(value))}
	case isOp:
		named := remembered(containing(opName))
		return []term{func(_ *state, node *ir.Node) (string, bool) { return "", named(node.Name()) }}
	case endsInLine.MatchString(word):
		// Line 16 is not line 160.
		return []term{anywhere(regexp.MustCompile(`(?i)` + regexp.QuoteMeta(word) + `(\D|$)`).MatchString)}
	}
	return []term{anywhere(containing(word))}
}

// defining finds the op that has a result or a block argument of a name. %0 also stands for %0#1.
func defining(name string) term {
	name = strings.TrimRight(name, ",:")
	return func(s *state, node *ir.Node) (string, bool) {
		if wrapped(node) != nil {
			return "", false
		}
		values := slices.Concat(node.Results, arguments(node))
		if island := s.parent(node); island != nil && wrapped(island) == node {
			values = append(values, island.Results...)
		}
		for _, value := range values {
			own := s.valueName(value.ID)
			if own == name || strings.HasPrefix(own, name+"#") || strings.HasPrefix(own, name+" ") {
				return own + " " + whereabouts(s, node), true
			}
		}
		return "", false
	}
}

func containing(part string) func(string) bool {
	part = strings.ToLower(part)
	return func(text string) bool { return strings.Contains(strings.ToLower(text), part) }
}

// remembered makes a test run once for each key. Names, types and attributes repeat, and are interned.
func remembered[Key comparable](test func(Key) bool) func(Key) bool {
	known := map[Key]bool{}
	return func(key Key) bool {
		outcome, seen := known[key]
		if !seen {
			outcome = test(key)
			known[key] = outcome
		}
		return outcome
	}
}

func anywhere(test func(string) bool) term {
	word := remembered(test)
	attr := attrTerm(func(a ir.NamedAttr) bool { return test(attrLabel(a.Name) + " = " + searchable(a.Value)) })
	inType := remembered(func(t *ir.Type) bool { return test(typeText(t)) || test(scene.TypeLabel(t)) })
	inLocation := remembered(func(attr *ir.Attr) bool {
		text := ir.Loc{Attr: attr}.Text()
		return test(ir.Loc{Attr: attr}.Name()) || test(text) || test(strings.ReplaceAll(text, `"`, ""))
	})
	return func(s *state, node *ir.Node) (string, bool) {
		if word(node.Name()) || node.Loc.Attr != nil && inLocation(node.Loc.Attr) {
			return "", true
		}
		for _, value := range slices.Concat(node.Results, arguments(node)) {
			if wrapped(node) == nil && inType(value.Type) {
				return typeText(value.Type), true
			}
		}
		return attr(s, node)
	}
}

func inAttr(name, value func(string) bool) term {
	return attrTerm(func(a ir.NamedAttr) bool { return name(attrLabel(a.Name)) && value(searchable(a.Value)) })
}

func attrTerm(test func(ir.NamedAttr) bool) term {
	test = remembered(test)
	return func(s *state, node *ir.Node) (string, bool) {
		at := slices.IndexFunc(node.Attrs, test)
		if at < 0 {
			return "", false
		}
		if node.Attrs[at].Name == syntax.FormAttr {
			return shorten(s.ownText(node), briefValue), true
		}
		found := node.Attrs[at]
		return found.Name + " = " + spell(node, found.Name, found.Value, briefValue), true
	}
}

// searchable leaves out the elements of a large constant.
func searchable(value *ir.Attr) string {
	if value.IsWeights() || value.Kind() == ir.DenseAttr && len(value.Raw()) > fullValue {
		return value.Type().String()
	}
	return value.String()
}
