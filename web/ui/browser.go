package ui

import (
	"encoding/json"

	"github.com/passlens/passlens/core/project"
	"github.com/passlens/passlens/web/protocol"
	"github.com/passlens/passlens/web/scene/display"
)

// Browser is the page's way out, which web/browser/main.ts implements.
type Browser interface {
	// Send carries out a command, or passes a request on to the engine. Later it calls done, unless that is nil. A request
	// that a newer one of its method overtakes gets the zero Reply.
	Send(method string, request, bytes []byte, done func(Reply))
	// Paint replays a display list on the canvas.
	Paint(list *display.List)
}

// Reply is the answer to a command or a request. If Failed, the JSON is a [protocol.Fault].
type Reply struct {
	JSON, Bytes []byte
	Failed      bool
}

// Event is something that the user did. web/browser/bridge.ts has its other side.
type Event struct {
	Type string
	// Handler names a handler of a panel, or the zone in which a key was pressed.
	Handler, Value       string
	Fields               map[string]string
	Op                   protocol.ID
	X, Y, DX, DY, Factor float64
	// Repeat marks the second click of a double click, or one from a key that is held.
	Repeat bool
}

type none = protocol.None

// The commands that the browser carries out itself.
const (
	patch        protocol.Method[panelHTML, none]         = "patch"
	setFlags     protocol.Method[map[string]string, none] = "setFlags" // data attributes of the root, for the styles
	setStyles    protocol.Method[[]display.Style, none]   = "setStyles"
	setAddress   protocol.Method[address, none]           = "setAddress"
	keep         protocol.Method[setting, none]           = "keep"
	recall       protocol.Method[string, string]          = "recall"
	focus        protocol.Method[string, none]            = "focus"
	requestFrame protocol.Method[none, none]              = "requestFrame" // leads to a "frame" event
	restart      protocol.Method[none, none]              = "restart"
	report       protocol.Method[string, none]            = "report" // writes an error to the console
	// openTab replies whether the browser allowed it.
	openTab protocol.Method[string, bool] = "openTab"

	// These choose the files that the next [protocol.Open] takes. pick takes "file" or "folder" and leads to a
	// "files" event, or takes "data" and leads to a "data" event.
	pick         protocol.Method[string, none]   = "pick"
	offerPath    protocol.Method[sitePath, none] = "offerPath"
	offerBytes   protocol.Method[string, none]   = "offerBytes" // takes the name
	offerLink    protocol.Method[string, none]   = "offerLink"
	offerWork    protocol.Method[string, work]   = "offerWork"
	offerCurrent protocol.Method[none, none]     = "offerCurrent"
	// readData replies with the bytes of the file that a "data" event has told of.
	readData protocol.Method[none, none] = "readData"

	// listSite takes "examples" or "lessons".
	listSite       protocol.Method[string, []protocol.Example]  = "listSite"
	readSiteText   protocol.Method[sitePath, string]            = "readSiteText"
	renderMarkdown protocol.Method[[]string, map[string]string] = "renderMarkdown"
	listWorks      protocol.Method[none, []work]                = "listWorks"
	autosave       protocol.Method[work, string]                = "autosave" // replies with the ID of the record
	deleteWork     protocol.Method[string, none]                = "deleteWork"

	// The first four take bytes, with the file's name or the longest link.
	download     protocol.Method[string, none] = "download"
	downloadPNG  protocol.Method[string, none] = "downloadPNG"
	downloadHTML protocol.Method[string, none] = "downloadHTML"
	makeLink     protocol.Method[int, string]  = "makeLink"
	copyText     protocol.Method[string, none] = "copy"

	// showText replies whether the step has changed since its draft was begun.
	showText   protocol.Method[textView, bool]        = "showText"
	selectText protocol.Method[protocol.ID, none]     = "selectText"
	markText   protocol.Method[*protocol.Fault, none] = "markText"
)

type panelHTML struct {
	ID   string `json:"id"`
	HTML string `json:"html"`
}

type setting struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

type address struct {
	Fragment string `json:"fragment"`
	Title    string `json:"title"`
	Push     bool   `json:"push"`
}

type sitePath struct {
	Path string `json:"path"`
	Name string `json:"name"`
}

type work struct {
	ID   string         `json:"id,omitempty"`
	Name string         `json:"name"`
	Plan project.Plan   `json:"plan"`
	Undo []project.Plan `json:"undo,omitempty"`
	Redo []project.Plan `json:"redo,omitempty"`
	When string         `json:"when,omitempty"`
	// Drafts are those of version 1 that have found no step yet.
	Drafts [][2]string `json:"drafts,omitempty"`
}

type textView struct {
	Request  protocol.PrintRequest `json:"request"`
	Editable bool                  `json:"editable"`
	Wrap     bool                  `json:"wrap"`
	Keep     bool                  `json:"keep"`
	Draft    project.Draft         `json:"draft,omitzero"`
}

func encode[T any](value T) []byte {
	text, _ := json.Marshal(value) // the protocol has no type that can fail
	return text
}

// tell sends a command whose outcome does not matter.
func tell[Request any](a *App, method protocol.Method[Request, none], request Request) {
	a.browser.Send(string(method), encode(request), nil, nil)
}

// result is a decoded reply.
type result[T any] struct {
	value T
	bytes []byte
	fault *protocol.Fault
}

// exchange sends a request and renders the page once done has had the reply. A reply about an earlier document is dropped.
func exchange[Request, Answer any](a *App, method protocol.Method[Request, Answer], request Request, bytes []byte, done func(result[Answer])) {
	generation := a.generation
	a.unanswered++
	a.browser.Send(string(method), encode(request), bytes, func(reply Reply) {
		a.unanswered--
		defer a.render()
		// The engine and the autosave go by the document that was opened last, so the page has to as well.
		outdated := generation != a.generation && string(method) != string(protocol.Open)
		if outdated || reply.JSON == nil {
			return
		}
		r := result[Answer]{bytes: reply.Bytes}
		var err error
		if reply.Failed {
			err = json.Unmarshal(reply.JSON, &r.fault)
		} else {
			err = json.Unmarshal(reply.JSON, &r.value)
		}
		if err != nil {
			r.fault = &protocol.Fault{Message: "internal error: " + err.Error()}
		}
		a.attempt("the reply to "+string(method), func() { done(r) })
	})
}

// ask is exchange for a request whose failure only needs to be shown.
func ask[Request, Answer any](a *App, method protocol.Method[Request, Answer], request Request, done func(Answer)) {
	exchange(a, method, request, nil, orWarn(a, func(r result[Answer]) { done(r.value) }))
}

func orWarn[T any](a *App, done func(result[T])) func(result[T]) {
	return func(r result[T]) {
		if r.fault != nil {
			a.warn(r.fault.Message)
		} else {
			done(r)
		}
	}
}

// query is the last question of one method, and the last answer.
type query[T any] struct {
	asked    string
	revision int
	// fresh says that the answer is to that question. An older answer is still shown, so that nothing flickers.
	fresh bool
	result[T]
}

// fetch returns the last answer of a method, and asks again if the request or the plan is new. So a panel names the
// data that it shows as it renders, and no action needs to know what to reload.
func fetch[Request, Answer any](a *App, method protocol.Method[Request, Answer], request Request) *query[Answer] {
	q, known := a.queries[string(method)].(*query[Answer])
	if !known {
		q = &query[Answer]{}
		a.queries[string(method)] = q
	}
	asked, revision := string(encode(request)), a.revision
	if a.reached() && (asked != q.asked || revision != q.revision) {
		q.asked, q.revision, q.fresh = asked, revision, false
		exchange(a, method, request, nil, func(r result[Answer]) {
			if q.asked == asked && q.revision == revision {
				q.result, q.fresh = r, true
			}
		})
	}
	return q
}
