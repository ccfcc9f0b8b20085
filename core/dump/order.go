package dump

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/passlens/passlens/core/read"
)

// sortFiles orders files by the counters in their names, whatever folder they are in. Names that are not numbered alike
// go by their words, so that "before_v3" comes ahead of "after_v2".
func sortFiles(files []read.File) {
	type key struct {
		stem     string
		counters []int
	}
	keys := map[string]key{}
	for _, file := range files {
		stem, counters := countersOf(path.Base(file.Name))
		keys[file.Name] = key{stem, counters}
	}
	slices.SortStableFunc(files, func(a, b read.File) int {
		p, q := keys[a.Name], keys[b.Name]
		byName := cmp.Or(cmp.Compare(p.stem, q.stem), slices.Compare(p.counters, q.counters))
		return cmp.Or(lateness(lead(a.Name))-lateness(lead(b.Name)), byName, lateness(a.Name)-lateness(b.Name))
	})
}

// lead returns what a file's name has in front of its counters.
func lead(name string) string {
	base := path.Base(name)
	stem, counters := countersOf(base)
	if counters == nil {
		return base
	}
	return stem
}

// lateness is negative for a name that speaks of a start, and positive for one that speaks of an end.
func lateness(name string) int {
	name = strings.ToLower(name)
	late := strings.Count(name, "after") + strings.Count(name, "output")
	return late - strings.Count(name, "before") - strings.Count(name, "input")
}

// countersOf finds TensorFlow's counter, as in "step_1.0012.bridge.after_CSE.mlir", or else the first run of numbers,
// as in "3_0_cse.mlir" or "stage-10.mlir". The stem is what comes before them.
func countersOf(name string) (stem string, counters []int) {
	fields := strings.Split(name, ".")
	for i := 1; i < len(fields); i++ {
		if n, err := strconv.Atoi(fields[i]); err == nil && len(fields[i]) >= 4 {
			return strings.Join(fields[:i], "."), []int{n}
		}
	}
	start := strings.IndexAny(name, "0123456789")
	if start < 0 {
		return "", nil
	}
	for field := range strings.FieldsFuncSeq(name[start:], func(r rune) bool { return r == '_' || r == '.' || r == '-' }) {
		n, err := strconv.Atoi(field)
		if err != nil {
			break
		}
		counters = append(counters, n)
	}
	if counters == nil {
		return "", nil
	}
	return name[:start], counters
}
