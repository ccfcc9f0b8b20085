package display

import "math"

// drawChip keeps a constant's value readable. From afar that takes more than the chip's own room, so the chips of an op
// grow upwards, and give way to each other.
func (f *frame) drawChip(i int) {
	box, r := &f.Boxes[i], f.onScreen(i)
	size := min(max(NoteSize*f.zoom, smallestText), largestNote)
	if NoteSize*f.zoom < smallestText {
		width, height := f.farChipWidth(box), smallestText+float32(1.5)
		left := r.Center().X - width/2
		if f.chipsOf == box.Parent {
			left = max(left, f.chipsEnd)
		} else {
			left -= f.chipsOverflow(i) / 2
		}
		r = Rect{left, r.Y + r.H - height, width, height}
		f.chipsOf, f.chipsEnd = box.Parent, left+width
	}
	f.list.rect(chipStyleOf(box), r, r.H/2)
	if box.Mark != 0 {
		f.list.rect(markStyles+box.Mark.first(), r, r.H/2)
	}
	if f.zoom >= noteZoom {
		f.drawBadges(box, Rect{r.X, r.Y - 3*f.zoom, r.W, r.H})
	}
	if box.Variant == Hole {
		f.list.text(titleStyle, f.Texts[box.Title], r.Center(), 1.25*size, r.W)
		return
	}
	f.list.text(centeredNoteStyle, f.Texts[box.Title], r.Center(), size, r.W)
}

func (f *frame) farChipWidth(chip *Box) float32 {
	return max(NoteWidth(f.Texts[chip.Title])*smallestText/NoteSize+3, chip.W*f.zoom)
}

// chipsOverflow returns how far the last chip of an op is pushed from its place, given the first.
func (f *frame) chipsOverflow(first int) (pushed float32) {
	end := float32(math.Inf(-1))
	for i := first; i < len(f.Boxes) && f.Boxes[i].Kind == Chip && f.Boxes[i].Parent == f.Boxes[first].Parent; i++ {
		width := f.farChipWidth(&f.Boxes[i])
		left := f.Boxes[i].Center().X*f.zoom - width/2
		pushed = max(end-left, 0)
		end = left + pushed + width
	}
	return pushed
}

// drawLine writes an op of a listed block. From afar it is a stroke of the text's length.
func (f *frame) drawLine(box *Box, r Rect) {
	z, text := f.zoom, f.Texts[box.Title]
	if box.Mark != 0 {
		f.list.rect(markStyles+box.Mark.first(), r, f.radius(box))
	} else if box.Color != 0 {
		f.list.rect(tintStyles+styleID(box.Color-1), Rect{r.X + z, r.Y + 2*z, 3 * z, r.H - 4*z}, z)
	}
	at := Point{r.X + 16*z, r.Center().Y}
	if z < titleZoom {
		f.list.rect(dustStyle, Rect{at.X, at.Y, LineWidth(text) * z, 0.6}, 0)
		return
	}
	if box.Mark != 0 {
		f.list.text(lineStyle, markSigns[box.Mark.first()], Point{r.X + 5*z, at.Y}, lineSize*z, 10*z)
	}
	f.list.text(lineStyle, text, at, min(lineSize*z, largestTitle), r.W-16*z)
}
