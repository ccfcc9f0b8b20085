package dump

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/read"
	"github.com/passlens/passlens/core/syntax"
)

// Reader reads a log, or several files. Programs without banners are taken as the stages of one, in the order of their
// names. It only indexes, so it is quick.
var Reader = read.Reader{
	IsMLIR: true,
	Sniff:  func(files []read.File) bool { return len(files) > 1 || mayHaveBanners(files[0]) },
	Read:   index,
}

func mayHaveBanners(file read.File) bool {
	return file.Large != nil || read.MayBeLog(file.Text)
}

func index(files []read.File) (*read.Contents, error) {
	sortFiles(files)
	compilations, rest := findCompilations(files)
	logs, programs, err := findLogs(rest)
	if err != nil {
		return nil, err
	}
	var groups []*group
	for _, log := range logs {
		groups = append(groups, log.split()...)
	}
	others := programs
	if len(logs) == 0 {
		programs, others = findPrograms(programs, len(compilations) > 0)
		groups = groupPrograms(programs)
	}
	shareBorders(groups)
	others = takeAsides(groups, others)
	for _, c := range compilations {
		groups = append(groups, c.groups()...)
	}
	nameGroups(groups)
	largest := slices.MaxFunc(groups, func(a, b *group) int { return a.weight() - b.weight() })
	contents := &read.Contents{
		Modules:    ir.Map(groups, (*group).module),
		Largest:    slices.Index(groups, largest),
		PassedOver: ir.Map(others, func(f read.File) string { return f.Name }),
	}
	if len(logs) == 0 {
		contents.Programs = placePrograms(files, contents.Modules)
	}
	return contents, nil
}

// placePrograms tells where each file of MLIR has gone.
func placePrograms(files []read.File, modules []read.Module) (places []read.Place) {
	byFile := map[string]read.Place{}
	for _, module := range modules {
		byFile[module.File] = read.Place{Module: module.Name}
		if d, isDump := module.Run.(*Dump); isDump {
			for step, file := range d.files {
				byFile[file] = read.Place{Module: module.Name, Step: step}
			}
		}
	}
	for _, file := range files {
		if place, isPlaced := byFile[file.Name]; isPlaced && strings.Contains(file.Name, ".mlir") {
			places = append(places, place)
		}
	}
	return places
}

// findLogs returns the records of each run of a compiler, and the files that have none.
func findLogs(files []read.File) (logs []*group, others []read.File, err error) {
	byName, shelf := map[string]*group{}, newShelf()
	for _, file := range files {
		found, chosen, err := recordsOf(newLog(file, shelf), len(files) > 1)
		if err == nil && len(found) == 0 {
			file, err = file.Held()
		}
		if err != nil {
			return nil, nil, fmt.Errorf("%s: %w", file.Name, err)
		}
		if len(found) == 0 {
			others = append(others, file)
			continue
		}
		name := runName(file, len(found))
		if name == "" && byName[""] != nil && byName[""].isRerunBy(found) {
			byName[""].name, byName[""] = byName[""].records[0].file, &group{name: file.Name}
			logs = append(logs, byName[""])
		}
		if byName[name] == nil {
			byName[name] = &group{name: name}
			logs = append(logs, byName[name])
		}
		log := byName[name]
		log.records = append(log.records, found...)
		log.chosen = log.chosen || chosen
	}
	if len(logs) == 1 {
		logs[0].name = ""
	}
	return logs, others, nil
}

// recordsOf also tells whether the compiler printed only some passes. One of several files may be a record by its name.
func recordsOf(l *log, isOneOfSeveral bool) (records []*record, chosen bool, err error) {
	if mayHaveBanners(l.file) {
		s := scan(l)
		records, chosen, err = s.records, s.chosen, s.log.err
	}
	if len(records) == 0 && isOneOfSeveral {
		if r := namedRecord(newLog(l.file, l.shelf)); r != nil {
			records = append(records, r)
		}
	}
	return records, chosen, err
}

var tensorFlowCounter = regexp.MustCompile(`\.\d{4,}\.`)

// runName is the same for the files of one compilation: a log, a tree, or TensorFlow's files of one graph.
func runName(file read.File, records int) string {
	if at := tensorFlowCounter.FindStringIndex(file.Name); at != nil {
		return file.Name[:at[0]]
	}
	if at := strings.Index(file.Name, "builtin_module_"); at >= 0 {
		tree, _, _ := strings.Cut(file.Name[at:], "/")
		return file.Name[:at] + tree
	}
	if file.InFolder && records > 1 && path.Ext(file.Name) != ".mlir" {
		return file.Name
	}
	return ""
}

// findPrograms tells programs from the notes that lie beside them. Beside XLA's passes, other HLO is such a note.
func findPrograms(files []read.File, hasPasses bool) (programs, others []read.File) {
	for _, file := range files {
		if strings.Contains(path.Base(file.Name), ".mlir") || !hasPasses && syntax.NotationOf(file.Text) != "" {
			programs = append(programs, file)
		} else {
			others = append(others, file)
		}
	}
	if len(programs) == 0 && !hasPasses {
		return files, nil
	}
	return programs, others
}

func (g *group) module() read.Module {
	d, first := &Dump{size: g.size()}, g.records[0]
	switch {
	case !g.plain:
		d.follow(g.records, g.chosen)
	case g.compilation != nil:
		d.followXLA(g.compilation, first)
	case len(g.records) > 1:
		// Each program is the result of a pass on the one before.
		runs := ir.Map(g.records[1:], func(r *record) *run {
			return &run{banner: banner{name: path.Base(r.file)}, after: []*record{r}}
		})
		runs[0].before = g.records[:1]
		d.followForward(runs)
	}
	if len(d.Passes) > 0 && g.plain {
		d.files = append([]string{first.file}, ir.Map(d.Passes, Pass.lastFile)...)
	}
	if len(d.Passes) > 0 {
		d.annotate(g)
		return read.Module{Name: g.name, Run: d}
	}
	module := read.Program(read.File{Name: first.file, Text: first.text()})
	module.Name = g.name
	return module
}
