package display

import (
	"cmp"
	"slices"
)

// Hit is what lies under the pointer.
type Hit struct {
	// Box and Edge are indices, or -1. At most one is set.
	Box, Edge int
	// Op is the box's op, or 0.
	Op uint32
	// Toggle is set on the arrow that folds or opens the box.
	Toggle bool
}

// HitTest looks under a pixel for an op, then for an edge, and then for the innermost open box.
func (p *Picture) HitTest(v View, x, y float64) Hit {
	at := v.ToPicture(x, y)
	spot, hit := Rect{X: at.X, Y: at.Y}, Hit{Box: -1, Edge: -1}
	for i := range p.boxesIn(spot) {
		hit.Box = i
	}
	if hit.Box >= 0 {
		box := &p.Boxes[hit.Box]
		hit.Op = box.Op
		hit.Toggle = at.X < box.X+HeaderHeight && (box.Kind == Folded || box.Kind == Open && at.Y < box.Y+HeaderHeight)
		if hit.Toggle || box.Kind != Open && box.Kind != Block {
			return hit
		}
	}
	nearest := float32(4 / v.Zoom)
	for i := range p.edgesIn(spot.grown(nearest)) {
		if d := courseDistance(p.course(&p.Edges[i]), at); d < nearest {
			hit, nearest = Hit{Box: -1, Edge: i}, d
		}
	}
	return hit
}

func courseDistance(course []Point, at Point) float32 {
	const pieces = 8
	nearest := distance(course[0], at)
	for i, to := range course[1:] {
		last := course[i]
		for piece := 1; piece <= pieces; piece++ {
			next := onCurve(course[i], to, float32(piece)/pieces)
			dx, dy := next.X-last.X, next.Y-last.Y
			t := min(max(((at.X-last.X)*dx+(at.Y-last.Y)*dy)/(dx*dx+dy*dy+1e-6), 0), 1)
			nearest, last = min(nearest, distance(Point{last.X + t*dx, last.Y + t*dy}, at)), next
		}
	}
	return nearest
}

// onCurve returns a point of the cubic from a to b whose control points lie halfway down.
func onCurve(a, b Point, t float32) Point {
	return Point{a.X + (b.X-a.X)*t*t*(3-2*t), a.Y + (b.Y-a.Y)*(1.5*t*(1-t)+t*t*t)}
}

// FarEnd returns the box at the end of an edge that is further from the middle of the view.
func (p *Picture) FarEnd(v View, edge int) int {
	e, middle := &p.Edges[edge], v.visible().Center()
	if distance(p.Points[e.Start], middle) > distance(p.Points[e.End-1], middle) {
		return int(e.From)
	}
	return int(e.To)
}

// Direction is an arrow key.
type Direction uint8

// Up leads to a producer and Down to a user; Left and Right stay in the row.
const (
	Up Direction = iota
	Down
	Left
	Right
)

// Neighbor returns the box that an arrow key leads to from another, or -1. Where no edge leads on, Up leaves for the
// enclosing box and Down enters an open one.
func (p *Picture) Neighbor(box int, direction Direction) int {
	from := &p.Boxes[box]
	best, nearest := -1, float32(0)
	consider := func(i int, penalty float32) {
		if d := distance(p.Boxes[i].Center(), from.Center()) + penalty; i != box && (best < 0 || d < nearest) {
			best, nearest = i, d
		}
	}
	if direction == Left || direction == Right {
		for i := range p.boxesIn(Rect{0, from.Y, p.Width, from.H}) {
			if other := &p.Boxes[i]; other.Parent == from.Parent && other.X != from.X && (other.X < from.X) == (direction == Left) {
				consider(i, 0)
			}
		}
		return best
	}
	if from.Kind == Line {
		return p.nextLine(box, direction)
	}
	for i := range p.Edges {
		e, penalty := &p.Edges[i], float32(0)
		if e.Kind != Data {
			penalty = p.Width + p.Height
		}
		if direction == Up && int(e.To) == box {
			consider(int(e.From), penalty)
		} else if direction == Down && int(e.From) == box {
			consider(int(e.To), penalty)
		}
	}
	switch {
	case best >= 0:
		return best
	case direction == Up || from.Kind == Chip:
		return int(from.Parent)
	case from.Kind == Open && box+1 < len(p.Boxes) && int(p.Boxes[box+1].Parent) == box:
		return box + 1
	}
	return -1
}

// nextLine returns the line above or below, which may be in another block, or -1.
func (p *Picture) nextLine(box int, direction Direction) int {
	step := 1
	if direction == Up {
		step = -1
	}
	for box += step; box >= 0 && box < len(p.Boxes); box += step {
		if p.Boxes[box].Kind != Block {
			return box
		}
	}
	return -1
}

// Changes returns the marked boxes from top to bottom, one for each op.
func (p *Picture) Changes() []int {
	var marked []int
	for i := range p.Boxes {
		if box := &p.Boxes[i]; box.Mark != 0 && p.Find(box.Op) == i {
			marked = append(marked, i)
		}
	}
	slices.SortStableFunc(marked, func(a, b int) int {
		return cmp.Or(cmp.Compare(p.Boxes[a].Y, p.Boxes[b].Y), cmp.Compare(p.Boxes[a].X, p.Boxes[b].X))
	})
	return marked
}

// Breadcrumbs returns the boxes that hold a box, outermost first, and then the box itself.
func (p *Picture) Breadcrumbs(box int) []int {
	var path []int
	for ; box >= 0; box = int(p.Boxes[box].Parent) {
		if p.Boxes[box].Kind != Block {
			path = append(path, box)
		}
	}
	slices.Reverse(path)
	return path
}
