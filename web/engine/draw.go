package engine

import (
	"github.com/passlens/passlens/web/protocol"
	"github.com/passlens/passlens/web/scene"
)

func init() { handle(protocol.Draw, (*Engine).draw) }

func (e *Engine) draw(d protocol.Drawing) (protocol.None, error) {
	m := e.moment(d.At)
	options := scene.Options{Folded: d.Folded, Reveal: d.Reveal, Scopes: d.Scopes, SplitIslands: d.SeparateIslands,
		SplitConstants: d.SeparateConstants, HideControl: d.HideControl, HideGhosts: d.HideGhosts,
		OnlyChanges: d.OnlyChanges && !m.diff.Empty(), ColorBy: d.ColorBy}
	e.bytes = e.pictures.Build(m.after.Snapshot, scene.Change{Before: m.before.Snapshot, Diff: m.diff}, options).Encode()
	return protocol.None{}, nil
}
