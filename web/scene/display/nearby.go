package display

import "math"

// nearby is what is worth drawing in an area around the view. It lasts while the user pans inside that area, so that
// a frame costs what the canvas shows, and not what the picture holds.
type nearby struct {
	area Rect
	// grain is the side of a square that gets only one speck of dust in a far view, or 0.
	grain        float32
	boxes, edges []int32
}

// grainPixels is the most that a grain measures on the canvas.
const grainPixels = 4

func (p *Picture) nearby(area Rect, zoom float32) *nearby {
	var grain float32
	if zoom < shapeZoom {
		grain = float32(math.Exp2(math.Floor(2*math.Log2(float64(grainPixels/zoom))) / 2))
	}
	n := &p.indexed().nearby
	if n.grain == grain && n.area.holds(area) && n.area.W < 6*area.W {
		return n
	}
	*n = nearby{area.grown(min(area.W, area.H) / 2), grain, n.boxes[:0], n.edges[:0]}
	if grain > 0 {
		p.thinOut(n)
		return n
	}
	for i := range p.boxesIn(n.area) {
		n.boxes = append(n.boxes, int32(i))
	}
	// The edges of one value share a trunk, and thousands can pass side by side. One is drawn for all that look alike.
	seen := map[uint64]bool{}
	for i := range p.edgesIn(n.area) {
		e := &p.Edges[i]
		if shape := shapeIn(n.area, p.course(e), 1/zoom); shape != 0 {
			if shape += uint64(e.Kind); !seen[shape] || e.Labelled && p.Points[e.Start].in(n.area) {
				seen[shape], n.edges = true, append(n.edges, int32(i))
			}
		}
	}
	return n
}

// shapeIn hashes the pieces of a course that lie in an area, to the nearest pixel. It returns 0 if there are none: a
// long edge runs round most of what its bounds hold.
func shapeIn(area Rect, course []Point, pixel float32) (hash uint64) {
	for i, to := range course[1:] {
		from := course[i]
		if !area.meets(Rect{min(from.X, to.X), min(from.Y, to.Y), abs(from.X - to.X), abs(from.Y - to.Y)}) {
			continue
		}
		for _, end := range [...]Point{from, to} {
			if x := min(max(end.X, area.X), area.X+area.W); x != end.X {
				end = Point{x, heightAt(from, to, x)}
			}
			hash = (hash+1<<40+uint64((end.X-area.X)/pixel)<<20+uint64(min(max(end.Y-area.Y, 0), area.H)/pixel))*0x9e3779b97f4a7c15 | 1
			hash ^= hash >> 31
		}
	}
	return hash
}

// heightAt returns the Y at which the S from a to b passes an x between theirs.
func heightAt(a, b Point, x float32) float32 {
	share := min(max((x-a.X)/(b.X-a.X), 0), 1)
	return onCurve(a, b, float32(0.5-math.Sin(math.Asin(float64(1-2*share))/3))).Y
}

func (p *Picture) thinOut(n *nearby) {
	plain, marked, wired := newCoverage(n.area, n.grain), newCoverage(n.area, n.grain), newCoverage(n.area, n.grain)
	for i := range p.boxesIn(n.area) {
		switch box := &p.Boxes[i]; {
		case (box.Kind == Open || box.Kind == Block) && max(box.W, box.H) > 3*n.grain,
			box.Mark != 0 && marked.claim(box.Center()),
			box.Mark == 0 && box.Kind != Chip && plain.claim(box.Center()):
			n.boxes = append(n.boxes, int32(i))
		}
	}
	bounds := p.indexed().edgeBounds
	for i := range p.edgesIn(n.area) {
		e := &p.Edges[i]
		visible := e.Kind == Data && max(bounds[i].W, bounds[i].H) >= 2*n.grain
		if !visible || shapeIn(n.area, p.course(e), n.grain) == 0 {
			continue
		}
		if wired.claim(p.Points[(e.Start+e.End)/2]) {
			n.edges = append(n.edges, int32(i))
		}
	}
}

// coverage remembers which squares of an area have been drawn on.
type coverage struct {
	area          Rect
	side          float32
	columns, rows int
	taken         []uint64
}

func newCoverage(area Rect, side float32) *coverage {
	return &coverage{area: area, side: side, columns: int(area.W/side) + 1, rows: int(area.H/side) + 1}
}

// claim reports whether the square at a point was free. All that lies outside counts as the nearest square inside.
func (c *coverage) claim(at Point) bool {
	if c.taken == nil {
		c.taken = make([]uint64, c.columns*c.rows/64+1)
	}
	cell := min(max(int((at.Y-c.area.Y)/c.side), 0), c.rows-1)*c.columns + min(max(int((at.X-c.area.X)/c.side), 0), c.columns-1)
	free := c.taken[cell/64]&(1<<(cell%64)) == 0
	c.taken[cell/64] |= 1 << (cell % 64)
	return free
}
