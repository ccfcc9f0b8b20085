package layout

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"testing"
)

// randomGraph has ports, parallel edges, pinned nodes and, if asked, cycles.
func randomGraph(random *rand.Rand, cyclic bool) Graph {
	var g Graph
	count := 1 + random.IntN(1<<random.IntN(9))
	for range count {
		g.Nodes = append(g.Nodes, Node{Width: float64(40 + 2*random.IntN(80)), Height: float64(20 + random.IntN(90))})
	}
	port := func() float64 { return float64(random.IntN(3)*15 - 15) }
	for range random.IntN(2*count + 1) {
		if from, to := random.IntN(count), random.IntN(count); from < to || cyclic {
			g.Edges = append(g.Edges, Edge{from, to, port(), port()})
		}
	}
	g.Nodes = append(g.Nodes, Node{Pin: Top}, Node{Pin: Bottom})
	g.Edges = append(g.Edges, Edge{From: count, To: random.IntN(count)}, Edge{From: random.IntN(count), To: count + 1})
	return g
}

// trainingGraph is a chain forward and a chain back, in which each step back uses what its step forward saved.
func trainingGraph(layers int) Graph {
	g := Graph{Nodes: make([]Node, 4*layers)}
	for i := range g.Nodes {
		g.Nodes[i] = Node{Width: 100, Height: 32}
	}
	for i := range 2*layers - 1 {
		g.Edges = append(g.Edges, Edge{From: i, To: i + 1})
	}
	for i := range layers {
		back, weight, update := 2*layers-1-i, 2*layers+i, 3*layers+i
		g.Edges = append(g.Edges, Edge{From: i, To: back}, Edge{From: weight, To: i})
		g.Edges = append(g.Edges, Edge{From: weight, To: update}, Edge{From: back, To: update})
	}
	return g
}

func checkGeometry(t *testing.T, g Graph, r *Result) {
	t.Helper()
	covers := func(node int, low, high Point) bool {
		p, n := r.Places[node], g.Nodes[node]
		return low.X < p.X+n.Width && p.X < high.X && low.Y < p.Y+n.Height && p.Y < high.Y
	}
	for i, p := range r.Places {
		n := g.Nodes[i]
		if p.X < 0 || p.Y < 0 || p.X+n.Width > r.Width || p.Y+n.Height > r.Height || n.Pin == Top && p.Y != 0 {
			t.Fatalf("node %d lies at %v in a layout of %v by %v", i, p, r.Width, r.Height)
		}
		for j := range i {
			if covers(j, p.Point, Point{p.X + n.Width, p.Y + n.Height}) {
				t.Fatalf("nodes %d and %d overlap", i, j)
			}
		}
	}
	for i, e := range g.Edges {
		course, from, to := r.Courses[i], r.Places[e.From], r.Places[e.To]
		start := Point{from.X + g.Nodes[e.From].Width/2 + e.FromPort, from.Y + g.Nodes[e.From].Height}
		if end := (Point{to.X + g.Nodes[e.To].Width/2 + e.ToPort, to.Y}); course[0] != start || course[len(course)-1] != end {
			t.Fatalf("edge %d runs along %v, want from %v to %v", i, course, start, end)
		}
		for k := 2; k < len(course); k++ {
			if reverses(course[k-2], course[k-1], course[k]) {
				t.Fatalf("edge %d turns back in a point: %v", i, course)
			}
		}
		for k, b := range course[1:] {
			for node := range g.Nodes {
				if a := course[k]; covers(node, Point{min(a.X, b.X), min(a.Y, b.Y)}, Point{max(a.X, b.X), max(a.Y, b.Y)}) {
					t.Fatalf("edge %d runs through node %d", i, node)
				}
			}
		}
	}
}

func TestNothingOverlaps(t *testing.T) {
	for seed := range uint64(150) {
		g := randomGraph(rand.New(rand.NewPCG(seed, 0)), seed%2 == 0)
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			result := Arrange(g)
			checkGeometry(t, g, result)
			if !reflect.DeepEqual(result, Arrange(g)) {
				t.Error("a second layout differs")
			}
		})
	}
}

func TestWideRows(t *testing.T) {
	g := Graph{Nodes: []Node{{Width: 50, Height: 20}, {Width: 50, Height: 20}}}
	for i := 2; i < 6*chunkLimit; i++ {
		g.Nodes = append(g.Nodes, Node{Width: 50, Height: 20})
		g.Edges = append(g.Edges, Edge{From: i / 2 * (i % 2), To: i}, Edge{From: i, To: 1})
	}
	checkGeometry(t, g, Arrange(g))
}

func TestSurvivorsKeepTheirOrder(t *testing.T) {
	for seed := range uint64(60) {
		random := rand.New(rand.NewPCG(seed, 1))
		g := randomGraph(random, false)
		before := Arrange(g)
		for i := range g.Nodes {
			g.Nodes[i].Before = &before.Places[i]
		}
		g.Nodes = append(g.Nodes, Node{Width: 60, Height: 30})
		g.Edges = append(g.Edges[random.IntN(len(g.Edges))/4:], Edge{From: 0, To: len(g.Nodes) - 1})
		after := Arrange(g)
		checkGeometry(t, g, after)
		for i, a := range before.Places {
			for j, b := range before.Places[:i] {
				if a.Row == b.Row && after.Places[i].Row == after.Places[j].Row && (a.X < b.X) != (after.Places[i].X < after.Places[j].X) {
					t.Fatalf("seed %d: nodes %d and %d changed sides", seed, i, j)
				}
			}
		}
	}
}

func crossingsOf(g Graph) int {
	d := newDiagram(g, assignRows(g))
	return d.crossings(d.order())
}

func TestTreesHaveNoCrossings(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	g := Graph{Nodes: []Node{{Width: 80}}}
	for i := 1; i < 200; i++ {
		g.Nodes = append(g.Nodes, Node{Width: 80})
		g.Edges = append(g.Edges, Edge{From: i, To: random.IntN(i), ToPort: float64(random.IntN(60) - 30)})
	}
	if got := crossingsOf(g); got != 0 {
		t.Errorf("got %d crossings, want none", got)
	}
}

func TestSavedValuesNest(t *testing.T) {
	const layers = 2000
	if got := crossingsOf(trainingGraph(layers)); got > 6*layers {
		t.Errorf("got %d crossings, want a few for each of %d layers", got, layers)
	}
}

func TestChainIsStraightAndSourcesSink(t *testing.T) {
	g := Graph{Nodes: []Node{{Width: 40}, {Width: 120}, {Width: 60}, {Width: 80}, {Width: 40}},
		Edges: []Edge{{From: 0, To: 1}, {From: 1, To: 2}, {From: 2, To: 3}, {From: 4, To: 3}}}
	places := Arrange(g).Places
	if places[0].X+20 != places[1].X+60 || places[1].X+60 != places[2].X+30 || places[4].Row != 2 {
		t.Errorf("got %v, want the first three above one another and the last in row 2", places)
	}
}

func BenchmarkArrange(b *testing.B) {
	for _, nodes := range []int{1000, 10_000, 100_000} {
		g := trainingGraph(nodes / 4)
		b.Run(fmt.Sprint(nodes), func(b *testing.B) {
			for b.Loop() {
				Arrange(g)
			}
		})
	}
}
