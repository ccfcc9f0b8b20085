package layout

import "slices"

// detour stands for an edge that closed a cycle. That edge now ends at a point below its source; the edge climb joins
// that point to one above its target, and the edge enter leads in from there.
type detour struct{ edge, climb, enter int }

func breakCycles(g Graph) (Graph, []detour) {
	const unseen, open, done = 0, 1, 2
	type visit struct{ node, next int32 }
	out, state := g.outgoing(), make([]uint8, len(g.Nodes))
	var back []int
	var stack []visit
	for root := range g.Nodes {
		if state[root] == unseen {
			state[root], stack = open, append(stack, visit{int32(root), 0})
		}
		for len(stack) > 0 {
			top := &stack[len(stack)-1]
			edges := out.of(top.node)
			if int(top.next) == len(edges) {
				state[top.node], stack = done, stack[:len(stack)-1]
				continue
			}
			edge := int(edges[top.next])
			top.next++
			switch to := g.Edges[edge].To; state[to] {
			case open:
				back = append(back, edge)
			case unseen:
				state[to], stack = open, append(stack, visit{int32(to), 0})
			}
		}
	}
	if len(back) > 0 {
		g = Graph{slices.Clone(g.Nodes), slices.Clone(g.Edges)}
	}
	detours := make([]detour, len(back))
	for i, edge := range back {
		e, above, below := g.Edges[edge], len(g.Nodes), len(g.Nodes)+1
		detours[i] = detour{edge, len(g.Edges), len(g.Edges) + 1}
		g.Nodes = append(g.Nodes, Node{}, Node{})
		g.Edges = append(g.Edges, Edge{From: above, To: below}, Edge{From: above, To: e.To, ToPort: e.ToPort})
		g.Edges[edge] = Edge{From: e.From, To: below, FromPort: e.FromPort}
	}
	return g, detours
}

// assignRows puts each node as high as it can be, and then pulls down toward their users those whose edges get no
// longer by it.
func assignRows(g Graph) []int32 {
	in, out := g.incoming(), g.outgoing()
	sorted := sortTopologically(g, in, out)
	rows, last := make([]int32, len(g.Nodes)), int32(0)
	highest := func(node int32) (row int32) {
		if g.Nodes[node].Pin != Top {
			row = 1
		}
		for _, edge := range in.of(node) {
			row = max(row, rows[g.Edges[edge].From]+1)
		}
		return row
	}
	// A node is loose if it hangs from nothing, or only from loose nodes that have no other user: they will follow it.
	anchors := make([]int, len(g.Nodes))
	for _, node := range sorted {
		if rows[node] = highest(node); g.Nodes[node].Pin != Bottom {
			last = max(last, rows[node])
		}
		for _, edge := range in.of(node) {
			if from := g.Edges[edge].From; anchors[from] > 0 || g.Nodes[from].Pin == Top || len(out.of(int32(from))) > 1 {
				anchors[node]++
			}
		}
	}
	for _, node := range slices.Backward(sorted) {
		users := out.of(node)
		if g.Nodes[node].Pin == Bottom && len(users) == 0 {
			rows[node] = max(rows[node], last+1)
		}
		if g.Nodes[node].Pin != Free || len(users) == 0 {
			continue
		}
		lowest := rows[g.Edges[users[0]].To] - 1
		for _, edge := range users {
			lowest = min(lowest, rows[g.Edges[edge].To]-1)
		}
		// Moving down lengthens only the trunks that end here.
		lengthened := 0
		for _, edge := range in.of(node) {
			from := int32(g.Edges[edge].From)
			if (anchors[from] > 0 || g.Nodes[from].Pin == Top) && !usedBelow(g, out.of(from), rows, lowest) {
				lengthened++
			}
		}
		// At no gain, a node stays out of the last rows, where the results of a whole program would pile up.
		if lengthened == 0 && anchors[node] == 0 || lengthened <= 1 && lowest < last {
			rows[node] = lowest
		}
	}
	spreadLeaves(g, in, out, rows, last)
	return closeGaps(rows)
}

// spreadLeaves moves leaves on to later rows when a row has many. Those of one port then hang from a trunk, and the
// row stays narrow.
func spreadLeaves(g Graph, in, out groups, rows []int32, last int32) {
	const leavesPerRow = 6
	byRow := groupBy(int(slices.Max(rows))+1, len(rows), func(node int) int32 { return rows[node] })
	row, taken := int32(0), 0
	for _, node := range byRow.items {
		if g.Nodes[node].Pin != Free || len(out.of(node)) > 0 || len(in.of(node)) > 1 {
			continue
		}
		if rows[node] > row {
			row, taken = rows[node], 0
		} else if taken == leavesPerRow && row < last {
			row, taken = row+1, 0
		}
		rows[node] = row
		taken++
	}
}

// usedBelow looks at the last few edges only, to stay linear; in a program those are the latest uses.
func usedBelow(g Graph, edges []int32, rows []int32, row int32) bool {
	return slices.ContainsFunc(edges[max(len(edges)-8, 0):], func(edge int32) bool { return rows[g.Edges[edge].To] >= row })
}

func sortTopologically(g Graph, in, out groups) []int32 {
	waiting, sorted := make([]int, len(g.Nodes)), make([]int32, 0, len(g.Nodes))
	for node := range int32(len(g.Nodes)) {
		if waiting[node] = len(in.of(node)); waiting[node] == 0 {
			sorted = append(sorted, node)
		}
	}
	for i := 0; i < len(sorted); i++ {
		for _, edge := range out.of(sorted[i]) {
			to := g.Edges[edge].To
			if waiting[to]--; waiting[to] == 0 {
				sorted = append(sorted, int32(to))
			}
		}
	}
	return sorted
}

// closeGaps renumbers the rows so that none is empty.
func closeGaps(rows []int32) []int32 {
	renumbered := make([]int32, slices.Max(rows)+2)
	for _, row := range rows {
		renumbered[row+1] = 1
	}
	for row := 1; row < len(renumbered); row++ {
		renumbered[row] += renumbered[row-1]
	}
	for i, row := range rows {
		rows[i] = renumbered[row]
	}
	return rows
}
