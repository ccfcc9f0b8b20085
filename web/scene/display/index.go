package display

import (
	"iter"
	"slices"
	"sort"
)

// index finds what lies in a rectangle. Neighbours in a picture's arrays lie close together, so the bounds of each
// run of them make a good enough tree, and keep the order of painting.
type index struct {
	boxRuns, edgeRuns []Rect
	edgeBounds        []Rect
	boxOf             map[uint32]int32
	// boxOfValue is nil until an overlay needs it.
	boxOfValue map[uint32]int32
	// The page asks for the same selection and matches in frame after frame.
	selected               int32
	selectedEdges          []int
	matches, kin, analysed boxSet
	nearby                 nearby
}

const runLength = 64

func (p *Picture) indexed() *index {
	if p.index != nil {
		return p.index
	}
	x := &index{selected: -1, edgeBounds: make([]Rect, len(p.Edges)), boxOf: make(map[uint32]int32, len(p.Boxes))}
	for i := range p.Edges {
		course := p.course(&p.Edges[i])
		low, high := course[0], course[0]
		for _, point := range course[1:] {
			low, high = Point{min(low.X, point.X), min(low.Y, point.Y)}, Point{max(high.X, point.X), max(high.Y, point.Y)}
		}
		x.edgeBounds[i] = Rect{low.X, low.Y, high.X - low.X, high.Y - low.Y}
		x.edgeRuns = extendRuns(x.edgeRuns, i, x.edgeBounds[i])
	}
	for i := range p.Boxes {
		box := &p.Boxes[i]
		if x.boxRuns = extendRuns(x.boxRuns, i, box.Rect); box.Kind != Block && box.Kind != Argument {
			x.boxOf[box.Op] = int32(i)
		}
	}
	p.index = x
	return x
}

func extendRuns(runs []Rect, i int, r Rect) []Rect {
	if i%runLength == 0 {
		return append(runs, r)
	}
	runs[len(runs)-1] = runs[len(runs)-1].union(r)
	return runs
}

func (p *Picture) boxesIn(r Rect) iter.Seq[int] {
	return within(r, p.indexed().boxRuns, len(p.Boxes), func(i int) Rect { return p.Boxes[i].Rect })
}

func (p *Picture) edgesIn(r Rect) iter.Seq[int] {
	x := p.indexed()
	return within(r, x.edgeRuns, len(p.Edges), func(i int) Rect { return x.edgeBounds[i] })
}

func within(r Rect, runs []Rect, count int, bounds func(int) Rect) iter.Seq[int] {
	return func(yield func(int) bool) {
		for run, all := range runs {
			if !all.meets(r) {
				continue
			}
			for i := run * runLength; i < min((run+1)*runLength, count); i++ {
				if bounds(i).meets(r) && !yield(i) {
					return
				}
			}
		}
	}
}

// Find returns the index of the box that shows an op or stands for it, or -1.
func (p *Picture) Find(op uint32) int {
	if i, found := p.indexed().boxOf[op]; found {
		return int(i)
	}
	at := sort.Search(len(p.Aliases), func(i int) bool { return p.Aliases[i].Last >= op })
	if at < len(p.Aliases) && p.Aliases[at].First <= op {
		return int(p.Aliases[at].Box)
	}
	return -1
}

func (p *Picture) edgesAt(box int32) []int {
	x := p.indexed()
	if x.selected != box {
		x.selected, x.selectedEdges = box, nil
		for i := range p.Edges {
			if p.Edges[i].From == box || p.Edges[i].To == box {
				x.selectedEdges = append(x.selectedEdges, i)
			}
		}
	}
	return x.selectedEdges
}

// boxSet remembers the boxes of the ops that were last asked about.
type boxSet struct {
	ops   []uint32
	boxes []int
}

// boxesOf returns the boxes that stand for the ops, each once.
func (p *Picture) boxesOf(ops []uint32, last *boxSet) []int {
	if !slices.Equal(last.ops, ops) {
		last.ops, last.boxes = slices.Clone(ops), nil
		for _, op := range ops {
			if box := p.Find(op); box >= 0 {
				last.boxes = append(last.boxes, box)
			}
		}
		slices.Sort(last.boxes)
		last.boxes = slices.Compact(last.boxes)
	}
	return last.boxes
}
