package engine

import (
	"fmt"
	"slices"
	"strings"

	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/sharding"
	"github.com/passlens/passlens/web/protocol"
)

// tileGrid lays the tiles of a tensor of any rank out in rows and columns.
type tileGrid struct {
	*sharding.Sharding
	// counts has the number of tiles along each dimension, and tile their shape. The whole shape may be nil.
	counts, tile, whole []int64
}

// The most rows and columns that are drawn, so that the grid fits the inspector whatever the number of devices.
const maxTileRows, maxTileColumns, maxWideColumns = 8, 8, 4

func (g tileGrid) draw(tiling *protocol.Tiling) {
	holders := g.Holders()
	if holders == nil {
		return
	}
	// The columns are along the last dimension that is cut, unless it is the only one and not the tensor's last.
	var down, across []int
	for dim, count := range g.counts {
		if count > 1 {
			down = append(down, dim)
		}
	}
	if last := len(down) - 1; last > 0 || last == 0 && down[0] == len(g.counts)-1 {
		down, across = down[:last], down[last:]
	}
	columnCount, most := g.countAlong(across), int64(maxTileColumns)
	if len(holders[0]) > 1 || g.Mesh.Size() > 100 || len(g.indices(across, columnCount-1)) > 5 {
		most = maxWideColumns
	}
	rows, columns := shownOf(g.countAlong(down), maxTileRows), shownOf(columnCount, most)
	tiling.Copies = len(holders[0])
	tiling.Down, tiling.Across = g.title(down), g.title(across)
	tiling.Rows = ir.Map(rows, func(row int64) string { return g.indices(down, row) })
	tiling.Columns = ir.Map(columns, func(column int64) string { return g.indices(across, column) })
	for _, row := range rows {
		tiling.Tiles = append(tiling.Tiles, ir.Map(columns, func(column int64) protocol.Tile {
			if row < 0 || column < 0 {
				return protocol.Tile{}
			}
			return tileOf(holders[row*columnCount+column], len(columns))
		}))
	}
}

func tileOf(devices []int64, columns int) protocol.Tile {
	const manyRuns = 32
	devices = slices.Sorted(slices.Values(devices))
	return protocol.Tile{
		Devices: sharding.DevicesText(devices, max(3, maxTileColumns/columns)),
		All:     sharding.DevicesText(devices, manyRuns),
		First:   int(devices[0]),
	}
}

func (g tileGrid) countAlong(dims []int) int64 {
	return ir.Product(ir.Map(dims, func(dim int) int64 { return g.counts[dim] }))
}

// shownOf picks all of some rows or columns, or else the first few, -1 for a gap, and the last.
func shownOf(count, most int64) (shown []int64) {
	for i := range min(count, most) {
		shown = append(shown, i)
	}
	if count > most {
		shown = append(shown[:min(most-2, maxWideColumns)], -1, count-1)
	}
	return shown
}

func (g tileGrid) title(dims []int) string {
	return strings.Join(ir.Map(dims, func(dim int) string {
		if g.Unnamed {
			return fmt.Sprintf("dim %d in %d", dim, g.counts[dim])
		}
		return fmt.Sprintf("dim %d by %s", dim, sharding.AxesText(g.Dims[dim].Axes))
	}), ", ")
}

// indices writes what a row or a column covers of some dimensions, as Python's slices.
func (g tileGrid) indices(dims []int, index int64) string {
	if index < 0 {
		return protocol.Gap
	}
	parts := make([]string, len(dims))
	for i, dim := range slices.Backward(dims) {
		at, size := index%g.counts[dim], g.tile[dim]
		start, end := at*size, (at+1)*size
		if g.whole != nil {
			start, end = min(start, g.whole[dim]), min(end, g.whole[dim])
		}
		if parts[i] = fmt.Sprint(start, ":", end); size == ir.Dynamic {
			parts[i] = fmt.Sprint("#", at)
		}
		index /= g.counts[dim]
	}
	return strings.Join(parts, ", ")
}
