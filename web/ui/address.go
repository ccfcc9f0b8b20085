package ui

import (
	"cmp"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/passlens/passlens/core/project"
	"github.com/passlens/passlens/web/protocol"
	"github.com/passlens/passlens/web/ui/host"
	"github.com/passlens/passlens/web/ui/session"
	w "github.com/passlens/passlens/web/ui/widget"
)

// originKeys are in the order in which they outweigh each other, the strongest last.
var originKeys = []string{session.LessonKey, session.ExampleKey, session.ServedKey, session.LinkKey, session.WorkKey}

// navigate shows what the fragment of an address names.
func (a *App) navigate(fragment string) {
	values, _ := url.ParseQuery(fragment) // the entries that are sound still count
	from, view := a.originIn(values), placeIn(values)
	a.address = host.Address{}
	a.s.Mode.Embedded = values.Has("embed")
	a.s.Mode.OldAddress = !values.Has("v")
	chosenAt := protocol.At{Step: numberIn(values, "fromstep")}
	a.s.Resume(protocol.Place{At: chosenAt, Op: protocol.ID(numberIn(values, "from"))})
	a.s.SeekNth(numberIn(values, "nth"))
	a.s.ShowTab(session.Tab(values.Get("tab")))
	a.source.Arrive(values.Get("source"), numberIn(values, "line"))
	a.tour.Arrive(fragment == "" && !a.s.Mode.Standalone)

	waitingFor := a.s.Activity()
	a.withLesson(values.Get(session.LessonKey), func() {
		a.s.SetActivity(waitingFor)
		otherSource := a.lesson.SetPage(numberIn(values, "page") - 1)
		if from != a.s.Origin() || from.Key == session.LessonKey && otherSource {
			a.open(from, view)
			return
		}
		a.s.Arrive(*cmp.Or(view, &protocol.Place{}))
		if waitingFor == "" && a.s.Timeline().Ready > 0 {
			a.s.KeepViewInTimeline()
		}
	})
}

// withLesson calls then once the lesson of a name is the open one. It takes "" for none.
func (a *App) withLesson(name string, then func()) {
	if name == a.lesson.Name() {
		then()
		return
	}
	a.lesson.Drop()
	if name == "" {
		then()
		return
	}
	a.lesson.Load(name, then)
}

func (a *App) originIn(values url.Values) session.Origin {
	for _, key := range slices.Backward(originKeys) {
		if values.Has(key) {
			return session.Origin{Key: key, Value: values.Get(key)}
		}
	}
	if a.s.Mode.Standalone {
		return session.Origin{Key: session.ServedKey, Value: "project"}
	}
	return session.FirstOrigin
}

// placeIn returns nil for an address that names no step.
func placeIn(values url.Values) *protocol.Place {
	if !values.Has("step") {
		return nil
	}
	at := protocol.At{Step: numberIn(values, "step"), Rewrite: numberIn(values, "rewrite"), Ours: values.Has("ours")}
	if values.Has("against") {
		at.Against = numberIn(values, "against") + 1
	}
	if values.Has("other") {
		at.Other = numberIn(values, "other") + 1
	}
	return &protocol.Place{At: at, Op: protocol.ID(numberIn(values, "op"))}
}

func numberIn(values url.Values, key string) int {
	n, _ := strconv.ParseUint(values.Get(key), 10, 31)
	return int(n)
}

func (a *App) open(from session.Origin, view *protocol.Place) {
	switch {
	case from.Key != session.LessonKey:
		a.s.Open(from, view)
	case a.lesson.Name() == "":
		a.s.Open(session.FirstOrigin, nil) // it could not be read, as a notice says
	default:
		a.lesson.OpenDocument(view)
	}
}

// visit opens a document so that the browser's Back button returns to this one.
func (a *App) visit(from session.Origin) {
	a.address.Push = true
	a.setAddress(from.Key+"="+url.QueryEscape(from.Value), a.address.Title)
	a.s.Dismiss()
	a.s.CloseDialog()
	a.lesson.Drop()
	name := w.Choose(from.Key == session.LessonKey, from.Value, "")
	a.withLesson(name, func() { a.open(from, nil) })
}

func (a *App) setAddress(fragment, title string) {
	a.address.Fragment, a.address.Title = fragment, title
	session.Tell(a.s, host.SetAddress, a.address)
	a.address.Push = false
}

func (a *App) syncAddress() {
	unread := a.s.Timeline().Ready == 0 && a.s.InputFault() == nil
	if a.s.Origin() == (session.Origin{}) || unread || a.s.Opening() || !a.s.Settled() {
		return
	}
	if fragment := a.fragment(); fragment != a.address.Fragment {
		a.setAddress(fragment, a.s.Document().Name+" · Passlens")
	}
}

func (a *App) fragment() string {
	origin, view, lessonName := a.s.Origin(), a.s.View(), a.lesson.Name()
	var entries []string
	add := func(key string, present bool, value string) {
		if present {
			entries = append(entries, key+"="+url.QueryEscape(value))
		}
	}
	add(origin.Key, true, origin.Value)
	add("step", true, strconv.Itoa(view.Step))
	add("rewrite", view.Rewrite > 0, strconv.Itoa(view.Rewrite))
	add("against", view.Against > 0, strconv.Itoa(view.Against-1))
	add("other", view.Other > 0, strconv.Itoa(view.Other-1))
	add("ours", view.Ours, "1")
	nth, isByPlace := a.s.Nth()
	hasID := view.Op > 0 && !isByPlace
	add("nth", nth > 0, strconv.Itoa(nth))
	add("op", hasID, strconv.Itoa(int(view.Op)))
	chosen := a.s.Chosen()
	follows := a.s.HasOp() && chosen.Op != view.Op && chosen.Op != 0 && hasID
	add("from", follows, strconv.Itoa(int(chosen.Op)))
	add("fromstep", follows, strconv.Itoa(chosen.Step))
	add("v", hasID, strconv.Itoa(project.Version))
	add(session.LessonKey, lessonName != "" && origin.Key != session.LessonKey, lessonName)
	add("page", lessonName != "", strconv.Itoa(a.lesson.Page()+1))
	path, line := a.source.Marked()
	add("source", line > 0, path)
	add("line", line > 0, strconv.Itoa(line))
	add("embed", a.s.Mode.Embedded, "1")
	add("tab", a.s.Tab() != session.GraphTab, string(a.s.Tab()))
	return strings.Join(entries, "&")
}
