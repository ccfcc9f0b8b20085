// Package session is what the panels share: the open document, the plan for it with its undo, the timeline that the
// engine has made of that, and the place in view. Panels read it and act on it through its methods, and hear of what
// others did through [Session.Watch].
package session

import (
	"github.com/passlens/passlens/core/project"
	"github.com/passlens/passlens/web/protocol"
	"github.com/passlens/passlens/web/ui/host"
	w "github.com/passlens/passlens/web/ui/widget"
)

// Session lasts as long as the page.
type Session struct {
	w.Layers
	Mode Mode

	link
	work
	library  library
	tab      Tab
	watchers []func(Event)
	// openings counts the times that the user has brought files.
	openings int
	// resumed is the chosen op that an address names, until its document is in view.
	resumed protocol.Place
	// soughtNth is the op that an address has named by its place in the step, until it is selected.
	soughtNth int
	// spent says that the last click did what must not be done twice.
	spent bool
}

// Mode is how the page was opened.
type Mode struct {
	// Standalone says that the page is an exported HTML file, and Embedded that it is a view inside another page.
	Standalone, Embedded bool
	// OldAddress says that the address that was last opened numbers ops as version 1 did.
	OldAddress bool
}

// work is the state that belongs to one document.
type work struct {
	origin Origin
	// first is the document that was opened, and document the one of its sources that the plan is about.
	first, document protocol.Document
	// plan is what the user has asked for. undo and redo hold the others, the nearest last.
	plan       project.Plan
	undo, redo []project.Plan
	changes    int

	timeline protocol.Timeline
	// lastReady is timeline.Ready as the engine last told it.
	lastReady int
	// revision counts the plans that the engine has taken up, and sent those that it was given.
	revision, sent int
	// activity says what the engine is at that the page waits for, or is empty.
	activity string
	// share is how much of a large file has been read, from 0 to 1.
	share      float64
	simulating bool
	inputFault *protocol.Fault
	crashes    int
	// tryingIn is the generation of the engine that is trying an edit, or 0.
	tryingIn int
	built    protocol.Applied

	view protocol.Place
	// followRewrite says that the selection is to go to what the rewrite in view has made.
	followRewrite bool
	following     following

	// typing says that the editor holds what the user wrote, which a reply must not overwrite.
	typing bool
	// undoable says that this stretch of typing has its undo; the editor has its own for less.
	undoable bool

	stored    stored
	counting  counting
	comparing comparing
	watching
	// awaited is stored work that cannot open until the user brings its files again, or nil.
	awaited *Opening
}

// Event is a change of the session after which a panel may have to drop or renew state of its own.
type Event int

// The events.
const (
	// Opened is for another document. Switched and Renumbered follow.
	Opened Event = iota
	// Switched is for another document or another of its modules. Renumbered follows.
	Switched
	// Renumbered says that the IDs of ops have lost their meaning.
	Renumbered
	// Restarted says that a new engine has taken the place of one that will answer nothing more.
	Restarted
	// Listed says that the site has been asked for its examples, which is once in a page's life.
	Listed
	// Moved says that the user has gone somewhere, or has made an edit.
	Moved
	// Selected is for a new selection, which may be none.
	Selected
	// Sought asks for the selection to be brought into view. SoughtElsewhere does so in a moment not yet drawn.
	Sought
	SoughtElsewhere
	// TextDropped says that the editor is to show the step's text anew.
	TextDropped
	// Built is for an edit of the graph; see [Session.LastBuilt].
	Built
	// Simulated says that the engine has a new last run.
	Simulated
	// Reloaded says that the work goes on with other files. The view is still the old one; see [Session.Partner].
	Reloaded
)

// New returns a session without a document. It calls settled after each reply.
func New(browser host.Browser, settled func()) *Session {
	s := &Session{tab: GraphTab}
	s.link = link{browser: browser, settled: settled, queries: map[string]query{}}
	return s
}

// Watch has a panel told of each event.
func (s *Session) Watch(watcher func(Event)) { s.watchers = append(s.watchers, watcher) }

func (s *Session) emit(events ...Event) {
	for _, event := range events {
		for _, watcher := range s.watchers {
			watcher(event)
		}
	}
}

// Sync asks for what the session itself waits for. The frame calls it before it renders.
func (s *Session) Sync() {
	s.Attempt("the watched files", s.syncWatches)
	s.Attempt("the comparison", s.syncComparison)
	s.Attempt("the rewrite", s.syncRewrite)
	s.Attempt("the selection", s.syncKin)
	s.Attempt("the drafts", s.syncOldDrafts)
	s.Attempt("the selection", s.syncNth)
	s.Attempt("the counts", s.syncCounts)
}

// Once marks an action that takes something away. The rest of a double click then does nothing, whatever has come to
// lie under the pointer.
func (s *Session) Once(action func()) func() {
	return func() {
		s.spent = true
		action()
	}
}

// Admits says whether the event of a handler is to be acted on.
func (s *Session) Admits(event host.Event) bool {
	s.spent = s.spent && event.Repeat
	return !s.spent
}
