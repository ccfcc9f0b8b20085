package graph

import (
	"testing"

	"github.com/passlens/passlens/web/scene/display"
)

func TestTheMinimapNeverCoversTheSelectedOp(t *testing.T) {
	for _, view := range []display.View{{Zoom: 1, Width: 820, Height: 560}, {Zoom: 1.5, Width: 660, Height: 330}} {
		home := minimapRoom(view, display.Rect{})
		for x := float32(-100); x < 900; x += 7 {
			for y := float32(-50); y < 600; y += 7 {
				op := display.Rect{X: x, Y: y, W: 160, H: 44}
				room := minimapRoom(view, op)
				if near(room, view.ToScreen(op)) {
					t.Fatalf("the minimap at %v covers the op at %v", room, op)
				}
				if room != home && !near(home, view.ToScreen(op)) {
					t.Fatalf("the minimap left its corner for the op at %v", op)
				}
			}
		}
	}
}
