package sharding

import (
	"slices"

	"github.com/passlens/passlens/core/ir"
)

// Move is what it takes to turn one sharding of a tensor into another.
type Move int

// A device already has its new tile if it Stays or only Slices. A tile that Gathers is made of whole old ones, and
// where tiles only change hands the move Permutes. Any other Shuffles, unless it Reduces terms to their sum.
const (
	UnknownMove Move = iota
	Stays
	Slices
	Gathers
	Permutes
	Shuffles
	Reduces
)

// MoveBetween returns the move between two shardings of a tensor of a rank, and how many devices work together in it.
func MoveBetween(from, to *Sharding, rank int) (move Move, devices int64) {
	if from == nil || to == nil || !from.isSettled() || !to.isSettled() {
		return UnknownMove, 0
	}
	if terms := from.terms() / to.terms(); terms > 1 {
		return Reduces, terms
	}
	old, now := from.Grid(rank), to.Grid(rank)
	mesh := to.Mesh
	if len(to.Cutting()) == 0 {
		mesh = from.Mesh
	}
	if mesh == nil {
		return Stays, 0
	}
	oldTile, newTile := from.tiles(), to.tiles()
	shrinks, grows := true, true
	for position := range mesh.Size() {
		was, is := oldTile(mesh.Device(position)), newTile(mesh.Device(position))
		shrinks = shrinks && isWithin(is, now, was, old)
		grows = grows && isWithin(was, old, is, now)
	}
	switch {
	case shrinks && grows:
		return Stays, 0
	case shrinks:
		return Slices, 0
	case grows:
		return Gathers, ir.Product(old) / ir.Product(now)
	case slices.Equal(old, now):
		return Permutes, mesh.Size()
	}
	// A new tile draws on the old ones along each dimension that is cut less finely now.
	devices = 1
	for i := range old {
		devices *= (old[i] + now[i] - 1) / now[i]
	}
	return Shuffles, max(devices, 2)
}

// isSettled reports whether all devices hold tiles that are known, and that propagation will not change.
func (s *Sharding) isSettled() bool {
	return s.HasTiles() && !s.IsOpen() && (s.Kind == Tiled || s.Kind == Replicated)
}

// terms is the number of parts whose sum is the tensor.
func (s *Sharding) terms() int64 {
	if s.Mesh == nil {
		return 1
	}
	return s.Mesh.Count(s.Unreduced)
}

// tiles returns [Sharding.TileOf] for one who asks about every device.
func (s *Sharding) tiles() func(device int64) int64 {
	cutting := s.Cutting()
	if len(cutting) == 0 {
		return func(int64) int64 { return 0 }
	}
	positions := s.Mesh.positions()
	return func(device int64) int64 { return s.Mesh.Index(positions[device], cutting) }
}

// isWithin reports whether a tile of a fine grid lies in a tile of a coarse one.
func isWithin(small int64, fine []int64, large int64, coarse []int64) bool {
	for i := range slices.Backward(fine) {
		if fine[i]%coarse[i] != 0 || small%fine[i]/(fine[i]/coarse[i]) != large%coarse[i] {
			return false
		}
		small, large = small/fine[i], large/coarse[i]
	}
	return true
}
