// Package widget has the pieces that the panels are made of. They know nothing of the session.
package widget

import (
	"fmt"
	"io"
	"strconv"
	"strings"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/passlens/passlens/web/ui/host"
)

// Sheet is the HTML of one element of index.html, with the handlers that it names.
type Sheet struct {
	ID       string
	Handlers []Handler
	strings.Builder
}

// Handler acts on an event of an element.
type Handler struct {
	Run        func(host.Event)
	ClosesMenu bool
}

// Draw renders a node onto a new sheet.
func Draw(id string, node g.Node) *Sheet {
	sheet := &Sheet{ID: id}
	_ = g.Group{node}.Render(sheet) // a Builder does not fail
	return sheet
}

// binding is an attribute that enters its handler into the sheet on which it is drawn.
type binding struct {
	event   string
	handler Handler
}

func (binding) Type() g.NodeType { return g.AttributeType }

func (b binding) Render(out io.Writer) error {
	sheet := out.(*Sheet)
	name := sheet.ID + ":" + strconv.Itoa(len(sheet.Handlers))
	sheet.Handlers = append(sheet.Handlers, b.handler)
	return g.Attr("data-"+b.event, name).Render(out)
}

// On ties an element's event to a handler.
func On(event string, run func(host.Event)) g.Node {
	return binding{event, Handler{Run: run}}
}

// OnInput hands on the value of a field as it changes.
func OnInput(take func(string)) g.Node {
	return On("input", func(event host.Event) { take(event.Value) })
}

// Click also closes the open menu.
func Click(action func()) g.Node {
	return binding{"click", Handler{Run: func(host.Event) { action() }, ClosesMenu: true}}
}

// Key marks an element as new when it differs: a field takes its value anew, and a scrolled panel goes to its top.
func Key(parts ...any) g.Node { return h.Data("key", fmt.Sprintln(parts...)) }

// Keys are the actions of a zone of the page, by the name of their key.
type Keys map[string]func()

// By makes an action of a move and its direction.
func By[T any](move func(T), by T) func() { return func() { move(by) } }
