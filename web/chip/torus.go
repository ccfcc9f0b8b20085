package chip

import (
	"fmt"
	"math"
	"slices"

	"github.com/passlens/passlens/web/protocol/chipdata"
)

// torus shows a collective as a ring through each group, in the group's order. The tensor is cut into one share for
// each of the group's cores.
type torus struct{ *chipdata.Hardware }

func (t torus) groups() [][]int {
	if t.Collective == nil {
		return nil
	}
	return t.Collective.Groups
}

func (t torus) course() course { return courses[t.Collective.Kind] }

func (t torus) last() (hops int64) {
	for _, group := range t.groups() {
		hops = max(hops, int64(t.course().hops(len(group))))
	}
	return hops
}

func (torus) stepsPerSecond(int64) float64 { return 0.7 }

func (t torus) status(step int64) string {
	last := t.last()
	switch {
	case len(t.Cores) == 0:
		return "This run used no TPU core."
	case last == 0:
		return "This run has no collective."
	}
	c := t.course()
	doing := c.done
	if step < last {
		doing = c.doing[step*int64(len(c.doing))/last]
	}
	return fmt.Sprintf("Hop %d of %d: %s", step, last, doing)
}

// board places the chips of a mesh. The layers of a three-dimensional one lie side by side.
type board struct {
	mesh [4]int
	// left and top are those of the first chip, and a core is width by height.
	left, top, width, height, gap float32
}

type point struct{ x, y float32 }

func newBoard(mesh [4]int, f *Frame) board {
	const width, height, gap, top = 104, 62, 40, lineHeight + 8
	across := float32(mesh[2]*(mesh[0]+1)-1) * (width*float32(mesh[3]) + gap)
	down := float32(mesh[1]) * (height + gap)
	scale := max(min((f.width-16)/across, (f.height-top)/down, 1.3), 0.01)
	return board{
		mesh:   mesh,
		left:   (f.width - (across-gap)*scale) / 2,
		top:    (top + f.height - (down-gap)*scale) / 2,
		width:  width * scale,
		height: height * scale,
		gap:    gap * scale,
	}
}

func (b board) chipWidth() float32 { return b.width * float32(b.mesh[3]) }

// corner returns the top left of a core.
func (b board) corner(at [4]int) point {
	column, row, core := float32(at[2]*(b.mesh[0]+1)+at[0]), float32(at[1]), float32(at[3])
	return point{b.left + column*(b.chipWidth()+b.gap) + core*b.width, b.top + row*(b.height+b.gap)}
}

// maxChips is the largest mesh whose idle chips are drawn.
const maxChips = 4096

func (b board) drawChips(f *Frame, cores []chipdata.Core) {
	count := float64(b.mesh[0]) * float64(b.mesh[1]) * float64(b.mesh[2])
	for i := 0; i < int(count) && count <= maxChips; i++ {
		place := [3]int{i % b.mesh[0], i / b.mesh[0] % b.mesh[1], i / b.mesh[0] / b.mesh[1]}
		at := b.corner([4]int{place[0], place[1], place[2]})
		if b.width >= 36 && !slices.ContainsFunc(cores, func(c chipdata.Core) bool { return [3]int(c.At[:3]) == place }) {
			f.label(at.x+b.chipWidth()/2, at.y+(b.height-lineHeight)/2, "idle")
		}
		// Each chip has half of each link. Those at the border lead round to the other side.
		if b.mesh[0] > 1 {
			f.box(at.x-b.gap/2, at.y+b.height/2-1, b.chipWidth()+b.gap, 2, Outline)
		}
		if b.mesh[1] > 1 {
			f.box(at.x+b.chipWidth()/2-1, at.y-b.gap/2, 2, b.height+b.gap, Outline)
		}
		f.box(at.x, at.y, b.chipWidth(), b.height, Paper)
		f.outline(at.x, at.y, b.chipWidth(), b.height, Outline)
	}
}

func (t torus) draw(f *Frame, step int64, part float32) {
	if len(t.Cores) == 0 {
		return
	}
	x, y, z, coresPerChip := t.Mesh[0], t.Mesh[1], t.Mesh[2], t.Mesh[3]
	title := fmt.Sprintf("%d of the %d cores of a %d×%d×%d torus", len(t.Cores), x*y*z*coresPerChip, x, y, z)
	if t.Collective != nil {
		title = t.Collective.Name + " on " + title
		meanings := []meaning{{Input, t.course().partial}, {Sum, t.course().whole}, {Product, "on its way"}}
		f.legend(slices.DeleteFunc(meanings, func(m meaning) bool { return m.text == "" })...)
	}
	f.label(f.width/2, 2, title)
	b := newBoard(t.Mesh, f)
	b.drawChips(f, t.Cores)
	for _, core := range t.Cores {
		at, inset := b.corner(core.At), b.height/20
		f.box(at.x+inset, at.y+inset, b.width-2*inset, b.height-2*inset, Empty)
		if b.width >= 90 {
			f.label(at.x+b.width/2, at.y+inset, fmt.Sprint("core ", core.ID))
			f.label(at.x+b.width/2, at.y+inset+lineHeight-3, t.role(core))
		} else if noun, number := t.party(core); b.width >= 64 {
			f.label(at.x+b.width/2, at.y+inset, fmt.Sprint(noun, " ", number))
		} else if b.width >= 36 {
			f.label(at.x+b.width/2, at.y, fmt.Sprint(noun[:1], number))
		}
	}
	if t.Collective != nil && t.Collective.Kind == permute {
		t.drawPermute(f, b, step, part)
	} else {
		t.drawRings(f, b, step, part)
	}
}

func (t torus) drawRings(f *Frame, b board, step int64, part float32) {
	for _, group := range t.groups() {
		for seat, core := range group {
			parts := func(share int) int { return t.course().parts(len(group), seat, share, step) }
			b.drawShares(f, t.Cores[core].At, len(group), parts)
		}
	}
	for _, group := range t.groups() {
		for seat, core := range group {
			target := t.course().target(len(group), seat, step)
			if part > 0 && target >= 0 && step < int64(t.course().hops(len(group))) {
				b.drawPacket(f, t.Cores[core].At, t.Cores[group[target]].At, part)
			}
		}
	}
}

func (t torus) drawPermute(f *Frame, b board, step int64, part float32) {
	for _, pair := range t.Collective.Pairs {
		b.drawShares(f, t.Cores[pair[1]].At, 1, func(int) int { return int(step) })
	}
	for _, pair := range t.Collective.Pairs {
		if part > 0 && step == 0 {
			b.drawPacket(f, t.Cores[pair[0]].At, t.Cores[pair[1]].At, part)
		}
	}
}

// party tells a core from the others in short: by its replica, or as a partition if there is only one.
func (t torus) party(core chipdata.Core) (noun string, number int) {
	if len(t.Cores) > 1 && !slices.ContainsFunc(t.Cores, func(c chipdata.Core) bool { return c.Replica > 0 }) {
		return "partition", core.Logical
	}
	return "replica", core.Replica
}

func (t torus) role(core chipdata.Core) string {
	noun, number := t.party(core)
	if noun == "replica" && slices.ContainsFunc(t.Cores, func(c chipdata.Core) bool { return c.Logical > 0 }) {
		return fmt.Sprintf("replica %d, part %d", core.Replica, core.Logical)
	}
	return fmt.Sprint(noun, " ", number)
}

// drawShares gives each of n shares a bar that fills as it gets its n parts. A large ring shows a sample of them.
func (b board) drawShares(f *Frame, core [4]int, n int, partsOf func(share int) int) {
	at, bars := b.corner(core), max(1, min(n, int(b.width/5)))
	width, height, bottom := 0.8*b.width/float32(bars), 0.3*b.height, at.y+0.88*b.height
	for bar := range bars {
		x, parts, ink := at.x+0.1*b.width+float32(bar)*width, partsOf(bar*n/bars), Input
		if parts == n {
			ink = Sum
		}
		filled := height * float32(parts) / float32(n)
		f.box(x, bottom-height, 0.9*width, height, Paper)
		if parts > 0 {
			f.box(x, bottom-filled, 0.9*width, filled, ink)
		}
	}
}

// drawPacket moves a share along x and then along y, each the shorter way round the torus.
func (b board) drawPacket(f *Frame, from, to [4]int, part float32) {
	start, end := b.corner(from), b.corner(to)
	size := point{float32(b.mesh[0]) * (b.chipWidth() + b.gap), float32(b.mesh[1]) * (b.height + b.gap)}
	way := point{end.x - start.x, shorter(end.y-start.y, size.y)}
	if from[2] == to[2] && from[0] != to[0] {
		way.x = shorter(way.x, size.x)
	}
	gone := float64(part) * (math.Abs(float64(way.x)) + math.Abs(float64(way.y)))
	along := func(way float32) float32 {
		taken := min(gone, math.Abs(float64(way)))
		gone -= taken
		return float32(math.Copysign(taken, float64(way)))
	}
	at := point{start.x + b.width/2 + along(way.x), start.y + b.height/2 + along(way.y)}
	if layer := b.corner([4]int{2: from[2]}); from[2] == to[2] {
		at.x = wrap(at.x, layer.x-b.gap/2, size.x)
	}
	side := max(b.height/6, 3)
	f.box(at.x-side/2, wrap(at.y, b.top-b.gap/2, size.y)-side/2, side, side, Product)
}

func shorter(way, round float32) float32 {
	if float32(math.Abs(float64(way))) > round/2+0.5 {
		return way - float32(math.Copysign(float64(round), float64(way)))
	}
	return way
}

func wrap(at, start, round float32) float32 {
	return start + float32(math.Mod(float64(at-start+round), float64(round)))
}
