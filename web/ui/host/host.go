// Package host is what the page and the browser say to each other. web/browser has the other side.
package host

import (
	"encoding/json"

	"github.com/passlens/passlens/web/protocol"
	"github.com/passlens/passlens/web/scene/display"
)

// Browser is the page's way out, which web/browser/main.ts implements.
type Browser interface {
	// Send carries out a command, or passes a request on to the engine. Later it calls done, unless that is nil.
	// A request that a newer one of its method overtakes gets the zero Reply.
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
	// Shift says that the key was held during a gesture.
	Shift bool
}

// Encode returns the JSON of a request.
func Encode[T any](value T) []byte {
	text, _ := json.Marshal(value) // the protocol has no type that can fail
	return text
}
