package main

import (
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/passlens/passlens/layout"
)

// plainGraph is the JSON that the layout command reads, and writes with positions added. IDs are numbers or strings.
type plainGraph struct {
	Nodes []struct {
		ID     json.RawMessage `json:"id"`
		Width  float64         `json:"width"`
		Height float64         `json:"height"`
		X      float64         `json:"x"`
		Y      float64         `json:"y"`
	} `json:"nodes"`
	Edges []struct {
		From   json.RawMessage `json:"from"`
		To     json.RawMessage `json:"to"`
		Points [][2]float64    `json:"points"`
	} `json:"edges"`
	Milliseconds float64 `json:"milliseconds"`
}

func layoutCommand() *cobra.Command {
	return &cobra.Command{
		Use: "layout [GRAPH.json]", Short: "Lay out a plain graph", Args: cobra.MaximumNArgs(1),
		Long: `Lay out {"nodes": [{"id", "width", "height"}], "edges": [{"from", "to"}]}, and print it with "x" and "y"
on each node, "points" on each edge, and the "milliseconds" that the layout took.`,
		RunE: func(command *cobra.Command, arguments []string) error {
			input, err := readSource(command, arguments)
			if err != nil {
				return err
			}
			var plain plainGraph
			if err = json.Unmarshal([]byte(strings.TrimPrefix(input.text, "\ufeff")), &plain); err == nil {
				err = plain.arrange()
			}
			if err != nil {
				return fmt.Errorf("%s: %w", input.name, err)
			}
			return json.NewEncoder(command.OutOrStdout()).Encode(plain)
		},
	}
}

func (p *plainGraph) arrange() error {
	var graph layout.Graph
	name := func(id json.RawMessage) string { return strings.Trim(string(id), `"`) }
	index := map[string]int{}
	for i, node := range p.Nodes {
		if _, taken := index[name(node.ID)]; taken {
			return fmt.Errorf("two nodes have the id %s", node.ID)
		}
		if node.Width < 0 || node.Height < 0 {
			return fmt.Errorf("node %s has a negative size", node.ID)
		}
		index[name(node.ID)] = i
		graph.Nodes = append(graph.Nodes, layout.Node{Width: node.Width, Height: node.Height})
	}
	for _, edge := range p.Edges {
		from, hasFrom := index[name(edge.From)]
		to, hasTo := index[name(edge.To)]
		if !hasFrom || !hasTo {
			return fmt.Errorf("the edge from %s to %s names a node that is not listed", edge.From, edge.To)
		}
		graph.Edges = append(graph.Edges, layout.Edge{From: from, To: to})
	}
	start := time.Now()
	result := layout.Arrange(graph)
	p.Milliseconds = float64(time.Since(start).Microseconds()) / 1000
	for i, place := range result.Places {
		p.Nodes[i].X, p.Nodes[i].Y = place.X, place.Y
	}
	for i, course := range result.Courses {
		p.Edges[i].Points = nil
		for _, point := range layout.Flatten(course) {
			p.Edges[i].Points = append(p.Edges[i].Points, [2]float64{point.X, point.Y})
		}
	}
	return nil
}
