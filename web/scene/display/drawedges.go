package display

import "strings"

var edgeStyles = [...]styleID{
	Data: dataEdgeStyle, Control: controlEdgeStyle, Branch: branchEdgeStyle, Back: backEdgeStyle, Ghost: ghostEdgeStyle,
	Read: readEdgeStyle, Write: writeEdgeStyle,
}

func (k EdgeKind) isBranch() bool { return k == Branch || k == Back }

func (k EdgeKind) isOfMemory() bool { return k == Read || k == Write }

// farEdgeLimit is the most edges that a far view draws; they only hint at the graph's shape there.
const farEdgeLimit = 1500

// crowd is the number of edges from which those that only pass by are faint, so that the others stand out.
const crowd = 150

func (f *frame) drawEdges(area Rect) {
	bounds, stride := f.indexed().edgeBounds, len(f.near.edges)/farEdgeLimit+1
	for nth, i := range f.near.edges {
		e := &f.Edges[i]
		if !bounds[i].meets(area) {
			continue
		}
		if f.zoom < shapeZoom {
			if nth%stride == 0 {
				f.drawCourse(faintEdgeStyle, e)
			}
			continue
		}
		style := edgeStyles[e.Kind]
		passesBy := len(f.near.edges) > crowd && !f.Points[e.Start].in(area) && !f.Points[e.End-1].in(area)
		if (f.zoom < titleZoom || passesBy) && !e.Kind.isBranch() || f.zoom < readableZoom && e.Kind == Data {
			style = faintEdgeStyle
		}
		f.drawCourse(style, e)
		if tip := f.point(e, e.End-1); f.zoom >= titleZoom && e.Kind != Ghost && f.Points[e.End-1].in(area) {
			size := min(3.2*f.zoom, 6)
			if e.Kind.isBranch() {
				size *= 1.7
			}
			f.list.triangle(portStyle, Point{tip.X - size, tip.Y - 1.8*size}, Point{tip.X + size, tip.Y - 1.8*size}, tip)
		}
	}
	f.list.flush(faintEdgeStyle, ghostEdgeStyle, controlEdgeStyle, dataEdgeStyle)
	f.list.flush(readEdgeStyle, writeEdgeStyle, branchEdgeStyle, backEdgeStyle, portStyle)
}

func (p Point) in(r Rect) bool { return r.meets(Rect{X: p.X, Y: p.Y}) }

// point returns the pixel of one of an edge's points. In an animation it moves with the nearer end's box.
func (f *frame) point(e *Edge, i uint32) Point {
	at := f.view.pixel(f.Points[i])
	if f.shift == nil {
		return at
	}
	shift := f.shift(int(e.To))
	if 2*i < e.Start+e.End {
		shift = f.shift(int(e.From))
		shift.Y += shift.H
	}
	return Point{at.X + shift.X, at.Y + shift.Y}
}

// drawCourse leaves out the pieces that are off the canvas, and cuts straight ones at its border.
func (f *frame) drawCourse(style styleID, e *Edge) {
	const margin = 8
	width, height := float32(f.view.Width)+margin, float32(f.view.Height)+margin
	to, joined := f.point(e, e.Start), false
	for i := e.Start + 1; i < e.End; i++ {
		from := to
		to = f.point(e, i)
		if max(from.X, to.X) < -margin || min(from.X, to.X) > width || max(from.Y, to.Y) < -margin || min(from.Y, to.Y) > height {
			joined = false
			continue
		}
		if from.X == to.X {
			// Each piece of a trunk starts anew, so that the dashes of those that overlap coincide.
			f.list.add(style, OpMove, from.X, min(max(from.Y, -margin), height), OpLine, to.X, min(max(to.Y, -margin), height))
			joined = false
			continue
		}
		if min(from.X, to.X) < -width && max(from.X, to.X) > 2*width {
			// So far from its ends a curve is straight, and the painter need not work out all its dashes.
			f.list.add(style, OpMove, -margin, heightAt(from, to, -margin), OpLine, width, heightAt(from, to, width))
			joined = false
			continue
		}
		if !joined {
			f.list.add(style, OpMove, from.X, from.Y)
		}
		middle := (from.Y + to.Y) / 2
		f.list.add(style, OpCurve, from.X, middle, to.X, middle, to.X, to.Y)
		joined = true
	}
}

// drawLabels writes a value's type, or when a branch is taken, under the port that the edge leaves from. What is done to
// memory stands beside the op that does it.
func (f *frame) drawLabels(area Rect) {
	if f.zoom < titleZoom {
		return
	}
	scale := min(max(f.zoom*0.92, 0.8), 1.3)
	labelled := map[int32]bool{}
	for _, i := range f.near.edges {
		e := &f.Edges[i]
		if !e.Labelled || f.zoom < noteZoom && !e.Kind.isBranch() {
			continue
		}
		label, below, _ := strings.Cut(f.Texts[e.Label], "\n")
		most := float32(e.LabelRoom) * max(f.zoom, noteZoom)
		room := min(NoteWidth(label)*scale, most)
		style, at := centeredNoteStyle, f.point(e, e.Start)
		at.Y += 3*f.zoom + 6*scale
		if f.Boxes[e.From].Variant == Part {
			at.Y += pileDepth * f.zoom
		}
		left := at.X - room/2
		if e.Kind.isOfMemory() {
			style, at = readLabelStyle+styleID(e.Kind-Read), f.point(e, e.End-1)
			at.X, at.Y = at.X+6*scale, at.Y-7*scale
			left = at.X
		}
		isNear := f.Points[e.Start].in(area.grown(60)) || f.Points[e.End-1].in(area.grown(60))
		if !isNear || e.Kind.isOfMemory() && labelled[e.To] {
			continue
		}
		labelled[e.To] = labelled[e.To] || e.Kind.isOfMemory()
		f.list.rect(tagStyle, Rect{left - 2, at.Y - 5.5*scale, room + 4, 11 * scale}, 3)
		f.list.text(style, label, at, NoteSize*scale, room)
		if below != "" {
			room, at.Y = min(NoteWidth(below)*scale, most), at.Y+11*scale
			f.list.rect(tagStyle, Rect{at.X - room/2 - 2, at.Y - 5.5*scale, room + 4, 11 * scale}, 3)
			f.list.text(style, below, at, NoteSize*scale, room)
		}
	}
	f.list.flush(tagStyle, centeredNoteStyle, readLabelStyle, writeLabelStyle)
}
