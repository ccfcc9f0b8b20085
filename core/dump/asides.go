package dump

import (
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
		if text := collector.Take(); text != nil && len(text.Executions)+len(text.Reports) > 0 {
			groups[0].beside = append(groups[0].beside, text)
		} else {
			others = append(others, file)
		}
	}
	return others
}
