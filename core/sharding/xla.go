package sharding

import (
	"errors"
	"slices"

	"github.com/passlens/passlens/core/internal/wire"
	"github.com/passlens/passlens/core/ir"
)

// kindWords are XLA's, in the order of the kinds.
var kindWords = []string{"replicated", "maximal", "tuple", "other", "manual", "unknown", "unreduced"}

// xla reads a sharding in braces.
func (r *scanner) xla(depth int) (s *Sharding) {
	start := r.rest
	r.expect("{")
	switch {
	case depth > maxDepth:
		r.fail(errTooDeep)
		return nil
	case r.at("{") || r.at("}"):
		r.rest, s = start, &Sharding{Kind: Tuple}
		r.list("{", "}", func() { s.Elements = append(s.Elements, r.xla(depth+1)) })
		return s
	case r.atXLAMesh():
		s = r.named()
	default:
		s = r.fromProto(r.classic(), depth)
	}
	r.expect("}")
	return s
}

// classic reads the words of a sharding without a mesh.
func (r *scanner) classic() Proto {
	var m wire.Message
	for r.err == nil && !r.at("}") {
		switch word := r.word(); word {
		case "replicated", "maximal", "manual", "unknown", "unreduced":
			m = m.WithInt(kindField, int64(slices.Index(kindWords, word)))
		case "device":
			r.expect("=")
			m = OnDevice(r.number()).Message
		case "devices":
			r.expect("=")
			m = r.devices(m.WithInt(kindField, int64(Tiled)).WithInts(tilesField, r.numbers("[", "]")...))
		case "last_tile_dim_replicate":
			m = m.WithBool(lastReplicatesField, true)
		case "last_tile_dims":
			var kinds []int64
			r.expect("=")
			r.list("{", "}", func() { kinds = append(kinds, int64(slices.Index(kindWords, r.word()))) })
			m = m.WithInts(lastKindsField, kinds...)
		case "shard_as", "shard_like":
			m = m.WithBool(isGroupField, true).WithInt(groupField, r.number()).WithBool(isLikeField, word == "shard_like")
		case "metadata":
			r.expect("=")
			r.skipBraces()
		default:
			r.rest = word + r.rest
			r.expected("a kind of sharding")
		}
	}
	return Proto{m}
}

// devices reads 0,2,1,3 or <=[2,2]T(1,0).
func (r *scanner) devices(m wire.Message) wire.Message {
	if r.accept("<=") {
		shape, order := r.iota()
		return m.WithInts(iotaShapeField, shape...).WithInts(iotaOrderField, order...)
	}
	listed := []int64{r.number()}
	for r.accept(",") {
		listed = append(listed, r.number())
	}
	return m.WithInts(devicesField, listed...)
}

// iota reads [2,4] or [2,4]T(1,0).
func (r *scanner) iota() (shape, order []int64) {
	shape = r.numbers("[", "]")
	if r.accept("T") {
		return shape, r.numbers("(", ")")
	}
	for i := range shape {
		order = append(order, int64(i))
	}
	return shape, order
}

var (
	errTooDeep = errors.New("the tuples are nested too deeply")
	errIota    = errors.New("the devices are not those of a grid, read in some order of its dimensions")
)

// transposed lays 0, 1, ... out in a shape, and reads them with the dimensions in another order. It returns nil if
// that makes no sense.
func transposed(shape, order []int64) []int64 {
	if !fits(shape) || len(order) != len(shape) || len(shape) > 2*maxDepth {
		return nil
	}
	devices := []int64{0}
	for i, axis := range order {
		if axis < 0 || axis >= int64(len(shape)) || slices.Contains(order[:i], axis) {
			return nil
		}
		var next []int64
		stride := ir.Product(shape[axis+1:])
		for _, device := range devices {
			for step := range shape[axis] {
				next = append(next, device+step*stride)
			}
		}
		devices = next
	}
	return devices
}

func (r *scanner) iotaDevices(shape, order []int64) []int64 {
	devices := transposed(shape, order)
	if devices == nil {
		r.fail(errIota)
	}
	return devices
}

func (r *scanner) atXLAMesh() bool {
	return r.at("mesh") || r.at("maximal_mesh") || r.at("single_device")
}

// xlaMesh reads mesh['a'=2], device_ids=(1,0) or maximal_mesh[device_id=3].
func (r *scanner) xlaMesh() *Mesh {
	mesh := &Mesh{}
	if r.word() != "mesh" {
		r.expect("[", "device_id", "=")
		mesh.Devices = []int64{r.number()}
		r.expect("]")
		return mesh
	}
	mesh.Axes = r.meshAxes()
	switch {
	case !r.accept(",", "device_ids", "="):
	case r.accept("(", "["):
		r.rest = "[" + r.rest
		mesh.Devices = r.iotaDevices(r.iota())
		r.expect(")")
	default:
		mesh.Devices = r.numbers("(", ")")
	}
	return mesh
}

// named reads mesh['a'=2], [{'a'}, {}], with the roles of other axes, or with one word for all.
func (r *scanner) named() *Sharding {
	s := &Sharding{Kind: Tiled, Mesh: r.xlaMesh()}
	for r.roles(s); r.accept(","); r.roles(s) {
		switch {
		case r.at("["):
			s.Dims = r.dims()
		case r.accept("metadata", "="):
			r.skipBraces()
		case r.accept("replicated"):
			s.Kind = Replicated
		case r.accept("manual"):
			s.Kind = Manual
		case r.accept("unreduced"):
			s.Kind = Unreduced
		default:
			r.expected("the dimensions of a sharding")
		}
	}
	return r.finish(s)
}

// ReplicaGroups reads HLO's groups: listed as {{0,1},{2,3}}, as the rows of [2,2]<=[2,2]T(1,0), or along the axes of
// a mesh as in mesh['a'=2,'b'=2] {'a'}. There are none in {}, which stands for one group of all.
func ReplicaGroups(text string) (groups [][]int64, err error) {
	r := &scanner{rest: text}
	switch {
	case r.atXLAMesh():
		mesh, axes := r.xlaMesh(), r.axes()
		r.fail((&Sharding{Mesh: mesh, Manual: axes}).validate())
		if r.err == nil {
			groups = mesh.Groups(axes)
		}
	case r.at("["):
		shape := r.numbers("[", "]")
		r.expect("<=")
		devices := r.iotaDevices(r.iota())
		if len(shape) != 2 || !fits(shape) || ir.Product(shape) != int64(len(devices)) {
			r.fail(errors.New("the groups do not hold as many devices as there are"))
		} else {
			groups = slices.Collect(slices.Chunk(devices, int(shape[1])))
		}
	default:
		r.list("{", "}", func() { groups = append(groups, r.numbers("{", "}")) })
	}
	if err := r.end(); err != nil {
		return nil, err
	}
	return groups, nil
}
