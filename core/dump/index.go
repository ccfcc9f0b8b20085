package dump

import (
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/passlens/passlens/core/ir"
)

// Choose returns the module of a name, or d itself for "".
func (d *Dump) Choose(name string) (*Dump, error) {
	if name == "" {
		return d, nil
	}
	at := slices.Index(d.ModuleNames(), name)
	if at < 0 {
		return nil, fmt.Errorf("there is no module %q; the files hold %s", name, strings.Join(d.ModuleNames(), ", "))
	}
	return d.Modules[at], nil
}

// ModuleNames returns the names of d.Modules.
func (d *Dump) ModuleNames() []string {
	return ir.Map(d.Modules, func(module *Dump) string { return module.Module })
}

func index(files []File, passedOver []string) (*Dump, error) {
	if len(files) == 0 {
		return nil, errors.New("there is no .mlir, .log or .txt file in it")
	}
	sortFiles(files)
	logs, programs := findLogs(files)
	var groups []*group
	for _, log := range logs {
		groups = append(groups, log.split()...)
	}
	others := programs
	if len(logs) == 0 {
		programs, others = findPrograms(programs)
		groups = groupPrograms(programs)
	}
	passedOver = append(passedOver, ir.Map(others, func(f File) string { return f.Name })...)
	slices.Sort(passedOver)

	nameGroups(groups)
	modules := ir.Map(groups, (*group).index)
	for _, d := range modules {
		d.Modules, d.PassedOver = modules, passedOver
	}
	largest := slices.MaxFunc(groups, func(a, b *group) int { return a.size() - b.size() })
	return modules[slices.Index(groups, largest)], nil
}

// choosesPasses matches the flags that print only some passes, which a log may repeat from its command line.
var choosesPasses = regexp.MustCompile(`-print-ir-(before|after)[= ]`)

// findLogs returns the records of each run of a compiler, and the files that have none.
func findLogs(files []File) (logs []*group, others []File) {
	byName := map[string]*group{}
	for _, file := range files {
		var found []*record
		if strings.Contains(file.Text, bannerWords) || strings.Contains(file.Text, "IR\u00a0Dump") {
			found = scan(file)
		}
		if len(found) == 0 && len(files) > 1 {
			if r := namedRecord(file); r != nil {
				found = append(found, r)
			}
		}
		if len(found) == 0 {
			others = append(others, file)
			continue
		}
		name := runName(file, len(found))
		if byName[name] == nil {
			byName[name] = &group{name: name}
			logs = append(logs, byName[name])
		}
		log := byName[name]
		log.records = append(log.records, found...)
		log.chosen = log.chosen || choosesPasses.MatchString(file.Text)
	}
	if len(logs) == 1 {
		logs[0].name = ""
	}
	return logs, others
}

var tensorFlowCounter = regexp.MustCompile(`\.\d{4,}\.`)

// runName is the same for the files of one compilation: a log, a tree, or TensorFlow's files of one graph.
func runName(file File, records int) string {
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

// findPrograms tells programs from the notes that lie beside them.
func findPrograms(files []File) (programs, others []File) {
	for _, file := range files {
		if strings.Contains(path.Base(file.Name), ".mlir") {
			programs = append(programs, file)
		} else {
			others = append(others, file)
		}
	}
	if len(programs) == 0 {
		return files, nil
	}
	return programs, others
}

func (g *group) index() *Dump {
	d := &Dump{Module: g.name}
	first := g.records[0]
	switch {
	case !g.plain:
		d.follow(g.records, g.chosen)
	case len(g.records) == 1:
		d.Name, d.Source = first.file, first.text
		d.Pipeline = reproducerPipeline(first.text)
	default:
		// Each program is the result of a pass on the one before.
		runs := ir.Map(g.records[1:], func(r *record) *run {
			return &run{banner: banner{name: path.Base(r.file)}, after: []*record{r}}
		})
		runs[0].before = g.records[:1]
		d.followForward(runs)
	}
	return d
}
