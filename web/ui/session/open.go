package session

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/passlens/passlens/core/project"
	"github.com/passlens/passlens/web/protocol"
	"github.com/passlens/passlens/web/ui/host"
)

// Origin is the entry of the address that says which document is open. It is zero for files that are not stored yet.
type Origin struct{ Key, Value string }

// The keys of an origin.
const (
	ExampleKey = "example"
	ServedKey  = "served"
	LinkKey    = "project"
	WorkKey    = "work"
	// LessonKey stands beside one of the others once the user has changed the lesson's document.
	LessonKey = "lesson"
)

// Example is the origin of an example, or of the example of a pass.
func Example(name string) Origin { return Origin{ExampleKey, name} }

// Lesson is the origin of a lesson's document.
func Lesson(name string) Origin { return Origin{LessonKey, name} }

// FirstOrigin is what a newcomer sees.
var FirstOrigin = Example("mlp_train")

// Opening says where a document comes from. A Work and a View, if given, replace its own.
type Opening struct {
	From Origin
	Work *host.Work
	View *protocol.Place
}

// Origin says where the open document can be found again.
func (s *Session) Origin() Origin { return s.origin }

// Document is what the opened files hold.
func (s *Session) Document() protocol.Document { return s.document }

// Generation counts the documents and engines so far.
func (s *Session) Generation() int { return s.generation }

// FileName is the document's name with another ending.
func (s *Session) FileName(suffix string) string {
	name := strings.TrimSuffix(path.Base(s.document.Name), ".gz")
	return strings.TrimSuffix(name, path.Ext(name)) + suffix
}

// Open opens what an origin names, which is not a lesson.
func (s *Session) Open(from Origin, view *protocol.Place) {
	opening := Opening{From: from, View: view}
	switch from.Key {
	case ExampleKey:
		s.OpenExample(from.Value, opening)
	case ServedKey:
		Exchange(s, host.OfferSets, servedSets(from.Value), nil, s.thenOpen(opening))
	case LinkKey:
		Exchange(s, host.OfferLink, from.Value, nil, s.thenOpen(opening))
	case WorkKey:
		then := s.thenOpenAs(&opening)
		Exchange(s, host.OfferWork, from.Value, nil, func(r Result[host.Work]) {
			opening.Work = &r.Value
			if len(r.Value.Absent) > 0 {
				s.askAgain(opening)
				return
			}
			then(Outcome{Fault: r.Fault})
		})
	}
}

// servedSets takes the name of a served path, or those of two with a slash between them.
func servedSets(names string) []host.FileSet {
	other, own, areTwo := strings.Cut(names, "/")
	if !areTwo {
		return []host.FileSet{{From: host.FromServer, Of: names}}
	}
	return []host.FileSet{
		{From: host.FromServer, Of: own},
		{Name: protocol.SecondSet, From: host.FromServer, Of: other},
	}
}

// OpenExample opens a project of the site.
func (s *Session) OpenExample(name string, opening Opening) {
	Exchange(s, host.OfferPath, host.ExamplePath(name), nil, s.thenOpen(opening))
}

// OpenText opens a text as if it were a file.
func (s *Session) OpenText(name, text string, opening Opening) {
	Exchange(s, host.OfferBytes, name, []byte(text), s.thenOpen(opening))
}

// thenOpen returns what is to follow the browser's offer of a file.
func (s *Session) thenOpen(opening Opening) func(Outcome) { return s.thenOpenAs(&opening) }

// thenOpenAs gives way to whatever the user opens while the offer is on its way.
func (s *Session) thenOpenAs(opening *Opening) func(Outcome) {
	s.activity = Loading
	openings := s.openings
	return func(r Outcome) {
		switch {
		case s.openings != openings:
		case r.Fault != nil:
			s.failToOpen(r.Fault)
		default:
			s.OpenOffered(*opening)
		}
	}
}

// OpenOffered opens the files that the browser has on offer.
func (s *Session) OpenOffered(opening Opening) {
	s.activity = Reading
	if opening.From == (Origin{}) {
		s.openings++
	}
	Exchange(s, protocol.Open, protocol.None{}, nil, func(r Result[protocol.Document]) {
		if r.Fault != nil {
			s.failToOpen(r.Fault)
			return
		}
		s.begin(r.Value, opening)
	})
}

func (s *Session) begin(document protocol.Document, opening Opening) {
	saved := cmp.Or(opening.Work, &host.Work{Plan: document.Plan})
	s.generation++
	s.work = work{origin: opening.From, first: document, plan: saved.Plan, undo: saved.Undo, redo: saved.Redo}
	s.view = *cmp.Or(opening.View, &document.View)
	s.document, s.stored.drafts, s.server = s.documentOf(s.plan), saved.Drafts, saved.Server
	if opening.View == nil && (opening.Work != nil || document.Version == 0) {
		s.seekDivergence()
	} else {
		s.comparing.showsOwn = s.view.Other == 0
	}
	Tell(s, host.Watch, host.Watching{Served: opening.From.Key == ServedKey && !s.Mode.Standalone, Server: s.server})
	clear(s.queries)
	s.CloseDialog()
	s.emit(Opened, Switched, Renumbered)
	s.takeSelection(opening.View != nil)
	s.Follow()
	s.loadLibrary()
	if opening.From == (Origin{}) {
		s.Dismiss()
		s.autosave()
	}
}

func (s *Session) failToOpen(fault *protocol.Fault) {
	s.activity = ""
	s.Warn("Could not open: " + fault.Message)
	s.loadLibrary()
}

// Adopt makes the document the user's own work, wherever it came from.
func (s *Session) Adopt() {
	s.origin = Origin{}
	s.autosave()
}

func (s *Session) autosave() {
	if s.Mode.Embedded {
		return // its address is to stay one that the full page can open
	}
	content := host.Work{Name: s.document.Name, Plan: s.plan, Drafts: s.stored.drafts, Server: s.server}
	content.Undo, content.Redo = nearest(s.undo), nearest(s.redo)
	Exchange(s, host.Autosave, content, nil, func(r Result[string]) {
		if r.Fault != nil {
			s.Warn("The browser did not store your work (" + r.Fault.Message + "). Keep it with File, Save project.")
			return
		}
		s.origin = Origin{WorkKey, r.Value}
	})
}

// nearest returns as many of the last plans as are quick to store with each change.
func nearest(plans []project.Plan) []project.Plan {
	room := 200_000
	for i, plan := range slices.Backward(plans) {
		room -= len(host.Encode(plan))
		if room < 0 {
			return plans[i+1:]
		}
	}
	return plans
}
