package engine

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/passlens/passlens/core/compare"
	"github.com/passlens/passlens/core/project"
	"github.com/passlens/passlens/core/read"
	"github.com/passlens/passlens/web/protocol"
)

// sets has a document for each set of files that plans can name: the first, and those of comparisons.
type sets map[string]*document

func readSets(files []project.File) (sets, error) {
	if len(files) == 0 {
		return nil, errors.New("the folder is empty")
	}
	names, groups := groupFiles(files, func(file *project.File) string {
		set, name, isMarked := strings.Cut(file.Name, protocol.SetMark)
		if !isMarked || set == "" || strings.Trim(set, "0123456789") != "" {
			return ""
		}
		file.Name = name
		return set
	})
	all := sets{}
	for i, name := range names {
		if err := all.read(name, groups[i]); err != nil {
			return nil, err
		}
	}
	if all[""] == nil {
		return nil, errors.New("the files of the document are missing")
	}
	return all, nil
}

// groupFiles keeps the order of the files, and lets keyOf rename them.
func groupFiles(files []project.File, keyOf func(*project.File) string) (keys []string, groups [][]project.File) {
	places := map[string]int{}
	for _, file := range files {
		key := keyOf(&file)
		if _, known := places[key]; !known {
			places[key] = len(keys)
			keys, groups = append(keys, key), append(groups, nil)
		}
		groups[places[key]] = append(groups[places[key]], file)
	}
	return keys, groups
}

// read adds the document of some files, and the second run that they may hold.
func (s sets) read(name string, files []project.File) (err error) {
	own, other := readTwoRuns(files)
	if own != nil {
		own.Plan.Other = new(other.Plan.Alone())
		own.Plan.Other.Set = project.Beside
	} else if own, err = readDocument(files); err != nil {
		return err
	}
	if saved := own.Other; saved != nil && other == nil {
		other = &document{Project: *saved}
		if other.contents, err = saved.Contents(saved.Name); err != nil {
			return fmt.Errorf("the other run: %w", err)
		}
	}
	s.add(name, own)
	if other != nil {
		s.add(name+project.Beside, other)
	}
	return nil
}

func (s sets) add(name string, d *document) {
	d.sets, d.traces, d.Other = s, map[*read.Module]*compare.Trace{}, nil
	d.Plan.Set = ""
	s[name] = d
}

// readTwoRuns returns nil unless the files are two logs, folders or projects of which neither continues the other.
func readTwoRuns(files []project.File) (own, other *document) {
	names, groups := groupFiles(files, func(file *project.File) string {
		top, _, _ := strings.Cut(file.Name, "/")
		return top
	})
	if len(files) == 2 && len(groups) == 1 && files[0].Name == names[0] {
		names, groups = append(names, names[0]), [][]project.File{files[:1], files[1:]} // from two folders
	}
	if len(groups) != 2 {
		return nil, nil
	}
	if soundsEarlier(names[1]) && !soundsEarlier(names[0]) {
		slices.Reverse(groups)
	}
	other, err := readDocument(groups[0])
	if err != nil || !other.hasSteps() {
		return nil, nil
	}
	own, err = readDocument(groups[1])
	if err != nil || !own.hasSteps() {
		return nil, nil
	}
	areFolders := strings.Contains(groups[0][0].Name, "/") && strings.Contains(groups[1][0].Name, "/")
	if areFolders || own.Version > 0 || other.Version > 0 || compare.AreAlike(other.largest().Run, own.largest().Run) {
		return own, other
	}
	return nil, nil
}

// soundsEarlier reports whether a name is one that people give to the run that they compare with.
func soundsEarlier(name string) bool {
	isIn := func(word string) bool { return strings.Contains(strings.ToLower(name), word) }
	return slices.ContainsFunc([]string{"good", "old", "before", "base", "expected"}, isIn)
}

// hasSteps reports whether the document is a dump or a project.
func (d *document) hasSteps() bool { return d.largest().Run != nil || d.Version > 0 }

func (d *document) largest() *read.Module { return &d.contents.Modules[d.contents.Largest] }

// find returns what a plan is about.
func (s sets) find(set, module string) (*document, *read.Module, error) {
	d := s[set]
	if d == nil {
		return nil, nil, errors.New("the files of this run are not there")
	}
	if !d.hasModules() {
		return d, d.largest(), nil
	}
	found, err := d.contents.Choose(module)
	return d, found, err
}

// planToCompare returns the plan of a set that the user has chosen to compare a plan with. A bare program gets the
// same passes, and of several modules that of the same name is taken.
func (s sets) planToCompare(set string, plan project.Plan) *project.Plan {
	d := s[set]
	other := d.Plan.Alone()
	other.Set, other.Kept = set, false
	if d.Version > 0 {
		return &other
	}
	_, own, err := s.find(plan.Set, plan.Module)
	if err == nil && d.hasModules() && slices.Contains(d.contents.Names(), own.Name) {
		other.Module = own.Name
	}
	if d.largest().Run == nil && len(other.Entries) == 0 {
		isEdit := func(entry project.Entry) bool { return entry.Pass == "" }
		other.Entries = slices.DeleteFunc(slices.Clone(plan.Entries), isEdit)
	}
	return &other
}
