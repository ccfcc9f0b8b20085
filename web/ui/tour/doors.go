package tour

import (
	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	w "github.com/passlens/passlens/web/ui/widget"
)

// doors is the first stop: the three ways in.
func (p *Panel) doors() g.Node {
	door := func(icon, title, text string, enter func()) g.Node {
		return w.Button("door", enter, w.Icon(icon), h.Strong(g.Text(title)), w.Span("muted", text))
	}
	return h.Aside(h.Class("doors card"), h.Aria("label", "Welcome"),
		w.Div("dialog-head", h.H2(g.Text("See what each pass of a compiler does")), w.Tool("close", "Close", p.End)),
		door("open", "Open my compiler's output",
			"A log of --mlir-print-ir-after-all, an XLA dump, a .mlir file or a model. "+
				"You can drop it anywhere; it stays in this browser.",
			w.By(p.s.Pick, "file")),
		door("play", "Explore an example",
			"A short tour of the program behind this card, on its way through TensorFlow's TPU compiler.", p.advance),
		door("learn", "Learn",
			"A course that starts from plain arithmetic, in which you write passes of your own.", p.links.Learn))
}
