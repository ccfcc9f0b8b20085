package ui

import (
	"net/url"
	"strconv"

	"github.com/passlens/passlens/core/project"
	"github.com/passlens/passlens/web/protocol"
)

// origin is the entry of the address that says which document is open. It is empty for files that are not stored yet.
type origin struct{ key, value string }

const (
	exampleKey = "example"
	servedKey  = "served"
	linkKey    = "project"
	workKey    = "work"
	// lessonKey stands beside one of the others once the user has changed the lesson's document.
	lessonKey = "lesson"
)

var firstOrigin = origin{exampleKey, "mlp_train"}

// navigate shows what the fragment of an address names.
func (a *App) navigate(fragment string) {
	values, _ := url.ParseQuery(fragment) // the entries that are sound still count
	from := choose(a.standalone, origin{servedKey, "project"}, firstOrigin)
	for _, key := range []string{lessonKey, exampleKey, servedKey, linkKey, workKey} {
		if values.Has(key) {
			from = origin{key, values.Get(key)}
		}
	}
	number := func(key string) int {
		n, _ := strconv.ParseUint(values.Get(key), 10, 31)
		return int(n)
	}
	var view *protocol.Place
	if values.Has("step") {
		view = &protocol.Place{At: protocol.At{Step: number("step"), Rewrite: number("rewrite"), Ours: values.Has("ours")}, Op: protocol.ID(number("op"))}
		if values.Has("against") {
			view.Against = number("against") + 1
		}
	}
	a.tab, a.address = tabNamed(values.Get("tab")), address{}
	a.embedded, a.newcomer = values.Has("embed"), fragment == "" && !a.standalone
	a.oldAddress = !values.Has("v")
	waitingFor := a.activity
	show := func() {
		a.activity = waitingFor
		l := &a.lesson
		source := 0
		if l.name != "" {
			source = l.Pages[l.page].Source
			l.page = min(max(0, number("page")-1), len(l.Pages)-1)
		}
		if from != a.origin || from.key == lessonKey && l.name != "" && source != l.Pages[l.page].Source {
			a.open(from, view)
		} else if a.goTo(*orElse(view, &protocol.Place{})); a.activity == "" && a.timeline.Ready > 0 {
			a.keepViewInTimeline()
		}
	}
	if name := values.Get(lessonKey); name != a.lesson.name {
		if a.lesson = (lessonState{}); name != "" {
			a.loadLesson(name, show)
			return
		}
	}
	show()
}

// thenOpen returns what is to follow the browser's offer of a file.
func (a *App) thenOpen(from origin, saved *work, view *protocol.Place) func(result[none]) {
	a.activity = "Loading"
	return func(r result[none]) {
		if r.fault != nil {
			a.failToOpen(r.fault)
		} else {
			a.openOffered(from, saved, view)
		}
	}
}

func examplePath(name string) sitePath {
	return sitePath{"examples/" + url.PathEscape(name) + ".passlens", name}
}

func (a *App) open(from origin, view *protocol.Place) {
	offered := a.thenOpen(from, nil, view)
	switch from.key {
	case exampleKey:
		exchange(a, offerPath, examplePath(from.value), nil, offered)
	case lessonKey:
		if a.lesson.name == "" {
			a.open(firstOrigin, nil) // it could not be read, as a notice says
		} else if view == nil {
			a.resetLesson()
		} else {
			a.openLessonSource(view)
		}
	case servedKey:
		exchange(a, offerPath, sitePath{"served", from.value}, nil, offered)
	case linkKey:
		exchange(a, offerLink, from.value, nil, offered)
	case workKey:
		exchange(a, offerWork, from.value, nil, func(r result[work]) {
			a.thenOpen(from, &r.value, view)(result[none]{fault: r.fault})
		})
	}
}

// visit opens a document so that the browser's Back button returns to this one.
func (a *App) visit(from origin) {
	a.address = address{Fragment: from.key + "=" + url.QueryEscape(from.value), Title: a.address.Title, Push: true}
	tell(a, setAddress, a.address)
	a.address.Push, a.notice, a.dialog = false, notice{}, nil
	if a.lesson = (lessonState{}); from.key == lessonKey {
		a.loadLesson(from.value, func() { a.open(from, nil) })
	} else {
		a.open(from, nil)
	}
}

func (a *App) syncAddress() {
	if a.origin == (origin{}) || a.timeline.Ready == 0 && a.inputFault == nil || a.activity == "Loading" || a.activity == "Reading" {
		return
	}
	fragment := a.origin.key + "=" + url.QueryEscape(a.origin.value) + "&step=" + strconv.Itoa(a.view.Step)
	add := func(key string, present bool, value int) {
		if present {
			fragment += "&" + key + "=" + strconv.Itoa(value)
		}
	}
	add("rewrite", a.view.Rewrite > 0, a.view.Rewrite)
	add("against", a.view.Against > 0, a.view.Against-1)
	add("ours", a.view.Ours, 1)
	add("op", a.view.Op > 0, int(a.view.Op))
	add("v", a.view.Op > 0, project.Version)
	if a.lesson.name != "" && a.origin.key != lessonKey {
		fragment += "&" + lessonKey + "=" + url.QueryEscape(a.lesson.name)
	}
	add("page", a.lesson.name != "", a.lesson.page+1)
	add("embed", a.embedded, 1)
	if a.tab != graphTab {
		fragment += "&tab=" + string(a.tab)
	}
	if fragment != a.address.Fragment {
		a.address.Fragment, a.address.Title = fragment, a.document.Name+" · Passlens"
		tell(a, setAddress, a.address)
		a.address.Push = false
	}
}
