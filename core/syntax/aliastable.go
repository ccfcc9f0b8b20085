package syntax

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/passlens/passlens/core/ir"
)

// aliasTable names the aliases of one printed text.
type aliasTable struct {
	list       []*printedAlias
	bySpelling map[string]*printedAlias
	taken      ir.Set[string]
}

type printedAlias struct {
	spelling, stem, name string
	// inner are the aliases in its own text, and depth counts the levels of those.
	inner []occurrence
	depth int
}

// add notes the occurrences in a text and those inside them, and returns how many levels they have.
func (t *aliasTable) add(text string, found []occurrence) (levels int) {
	for _, o := range found {
		spelling := text[o.start:o.end]
		known := t.bySpelling[spelling]
		if known == nil {
			body := strings.IndexByte(spelling, '<')
			known = &printedAlias{spelling: spelling, stem: aliasStems[spelling[:body]]}
			t.list, t.bySpelling[spelling] = append(t.list, known), known
			known.inner = occurrences(spelling, body)
			known.depth = t.add(spelling, known.inner)
		}
		levels = max(levels, known.depth+1)
	}
	return levels
}

// keepNames takes over the names that a source defines on lines of their own, without other aliases.
func (t *aliasTable) keepNames(source *ir.Source) {
	for _, part := range source.Parts {
		for line := range strings.Lines(part.Text) {
			if line[0] == '#' && !strings.HasPrefix(line, "#loc") {
				t.keepName(line)
			}
		}
	}
}

func (t *aliasTable) keepName(definition string) {
	name, value, _ := strings.Cut(definition, "=")
	kind, _, _ := strings.Cut(value, "<")
	if aliasStems[strings.TrimSpace(kind)] == "" {
		return
	}
	attr, _ := ParseAttr(value) // It is nil if it cannot be read alone.
	if known := t.bySpelling[attr.String()]; known != nil && known.name == "" && t.taken.Add(strings.TrimSpace(name)) {
		known.name = strings.TrimSpace(name)
	}
}

// named gives a name to each that has none, and returns all in the order of their definitions.
func (t *aliasTable) named() []*printedAlias {
	slices.SortStableFunc(t.list, func(a, b *printedAlias) int {
		return cmp.Or(cmp.Compare(a.depth, b.depth), strings.Compare(a.stem, b.stem))
	})
	counts := map[string]int{}
	for _, a := range t.list {
		for a.name == "" {
			if name := numbered(a.stem, counts[a.stem]); t.taken.Add(name) {
				a.name = name
			}
			counts[a.stem]++
		}
	}
	return t.list
}

func numbered(stem string, number int) string {
	if number == 0 {
		return stem
	}
	return stem + strconv.Itoa(number)
}
