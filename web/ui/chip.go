package ui

import (
	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/passlens/passlens/web/protocol"
)

const chipView = "Chip"

// chipFrame hands the last run to web/browser/chip.ts, in an attribute of its iframe.
func (a *App) chipFrame() g.Node {
	if a.standalone {
		return hint("An exported page has no chip view.")
	}
	hardware := fetch(a, protocol.ShowHardware, choose(a.ranHere(), a.view.Op, 0))
	return g.Group{problem(hardware.fault), g.If(hardware.value.MXUSide > 0,
		h.IFrame(h.ID("chip"), h.Title("Chip view"), h.Src("chip.html"), h.Data("hardware", string(encode(hardware.value)))))}
}
