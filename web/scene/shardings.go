package scene

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/passlens/passlens/core/dialect/sdy"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/sharding"
	"github.com/passlens/passlens/web/scene/display"
)

// shardingLabel is the second line of an edge's label.
func (m *model) shardingLabel(value ir.ID, t *ir.Type) string {
	spread := m.Survey.Of(value)
	label := spread.String()
	switch local := spread.LocalType(t); {
	case spread.Local && spread.Sharding != nil && len(spread.Sharding.Cutting()) > 0:
		label = "a tile of " + label
	case local != nil && local != t:
		sizes := ir.Map(local.Shape(), func(size int64) string {
			if size == ir.Dynamic {
				return "?"
			}
			return strconv.FormatInt(size, 10)
		})
		label += " " + strings.Join(sizes, "×") + " each"
	}
	return display.Shorten(label, valueLimit)
}

// makeRoomForShardings keeps the labels of neighbours apart, since they are often wider than their ops.
func (m *model) makeRoomForShardings() {
	m.root.walk(func(it *item) {
		if it.kind == display.Argument {
			it.labelWidth = 1 // Also one without a use stays in line.
		}
	})
	for _, w := range m.wires {
		if w.kind == display.Data && !w.unseen && !w.item.isOpen() {
			width := float64(display.NoteWidth(m.shardingLabel(w.value, w.typ)))
			w.item.labelWidth = max(w.item.labelWidth, 2*float64(int(width/2)+2))
		}
	}
}

// labelHeight is the room under an item that the second line of its labels takes.
func (it *item) labelHeight() float64 {
	if it.labelWidth == 0 {
		return 0
	}
	return 12
}

// shardingClass returns an item's entry of the legend, or "".
func (m *model) shardingClass(it *item) string {
	value := it.value
	switch {
	case it.node != nil && len(it.node.Results) > 0 && !it.ghost:
		value = it.node.Results[0].ID
	case it.kind != display.Argument:
		return ""
	}
	spread := m.Survey.Of(value)
	if spread.Sharding == nil && !spread.Local {
		return ""
	}
	return display.Shorten(spread.String(), valueLimit)
}

// shardyCaption returns the subtitle of one of Shardy's ops, or "".
func (m *model) shardyCaption(node *ir.Node) string {
	if node.Def.Dialect != "sdy" {
		return ""
	}
	if mesh, err := sharding.ParseMesh(symbolName(node), node.Attrs.Get("mesh").Str()); err == nil {
		return mesh.Title()
	}
	if axes, _ := sdy.AxesIn(node.Attrs); len(axes) > 0 {
		return "along " + sharding.AxesText(axes)
	}
	return cmp.Or(stringAttr(node.Attrs, "name"), m.Survey.InBrief("sharding", node.Attrs.Get("sharding")))
}
