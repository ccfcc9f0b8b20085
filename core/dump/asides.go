package dump

import (
	"slices"
	"strings"

	"github.com/passlens/passlens/core/aside"
	"github.com/passlens/passlens/core/read"
)

// takeAsides gives the only log the files of actions or reports that lie beside it, and returns the other files.
func takeAsides(groups []*group, files []read.File) (others []read.File) {
	if len(groups) != 1 || groups[0].plain {
		return files
	}
	for _, file := range files {
		collector, number := aside.Collector{File: file.Name}, 0
		cleaned, _ := clean(file.Text, "")
		for line := range strings.Lines(cleaned) {
			number++
			collector.Line(number, line)
		}
		if text := collector.Take(); text != nil && groups[0].isToldOfBy(text) {
			groups[0].beside = append(groups[0].beside, text)
		} else {
			others = append(others, file)
		}
	}
	return others
}

// isToldOfBy reports whether some actions or a report can be of the group's run: they name each of its passes. A
// list of statistics has only those that count something.
func (g *group) isToldOfBy(text *aside.Text) bool {
	named, isPartial := map[string]bool{}, false
	for _, execution := range text.Executions {
		named[aside.Class(execution.Class)] = true
	}
	for _, report := range text.Reports {
		isPartial = isPartial || !report.IsTiming
		for _, row := range report.Rows {
			named[aside.Class(row.Name)] = true
		}
	}
	if isPartial {
		return slices.ContainsFunc(g.records, func(r *record) bool { return named[r.class] })
	}
	return !slices.ContainsFunc(g.records, func(r *record) bool { return !named[r.class] })
}
