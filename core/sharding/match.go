package sharding

import "slices"

// axesGiving returns the axes whose [Mesh.Index] is the given one at each position.
func (m *Mesh) axesGiving(indices []int64) (axes []Axis, found bool) {
	for weight := int64(1); weight <= slices.Max(indices); {
		axis, found := m.axisWeighing(weight, indices)
		if !found {
			return nil, false
		}
		axes = slices.Insert(axes, 0, axis)
		weight *= m.Count(axes[:1])
	}
	for position, index := range indices {
		if m.Index(int64(position), axes) != index {
			return nil, false
		}
	}
	return axes, m.Check(axes) == nil
}

// axisWeighing returns the longest part of an axis along which each step adds a weight to the index.
func (m *Mesh) axisWeighing(weight int64, indices []int64) (Axis, bool) {
	for _, axis := range m.Axes {
		stride, size := m.span(axis)
		for step := int64(1); step < size; step++ {
			if size%step != 0 || indices[step*stride] != weight {
				continue
			}
			length := int64(2)
			for length*step < size && indices[length*step*stride] == length*weight {
				length++
			}
			if length == size {
				return Axis{Name: axis.Name}, true
			}
			return Axis{Name: axis.Name, PreSize: size / step / length, Size: length}, size/step%length == 0
		}
	}
	return Axis{}, false
}

// positions returns the position of each device.
func (m *Mesh) positions() map[int64]int64 {
	positions := make(map[int64]int64, m.Size())
	for position := range m.Size() {
		positions[m.Device(position)] = position
	}
	return positions
}

// AxesOf returns the axes along which the devices of each group differ, if the groups are those of [Mesh.Groups] in
// some order.
func (m *Mesh) AxesOf(groups [][]int64) (axes []Axis, found bool) {
	positions, indices, count := m.positions(), slices.Repeat([]int64{-1}, int(m.Size())), int64(0)
	for _, group := range groups {
		for i, device := range group {
			position, isInMesh := positions[device]
			if !isInMesh {
				return nil, false
			}
			indices[position] = int64(i)
			count++
		}
	}
	if count != m.Size() || slices.Contains(indices, -1) {
		return nil, false
	}
	axes, found = m.axesGiving(indices)
	for _, group := range groups {
		for _, device := range group {
			found = found && m.origin(positions[device], axes) == positions[group[0]]
		}
	}
	return axes, found && len(axes) > 0
}

// On returns an Unnamed sharding in the axes of the first mesh that can say the same. Otherwise it returns s.
func (s *Sharding) On(meshes Meshes) *Sharding {
	if s.Kind == Tuple {
		named := *s
		named.Elements = slices.Clone(s.Elements)
		for i, element := range s.Elements {
			named.Elements[i] = element.On(meshes)
		}
		return &named
	}
	for _, mesh := range meshes {
		if !s.Unnamed || mesh.Size() != s.Mesh.Size() {
			continue
		}
		if named, fits := s.on(mesh); fits {
			return named
		}
	}
	return s
}

func (s *Sharding) on(mesh *Mesh) (named *Sharding, fits bool) {
	own, indices := s.Mesh.positions(), make([]int64, mesh.Size())
	fits = true
	rename := func(axes []Axis) []Axis {
		for position := range mesh.Size() {
			ownPosition, isInMesh := own[mesh.Device(position)]
			fits = fits && isInMesh
			indices[position] = s.Mesh.Index(ownPosition, axes)
		}
		renamed, found := mesh.axesGiving(indices)
		fits = fits && found
		return renamed
	}
	named = &Sharding{Kind: s.Kind, Mesh: mesh, MeshName: mesh.Name, Group: s.Group}
	for _, dim := range s.Dims {
		named.Dims = append(named.Dims, Dim{Axes: rename(dim.Axes)})
	}
	named.Manual, named.Unreduced = rename(s.Manual), rename(s.Unreduced)
	return named, fits
}

// AxesOf is [Mesh.AxesOf] for the first mesh that has such axes. It is nil if none has.
func (all Meshes) AxesOf(groups [][]int64) []Axis {
	for _, mesh := range all {
		if axes, found := mesh.AxesOf(groups); found {
			return axes
		}
	}
	return nil
}

// AxesCrossed returns the axes along which some pair of devices differs, in the first mesh that has them all.
func (all Meshes) AxesCrossed(pairs [][]int64) (axes []Axis) {
	for _, mesh := range all {
		positions := mesh.positions()
		isMissing := func(device int64) bool { _, isInMesh := positions[device]; return !isInMesh }
		if slices.ContainsFunc(slices.Concat(pairs...), isMissing) {
			continue
		}
		for _, axis := range mesh.Axes {
			along := []Axis{{Name: axis.Name}}
			crosses := func(pair []int64) bool {
				return len(pair) == 2 && mesh.Index(positions[pair[0]], along) != mesh.Index(positions[pair[1]], along)
			}
			if slices.ContainsFunc(pairs, crosses) {
				axes = append(axes, along...)
			}
		}
		return axes
	}
	return nil
}
