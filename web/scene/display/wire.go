package display

// Wire adds an edge that the user is dragging, from the pixel at x and y to a port in the picture.
func (l *List) Wire(view View, port Point, x, y float64) {
	from, to := Point{float32(x), float32(y)}, view.ToScreen(Rect{X: port.X, Y: port.Y})
	bend := max((to.Y-from.Y)/2, 30)
	l.add(selectionStyle, OpMove, from.X, from.Y, OpCurve, from.X, from.Y+bend, to.X, to.Y-bend, to.X, to.Y)
	l.flush(selectionStyle)
}
