// Package chip animates the hardware of a run: a collective between the cores on their torus, and a matmul in the
// systolic array. It says what to draw, and wasm/chip draws it.
package chip

import "github.com/passlens/passlens/web/protocol/chipdata"

// View is one of the two animations.
type View string

// The views.
const (
	Cores View = "cores"
	Array View = "array"
)

// animation is a row of numbered steps, from 0 to last.
type animation interface {
	last() int64
	stepsPerSecond(step int64) float64
	status(step int64) string
	// draw shows a step, or the part of the way to the next.
	draw(frame *Frame, step int64, part float32)
}

// Player is the state of the chip view. Call Show first.
type Player struct {
	Playing bool
	// Speed multiplies the usual pace.
	Speed float64

	hardware chipdata.Hardware
	view     View
	step     int64
	part     float64
}

// Show starts over with another run or selection, in the view that suits the selected op.
func (p *Player) Show(hardware chipdata.Hardware) {
	p.hardware = hardware
	switch matmul, exchange := hardware.Matmul, hardware.Collective; {
	case matmul != nil && (matmul.Selected || p.view == "" && len(hardware.Cores) == 1):
		p.Switch(Array)
	case p.view == "" || exchange != nil && exchange.Selected:
		p.Switch(Cores)
	default:
		p.Switch(p.view)
	}
}

// Switch goes to the start of a view.
func (p *Player) Switch(view View) { p.view, p.step, p.part = view, 0, 0 }

// View returns the one that is shown.
func (p *Player) View() View { return p.view }

func (p *Player) animation() animation {
	if p.view == Array {
		return array{p.hardware.Matmul, int64(p.hardware.MXUSide)}
	}
	return torus{&p.hardware}
}

// Position returns the step in view and the last one: hops of the collective, or cycles of the array.
func (p *Player) Position() (step, last int64) { return p.step, p.animation().last() }

// JumpTo pauses at a step, or at the nearest that there is.
func (p *Player) JumpTo(step int64) {
	p.Playing, p.step, p.part = false, max(0, min(step, p.animation().last())), 0
}

// Advance lets time pass, and says whether the picture has changed. After the last step it starts again.
func (p *Player) Advance(seconds float64) bool {
	a := p.animation()
	if !p.Playing || a.last() == 0 {
		return false
	}
	p.part += seconds * p.Speed * a.stepsPerSecond(p.step)
	whole := int64(p.part)
	p.step, p.part = (p.step+whole)%(a.last()+1), p.part-float64(whole)
	return true
}

// Status says in words what the picture shows.
func (p *Player) Status() string { return p.animation().status(p.step) }

// Frame returns the picture for a canvas of so many CSS pixels.
func (p *Player) Frame(width, height float32) *Frame {
	frame := &Frame{width: width, height: height}
	p.animation().draw(frame, p.step, float32(p.part))
	return frame
}
