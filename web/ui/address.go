package ui

import (
	"net/url"
	"strconv"

	"github.com/passlens/passlens/web/protocol"
)

// origin is the entry of the address that says which document is open. It is empty for files that are not stored yet.
type origin struct{ key, value string }

const (
	exampleKey = "example"
	servedKey  = "served"
	linkKey    = "project"
	workKey    = "work"
)

var firstOrigin = origin{exampleKey, "mlp_train"}

// navigate shows what the fragment of an address names.
func (a *App) navigate(fragment string) {
	values, _ := url.ParseQuery(fragment) // the entries that are sound still count
	from := choose(a.standalone, origin{servedKey, "project"}, firstOrigin)
	for _, key := range []string{exampleKey, servedKey, linkKey, workKey} {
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
	if a.tab = tab(values.Get("tab")); a.tab != textTab && a.tab != diffTab {
		a.tab = graphTab
	}
	a.address, a.embedded = address{}, values.Has("embed")
	if from != a.origin {
		a.open(from, view)
	} else if a.goTo(*orElse(view, &protocol.Place{})); a.activity == "" && a.timeline.Ready > 0 {
		a.keepViewInTimeline()
	}
}

func (a *App) open(from origin, view *protocol.Place) {
	a.activity = "Loading"
	offered := func(r result[none]) {
		if r.fault != nil {
			a.failToOpen(r.fault)
		} else {
			a.openOffered(from, nil, view)
		}
	}
	switch from.key {
	case exampleKey:
		exchange(a, offerPath, sitePath{"examples/" + url.PathEscape(from.value) + ".passlens", from.value}, nil, offered)
	case servedKey:
		exchange(a, offerPath, sitePath{"served", from.value}, nil, offered)
	case linkKey:
		exchange(a, offerLink, from.value, nil, offered)
	case workKey:
		exchange(a, offerWork, from.value, nil, func(r result[protocol.Plan]) {
			if r.fault != nil {
				a.failToOpen(r.fault)
			} else {
				a.openOffered(from, &r.value, view)
			}
		})
	}
}

// visit opens a document so that the browser's Back button returns to this one.
func (a *App) visit(from origin) {
	a.address = address{Fragment: from.key + "=" + url.QueryEscape(from.value), Title: a.address.Title, Push: true}
	tell(a, setAddress, a.address)
	a.address.Push, a.notice, a.dialog = false, notice{}, nil
	a.open(from, nil)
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
