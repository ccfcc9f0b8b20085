// Package sharding reads the ways in which Shardy and XLA spread a tensor over devices, and says which device holds
// which tile. All notations become one [Sharding]: XLA's grid of devices is a mesh whose axes have no names of their
// own, and [Sharding.On] finds names for them.
package sharding

import (
	"slices"

	"github.com/passlens/passlens/core/ir"
)

// Kind is the way in which a tensor is spread. The values are those of XLA's OpSharding.
type Kind int64

// Each device has all of a Replicated tensor, and one device has a Maximal one. A Tiled one is cut into a grid, which
// may have a single tile. Each device has a tensor of its own if it is Manual, and a term of a sum if it is Unreduced.
// Unknown leaves the choice to the compiler.
const (
	Replicated Kind = iota
	Maximal
	Tuple
	Tiled
	Manual
	Unknown
	Unreduced
)

// Sharding says how a tensor, or each of a Tuple, is spread over devices. Nothing in it may be changed.
type Sharding struct {
	Kind Kind
	// Mesh is nil if the sharding holds for any number of devices, or if no mesh is declared for its MeshName.
	Mesh     *Mesh
	MeshName string
	// Unnamed says that the mesh is XLA's grid of tiles, whose axes have made-up names.
	Unnamed bool
	// Dims may be fewer than the tensor's; the rest are not cut.
	Dims []Dim
	// These are the axes that are said to be so. Any other that cuts no dimension holds copies too.
	Replicated, Unreduced, Manual []Axis
	// Reduction is how the Unreduced parts are to be joined, or "" for a sum.
	Reduction string
	// Group ties the sharding to others, as in "shard_as 3".
	Group    string
	Elements []*Sharding
}

// Dim is the axes that cut one dimension, the major one first.
type Dim struct {
	Axes []Axis
	// Open lets propagation add axes.
	Open bool
	// Priority is as in "p1", or "".
	Priority string
}

// Element returns the sharding of the i-th of several values, or nil. One that is no Tuple holds for all.
func (s *Sharding) Element(i int) *Sharding {
	switch {
	case s == nil || s.Kind != Tuple:
		return s
	case i < len(s.Elements):
		return s.Elements[i]
	}
	return nil
}

// Cutting returns the axes that cut some dimension.
func (s *Sharding) Cutting() (axes []Axis) {
	for _, dim := range s.Dims {
		axes = append(axes, dim.Axes...)
	}
	return axes
}

// HasTiles reports whether the tiles are known. They are not for a Tuple, for Unknown, and without the mesh.
func (s *Sharding) HasTiles() bool {
	return s.Kind != Tuple && s.Kind != Unknown && (s.Mesh != nil || len(s.Cutting()) == 0)
}

// Grid returns the number of tiles along each dimension of a tensor.
func (s *Sharding) Grid(rank int) []int64 {
	grid := slices.Repeat([]int64{1}, rank)
	for i := 0; s.Mesh != nil && i < min(rank, len(s.Dims)); i++ {
		grid[i] = s.Mesh.Count(s.Dims[i].Axes)
	}
	return grid
}

// LocalShape returns the shape on one device. Where the tiles do not divide a dimension, the last ones are padded.
func (s *Sharding) LocalShape(shape []int64) []int64 {
	local := slices.Clone(shape)
	for i, tiles := range s.Grid(len(shape)) {
		if shape[i] > 0 {
			local[i] = (shape[i]-1)/tiles + 1
		}
	}
	return local
}

// LocalType returns the type on one device, or nil if that is not known.
func (s *Sharding) LocalType(t *ir.Type) *ir.Type {
	switch {
	case !s.HasTiles() || len(s.Cutting()) > 0 && (!t.HasRank() || len(s.Dims) > t.Rank()):
		return nil
	case len(s.Cutting()) == 0:
		return t
	case t.Encoding() != nil:
		return ir.EncodedTensor(t.Elem(), s.LocalShape(t.Shape()), t.Encoding())
	}
	return t.WithShape(s.LocalShape(t.Shape())...)
}

// TileOf returns the row-major number of a device's tile in the [Sharding.Grid], or -1 if it holds none.
func (s *Sharding) TileOf(device int64) int64 {
	if s.Mesh == nil || s.Kind != Maximal && len(s.Mesh.Axes) == 0 {
		return 0
	}
	position := s.Mesh.Position(device)
	if position < 0 {
		return -1
	}
	return s.Mesh.Index(position, s.Cutting())
}

// Holders returns the devices that hold each tile, in the order of [Sharding.TileOf]. It is nil if the sharding does
// not say which devices there are.
func (s *Sharding) Holders() [][]int64 {
	if s.Mesh == nil || s.Kind != Maximal && len(s.Mesh.Axes) == 0 {
		return nil
	}
	cutting := s.Cutting()
	holders := make([][]int64, s.Mesh.Count(cutting))
	for position := range s.Mesh.Size() {
		tile := s.Mesh.Index(position, cutting)
		holders[tile] = append(holders[tile], s.Mesh.Device(position))
	}
	return holders
}

// Only returns the sharding that cuts along only some axes, as a manual computation does on its way in.
func (s *Sharding) Only(axes []Axis) *Sharding { return s.keeping(axes, true) }

// Inside returns the sharding that is left inside a computation which is manual along some axes.
func (s *Sharding) Inside(manual []Axis) *Sharding {
	inside := s.keeping(manual, false)
	inside.Manual = slices.Concat(manual, slices.DeleteFunc(slices.Clone(s.Manual), among(manual)))
	return inside
}

func among(axes []Axis) func(Axis) bool {
	return func(a Axis) bool { return slices.ContainsFunc(axes, func(b Axis) bool { return a.Name == b.Name }) }
}

func (s *Sharding) keeping(axes []Axis, named bool) *Sharding {
	isDropped := func(a Axis) bool { return among(axes)(a) != named }
	kept := *s
	kept.Dims = slices.Clone(s.Dims)
	for i, dim := range s.Dims {
		kept.Dims[i].Axes = slices.DeleteFunc(slices.Clone(dim.Axes), isDropped)
	}
	kept.Replicated = slices.DeleteFunc(slices.Clone(s.Replicated), isDropped)
	return &kept
}

func (s *Sharding) validate() error {
	if s.Mesh == nil {
		return nil
	}
	if err := s.Mesh.validate(); err != nil {
		return err
	}
	return s.Mesh.Check(slices.Concat(s.Cutting(), s.Replicated, s.Unreduced, s.Manual))
}
