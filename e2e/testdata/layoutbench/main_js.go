// Layoutbench lays out the plain graph in the page's global "input" seven times, and prints milliseconds as JSON.
// The first run also pays for compiling the code.
package main

import (
	"encoding/json"
	"fmt"
	"log"
	"runtime/debug"
	"slices"
	"syscall/js"
	"time"

	"github.com/passlens/passlens/layout"
)

func main() {
	var plain struct {
		Nodes []struct {
			ID            int
			Width, Height float64
		}
		Edges []struct{ From, To int }
	}
	if err := json.Unmarshal([]byte(js.Global().Get("input").String()), &plain); err != nil {
		log.Fatal(err)
	}
	var graph layout.Graph
	index := map[int]int{}
	for i, node := range plain.Nodes {
		index[node.ID], graph.Nodes = i, append(graph.Nodes, layout.Node{Width: node.Width, Height: node.Height})
	}
	for _, edge := range plain.Edges {
		graph.Edges = append(graph.Edges, layout.Edge{From: index[edge.From], To: index[edge.To]})
	}
	debug.SetGCPercent(300) // as in the page's worker
	times := make([]float64, 7)
	for i := range times {
		start := time.Now()
		layout.Arrange(graph)
		times[i] = time.Since(start).Seconds() * 1e3
	}
	first := times[0]
	slices.Sort(times)
	fmt.Printf(`{"first": %f, "median": %f}`+"\n", first, times[len(times)/2])
}
