package e2e

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

// layersOf returns a row of layers of 20 ops, in each of which canonicalize removes a pair of tf.Neg.
func layersOf(count int) string {
	layer := strings.Fields("Tanh Exp Sin Cos Floor Neg Neg Erf Relu Sigmoid Tan Ceil Rint Log Sqrt Rsqrt Elu Selu Sinh Cosh")
	return rowOf(count*len(layer), func(i int) string { return "tf." + layer[i%len(layer)] })
}

func (p *page) openCaption(text string) {
	p.Helper()
	at := p.caption(text)
	p.do(chromedp.MouseClickXY(at.X, at.Y, chromedp.ClickCount(2)))
	p.settle()
}

func (p *page) searchFor(query string) {
	p.Helper()
	p.press("/")
	p.write(query)
	p.expect(".results", query)
	p.press(kb.Enter)
	p.press(kb.Escape)
}

func TestALargeProgramOpensOnAnOverviewThatLeadsToItsOps(t *testing.T) {
	p := openProgram(t, layersOf(200), "canonicalize")
	for first := 1; first < 200; first += 20 {
		if c := p.caption(fmt.Sprintf("Repeats %d–%d", first, first+19)); c.Size < 8 {
			t.Errorf("%q has letters of %.1f pixels", c.Text, c.Size)
		}
	}
	p.openCaption("Repeats 41–60")
	p.caption("Repeats 43–44")
	p.click("#status button", "Back to the overview")
	p.expectNoCaption("Repeats 43–44")
	p.caption("Repeats 181–200")

	p.press("]")
	p.press("n")
	p.expect("#inspector", "tf.Neg", "removed")
	p.expect(".crumbs", "Repeat 1")

	p.click("button", "View")
	p.click(".menu button", "Large graphs as an overview")
	p.until("the parts to go", func() bool { return !strings.Contains(p.text(".crumbs"), "Repeat") })
}

func TestInAnOverviewTheNeighboursOfTheSelectionStayNearIt(t *testing.T) {
	p := openProgram(t, layersOf(200), "canonicalize")
	p.searchFor("%v2449")
	p.expect("#inspector", "tf.Relu")
	selected := p.caption("tf.Relu")
	p.press("]")
	if now := p.caption("tf.Relu"); !near(now.point, selected.point) {
		t.Errorf("the selection went from %v to %v", selected.point, now.point)
	}
	for _, name := range []string{"tf.Erf", "tf.Sigmoid"} {
		if at := p.caption(name); math.Hypot(at.X-selected.X, at.Y-selected.Y) > 150 {
			t.Errorf("%s is at %v, far from %v", name, at.point, selected.point)
		}
	}
}

func TestTheTextOfALargeProgramComesInPartsThatFollowTheSelection(t *testing.T) {
	p := openProgram(t, layersOf(3000), "canonicalize")
	p.click("[role=tab]", "Text")
	p.expect("#status", "Part 1 of 21")
	p.click("#status button", "Later")
	p.expect(".cm-content", "%v3000 = ")
	p.searchFor("%v45009")
	p.expect(".cm-activeLine", `%v45009 = "tf.Relu"`)
	p.press("]")
	p.expect("#status", "Part 14 of 19")
	p.expect(".cm-activeLine", `%v45009 = "tf.Relu"(%v45008)`)
	p.click("[role=tab]", "Diff")
	p.expect(".cm-line.removed", `%v45007 = "tf.Neg"`)

	p.press(kb.Home)
	p.click("[role=tab]", "Text")
	p.click("#status button", "Show all")
	p.until("an editable text", func() bool { return p.count("#editor[data-editable=true]") == 1 })
}
