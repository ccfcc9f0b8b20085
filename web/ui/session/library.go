package session

import (
	"slices"

	"github.com/passlens/passlens/web/protocol"
	"github.com/passlens/passlens/web/ui/host"
)

// library is what the site and the engine offer, whatever the document.
type library struct {
	catalog           protocol.Catalog
	examples, lessons []protocol.Example
}

// Catalog lists the passes and pipelines.
func (s *Session) Catalog() protocol.Catalog { return s.library.catalog }

// Examples lists those of the site.
func (s *Session) Examples() []protocol.Example { return s.library.examples }

// Lessons lists those of the site.
func (s *Session) Lessons() []protocol.Example { return s.library.lessons }

// Pass finds a script of the plan, or a pass of the catalog.
func (s *Session) Pass(name string) (protocol.Pass, bool) {
	if slices.ContainsFunc(s.plan.Entries, runsScript(name)) {
		return scriptPass(name), true
	}
	for _, pass := range s.library.catalog.Passes {
		if pass.Name == name {
			return pass, true
		}
	}
	return protocol.Pass{}, false
}

// OwnPass is the pass that the step in view ran, or "".
func (s *Session) OwnPass() string {
	if s.ShowsDump() {
		return ""
	}
	pass, _ := s.Pass(s.Step().Name)
	return pass.Name
}

func (s *Session) loadLibrary() {
	l := &s.library
	if l.examples == nil && !s.Mode.Standalone {
		Ask(s, host.ListSite, "examples", func(examples []protocol.Example) { l.examples = examples })
		Ask(s, host.ListSite, "lessons", func(lessons []protocol.Example) { l.lessons = lessons })
		s.emit(Listed)
	}
	if l.catalog.Passes == nil {
		Ask(s, protocol.ListCatalog, protocol.None{}, func(catalog protocol.Catalog) { l.catalog = catalog })
	}
}
