package display

import "slices"

// Draws reports whether an op has a box of its own.
func (p *Picture) Draws(op uint32) bool {
	i := p.Find(op)
	return i >= 0 && p.Boxes[i].Op == op && !p.Boxes[i].IsScope()
}

// NeighboursOf returns the ops in view that the data edges of an op lead to or come from.
func (p *Picture) NeighboursOf(op uint32) (ops []uint32) {
	box := int32(p.Find(op))
	for _, i := range p.edgesAt(box) {
		edge := &p.Edges[i]
		other := &p.Boxes[edge.From+edge.To-box]
		if edge.Kind == Data && other.Kind == Plain && !slices.Contains(ops, other.Op) {
			ops = append(ops, other.Op)
		}
	}
	return ops
}

// MiddleOp returns the plain op that is nearest to the middle of the canvas, or 0 if that shows none.
func (p *Picture) MiddleOp(v View) uint32 {
	i := p.nearestToMiddle(v, func(box *Box) bool { return box.Kind == Plain && box.Mark&Removed == 0 })
	if i < 0 {
		return 0
	}
	return p.Boxes[i].Op
}

// Enter returns the view for a box that has just been opened or folded: all of the picture or of the box if that is
// readable, and else the box's first ops.
func (p *Picture) Enter(v View, box int) View {
	r := p.Boxes[box].Rect
	if whole := v.Fit(p.Bounds()); whole.Zoom >= noteZoom {
		return whole
	}
	if v.Shows(r) && v.Zoom >= readableZoom {
		return v
	}
	if fitted := v.Fit(r); fitted.Zoom >= readableZoom {
		return fitted
	}
	v.Zoom = max(v.Zoom, 0.8)
	v = v.CenterOn(r.Center())
	v.Y = float64(r.Y) - viewMargin/v.Zoom
	if float64(r.W)*v.Zoom > v.Width {
		v.X = float64(p.busiestColumn(v.visible(), r))
	}
	return v
}

// Approach brings a box into view. An overview is seen from afar, and so the view also comes close enough to read an op.
func (p *Picture) Approach(v View, box int) View {
	r := p.Boxes[box].Rect
	if p.IsOverview && p.Boxes[box].Kind != Open && v.Zoom < noteZoom {
		v.Zoom = closeZoom
		v = v.CenterOn(r.Center())
	}
	return v.Reveal(r)
}
