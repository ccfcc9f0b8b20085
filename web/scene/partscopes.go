package scene

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"github.com/passlens/passlens/web/scene/display"
)

// scope returns the first scope of the member's name that is not taken yet, or "".
func (m *member) scope() string {
	name := cmp.Or(m.op.Loc.Name(), m.shown.Loc.Name())
	scope, _, isNested := strings.Cut(name[min(int(m.scopesTaken), len(name)):], "/")
	if !isNested || int(m.scopesTaken)+len(scope) >= allScopes {
		return ""
	}
	return scope
}

const allScopes = 1<<16 - 1

// splitByScope returns nil unless most members lie in scopes.
func splitByScope(members []member) (parts []part) {
	if !slices.ContainsFunc(members, func(m member) bool { return m.scope() != "" }) {
		return nil
	}
	scopes, scoped := make([]string, len(members)), 0
	next := ""
	for i := len(members) - 1; i >= 0; i-- {
		if !members[i].isFeeder {
			next = members[i].scope()
		}
		if scopes[i] = next; next != "" {
			scoped++
		}
	}
	if 2*scoped < len(members) {
		return nil
	}
	partOf := map[string]int{}
	for i, member := range members {
		scope := scopes[i]
		at, exists := partOf[scope]
		if !exists || scope == "" && scopes[i-1] != "" {
			at = len(parts)
			partOf[scope] = at
			parts = append(parts, part{key: cmp.Or(scope, stretch(members[i:i+1]).key), title: scope, isScope: scope != ""})
		}
		if scope != "" && member.scope() == scope {
			member.scopesTaken += uint16(len(scope) + 1)
		} else {
			member.scopesTaken = allScopes
		}
		parts[at].members = append(parts[at].members, member)
	}
	return parts
}

// bundled puts neighbours together where parts are too many: first those whose names differ only in a number.
func bundled(parts []part) (bundles []part) {
	if len(parts) <= fanOut+fanOut/2 {
		return parts
	}
	for rest := parts; len(rest) > 0; {
		length := 1
		for length < len(rest) && rest[0].isScope && withoutDigits(rest[length].title) == withoutDigits(rest[0].title) {
			length++
		}
		bundles, rest = append(bundles, bundleOf(rest[:length])), rest[length:]
	}
	if len(bundles) > 1 && len(bundles) <= fanOut+fanOut/2 {
		return bundles
	}
	bundles = nil
	for some := range slices.Chunk(parts, roundUp(len(parts), fanOut)) {
		bundles = append(bundles, bundleOf(some))
	}
	return bundles
}

func withoutDigits(name string) string {
	return strings.Join(strings.FieldsFunc(name, unicode.IsDigit), "0")
}

func bundleOf(parts []part) part {
	first, last := parts[0], parts[len(parts)-1]
	if len(parts) == 1 {
		return first
	}
	bundle := part{key: first.key + "…" + last.key, isScope: true, split: func() []part { return bundled(parts) }}
	var titles []string
	for _, p := range parts {
		bundle.members = append(bundle.members, p.members...)
		if p.title != "" {
			titles = append(titles, p.title)
		}
	}
	if len(titles) > 1 {
		bundle.title = rangeOf(titles[0], titles[len(titles)-1])
	}
	return bundle
}

// rangeOf writes "layer_3–7" for two names that differ in one number, and otherwise both.
func rangeOf(first, last string) string {
	start := 0
	for start < min(len(first), len(last)) && first[start] == last[start] {
		start++
	}
	prefix := strings.TrimRightFunc(first[:start], unicode.IsDigit)
	suffix := strings.TrimLeftFunc(first[len(prefix):], unicode.IsDigit)
	if from := strings.TrimSuffix(first, suffix); from != prefix && withoutDigits(first) == withoutDigits(last) &&
		strings.TrimLeftFunc(last[len(prefix):], unicode.IsDigit) == suffix {
		return from + "–" + last[len(prefix):]
	}
	return display.Shorten(first, partLimit/2-1) + " … " + display.Shorten(last, partLimit/2-2)
}
