package sharding

import (
	"strings"

	"github.com/passlens/passlens/core/internal/wire"
)

// Parse reads a sharding in any notation: Shardy's #sdy.sharding<...>, XLA's text in braces, or the bytes of an
// OpSharding. A #sdy.sharding_per_value<...> is a Tuple. The meshes are those that it may name.
func Parse(text string, meshes Meshes) (*Sharding, error) {
	r := &scanner{rest: text, meshes: meshes}
	var s *Sharding
	message, isMessage := wire.Parse(text)
	switch {
	case isMessage && !strings.HasPrefix(text, "#sdy"):
		s, r.rest = r.fromProto(Proto{message}, 0), ""
	case r.accept("#sdy.sharding_per_value", "<"):
		s = &Sharding{Kind: Tuple}
		r.list("[", "]", func() { s.Elements = append(s.Elements, r.shardy()) })
		r.expect(">")
	case r.accept("#sdy.sharding"):
		s = r.shardy()
	default:
		s = r.xla(0)
	}
	if err := r.end(); err != nil {
		return nil, err
	}
	return s, nil
}

// shardy reads <@mesh, [{"a"}, {}], replicated={"b"}>.
func (r *scanner) shardy() *Sharding {
	s := &Sharding{Kind: Tiled}
	r.expect("<")
	if r.accept("@") {
		s.MeshName = r.name()
		s.Mesh = r.meshes.Named(s.MeshName)
	} else {
		r.accept("#sdy.")
		r.expect("mesh")
		s.Mesh = r.shardyMesh()
	}
	r.expect(",")
	s.Dims = r.dims()
	r.roles(s)
	r.expect(">")
	return r.finish(s)
}

// finish checks a sharding on a mesh with names, and sees whether the mesh is maximal.
func (r *scanner) finish(s *Sharding) *Sharding {
	if s.Mesh != nil && len(s.Mesh.Axes) == 0 && s.Mesh.Devices != nil {
		s.Kind = Maximal
	}
	r.fail(s.validate())
	return s
}

// shardyMesh reads <["a"=2], device_ids=[1, 0]>.
func (r *scanner) shardyMesh() *Mesh {
	r.expect("<")
	mesh := &Mesh{Axes: r.meshAxes()}
	if r.accept(",", "device_ids", "=") {
		mesh.Devices = r.numbers("[", "]")
	}
	r.expect(">")
	r.fail(mesh.validate())
	return mesh
}

// ParseMesh reads #sdy.mesh<...>, and gives the mesh a name.
func ParseMesh(name, text string) (*Mesh, error) {
	r := &scanner{rest: text}
	r.expect("#sdy.mesh")
	mesh := r.shardyMesh()
	mesh.Name = name
	return mesh, r.end()
}

// ParseMeshes reads {name = #sdy.mesh<...>, ...}, as a module keeps its meshes while it is HLO.
func ParseMeshes(text string) (meshes Meshes, err error) {
	r := &scanner{rest: text}
	r.list("{", "}", func() {
		name := r.name()
		r.expect("=", "#sdy.mesh")
		mesh := r.shardyMesh()
		mesh.Name = name
		meshes = append(meshes, mesh)
	})
	if err := r.end(); err != nil {
		return nil, err
	}
	return meshes, nil
}

// ParseAxes returns all the axes in an attribute of one of Shardy's ops, such as #sdy<manual_axes{"a"}>,
// #sdy<list_of_axis_ref_lists[{"a"}, {}]> or #sdy<all_to_all_param_list[{"a"}: 0->1]>.
func ParseAxes(text string) (axes []Axis, err error) {
	r := &scanner{rest: text}
	r.expect("#sdy", "<")
	r.word()
	item := func() {
		axes = append(axes, r.axes()...)
		if r.accept(":") {
			r.number()
			r.expect("->")
			r.number()
		}
	}
	if r.at("[") {
		r.list("[", "]", item)
	} else {
		item()
	}
	r.expect(">")
	return axes, r.end()
}
