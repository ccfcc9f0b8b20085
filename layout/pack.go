package layout

import "math"

// Pack sets nodes that no edge joins in lines, in their order, to fill a rectangle that is about as wide as a screen's.
func Pack(nodes []Node) *Result {
	const space, aspect = 2 * nodeSpace, 2.5
	area := 0.0
	for _, node := range nodes {
		area += (node.Width + space) * (node.Height + space)
	}
	limit := math.Sqrt(area * aspect)
	result := &Result{Places: make([]Place, len(nodes))}
	var next Place
	for i, node := range nodes {
		if next.X >= limit {
			next = Place{Point{0, result.Height + space}, next.Row + 1}
		}
		result.Places[i] = next
		result.Width, result.Height = max(result.Width, next.X+node.Width), max(result.Height, next.Y+node.Height)
		next.X += node.Width + space
	}
	return result
}
