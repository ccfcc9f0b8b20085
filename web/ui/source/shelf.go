package source

import (
	"maps"
	"slices"
	"strings"

	"github.com/passlens/passlens/web/protocol"
	"github.com/passlens/passlens/web/ui/host"
	"github.com/passlens/passlens/web/ui/session"
)

// shelf holds the sources of one document.
type shelf struct {
	// paths are those that its locations name in the steps seen so far, sorted; or nil before the first.
	paths []string
	// given are the user's files, by name, and matches says which of them each path means.
	given   map[string]*file
	matches map[string]protocol.PathMatch
	chosen  map[string]string
	// served and servedMatches are the same for the server's files, which are read as they are needed.
	served        map[string]*file
	servedMatches map[string]protocol.PathMatch
	// storedAt is the origin under which the given files are stored.
	storedAt session.Origin
	// generation is the session's, as of the last requests.
	generation int
	// isNew says that the files which the document was opened from are still to be searched for sources.
	isNew bool
	// hasExample says that the source of an example has been asked for.
	hasExample bool
}

// file has no lines until it has been read.
type file struct {
	name, text string
	lines      []string
	fault      string
}

func newFile(name, text string) *file {
	lines := strings.Split(strings.TrimSuffix(text, "\n"), "\n")
	return &file{name: name, text: text, lines: lines}
}

// line takes a number from 1.
func (f *file) line(number int) (text string, has bool) {
	if f == nil || number < 1 || number > len(f.lines) {
		return "", false
	}
	return strings.TrimSuffix(f.lines[number-1], "\r"), true
}

// syncGeneration asks anew after a restart, which drops replies.
func (p *Panel) syncGeneration() {
	if p.generation != p.s.Generation() {
		p.generation, p.served, p.storedAt = p.s.Generation(), nil, session.Origin{}
	}
}

func (s *shelf) rematch() {
	s.matches = protocol.MatchPaths(s.paths, slices.Sorted(maps.Keys(s.given)))
}

func (s *shelf) add(files []host.SourceFile) {
	if s.given == nil {
		s.given = map[string]*file{}
	}
	for _, f := range files {
		s.given[f.Name] = newFile(f.Name, f.Text)
	}
	s.rematch()
}

// syncPaths asks which files are named, and which of them the server has.
func (p *Panel) syncPaths() {
	q := session.Fetch(p.s, protocol.ListSourcePaths, p.s.View().Step)
	isNew := func(path string) bool {
		_, known := slices.BinarySearch(p.paths, path)
		return !known
	}
	if q.Fresh && (p.paths == nil || slices.ContainsFunc(q.Value, isNew)) {
		p.paths = append(append([]string{}, p.paths...), q.Value...)
		slices.Sort(p.paths)
		p.paths = slices.Compact(p.paths)
		p.rematch()
	}
	p.syncExample()
	if len(p.paths) > 0 && p.served == nil {
		p.served = map[string]*file{}
		if p.s.Origin().Key == session.ExampleKey {
			return // no server was started on it
		}
		session.Ask(p.s, host.ListServedSources, protocol.None{}, func(matches map[string]protocol.PathMatch) {
			p.servedMatches = matches
		})
	}
}

// syncExample gives an example its own source.
func (p *Panel) syncExample() {
	for _, example := range p.s.Examples() {
		if p.hasExample || example.Source == "" || p.s.Origin() != session.Example(example.Name) {
			continue
		}
		p.hasExample = true
		session.Exchange(p.s, host.ReadSiteText, host.ExampleSourcePath(example.Source), nil, func(r session.Result[string]) {
			if r.Fault == nil {
				p.add([]host.SourceFile{{Name: example.Source, Text: r.Value}})
			}
		})
	}
}

// match prefers the user's files to the server's.
func (s *shelf) match(path string) (match protocol.PathMatch, isServed bool) {
	if match, found := s.matches[path]; found {
		return match, false
	}
	return s.servedMatches[path], true
}

// nameFor returns the one file that a path means, or "".
func (s *shelf) nameFor(path string) string {
	match, _ := s.match(path)
	switch {
	case len(match.Files) == 1:
		return match.Files[0]
	case slices.Contains(match.Files, s.chosen[path]):
		return s.chosen[path]
	}
	return ""
}

// fileFor returns nil if there is none, or several.
func (p *Panel) fileFor(path string) *file {
	name := p.nameFor(path)
	if _, isServed := p.match(path); !isServed {
		return p.given[name]
	}
	if name != "" && p.served != nil && p.served[name] == nil {
		f := &file{name: name}
		p.served[name] = f
		session.Exchange(p.s, host.ReadSiteText, host.ServedSourcePath(name), nil, func(r session.Result[string]) {
			if r.Fault != nil {
				f.fault = r.Fault.Message
			} else {
				*f = *newFile(name, r.Value)
			}
		})
	}
	return p.served[name]
}

// aliases returns the paths that surely mean the same file as one.
func (s *shelf) aliases(path string) []string {
	name, paths := s.nameFor(path), []string{path}
	if own, _ := s.match(path); name == "" || own.Rival != "" {
		return paths
	}
	for _, other := range s.paths {
		if other != path && s.nameFor(other) == name {
			paths = append(paths, other)
		}
	}
	return paths
}

func (p *Panel) choose(path, name string) {
	if p.chosen == nil {
		p.chosen = map[string]string{}
	}
	p.chosen[path] = name
	p.store()
}

// Forget drops the files that the user gave the document.
func (p *Panel) Forget() {
	p.given, p.chosen, p.matches = nil, nil, nil
	p.store()
}

func keyOf(origin session.Origin) string { return origin.Key + "=" + origin.Value }

// syncStore follows the document to each origin that it gets: with its files, or else to those that are stored there.
func (p *Panel) syncStore() {
	origin := p.s.Origin()
	if origin == p.storedAt || origin == (session.Origin{}) || p.s.Mode.Embedded {
		return
	}
	p.storedAt = origin
	if len(p.given) > 0 {
		p.store()
		return
	}
	// A browser that stores nothing has no sources either.
	session.Exchange(p.s, host.LoadSources, keyOf(origin), nil, func(r session.Result[host.Sources]) {
		if len(p.given) == 0 && r.Value.Key != "" {
			p.chosen = r.Value.Chosen
			p.add(r.Value.Files)
		}
	})
}

func (p *Panel) store() {
	if p.storedAt == (session.Origin{}) {
		return
	}
	record := host.Sources{Key: keyOf(p.storedAt), Chosen: p.chosen, Files: []host.SourceFile{}}
	for _, name := range slices.Sorted(maps.Keys(p.given)) {
		record.Files = append(record.Files, host.SourceFile{Name: name, Text: p.given[name].text})
	}
	session.Exchange(p.s, host.StoreSources, record, nil, func(r session.Outcome) {
		if r.Fault != nil {
			p.s.Warn("The browser did not store the sources (" + r.Fault.Message + "), so a reload will drop them.")
		}
	})
}
