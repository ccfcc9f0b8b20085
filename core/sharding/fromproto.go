package sharding

import (
	"errors"
	"fmt"
	"strconv"

	"github.com/passlens/passlens/core/internal/wire"
	"github.com/passlens/passlens/core/ir"
)

func (r *scanner) fromProto(p Proto, depth int) *Sharding {
	s := &Sharding{Kind: p.Kind()}
	switch {
	case depth > maxDepth:
		r.fail(errTooDeep)
	case len(p.Messages(namedField)) > 0:
		s = r.fromNamedProto(p.Message.Message(namedField))
	case s.Kind == Tuple:
		s.Elements = ir.Map(p.Elements(), func(element Proto) *Sharding { return r.fromProto(element, depth+1) })
	case s.Kind == Maximal && len(p.Cores()) == 1:
		s.Mesh = &Mesh{Devices: p.Cores()}
	case s.Kind == Tiled && len(p.Cores()) > 0 && len(p.lastKinds()) <= len(p.Ints(tilesField)):
		r.layOut(s, p)
	case s.Kind == Maximal || s.Kind == Tiled:
		r.fail(errors.New("the sharding's devices do not fit its tiles"))
	case s.Kind < 0 || s.Kind > Unreduced:
		r.fail(fmt.Errorf("the kind of sharding %d is not known", s.Kind))
	}
	if p.Int(isGroupField) != 0 {
		s.Group = fmt.Sprint([...]string{"shard_as ", "shard_like "}[p.Int(isLikeField)&1], p.Int(groupField))
	}
	return s
}

// layOut makes a mesh of XLA's grid of devices, with an axis for each of its dimensions.
func (r *scanner) layOut(s *Sharding, p Proto) {
	s.Mesh, s.Unnamed = &Mesh{Devices: p.Cores()}, true
	last := p.lastKinds()
	s.Dims = make([]Dim, len(p.Grid()))
	for i, size := range p.Ints(tilesField) {
		axis := Axis{Name: strconv.Itoa(i)}
		if size == 1 {
			continue
		}
		s.Mesh.Axes = append(s.Mesh.Axes, Axis{Name: axis.Name, Size: size})
		switch {
		case i < len(s.Dims):
			s.Dims[i].Axes = []Axis{axis}
		case Kind(last[i-len(s.Dims)]) == Manual:
			s.Manual = append(s.Manual, axis)
		case Kind(last[i-len(s.Dims)]) == Unreduced:
			s.Unreduced = append(s.Unreduced, axis)
		case Kind(last[i-len(s.Dims)]) != Replicated:
			r.fail(errors.New("the last dimensions of the tiles must be replicated, manual or unreduced"))
		}
	}
	r.finish(s)
}

// The fields of a NamedShardingProto.
const (
	meshField       = 2
	dimsField       = 3
	replicatedField = 4
	unreducedField  = 5
	manualField     = 7
)

func (r *scanner) fromNamedProto(m wire.Message) *Sharding {
	mesh := r.fromMeshProto(m.Message(meshField))
	axis := func(ref wire.Message) Axis {
		index, part := ref.Int(1), ref.Message(2)
		if index < 0 || index >= int64(len(mesh.Axes)) {
			r.fail(fmt.Errorf("the mesh has no axis %d", index))
			return Axis{}
		}
		return Axis{Name: mesh.Axes[index].Name, PreSize: max(0, part.Int(1)), Size: part.Int(2)}
	}
	s := &Sharding{Kind: Tiled, Mesh: mesh}
	for _, dim := range m.Messages(dimsField) {
		s.Dims = append(s.Dims, Dim{Axes: ir.Map(dim.Messages(1), axis), Open: dim.Int(2) == 0})
	}
	s.Replicated = ir.Map(m.Messages(replicatedField), axis)
	s.Unreduced = ir.Map(m.Messages(unreducedField), axis)
	s.Manual = ir.Map(m.Messages(manualField), axis)
	return r.finish(s)
}

func (r *scanner) fromMeshProto(m wire.Message) *Mesh {
	mesh := &Mesh{Devices: m.Ints(2)}
	for _, axis := range m.Messages(1) {
		mesh.Axes = append(mesh.Axes, Axis{Name: axis.Text(1), Size: axis.Int(2)})
	}
	if order := m.Message(3); len(order) > 0 {
		mesh.Devices = r.iotaDevices(order.Ints(1), order.Ints(2))
	}
	return mesh
}
