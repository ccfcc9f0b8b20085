package display

import "slices"

// Overlay is an analysis, drawn over a picture. It must not change once it has been drawn.
type Overlay struct {
	// Ops and Blocks are tinted. Values are too: their edges, and the boxes of arguments.
	Ops, Blocks, Values []uint32
	// FadesOthers veils the ops that are not among those, and Faded veils some ops.
	FadesOthers bool
	Faded       []uint32
	// Branches stand out, and those of a Path do so as faults. Arrows lead from block to block where no branch does.
	Branches, Path, Arrows []Link
	Tags                   []Tag

	sets *overlaySets
}

// Link joins two blocks.
type Link struct{ From, To uint32 }

// Tag is a short text on an op, or else on a block or an argument.
type Tag struct {
	Op, Value uint32
	Text      string
	Tone      Tone
	// OnListing is for a block only if that lists its ops, and so has no boxes for its arguments.
	OnListing bool
}

// Tone is the colour of a tag.
type Tone uint8

// The tones.
const (
	PlainTone Tone = iota
	QuietTone
	StrongTone
	FaultTone
	toneCount
)

type overlaySets struct {
	ops, values, faded map[uint32]bool
	branches           map[Link]styleID
}

func setOf(lists ...[]uint32) map[uint32]bool {
	set := map[uint32]bool{}
	for _, id := range slices.Concat(lists...) {
		set[id] = true
	}
	return set
}

func (o *Overlay) indexed() *overlaySets {
	if o.sets == nil {
		// Blocks and values are numbered together.
		o.sets = &overlaySets{setOf(o.Ops), setOf(o.Blocks, o.Values), setOf(o.Faded), map[Link]styleID{}}
		for _, link := range o.Branches {
			o.sets.branches[link] = analysisBranchStyle
		}
		for _, link := range o.Path {
			o.sets.branches[link] = faultStyle
		}
	}
	return o.sets
}

// holds reports whether the overlay tints a box.
func (s *overlaySets) holds(box *Box) bool {
	if box.Kind == Block || box.Kind == Argument {
		return s.values[box.Value] && box.Variant != LoopFrame
	}
	return s.ops[box.Op]
}

// findValue returns the index of the box of a block or an argument, or -1.
func (p *Picture) findValue(id uint32) int {
	x := p.indexed()
	if x.boxOfValue == nil {
		x.boxOfValue = map[uint32]int32{}
		for i := range p.Boxes {
			if box := &p.Boxes[i]; box.Kind == Argument || box.Kind == Block && box.Variant != LoopFrame {
				x.boxOfValue[box.Value] = int32(i)
			}
		}
	}
	if i, found := x.boxOfValue[id]; found {
		return int(i)
	}
	return -1
}

// drawOverlayEdges goes under the boxes.
func (f *frame) drawOverlayEdges(area Rect, o *Overlay) {
	sets, bounds := o.indexed(), f.indexed().edgeBounds
	for _, i := range f.near.edges {
		e := &f.Edges[i]
		switch {
		case !bounds[i].meets(area):
		case e.Kind.isBranch():
			if style, standsOut := sets.branches[Link{f.blockAround(e.From), f.Boxes[e.To].Value}]; standsOut {
				f.drawCourse(style, e)
			}
		case e.Kind == Data && sets.values[e.Value] && (!o.FadesOthers || sets.holds(&f.Boxes[e.To])):
			f.drawCourse(analysisEdgeStyle, e)
		}
	}
	f.list.flush(analysisEdgeStyle, analysisBranchStyle, faultStyle)
}

func (p *Picture) blockAround(box int32) uint32 {
	for box >= 0 && p.Boxes[box].Kind != Block {
		box = p.Boxes[box].Parent
	}
	if box < 0 {
		return 0
	}
	return p.Boxes[box].Value
}

// drawOverlay goes over the boxes and their texts.
func (f *frame) drawOverlay(area Rect, o *Overlay) {
	sets := o.indexed()
	// A folded op stands for those inside it.
	tinted := f.boxesOf(o.Ops, &f.indexed().analysed)
	f.tint(analysisStyle, tinted, area)
	for i, box := range f.boxes(area) {
		_, isTinted := slices.BinarySearch(tinted, i)
		isLeaf := box.Kind != Open && box.Kind != Block
		switch {
		case isTinted:
		case sets.holds(box):
			f.outline(analysisStyle, i, 2)
		case isLeaf && f.zoom >= shapeZoom && (o.FadesOthers || sets.faded[box.Op] && box.Kind != Argument):
			f.outline(veilStyle, i, 1)
		}
	}
	f.list.flush(veilStyle, analysisStyle)
	for _, arrow := range o.Arrows {
		f.drawArrow(f.findValue(arrow.From), f.findValue(arrow.To))
	}
	f.list.flush(analysisBranchStyle, toneStyles)
	for _, tag := range o.Tags {
		f.drawTag(area, tag)
	}
	f.list.flushRange(toneStyles, styleID(toneCount))
	f.list.flush(toneTextStyle)
}

// drawArrow swings out to the left, where no branch runs.
func (f *frame) drawArrow(from, to int) {
	if from < 0 || to < 0 {
		return
	}
	side := func(box int) Point {
		r := f.onScreen(box)
		return Point{r.X, r.Y + HeaderHeight/2*f.zoom}
	}
	start, tip, size := side(from), side(to), min(max(5*f.zoom, 3), 7)
	swing := min(start.X, tip.X) - 40*f.zoom - max(tip.Y-start.Y, start.Y-tip.Y)/6
	f.list.add(analysisBranchStyle, OpMove, start.X, start.Y, OpCurve, swing, start.Y, swing, tip.Y, tip.X-size, tip.Y)
	f.list.triangle(toneStyles, Point{tip.X - 2*size, tip.Y - size}, tip, Point{tip.X - 2*size, tip.Y + size})
}

func (f *frame) drawTag(area Rect, tag Tag) {
	i := f.findValue(tag.Value)
	if tag.Op != 0 {
		i = f.Find(tag.Op)
	}
	if i < 0 || f.zoom < titleZoom || !f.Boxes[i].meets(area) || tag.Op != 0 && f.Boxes[i].Op != tag.Op {
		return
	}
	if tag.OnListing && f.Boxes[i].Variant != Listing {
		return
	}
	r, scale := f.onScreen(i), min(max(f.zoom, 0.95), 1.3)
	width, height := NoteWidth(tag.Text)*scale+10, 15*scale
	// It keeps clear of the middle of its box's edge, where the wires arrive and leave.
	pill := Rect{max(r.X+r.W-width+6, r.X+r.W/2+6), r.Y - 0.6*height, width, height}
	switch f.Boxes[i].Kind {
	case Line:
		pill.X, pill.Y = r.X+r.W+4, r.Center().Y-height/2
	case Argument:
		pill.X, pill.Y = r.Center().X-width/2, r.Y-0.85*height
	case Plain, Folded:
		pill.X, pill.Y = max(pill.X, r.Center().X+22*f.zoom), r.Y+r.H-0.5*height // chips sit on top
	}
	f.list.rect(toneStyles+styleID(tag.Tone), pill, height/2)
	f.list.text(toneTextStyle, tag.Text, pill.Center(), NoteSize*scale, width)
}
