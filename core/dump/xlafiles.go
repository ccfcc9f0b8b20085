package dump

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strconv"

	"github.com/passlens/passlens/core/read"
	"github.com/passlens/passlens/core/syntax"
)

// compilation is the files that XLA wrote while it compiled one module.
type compilation struct {
	name string
	// source is the StableHLO that it was given. Like first and last, it may be nil.
	source      *record
	first, last *record
	passes      []xlaPass
	shardy      []*record
}

// xlaPass is the file from after a pass. Next is the pass that follows it in its pipeline, or "".
type xlaPass struct {
	*record
	number               int
	pipeline, name, next string
}

const xlaModule = `((?:\d+\.)?module_\d+)\.`

// Each of these matches a path, less its folder and its compression.
var (
	xlaPassFile  = regexp.MustCompile(`^` + xlaModule + `(.+)\.(\d{4,})\.(.+?)\.after_(.+?)(?:\.before_(.+))?\.txt$`)
	xlaFirstFile = regexp.MustCompile(`^` + xlaModule + `(.+)\.before_optimizations\.txt$`)
	xlaLastFile  = regexp.MustCompile(`^` + xlaModule + `(.+?)\.(?:sm_[\d.]+)?\w*after_optimizations\.txt$`)
	xlaFolder    = regexp.MustCompile(`^` + xlaModule + `(.+)$`)
	compressed   = regexp.MustCompile(`\.(gz|xz|zst)$`)
)

// compilations sorts the files of XLA's dump folders by their module.
type compilations struct {
	byKey map[string]*compilation
	keys  []string
	shelf *shelf
}

// findCompilations also returns the files that are of none.
func findCompilations(files []read.File) (found []*compilation, others []read.File) {
	all := &compilations{byKey: map[string]*compilation{}, shelf: newShelf()}
	for _, file := range files {
		if file.Large != nil || !all.takeHLO(file) {
			others = append(others, file)
		}
	}
	// Two files that the user chose are stages, whatever they are called.
	if len(files) == 2 && !files[0].InFolder && (len(all.keys) != 1 || len(others) > 0) {
		return nil, files
	}
	others = slices.DeleteFunc(others, all.takeMLIR)
	slices.Sort(all.keys)
	for _, key := range all.keys {
		c := all.byKey[key]
		slices.SortStableFunc(c.passes, func(a, b xlaPass) int { return cmp.Compare(a.number, b.number) })
		slices.SortStableFunc(c.shardy, func(a, b *record) int { return cmp.Compare(a.file, b.file) })
		found = append(found, c)
	}
	return found, others
}

// of takes the submatches of a file's name.
func (all *compilations) of(file read.File, parts []string) *compilation {
	key := path.Join(path.Dir(file.Name), parts[1])
	if all.byKey[key] == nil {
		all.byKey[key], all.keys = &compilation{name: parts[2]}, append(all.keys, key)
	}
	return all.byKey[key]
}

func (all *compilations) takeHLO(file read.File) bool {
	base := compressed.ReplaceAllString(path.Base(file.Name), "")
	if parts := xlaPassFile.FindStringSubmatch(base); parts != nil {
		c := all.of(file, parts)
		number, _ := strconv.Atoi(parts[3])
		c.passes = append(c.passes, xlaPass{all.passRecord(file), number, parts[4], parts[5], parts[6]})
	} else if parts := xlaFirstFile.FindStringSubmatch(base); parts != nil {
		all.of(file, parts).first = wholeRecord(file)
	} else if parts := xlaLastFile.FindStringSubmatch(base); parts != nil {
		all.of(file, parts).last = wholeRecord(file)
	} else {
		return false
	}
	return true
}

// takeMLIR takes module_N.NAME/module.mlir and shardy/module_N.NAME/STAGE.mlir, if the module has HLO.
func (all *compilations) takeMLIR(file read.File) bool {
	above, folder := path.Split(path.Dir(file.Name))
	base := compressed.ReplaceAllString(path.Base(file.Name), "")
	isShardy := path.Base(above) == "shardy"
	if isShardy {
		above = path.Dir(path.Clean(above))
	}
	parts := xlaFolder.FindStringSubmatch(folder)
	if parts == nil || path.Ext(base) != ".mlir" || all.byKey[path.Join(above, parts[1])] == nil {
		return false
	}
	c := all.byKey[path.Join(above, parts[1])]
	switch {
	case isShardy:
		c.shardy = append(c.shardy, wholeRecord(file))
	case base == "module.mlir":
		c.source = wholeRecord(file)
	default:
		return false
	}
	return true
}

// passRecord reads a file that is not held once now, so that it can be told from others, and then as it is asked for.
func (all *compilations) passRecord(file read.File) *record {
	if file.Later == nil {
		return wholeRecord(file)
	}
	r := &record{file: file.Name, line: 1, whole: true}
	r.log = newLog(file, all.shelf)
	r.fetch = func() string {
		text, err := file.Later()
		r.log.fail(err)
		return text
	}
	r.text()
	return r
}

// wholeRecord is a file that is one program.
func wholeRecord(file read.File) *record {
	r := &record{file: file.Name, line: 1, printed: holding(file.Text), whole: true}
	if syntax.NotationOf(file.Text) != "" {
		r.root = &part{piece: piece{r, extent{0, r.size}}, key: key{label: label{"module", read.ModuleName(file.Text)}}}
	}
	return r
}

// groups returns the module's passes, and then the StableHLO that it came from.
func (c *compilation) groups() []*group {
	passes := &group{name: c.name, plain: true, compilation: c}
	for _, pass := range c.passes {
		passes.records = append(passes.records, pass.record)
	}
	passes.records = slices.DeleteFunc(slices.Concat([]*record{c.first}, passes.records, []*record{c.last}), isNil)
	if c.source == nil {
		return []*group{passes}
	}
	return []*group{passes, {plain: true, records: []*record{c.source}, sourceOf: passes}}
}

func isNil(r *record) bool { return r == nil }
