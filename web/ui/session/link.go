package session

import (
	"encoding/json"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/passlens/passlens/web/protocol"
	"github.com/passlens/passlens/web/scene/display"
	"github.com/passlens/passlens/web/ui/host"
	w "github.com/passlens/passlens/web/ui/widget"
)

// link is the session's way to the browser and the engine.
type link struct {
	browser host.Browser
	settled func()
	// generation counts the documents and engines so far.
	generation int
	// unanswered counts the requests that are under way.
	unanswered int
	// requests counts all that were sent so far. inBackground says that nobody waits for the next.
	requests     int
	inBackground bool
	// queries holds a *Query for each method that panels fetch.
	queries map[string]query
	// lastFailure is the last internal error that was told of.
	lastFailure string
}

// Result is a decoded reply.
type Result[T any] struct {
	Value T
	Bytes []byte
	Fault *protocol.Fault
}

// Outcome is a reply that has at most bytes.
type Outcome = Result[protocol.None]

// Tell sends a command whose outcome does not matter.
func Tell[Q any](s *Session, method protocol.Method[Q, protocol.None], request Q) {
	s.browser.Send(string(method), host.Encode(request), nil, nil)
}

// Exchange sends a request, and has the page rendered once done has had the reply. A reply about an earlier document
// is dropped.
func Exchange[Q, A any](s *Session, method protocol.Method[Q, A], request Q, bytes []byte, done func(Result[A])) {
	var r Result[A]
	s.send(string(method), host.Encode(request), bytes, &r.Value, func(bytes []byte, fault *protocol.Fault) {
		r.Bytes, r.Fault = bytes, fault
		done(r)
	})
}

// send is the part of Exchange that is compiled once, and not for each type.
func (s *Session) send(method string, request, bytes []byte, answer any, done func([]byte, *protocol.Fault)) {
	generation := s.generation
	weight := w.Choose(s.inBackground, 0, 1)
	s.inBackground = false
	s.unanswered += weight
	s.requests++
	s.browser.Send(method, request, bytes, func(reply host.Reply) {
		s.unanswered -= weight
		defer s.settled()
		// The engine and the autosave go by the document that was opened last, so the page has to as well.
		outdated := generation != s.generation && method != string(protocol.Open)
		if outdated || reply.JSON == nil {
			return
		}
		var fault *protocol.Fault
		if reply.Failed {
			answer = &fault
		}
		if err := json.Unmarshal(reply.JSON, answer); err != nil {
			fault = &protocol.Fault{Message: "internal error: " + err.Error()}
		}
		s.Attempt("the reply to "+method, func() { done(reply.Bytes, fault) })
	})
}

// Ask is Exchange for a request whose failure only needs to be shown.
func Ask[Q, A any](s *Session, method protocol.Method[Q, A], request Q, done func(A)) {
	var answer A
	s.send(string(method), host.Encode(request), nil, &answer, s.orWarn(func([]byte) { done(answer) }))
}

// AskBytes is Ask for a method that replies with bytes.
func AskBytes[Q any](s *Session, method protocol.Method[Q, protocol.None], request Q, done func([]byte)) {
	s.send(string(method), host.Encode(request), nil, new(protocol.None), s.orWarn(done))
}

func (s *Session) orWarn(done func([]byte)) func([]byte, *protocol.Fault) {
	return func(bytes []byte, fault *protocol.Fault) {
		if fault != nil {
			s.Warn(fault.Message)
			return
		}
		done(bytes)
	}
}

// Deliver hands bytes to the user as a file.
func (s *Session) Deliver(how protocol.Method[string, protocol.None], name string, bytes []byte) {
	s.send(string(how), host.Encode(name), bytes, new(protocol.None), s.orWarn(func([]byte) {}))
}

// Download hands the bytes of the engine's reply to the user as a file.
func Download[Q any](s *Session, method protocol.Method[Q, protocol.None], request Q, name string) {
	AskBytes(s, method, request, func(bytes []byte) { s.Deliver(host.Download, name, bytes) })
}

// CopyButton closes its dialog and puts a text on the clipboard.
func (s *Session) CopyButton(label, text string) g.Node {
	copyText := func() {
		s.CloseDialog()
		Ask(s, host.Copy, text, func(protocol.None) { s.Inform("Copied.") })
	}
	return w.Button("button primary", copyText, h.AutoFocus(), g.Text(label))
}

// Focus gives an element the keys.
func (s *Session) Focus(id string) { Tell(s, host.Focus, id) }

// Pick has the user choose a "file", a "folder" or "data".
func (s *Session) Pick(kind string) { Tell(s, host.Pick, kind) }

// Paint replays a display list on the canvas.
func (s *Session) Paint(list *display.List) { s.browser.Paint(list) }

// Query is the last answer of one method.
type Query[T any] struct {
	Result[T]
	question
}

// question is what a Query has last asked.
type question struct {
	asked    string
	revision int
	// Fresh says that the answer is to that question. An older answer is still shown, so that nothing flickers.
	Fresh bool
}

type query interface{ isQuery() }

func (*question) isQuery() {}

// Fetch returns the last answer of a method, and asks again if the request or the plan is new. So a panel names the
// data that it shows as it renders, and no action needs to know what to reload.
func Fetch[Q, A any](s *Session, method protocol.Method[Q, A], request Q) *Query[A] {
	q, known := s.queries[string(method)].(*Query[A])
	if !known {
		q = &Query[A]{}
		s.queries[string(method)] = q
	}
	asked, revision := string(host.Encode(request)), s.revision
	if !s.Reached() || asked == q.asked && revision == q.revision {
		return q
	}
	q.question = question{asked: asked, revision: revision}
	Exchange(s, method, request, nil, func(r Result[A]) {
		if q.asked == asked && q.revision == revision {
			q.Result, q.Fresh = r, true
		}
	})
	return q
}
