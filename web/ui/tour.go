package ui

import (
	"slices"
	"strconv"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/passlens/passlens/web/protocol"
)

// tourStop is a card beside a panel, which the styles outline.
type tourStop struct{ panel, title, text string }

var tourStops = []tourStop{
	{"welcome", "Welcome to Passlens", "It shows what each pass of a compiler does to a program. This one trains a small network on two TPU cores."},
	{"passes", "Step through the passes", "Each row is a pass, with the ops that it added, removed, changed and moved. Click one, or press ] and [. Press I to see it one rewrite at a time."},
	{"graph", "See the change", "The graph marks what the step did. Drag to pan, and pinch or Ctrl+scroll to zoom; N goes to the next changed op. Text and Diff show the same step as MLIR."},
	{"inspector", "Inspect and edit an op", "Here are its attributes, old and new, and its whole history. Edit one, and the later passes run again. “Why not?” tells why a pass left it alone."},
	{"dock", "Run any step", "The simulator executes the IR on TPU cores. “Check all steps” finds the first pass that changes the numbers."},
	{"bar", "Bring your own", "Drop a .mlir file, a compiler's log or a dump folder anywhere; it never leaves this browser. Learn has eight short lessons."},
}

// offerTour shows the first stop, once in each browser.
func (a *App) offerTour() {
	ask(a, recall, "tour", func(seen string) {
		if seen == "" {
			a.tour = 1
			tell(a, keep, setting{"tour", "seen"})
		}
	})
}

func (a *App) startTour() {
	a.newcomer = false
	if a.lesson, a.tour = (lessonState{}), 1; a.origin != firstOrigin {
		a.visit(firstOrigin)
	}
}

// tourPanel names the panel that the tour is at, or none.
func (a *App) tourPanel() string {
	if a.tour == 0 {
		return ""
	}
	return tourStops[a.tour-1].panel
}

func (a *App) advanceTour() {
	a.tour = (a.tour + 1) % (len(tourStops) + 1)
	switch a.tourPanel() {
	case "passes":
		a.tab = graphTab
		a.showStep(max(0, slices.IndexFunc(a.timeline.Steps, func(step protocol.Step) bool { return step.Name == "tf-tpu-cluster-formation" })))
	case "inspector":
		ask(a, protocol.Stage, protocol.Scene{Step: strconv.Itoa(a.view.Step), Select: "op:tf.MatMul"}, a.goTo)
	case "dock":
		a.simulate()
	case "bar":
		a.openDock(changesTab)
	}
}

func (a *App) tourCard() g.Node {
	if a.tour == 1 && a.view != (protocol.Place{}) && a.newcomer {
		a.tour = 0 // the user has found their own way
	}
	if a.tour == 0 {
		return nil
	}
	stop, last := tourStops[a.tour-1], a.tour == len(tourStops)
	return h.Aside(h.Class("tour card"), h.Aria("label", "Tour"), h.Div(h.Aria("live", "polite"), h.H2(g.Text(stop.title)), h.P(g.Text(stop.text))),
		div("actions", a.button("button small primary", a.advanceTour, g.Text(choose(a.tour == 1, "Take a short tour", choose(last, "Done", "Next")))),
			g.If(!last, a.button("button small quiet", func() { a.tour = 0 }, g.Text(choose(a.tour == 1, "No, thanks", "End the tour")))),
			g.If(a.tour > 1, span("hint", strconv.Itoa(a.tour-1)+" of "+strconv.Itoa(len(tourStops)-1)))))
}
