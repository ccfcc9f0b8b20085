// Package layout draws directed graphs in rows, from top to bottom. It knows nothing of MLIR.
//
// The edges that leave one port share a trunk, which is a single vertical segment however many rows it passes. Nodes
// and trunks are both "bars", and one left-to-right order of all bars gives the order of every row. So time and memory
// grow with nodes and edges, and not with the length of the edges.
//
// Graphs nest from the inside out: lay out the inner graph with a Top node for each edge that enters it, then make it
// a node of the outer graph whose ports are where those nodes came to lie.
package layout

// Pin ties a node to a row.
type Pin uint8

// A Top node has no incoming edges, and lies in a row above all others. A Bottom node has no outgoing ones, and lies below.
const (
	Free Pin = iota
	Top
	Bottom
)

// Node is a box to place.
type Node struct {
	Width, Height float64
	Pin           Pin
	// Rank, unless it is 0, fixes the order from left to right among the nodes of a row that have one.
	Rank int
	// Before is where an earlier layout had the node, or nil. Nodes that shared a row then and do so now keep their order.
	Before *Place
}

// Edge leaves the bottom of the node with index From and enters the top of the node To. Cycles are allowed.
type Edge struct {
	From, To int
	// FromPort and ToPort are distances to the right of the nodes' middles.
	FromPort, ToPort float64
}

// Graph is what to lay out.
type Graph struct {
	Nodes []Node
	Edges []Edge
}

// Point is a position; Y grows downwards.
type Point struct{ X, Y float64 }

// Place is a node's top left corner, and its row.
type Place struct {
	Point
	Row int
}

// Result is a layout. It fills the rectangle from the origin to Width and Height.
type Result struct {
	Width, Height float64
	Places        []Place
	// Courses has the points of each edge. Between two points an edge may be a straight line or an S-curve; neither
	// touches a node.
	Courses [][]Point
}

// Arrange lays out a graph. The same graph always gets the same result.
func Arrange(g Graph) *Result {
	if len(g.Nodes) == 0 {
		return &Result{}
	}
	acyclic, detours := breakCycles(g)
	d := newDiagram(acyclic, assignRows(acyclic))
	order := d.order()
	return d.route(d.place(order), len(g.Nodes), len(g.Edges), detours)
}

// groups holds the numbers 0 to n-1, sorted into lists by a key.
type groups struct{ starts, items []int32 }

func groupBy(keys, n int, key func(i int) int32) groups {
	g := groups{make([]int32, keys+2), make([]int32, n)}
	for i := range n {
		g.starts[key(i)+2]++
	}
	for k := range keys {
		g.starts[k+2] += g.starts[k+1]
	}
	for i := range n {
		next := &g.starts[key(i)+1]
		g.items[*next] = int32(i)
		*next++
	}
	return g
}

func (g groups) of(key int32) []int32 { return g.items[g.starts[key]:g.starts[key+1]] }

// between returns the lists of the keys from low up to, but without, high.
func (g groups) between(low, high int32) []int32 { return g.items[g.starts[low]:g.starts[high]] }

func (g Graph) outgoing() groups {
	return groupBy(len(g.Nodes), len(g.Edges), func(i int) int32 { return int32(g.Edges[i].From) })
}

func (g Graph) incoming() groups {
	return groupBy(len(g.Nodes), len(g.Edges), func(i int) int32 { return int32(g.Edges[i].To) })
}
