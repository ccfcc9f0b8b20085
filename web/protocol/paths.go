package protocol

import (
	"path"
	"slices"
	"strings"
)

// PathMatch has the files that a location's path may mean: those that end most like it.
type PathMatch struct {
	Files []string
	// NameOnly says that they lie in folders of other names than the path's.
	NameOnly bool `json:",omitempty"`
	// Rival is another path that fits one of them as well and cannot be the same file, or "".
	Rival string `json:",omitempty"`
}

// parts are the names in a path of any system, from the file's own up.
type parts []string

func partsOf(name string) parts {
	cleaned := path.Clean("/" + strings.ReplaceAll(name, `\`, "/"))
	names := strings.Split(cleaned[1:], "/")
	slices.Reverse(names)
	return names
}

// BaseName is the last name in a path of any system.
func BaseName(name string) string { return name[strings.LastIndexAny(name, `/\`)+1:] }

// likeness is twice the number of names in which two paths end alike, and one more if that is all of either.
type likeness int

func (p parts) likeness(other parts) likeness {
	common := 0
	for common < min(len(p), len(other)) && p[common] == other[common] {
		common++
	}
	if common == min(len(p), len(other)) {
		return likeness(2*common + 1)
	}
	return likeness(2 * common)
}

func (l likeness) isWhole() bool { return l%2 == 1 }

// MatchPaths finds the files for the paths of some locations, which may be relative or of another machine.
func MatchPaths(paths, files []string) map[string]PathMatch {
	filesNamed, pathsNamed := byBaseName(files), byBaseName(paths)
	matches := map[string]PathMatch{}
	for _, named := range paths {
		base := BaseName(named)
		if match := matchPath(named, filesNamed[base], pathsNamed[base]); len(match.Files) > 0 {
			matches[named] = match
		}
	}
	return matches
}

type splitPath struct {
	name string
	parts
}

func byBaseName(names []string) map[string][]splitPath {
	index := map[string][]splitPath{}
	for _, name := range names {
		index[BaseName(name)] = append(index[BaseName(name)], splitPath{name, partsOf(name)})
	}
	return index
}

func matchPath(named string, files, others []splitPath) (match PathMatch) {
	const nameOnly = 2
	own, best := partsOf(named), likeness(0)
	for _, file := range files {
		best = max(best, own.likeness(file.parts))
	}
	for _, file := range files {
		if own.likeness(file.parts) != best {
			continue
		}
		rival, theirs := "", likeness(0)
		for _, other := range others {
			if fit := other.likeness(file.parts); fit > theirs && !own.likeness(other.parts).isWhole() {
				rival, theirs = other.name, fit
			}
		}
		if theirs > best && !best.isWhole() {
			continue // it is the rival's
		}
		match.Files = append(match.Files, file.name)
		if theirs >= best {
			match.Rival = rival
		}
	}
	match.NameOnly = best == nameOnly
	return match
}
