package ui

import (
	"strings"
	"testing"

	g "maragu.dev/gomponents"

	"github.com/passlens/passlens/web/engine"
	"github.com/passlens/passlens/web/scene/display"
	"github.com/passlens/passlens/web/ui/host"
	"github.com/passlens/passlens/web/ui/session"
)

// silentBrowser answers nothing.
type silentBrowser struct{}

func (silentBrowser) Send(string, []byte, []byte, func(host.Reply)) {}
func (silentBrowser) Paint(*display.List)                           {}

func TestAPanicEndsOnlyItsPanelOrItsAction(t *testing.T) {
	a := New(silentBrowser{})
	a.s.OpenDialog("Faulty", func() g.Node { panic("in a panel") })
	a.Handle(host.Event{Type: "warning", Value: "still here"})
	dialog, notice := a.sheets["dialog"].String(), a.sheets["notice"].String()
	if !strings.Contains(dialog, "in a panel") || !strings.Contains(notice, "still here") {
		t.Errorf("the dialog is %s, and the notice %s", dialog, notice)
	}
	a.sheets["bar"].Handlers[0].Run = func(host.Event) { panic("in an action") }
	a.Handle(host.Event{Type: "handler", Handler: "bar:0"})
	if !strings.Contains(a.sheets["notice"].String(), "in an action") {
		t.Errorf("the notice is %s", a.sheets["notice"].String())
	}
}

func TestThePageShowsTheDocumentThatWasOpenedLast(t *testing.T) {
	browser := &fakeBrowser{t: t, engine: new(engine.Engine)}
	a := New(browser)
	for _, name := range []string{"cse", "inline"} {
		session.Tell(a.s, host.OfferPath, host.ExamplePath(name))
		a.s.OpenOffered(session.Opening{From: session.Example(name)})
	}
	browser.deliver(1000)
	if a.s.Document().Name != "inline" {
		t.Errorf("the page shows %s, and the engine has inline", a.s.Document().Name)
	}
}
