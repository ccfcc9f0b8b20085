package dump

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strconv"

	"github.com/passlens/passlens/core/aside"
	"github.com/passlens/passlens/core/read"
)

// group is the records of one program.
type group struct {
	name    string
	records []*record
	// plain is set if they are files without banners, and chosen if the compiler was told to print only some passes.
	plain, chosen bool
	// beside is what files without IR say of the same run.
	beside []*aside.Text
	// compilation is set if the records are XLA's passes, and sourceOf if they are what XLA was given for such a group.
	compilation *compilation
	sourceOf    *group
}

// weight orders the groups for the choice of the largest.
func (g *group) weight() int {
	if g.sourceOf != nil {
		return 0
	}
	return g.size()
}

func (g *group) size() (bytes int) {
	for _, r := range g.records {
		bytes += r.size
	}
	return bytes
}

// unrelated reports whether two modules are evidently not the same program: they have different names, or none of the
// same symbols.
func unrelated(a, b *part) bool {
	if a.defines != "" && b.defines != "" {
		return a.defines != b.defines
	}
	ours, theirs := a.symbols(), b.symbols()
	for symbol := range ours {
		if theirs[symbol] {
			return false
		}
	}
	return len(ours) > 0 && len(theirs) > 0
}

func (p *part) symbols() map[string]bool {
	symbols := map[string]bool{}
	p.walk(nil, func(inner *part, _ address) { symbols[inner.defines] = true })
	delete(symbols, "")
	return symbols
}

// jaxCompilation matches the file that JAX writes for each compilation. A function has one for each shape.
var jaxCompilation = regexp.MustCompile(`jax_ir\d+_[^/]*_compile\.mlir`)

// groupPrograms finds the files that are stages of one program. Two files that the user chose, or that are named as a
// before and an after, are stages whatever they hold.
func groupPrograms(files []read.File) (groups []*group) {
	isPair := len(files) == 2 && (!files[0].InFolder || lateness(files[0].Name) < lateness(files[1].Name))
	// A file joins the latest group that it shares a symbol with, or has the name of.
	byName, bySymbol := map[string]*group{}, map[string]*group{}
	names := map[*group]string{}
	for i, file := range files {
		r := wholeRecord(file)
		module := r.outline()
		symbols := module.symbols()
		g := byName[module.defines]
		module.walk(nil, func(inner *part, _ address) {
			if other := bySymbol[inner.defines]; g == nil && (module.defines == "" || names[other] == "") {
				g = other
			}
		})
		if i > 0 && (isPair || module.defines == "" && len(symbols) == 0) {
			g = groups[len(groups)-1]
		}
		if i == 1 && g == nil && len(byName)+len(bySymbol) == 0 {
			g = groups[0]
		}
		if g == nil || !isPair && jaxCompilation.MatchString(file.Name) {
			g = &group{plain: true}
			groups = append(groups, g)
		}
		g.records = append(g.records, r)
		if module.defines != "" {
			byName[module.defines], names[g] = g, module.defines
		}
		for symbol := range symbols {
			bySymbol[symbol] = g
		}
	}
	return groups
}

// split cuts a log where its pipeline starts over on another program, as it does for each kernel of a JIT compiler.
func (g *group) split() (groups []*group) {
	markInnerModules(g.records)
	var first, last *record
	start := 0
	cut := func(end int) {
		groups = append(groups, &group{name: g.name, records: g.records[start:end], chosen: g.chosen})
		start = end
	}
	for i, r := range g.records {
		if !r.whole || r.cutOff {
			continue
		}
		if first != nil && r.pass() == first.pass() && r.after == first.after && startsOver(first, last, r) {
			cut(g.startOf(i, last))
			first = r
		}
		first, last = cmp.Or(first, r), r
	}
	cut(len(g.records))
	return groups
}

// startsOver reports whether a module is no later form of the last one: it is unrelated to it, or is far more like the
// first one, as when a kernel is compiled again with other settings.
func startsOver(first, last, r *record) bool {
	if unrelated(last.outline(), r.outline()) {
		return true
	}
	if first == last || r.sameText(&last.printed) {
		return false
	}
	likeness := func(other *record) float64 {
		return overlap(other.outline().vocabulary().others, r.outline().vocabulary().others)
	}
	return likeness(first) > likeness(last)+0.4
}

// startOf goes back from a program's first module over its ops that were printed alone before it.
func (g *group) startOf(module int, last *record) int {
	theirs := last.outline().symbols()
	for g.records[module-1].symbol != "" && !g.records[module-1].whole && !theirs[g.records[module-1].symbol] {
		module--
	}
	return module
}

// nameGroups gives each a name of its own.
func nameGroups(groups []*group) {
	taken := map[string]int{}
	for _, g := range groups {
		if g.sourceOf != nil {
			g.name = g.sourceOf.name + " (StableHLO)"
		}
		g.name = cmp.Or(g.name, g.ownName())
		taken[g.name]++
		if count := taken[g.name]; count > 1 {
			g.name += "#" + strconv.Itoa(count)
		}
	}
}

// ownName is that of the module, or else of a plain file, or else of the first function.
func (g *group) ownName() string {
	first := g.records[max(0, slices.IndexFunc(g.records, func(r *record) bool { return r.whole }))]
	module := first.outline()
	name := module.defines
	if !g.plain {
		module.walk(nil, func(inner *part, _ address) {
			if isFunction(inner.kind) {
				name = cmp.Or(name, inner.defines)
			}
		})
	}
	return cmp.Or(name, path.Base(first.file))
}
