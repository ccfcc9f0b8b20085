package sdy

import (
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/sharding"
)

// MeshesAround returns the meshes of the module that is or holds an op.
func MeshesAround(op *ir.Op) sharding.Meshes {
	module := ir.SymbolTableOf(op)
	meshes := frontendMeshes(module.Attrs())
	if len(module.Regions()) == 0 || module.Body() == nil {
		return meshes
	}
	for inner := range module.Body().Ops() {
		if inner.Is(Mesh) {
			meshes = withMesh(meshes, inner.Attrs())
		}
	}
	return meshes
}

func withMesh(meshes sharding.Meshes, attrs ir.Attrs) sharding.Meshes {
	mesh, err := sharding.ParseMesh(attrs.Get(ir.SymbolNameAttr).Str(), attrs.Get("mesh").Str())
	if err != nil {
		return meshes
	}
	return append(meshes, mesh)
}

func frontendMeshes(attrs ir.Attrs) sharding.Meshes {
	meshes, _ := sharding.ParseMeshes(Frontend(attrs, meshesKey))
	return meshes
}

// ShardingIn returns the sharding in one of an op's attributes, with its mesh. It is nil if the op lacks the attribute.
// For in_shardings and out_shardings it is a tuple.
func ShardingIn(op *ir.Op, name string) (*sharding.Sharding, error) {
	if !op.HasAttr(name) {
		return nil, nil
	}
	s, err := sharding.Parse(op.Attr(name).Str(), nil)
	if err == nil {
		s, err = sharding.Parse(op.Attr(name).Str(), meshesNamedBy(s, ir.SymbolTableOf(op)))
	}
	if err != nil {
		return nil, op.Errorf("has a fault in '%s': %v", name, err)
	}
	return s, nil
}

// meshesNamedBy looks no further than it must, since meshes come first in a module of any number of functions.
func meshesNamedBy(s *sharding.Sharding, module *ir.Op) (meshes sharding.Meshes) {
	for _, element := range append([]*sharding.Sharding{s}, s.Elements...) {
		name := element.MeshName
		if name == "" || meshes.Named(name) != nil || len(module.Regions()) == 0 {
			continue
		}
		for inner := range module.Body().Ops() {
			if inner.Is(Mesh) && ir.SymbolName(inner) == name {
				meshes = withMesh(meshes, inner.Attrs())
				break
			}
		}
	}
	return meshes
}

// axesAttrs are the names under which the ops list axes. Each op has one at most.
var axesAttrs = []string{
	"manual_axes", "gathering_axes", "reduction_axes", "params", "reduce_scatter_axes", "slicing_axes", "axes",
}

// AxesIn returns the axes along which a collective works or a computation is manual, from its attributes.
func AxesIn(attrs ir.Attrs) ([]sharding.Axis, error) {
	for _, name := range axesAttrs {
		if attr := attrs.Get(name); attr != nil {
			return sharding.ParseAxes(attr.Str())
		}
	}
	return nil, nil
}
