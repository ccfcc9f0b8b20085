package ui

import (
	"slices"

	"github.com/passlens/passlens/core/project"
	"github.com/passlens/passlens/web/protocol"
)

// session is the state that belongs to one document.
type session struct {
	origin   origin
	document protocol.Document
	// plan is what the user has asked for. undo and redo hold the others, the nearest last.
	plan       project.Plan
	undo, redo []project.Plan
	timeline   protocol.Timeline
	// lastReady is timeline.Ready as the engine last told it.
	lastReady int
	// revision counts the plans that the engine has taken up, and sent those that it was given.
	revision, sent int
	// activity says what the engine is at that the page waits for, or is empty.
	activity string
	// inputFault is why the input does not parse. The timeline is then that of the last one that did.
	inputFault *protocol.Fault
	crashes    int

	view protocol.Place
	// followRewrite says that the selection is to go to what the rewrite in view has made.
	followRewrite bool
	// callers are the calls from which the user has gone to their callees.
	callers []protocol.ID
	// changeSought is 1 or -1 while the next or the previous changed op is still to be selected.
	changeSought int
	// oldDrafts are as in work. oldDraftsTried is the plan, counted by sent, in which they last looked for their steps.
	oldDrafts      [][2]string
	oldDraftsTried int

	stored    storedState
	passes    passListState
	inspected inspectorState
	why       whyNotState
	search    searchState
	run       runState
}

// reached says whether the step in view has run.
func (s *session) reached() bool {
	return s.view.Step < s.timeline.Ready && s.view.Against <= s.timeline.Ready
}

func (s *session) step() protocol.Step {
	if s.view.Step >= len(s.timeline.Steps) {
		return protocol.Step{Entry: -1}
	}
	return s.timeline.Steps[s.view.Step]
}

func (a *App) busy() bool { return a.activity != "" || a.unanswered > 0 }

// openOffered opens the files that the browser has on offer. A work and a view, if given, replace the document's own.
func (a *App) openOffered(from origin, saved *work, view *protocol.Place) {
	a.activity = "Reading"
	exchange(a, protocol.Open, none{}, nil, func(r result[protocol.Document]) {
		if r.fault != nil {
			a.failToOpen(r.fault)
			return
		}
		a.generation++
		saved = orElse(saved, &work{Plan: r.value.Plan})
		a.session = session{origin: from, document: r.value, plan: saved.Plan, undo: saved.Undo, redo: saved.Redo, view: *orElse(view, &r.value.View)}
		a.oldDrafts = saved.Drafts
		a.queries, a.dialog, a.address.Push = map[string]any{}, nil, from == (origin{})
		a.graph.forget()
		a.takeSelection(view != nil)
		a.follow()
		a.loadLists()
		if from == (origin{}) {
			a.notice = notice{}
			a.autosave()
		}
	})
}

func orElse[T any](first, second *T) *T { return choose(first != nil, first, second) }

func (a *App) failToOpen(fault *protocol.Fault) {
	a.activity = ""
	a.warn("Could not open: " + fault.Message)
	a.loadLists()
}

func (a *App) loadLists() {
	if a.examples == nil && !a.standalone {
		ask(a, listSite, "examples", func(examples []protocol.Example) { a.examples = examples })
		ask(a, listSite, "lessons", func(lessons []protocol.Example) { a.lessons = lessons })
		if a.newcomer {
			a.offerTour()
		}
	}
	if a.catalog.Passes == nil {
		ask(a, protocol.ListCatalog, none{}, func(catalog protocol.Catalog) { a.catalog = catalog })
	}
}

// follow has the engine work through the plan, a slice at a time.
func (a *App) follow() {
	if len(a.document.Modules) > 0 {
		a.document.Dump = a.module().Dump
	}
	a.sent++
	a.activity, a.timeline.Ready = "Reading", 0 // nothing is fetched until the engine has the plan
	if !a.upgradeFirst() {
		a.goOn(a.sent)
	}
}

func (a *App) goOn(sent int) {
	exchange(a, protocol.Follow, a.plan, nil, func(r result[protocol.Timeline]) {
		if sent != a.sent {
			return
		}
		if a.activity, a.inputFault = "", r.fault; r.fault != nil {
			a.showInputFault()
			return
		}
		if a.timeline, a.lastReady, a.revision = r.value, r.value.Ready, sent; !a.timeline.Done {
			a.activity = "Running " + a.timeline.Steps[a.timeline.Ready].Name
			a.goOn(sent)
			return
		}
		a.crashes = 0
		a.keepViewInTimeline()
		a.findSelection()
	})
}

func (a *App) keepViewInTimeline() {
	if !a.reached() || a.view.Rewrite > a.step().Rewrites {
		a.view.At = protocol.At{Step: min(a.view.Step, a.timeline.Ready-1)}
	}
}

// stop cancels what the engine is at. Passes stop between slices; anything else takes a new worker.
func (a *App) stop() {
	if a.activity != "" && a.timeline.Ready > 0 && !a.run.running {
		a.sent, a.activity = a.sent+1, ""
		a.keepViewInTimeline()
		return
	}
	tell(a, restart, none{})
	a.reopen(a.timeline.Ready > 0)
}

// reopen gives a new engine the document. Without resume, it runs nothing until the user asks.
func (a *App) reopen(resume bool) {
	a.generation++
	a.activity, a.run, a.graph.waiting, a.timeline.Ready = "", runState{settings: a.run.settings}, false, 0
	if a.document.Name == "" {
		return
	}
	tell(a, offerCurrent, none{})
	a.activity = "Restarting"
	exchange(a, protocol.Open, none{}, nil, func(r result[protocol.Document]) {
		if a.activity = ""; r.fault != nil {
			a.failToOpen(r.fault)
		} else if resume {
			a.follow()
		}
	})
}

func (a *App) recoverFromCrash() {
	a.crashes++
	switch {
	case a.document.Name == "" || a.crashes > 2:
		a.activity, a.graph.waiting = "", false
		a.warn("The engine cannot go on. Reload the page; your work is saved.")
	case a.crashes == 2:
		a.warn("The engine stopped again, most likely for lack of memory. Your work is kept; shorten the pipeline or the input.")
		a.reopen(false)
	default:
		a.warn("The engine stopped and was restarted. Your work is kept.")
		a.reopen(true)
	}
}

// change makes a new plan, which can be undone.
func (a *App) change(edit func(*project.Plan)) {
	a.remember()
	a.text.typing = a.text.typing && a.editsInput() // another step may come into view
	a.text.undoable = false
	a.plan.Entries = slices.Clone(a.plan.Entries)
	edit(&a.plan)
	a.planChanged()
}

// remember makes the present plan the one that undo leads to.
func (a *App) remember() {
	const maxUndo = 200
	a.undo, a.redo = append(a.undo[max(0, len(a.undo)-maxUndo):], a.plan), nil
}

func (a *App) planChanged() {
	a.view.Rewrite = 0
	a.follow()
	a.autosave()
}

// travel is undo or redo. It shows the first step that differs, or the one before it if that is gone.
func (a *App) travel(from, to *[]project.Plan) {
	if len(*from) == 0 {
		return
	}
	was := a.plan
	a.plan, *from, *to = (*from)[len(*from)-1], (*from)[:len(*from)-1], append(*to, was)
	if same := project.Shared(was.Entries, a.plan.Entries); was.Module != a.plan.Module {
		a.leaveModule()
	} else if was.HandOver != a.plan.HandOver {
		a.view = protocol.Place{At: protocol.At{Step: was.From}}
		a.graph.forget()
	} else if same < max(len(was.Entries), len(a.plan.Entries)) {
		a.view.At = protocol.At{Step: same + choose(len(a.plan.Entries) < len(was.Entries), 0, 1)}
	}
	a.text.typing = false
	a.planChanged()
}

// insert puts entries after the step in view, and shows the first.
func (a *App) insert(entries ...project.Entry) {
	a.changeEntries(func(old []project.Entry) []project.Entry {
		return slices.Insert(old, min(a.view.Step, len(old)), entries...)
	})
	a.view.At = protocol.At{Step: a.view.Step + 1}
}

// changeEntries changes our part of the plan. In a dump, that starts from the step in view.
func (a *App) changeEntries(edit func([]project.Entry) []project.Entry) {
	a.change(func(plan *project.Plan) {
		if a.showsDump() {
			*plan = project.Plan{Module: plan.Module, HandOver: true, From: a.view.Step, Inputs: plan.Inputs}
			a.view = protocol.Place{}
			a.graph.forget()
		}
		old := slices.Clone(plan.Entries)
		plan.Entries = edit(plan.Entries)
		if project.CarryDrafts(old, plan.Entries) > 0 {
			a.warn("Text that you had not applied has gone with its step. Undo brings both back.")
		}
	})
}

func (s *session) showsDump() bool { return s.document.Dump && !s.plan.HandOver }

func (a *App) handOver() { a.changeEntries(func([]project.Entry) []project.Entry { return nil }) }

func (a *App) returnToDump() {
	a.view = protocol.Place{At: protocol.At{Step: a.plan.From}}
	a.graph.forget()
	a.change(func(plan *project.Plan) { *plan = project.Plan{Module: plan.Module, Inputs: plan.Inputs} })
}

func (a *App) readDump() {
	a.activity = "Reading every step"
	ask(a, protocol.ReadDump, none{}, func(none) { a.follow() })
}

// edit adds an edit as a step after the one in view, or before a pass that it is to help, unless the engine refuses it.
func (a *App) edit(edit project.Edit, refused func(*protocol.Fault)) {
	at, back := a.view.At, choose(edit.Op != 0 && a.editsBeforePass(), 1, 0)
	at.Step -= back
	a.try(at.Step, edit, refused, func(edit project.Edit) {
		a.view.At, a.dialog, a.inspected.editing = at, nil, ""
		a.text.typing = a.text.typing && !a.editsInput()
		if edit.Kind == project.SetText {
			a.insertDraft(edit)
			return
		}
		a.insert(project.Entry{Edit: edit})
		a.view.Step += back
	})
}

func (a *App) autosave() {
	if a.embedded {
		return // its address is to stay one that the full page can open
	}
	content := work{Name: a.document.Name, Plan: a.plan, Undo: nearest(a.undo), Redo: nearest(a.redo), Drafts: a.oldDrafts}
	exchange(a, autosave, content, nil, func(r result[string]) {
		if r.fault != nil {
			a.warn("The browser did not store your work (" + r.fault.Message + "). Keep it with File, Save project.")
			return
		}
		a.origin = origin{workKey, r.value}
	})
}
