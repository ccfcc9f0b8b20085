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
)

func init() { handle(protocol.Search, (*Engine).search) }

// term is one condition of a search. It returns what it found in an op besides its name.
type term func(s *state, node *ir.Node) (found string, matches bool)

func (e *Engine) search(query protocol.Query) (matches protocol.Matches, _ error) {
	const maxShown = 50
	terms, err := parseQuery(query.Text)
	if err != nil || len(terms) == 0 {
		return matches, err
	}
	state := e.moment(query.At).after
	for _, node := range state.index().ops {
		shown := ""
		fails := func(t term) bool {
			found, holds := t(state, node)
			if found != "" {
				shown = found
			}
			return !holds
		}
		if slices.ContainsFunc(terms, fails) {
			continue
		}
		if matches.Ops = append(matches.Ops, protocol.ID(node.ID)); len(matches.First) < maxShown {
			matches.First = append(matches.First, protocol.Member{Ref: refOf(node), New: cmp.Or(shown, whereabouts(state, node))})
		}
	}
	return matches, nil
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

func parseQuery(text string) (terms []term, _ error) {
	text = strings.TrimSpace(text)
	if len(text) > 2 && text[0] == '/' && text[len(text)-1] == '/' {
		pattern, err := regexp.Compile(text[1 : len(text)-1])
		if err != nil {
			return nil, fmt.Errorf("the regular expression is not valid: %w", err)
		}
		return []term{anywhere(pattern.MatchString)}, nil
	}
	for word := range strings.FieldsSeq(text) {
		if name, value, isAttr := strings.Cut(word, "="); isAttr {
			terms = append(terms, inAttr(containing(name), containing(value)))
		} else if name, isOp := strings.CutPrefix(word, "op:"); isOp {
			named := remembered(containing(name))
			terms = append(terms, func(_ *state, node *ir.Node) (string, bool) { return "", named(node.Name()) })
		} else {
			terms = append(terms, anywhere(containing(word)))
		}
	}
	return terms, nil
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
	return func(s *state, node *ir.Node) (string, bool) {
		if word(node.Name()) || node.Loc.Attr != nil && test(node.Loc.Name()) {
			return "", true
		}
		for _, result := range node.Results {
			if wrapped(node) == nil && word(typeText(result.Type)) {
				return typeText(result.Type), true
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
		return node.Attrs[at].Name + " = " + attrText(node.Attrs[at].Value, briefValue), true
	}
}

// searchable leaves out the elements of a large constant.
func searchable(value *ir.Attr) string {
	if value.Kind() == ir.DenseAttr && len(value.Raw()) > fullValue {
		return value.Type().String()
	}
	return value.String()
}
