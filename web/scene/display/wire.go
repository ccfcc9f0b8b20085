package display

import (
	"slices"
	"sort"
)

// Wire adds an edge that the user is dragging between a port in the picture and the pixel at x and y. It leaves the
// port, or arrives there.
func (l *List) Wire(view View, port Point, x, y float64, leaves bool) {
	from, to := Point{float32(x), float32(y)}, view.pixel(port)
	if leaves {
		from, to = to, from
	}
	bend := max((to.Y-from.Y)/2, 30)
	l.add(selectionStyle, OpMove, from.X, from.Y, OpCurve, from.X, from.Y+bend, to.X, to.Y-bend, to.X, to.Y)
	l.flush(selectionStyle)
	l.Outlet(view, port)
}

// Outlet returns the point from which a new edge leaves a box.
func (b *Box) Outlet() Point { return Point{b.X + b.W/2, b.Y + b.H} }

// Outlet adds the dot from which an edge can be dragged.
func (l *List) Outlet(view View, at Point) {
	const radius = 4.5
	middle := view.pixel(at)
	l.rect(outletStyle, Rect{X: middle.X, Y: middle.Y}.grown(radius), radius)
	l.flush(outletStyle)
}

// Band adds the box that the user is dragging around some ops.
func (l *List) Band(r Rect) {
	l.rect(windowStyle, r, 2)
	l.flush(windowStyle)
}

// Between returns the rectangle of two opposite corners.
func Between(a, b Point) Rect { return Rect{X: a.X, Y: a.Y}.union(Rect{X: b.X, Y: b.Y}) }

// Catches reports whether r touches another rectangle, or holds it whole if that is asked for.
func (r Rect) Catches(other Rect, whole bool) bool { return r.holds(other) || !whole && r.meets(other) }

// OperandOfChip returns the place of a chip among the edges and chips that arrive at its op, from 1.
func (p *Picture) OperandOfChip(index int) int {
	chip, place := &p.Boxes[index], 1
	for i := int(chip.Parent) + 1; i < index; i++ {
		place++
	}
	for _, edge := range p.edgesAt(chip.Parent) {
		if e := &p.Edges[edge]; e.To == chip.Parent && e.Kind == Data && p.Points[e.End-1].X < chip.X {
			place++
		}
	}
	return place
}

// Renumbered returns the same picture of ops that have other IDs now.
func (p *Picture) Renumbered(now func(op uint32) uint32) *Picture {
	copied := *p
	copied.Boxes, copied.Aliases, copied.index = slices.Clone(p.Boxes), nil, nil
	for i := range copied.Boxes {
		box := &copied.Boxes[i]
		box.Op, box.Callee = now(box.Op), now(box.Callee)
	}
	for _, alias := range p.Aliases {
		for op := alias.First; op <= alias.Last; op++ {
			if id := now(op); id != 0 {
				copied.Aliases = append(copied.Aliases, Alias{id, id, alias.Box})
			}
		}
	}
	sort.Slice(copied.Aliases, func(a, b int) bool { return copied.Aliases[a].First < copied.Aliases[b].First })
	delete(copied.indexed().boxOf, 0)
	return &copied
}
