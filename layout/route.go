package layout

import (
	"math"
	"slices"
)

// A gap grows with its widest link, so that links don't lie flat.
const minGap, maxGap, gapPerWidth = 34, 72, 1.0 / 32

// A node stands on the bottom of its row if it is at most this much shorter, and otherwise hangs from the top.
const alignLimit = 36

// route gives the rows their heights and the edges their courses, and leaves out what breakCycles added.
func (d *diagram) route(x []float64, nodes, edges int, detours []detour) *Result {
	left, right := math.Inf(1), math.Inf(-1)
	for b, bar := range d.bars {
		left, right = min(left, x[b]-bar.width/2), max(right, x[b]+bar.width/2)
	}
	for b, bar := range d.bars {
		x[b] = math.Round(x[b]-bar.width/2-left) + bar.width/2
	}
	tops, bottoms := d.rowBounds(x)
	top := func(node int) float64 {
		row, height := d.bars[node].top, d.Nodes[node].Height
		if bottoms[row]-tops[row]-height <= alignLimit && height > 0 {
			return bottoms[row] - height
		}
		return tops[row]
	}
	result := &Result{
		Width:   math.Ceil(right - left),
		Height:  bottoms[d.rows-1],
		Places:  make([]Place, nodes),
		Courses: make([][]Point, len(d.Edges)),
	}
	for i := range result.Places {
		result.Places[i] = Place{Point{x[i] - d.bars[i].width/2, top(i)}, int(d.bars[i].top)}
	}
	points := make([]Point, 0, 3*len(d.Edges))
	for i, e := range d.Edges {
		start, from, to := len(points), d.bars[e.From].top, d.bars[e.To].top
		add := func(p Point) {
			if len(points) == start || points[len(points)-1] != p {
				points = append(points, p)
			}
		}
		add(Point{x[e.From] + e.FromPort, top(e.From) + d.Nodes[e.From].Height})
		add(Point{x[e.From] + e.FromPort, bottoms[from]})
		if trunk := d.trunkOf[i]; trunk >= 0 {
			add(Point{x[trunk], tops[from+1]})
			add(Point{x[trunk], bottoms[to-1]})
		}
		add(Point{x[e.To] + e.ToPort, tops[to]})
		add(Point{x[e.To] + e.ToPort, top(e.To)})
		result.Courses[i] = points[start:len(points):len(points)]
	}
	for _, detour := range detours {
		climb := result.Courses[detour.climb]
		slices.Reverse(climb)
		course := slices.Concat(result.Courses[detour.edge], climb, result.Courses[detour.enter])
		result.Courses[detour.edge] = squareTurns(withoutSpurs(course))
	}
	result.Courses = result.Courses[:edges]
	return result
}

// withoutSpurs drops what a course runs along and then straight back, which would look like a line from nowhere.
func withoutSpurs(course []Point) (kept []Point) {
	for _, p := range course {
		for len(kept) >= 2 {
			from, tip := kept[len(kept)-2], kept[len(kept)-1]
			isSpur := from == p || from.X == tip.X && tip.X == p.X && reverses(from, tip, p)
			if !isSpur {
				break
			}
			kept = kept[:len(kept)-1]
		}
		if len(kept) == 0 || kept[len(kept)-1] != p {
			kept = append(kept, p)
		}
	}
	return kept
}

func reverses(from, tip, to Point) bool { return (tip.Y-from.Y)*(to.Y-tip.Y) < 0 }

// squareTurns lets a course turn back by a level piece in the gap between two rows, and not in a cusp.
func squareTurns(course []Point) []Point {
	turned := []Point{course[0]}
	for i := 1; i < len(course); i++ {
		from, tip := course[i-1], course[i]
		if i == len(course)-1 || !reverses(from, tip, course[i+1]) {
			turned = append(turned, tip)
			continue
		}
		level := tip.Y + math.Copysign(minGap/2, from.Y-tip.Y)
		turned = append(turned, Point{from.X, level}, Point{course[i+1].X, level})
	}
	return turned
}

func (d *diagram) rowBounds(x []float64) (tops, bottoms []float64) {
	tops, bottoms = make([]float64, d.rows), make([]float64, d.rows)
	y := 0.0
	for row := range d.rows {
		height, widest := 0.0, 0.0
		for _, b := range d.starting.of(row) {
			if !d.isTrunk(b) {
				height = max(height, d.Nodes[b].Height)
			}
		}
		for _, i := range d.inGap.of(row) {
			l := &d.links[i]
			widest = max(widest, math.Abs(x[l.upper]+float64(l.upperPort)-x[l.lower]-float64(l.lowerPort)))
		}
		tops[row], bottoms[row] = y, y+height
		y += height + math.Round(min(minGap+widest*gapPerWidth, maxGap))
	}
	return tops, bottoms
}

// Flatten turns a course into a polyline that follows its S-curves: cubics whose control points lie halfway down.
func Flatten(course []Point) []Point {
	const pieces = 5
	line := []Point{course[0]}
	for i, b := range course[1:] {
		for piece, a := 1.0, course[i]; piece < pieces && a.X != b.X; piece++ {
			t := piece / pieces
			line = append(line, Point{a.X + (b.X-a.X)*t*t*(3-2*t), a.Y + (b.Y-a.Y)*(1.5*t*(1-t)+t*t*t)})
		}
		line = append(line, b)
	}
	return line
}
