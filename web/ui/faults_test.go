package ui

import (
	"strings"
	"testing"

	g "maragu.dev/gomponents"

	"github.com/passlens/passlens/web/engine"
	"github.com/passlens/passlens/web/scene/display"
)

// silentBrowser answers nothing.
type silentBrowser struct{}

func (silentBrowser) Send(string, []byte, []byte, func(Reply)) {}
func (silentBrowser) Paint(*display.List)                      {}

func TestAPanicEndsOnlyItsPanelOrItsAction(t *testing.T) {
	a := New(silentBrowser{})
	a.dialog = func() g.Node { panic("in a panel") }
	a.Handle(Event{Type: "warning", Value: "still here"})
	if !strings.Contains(a.panels["dialog"].html, "in a panel") || !strings.Contains(a.panels["notice"].html, "still here") {
		t.Errorf("the dialog is %s, and the notice %s", a.panels["dialog"].html, a.panels["notice"].html)
	}
	a.panels["bar"].handlers[0] = func(Event) { panic("in an action") }
	a.Handle(Event{Type: "handler", Handler: "bar:0"})
	if !strings.Contains(a.panels["notice"].html, "in an action") {
		t.Errorf("the notice is %s", a.panels["notice"].html)
	}
}

func TestThePageShowsTheDocumentThatWasOpenedLast(t *testing.T) {
	browser := &fakeBrowser{t: t, engine: new(engine.Engine)}
	a := New(browser)
	for _, name := range []string{"cse", "inline"} {
		tell(a, offerPath, examplePath(name))
		a.openOffered(origin{exampleKey, name}, nil, nil)
	}
	browser.deliver(1000)
	if a.document.Name != "inline" {
		t.Errorf("the page shows %s, and the engine has inline", a.document.Name)
	}
}
