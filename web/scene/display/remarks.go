package display

// drawRemarks puts a badge on the top left corner of some ops. It keeps its size, to be seen from afar.
func (f *frame) drawRemarks(area Rect, ops []uint32) {
	const radius = 7
	for _, op := range ops {
		box := f.Find(op)
		if box < 0 || !f.Boxes[box].meets(area) {
			continue
		}
		corner := f.onScreen(box)
		f.list.rect(remarkStyle, Rect{X: corner.X, Y: corner.Y}.grown(radius), radius)
		f.list.text(remarkTextStyle, "!", Point{corner.X, corner.Y}, radius*1.6, 2*radius)
	}
	f.list.flush(remarkStyle, remarkTextStyle)
}
