package engine

import (
	"slices"

	"github.com/passlens/passlens/core/history"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/sim"
	"github.com/passlens/passlens/web/protocol"
	"github.com/passlens/passlens/web/scene"
)

func init() { handle(protocol.Draw, (*Engine).draw) }

func (e *Engine) draw(d protocol.Drawing) (protocol.None, error) {
	m := e.moment(d.At)
	after, change := m.after.unpacked(), scene.Change{Before: m.before.unpacked(), Diff: m.diff}
	if after != m.after.Snapshot || change.Before != m.before.Snapshot {
		change.Diff = history.Compare(change.Before, after)
	}
	options := scene.Options{Folded: d.Folded, Reveal: d.Reveal, Scopes: d.Scopes, SplitIslands: d.SeparateIslands,
		SplitConstants: d.SeparateConstants, HideControl: d.HideControl, HideGhosts: d.HideGhosts,
		OnlyChanges: d.OnlyChanges && !m.diff.Empty(), ColorBy: d.ColorBy}
	switch d.ColorBy {
	case protocol.ByTime, protocol.ByMemory:
		options.ColorOf = e.costClasses(m.after.Snapshot, d.ColorBy == protocol.ByTime)
	case protocol.ByError:
		options.ColorOf = e.errorClasses(m.after)
	}
	e.bytes = e.pictures.Build(after, change, options).Encode()
	return protocol.None{}, nil
}

// unpack returns a snapshot in which a program that is serialized in an attribute is a region of that attribute's op.
func unpack(snapshot *ir.Snapshot) *ir.Snapshot {
	seen := map[*ir.Node]bool{}
	var graft func(node *ir.Node) *ir.Node
	graft = func(node *ir.Node) *ir.Node {
		grafted := node
		own := func() {
			if grafted == node {
				grafted = new(*node)
				grafted.Regions = ir.Map(node.Regions, func(blocks []*ir.BlockNode) []*ir.BlockNode {
					return ir.Map(blocks, func(b *ir.BlockNode) *ir.BlockNode {
						return &ir.BlockNode{ID: b.ID, Args: b.Args, Ops: slices.Clone(b.Ops)}
					})
				})
			}
		}
		for r, blocks := range node.Regions {
			for b, block := range blocks {
				for i, child := range block.Ops {
					if inner := graft(child); inner != child {
						own()
						grafted.Regions[r][b].Ops[i] = inner
					}
				}
			}
		}
		for _, attr := range node.Attrs {
			if module := snapshot.Embedded(attr.Value); module != nil && !seen[module] {
				own()
				seen[module], grafted.Regions = true, append(grafted.Regions, module.Regions...)
			}
		}
		return grafted
	}
	if root := graft(snapshot.Root); root != snapshot.Root {
		return ir.NewSnapshot(root, snapshot.Trailer, snapshot.MaxOpID(), snapshot.MaxValueID())
	}
	return snapshot
}

// costClasses sorts ops by their share of the costliest one's time or memory: in the last run if that was of this IR, and
// otherwise in an estimate.
func (e *Engine) costClasses(snapshot *ir.Snapshot, byTime bool) func(ir.ID) string {
	report := e.lastRun.report
	if e.lastRun.of != snapshot {
		if report, _ = sim.Estimate(snapshot, sim.DefaultChip); report == nil {
			return func(ir.ID) string { return "" }
		}
	}
	measure := func(cost *sim.OpCost) float64 {
		if byTime {
			return cost.Microseconds
		}
		return float64(cost.Bytes)
	}
	most := 0.0
	for _, cost := range report.Costs {
		most = max(most, measure(cost))
	}
	return func(op ir.ID) string {
		switch cost := report.Costs[op]; {
		case cost == nil || measure(cost) <= most/100:
			return ""
		case measure(cost) <= most/10:
			return "over 1% of the most"
		case measure(cost) <= most/2:
			return "over 10% of the most"
		}
		return "over half of the most"
	}
}
