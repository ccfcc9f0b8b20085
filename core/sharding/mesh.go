package sharding

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/passlens/passlens/core/ir"
)

// MaxDevices bounds what a few bytes of text can make us allocate.
const MaxDevices = 1 << 20

var errTooMany = fmt.Errorf("a mesh has from 1 to %d devices", MaxDevices)

// Mesh is a grid of devices. A position is a place in it, counted in row-major order.
type Mesh struct {
	// Name is "" for a mesh that is written where it is used.
	Name string
	// Axes have their Size, and no PreSize. A mesh without any is empty, or maximal if it has a device.
	Axes []Axis
	// Devices has the device at each position. Without it they are 0, 1, ...
	Devices []int64
}

// Axis names an axis of a mesh. With a PreSize it is the part "name":(PreSize)Size, which has Size steps and repeats
// PreSize times along the axis.
type Axis struct {
	Name          string
	PreSize, Size int64
}

// Meshes are those that a program declares.
type Meshes []*Mesh

// Named returns the mesh of a name, or nil.
func (all Meshes) Named(name string) *Mesh {
	for _, m := range all {
		if m.Name == name {
			return m
		}
	}
	return nil
}

// Shape returns the sizes of the axes.
func (m *Mesh) Shape() []int64 { return ir.Map(m.Axes, func(a Axis) int64 { return a.Size }) }

// Size returns the number of devices.
func (m *Mesh) Size() int64 { return ir.Product(m.Shape()) }

// Device returns the device at a position.
func (m *Mesh) Device(position int64) int64 {
	if m.Devices == nil {
		return position
	}
	return m.Devices[position]
}

// Position returns the position of a device, or -1 if the mesh lacks it.
func (m *Mesh) Position(device int64) int64 {
	if m.Devices == nil && device >= 0 && device < m.Size() {
		return device
	}
	return int64(slices.Index(m.Devices, device))
}

// Coordinates returns a device's place along each axis, or nil if the mesh lacks it.
func (m *Mesh) Coordinates(device int64) []int64 {
	position := m.Position(device)
	if position < 0 {
		return nil
	}
	return ir.Map(m.Axes, func(a Axis) int64 { return m.Index(position, []Axis{a}) })
}

// span returns the number of positions between two steps along an axis, and the number of steps. An axis that the
// mesh lacks has stride 0.
func (m *Mesh) span(axis Axis) (stride, size int64) {
	stride = 1
	for _, own := range slices.Backward(m.Axes) {
		switch {
		case own.Name != axis.Name:
			stride *= own.Size
		case axis.PreSize == 0:
			return stride, own.Size
		case axis.Size > 0 && own.Size%axis.PreSize == 0 && own.Size/axis.PreSize%axis.Size == 0:
			return stride * (own.Size / axis.PreSize / axis.Size), axis.Size
		}
	}
	return 0, 1
}

// Count returns the number of parts into which some axes cut.
func (m *Mesh) Count(axes []Axis) int64 {
	count := int64(1)
	for _, axis := range axes {
		_, size := m.span(axis)
		count *= size
	}
	return count
}

// Index returns which of those parts is at a position. The first axis is the major one.
func (m *Mesh) Index(position int64, axes []Axis) (index int64) {
	for _, axis := range axes {
		if stride, size := m.span(axis); stride > 0 {
			index = index*size + position/stride%size
		}
	}
	return index
}

// origin returns the position that differs from one only along some axes, and is the first along them.
func (m *Mesh) origin(position int64, axes []Axis) int64 {
	for _, axis := range axes {
		stride, _ := m.span(axis)
		position -= stride * m.Index(position, []Axis{axis})
	}
	return position
}

// Groups returns the sets of devices that differ only along some axes, each in the order of [Mesh.Index]. The axes
// must pass [Mesh.Check].
func (m *Mesh) Groups(axes []Axis) (groups [][]int64) {
	byOrigin := make([][]int64, m.Size())
	for position := range m.Size() {
		origin := m.origin(position, axes)
		if origin == position {
			byOrigin[origin] = make([]int64, m.Count(axes))
			groups = append(groups, byOrigin[origin])
		}
		byOrigin[origin][m.Index(position, axes)] = m.Device(position)
	}
	return groups
}

// Check returns an error unless the mesh has all of some axes, and no two of them overlap.
func (m *Mesh) Check(axes []Axis) error {
	for i, axis := range axes {
		stride, size := m.span(axis)
		if stride == 0 {
			return fmt.Errorf("the mesh %s has no axis %s", m, axis)
		}
		for _, other := range axes[:i] {
			otherStride, otherSize := m.span(other)
			isApart := otherStride%(stride*size) == 0 || stride%(otherStride*otherSize) == 0
			if other == axis || other.Name == axis.Name && !isApart {
				return fmt.Errorf("the axis %s is used twice", axis.Name)
			}
		}
	}
	return nil
}

func (m *Mesh) validate() error {
	if !fits(m.Shape()) {
		return errTooMany
	}
	var names ir.Set[string]
	for _, axis := range m.Axes {
		if !names.Add(axis.Name) {
			return errors.New("the mesh has two axes named " + axis.Name)
		}
	}
	if m.Devices != nil && int64(len(m.Devices)) != m.Size() {
		return fmt.Errorf("%d devices are listed for %d places", len(m.Devices), m.Size())
	}
	if len(slices.Compact(slices.Sorted(slices.Values(m.Devices)))) < len(m.Devices) {
		return errors.New("a device is listed twice")
	}
	return nil
}

// fits reports whether a grid has from 1 to MaxDevices places.
func fits(shape []int64) bool {
	room := int64(MaxDevices)
	for _, size := range shape {
		if size < 1 || size > room {
			return false
		}
		room /= size
	}
	return true
}

// String returns the axes with their sizes, as in [data=2, model=4].
func (m *Mesh) String() string {
	return "[" + strings.Join(ir.Map(m.Axes, func(a Axis) string { return fmt.Sprint(a.Name, "=", a.Size) }), ", ") + "]"
}

func (a Axis) String() string {
	if a.PreSize == 0 {
		return a.Name
	}
	return fmt.Sprintf("%s:(%d)%d", a.Name, a.PreSize, a.Size)
}
