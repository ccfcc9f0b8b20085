package engine

import (
	"github.com/passlens/passlens/core/history"
	"github.com/passlens/passlens/web/protocol"
	"github.com/passlens/passlens/web/scene"
)

// mostOpsAtFirst is the size past which a program opens as an overview.
const mostOpsAtFirst = 2000

func (e *Engine) draw(d protocol.Drawing) (protocol.None, error) {
	m := e.moment(d.At)
	after, change := m.after.unpacked(), scene.Change{Before: m.before.unpacked(), Diff: m.diff}
	if after != m.after.Snapshot || change.Before != m.before.Snapshot {
		change.Diff = history.Compare(change.Before, after)
	}
	change.Lowerings = e.lowerings(d.At, m)
	options := scene.Options{Folded: d.Folded, Reveal: d.Reveal, Scopes: d.Scopes, SplitIslands: d.SeparateIslands,
		SplitConstants: d.SeparateConstants, HideControl: d.HideControl, HideGhosts: d.HideGhosts,
		OnlyChanges: d.OnlyChanges && !m.diff.Empty(), ColorBy: d.ColorBy,
		HideMemory: d.HideMemory, ProgramOrder: d.ProgramOrder, ControlFlow: d.ControlFlow,
		Shardings: d.Shardings, Survey: e.survey(m.after)}
	options.Keep, options.MostOps = d.Keep, mostOpsAtFirst
	if d.Whole {
		options.MostOps = protocol.MostOpsDrawn
	}
	// Unpacking would number the values anew, and so unlike the text and the inspector.
	options.Name, options.FormerName = m.after.name, m.before.name
	switch d.ColorBy {
	case protocol.ByTime, protocol.ByMemory:
		costScale.color(&options, e.costShares(m.after.Snapshot, d.Chip, d.ColorBy == protocol.ByTime))
	case protocol.ByError:
		errorScale.color(&options, e.worstErrors(m.after))
	}
	e.bytes = e.pictures.Build(after, change, options).Encode()
	return protocol.None{}, nil
}
