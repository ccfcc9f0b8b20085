package bytecode

import (
	"fmt"
	"strings"

	"github.com/passlens/passlens/core/ir"
)

// meshParts has the codes of the attributes with which a collective of StableHLO names its groups by the axes of a
// mesh. The portable form has other codes, and writes a name as an attribute.
type meshParts struct {
	groups, subAxis, axis, meshAxis, mesh uint64
	isPortable                            bool
}

var meshPartsOf = map[string]meshParts{
	"stablehlo":     {groups: 18, subAxis: 19, axis: 20, meshAxis: 21, mesh: 22},
	portableDialect: {subAxis: 21, axis: 22, groups: 23, meshAxis: 24, mesh: 25, isPortable: true},
}

const (
	subAxisStart  = "#stablehlo<sub_axis_info"
	meshAxisStart = "#stablehlo.mesh_axis"
)

// meshAttr returns nil for an attribute that is none of those.
func (c *cursor) meshAttr(dialect string) *ir.Attr {
	parts, hasParts := meshPartsOf[dialect]
	if !hasParts {
		return nil
	}
	return tried(c, func(c *cursor) *ir.Attr { return ir.Opaque(parts.spell(c), nil) })
}

func (p meshParts) spell(c *cursor) string {
	switch c.uint() {
	case p.groups:
		return p.spellGroups(c)
	case p.subAxis:
		return fmt.Sprintf("%s(%d)%d>", subAxisStart, c.int(), c.int())
	case p.axis:
		text := "#stablehlo.axis_ref<name = " + p.name(c)
		if p.isPortable && c.uint() != 0 || !p.isPortable && c.bool() {
			return text + ", sub_axis_info = " + c.after(subAxisStart, c.attr())
		}
		return text + ">"
	case p.meshAxis:
		return fmt.Sprintf("%s<name = %s, size = %d>", meshAxisStart, p.name(c), c.int())
	case p.mesh:
		return p.spellMesh(c)
	}
	c.fail("this is no part of a mesh")
	return ""
}

func (p meshParts) name(c *cursor) string {
	if p.isPortable {
		return quoted(c.stringAttr())
	}
	return quoted(c.string())
}

func (p meshParts) spellGroups(c *cursor) string {
	mesh := c.attr()
	if mesh.Kind() == ir.StringAttr {
		mesh = ir.Symbol(mesh.Str())
	}
	var axes *ir.Attr
	if p.isPortable {
		axes = c.attr()
	} else {
		axes = ir.Array(list(c, c.attr)...)
	}
	return fmt.Sprintf("#stablehlo.replica_group_mesh_axes<mesh = %s, axes = %s>", mesh, axes)
}

func (p meshParts) spellMesh(c *cursor) string {
	axes := joined(c.attr().Elems(), func(axis *ir.Attr) string { return c.after(meshAxisStart, axis) })
	var devices *ir.Attr
	if p.isPortable {
		devices = c.optionalAttr()
	} else if c.bool() {
		devices = c.attr()
	}
	return "#stablehlo.mesh<axes=[" + axes + "]" + unlessEmpty(", device_ids=", devices.String(), "") + ">"
}

// after returns what follows the start that the text of an attribute must have.
func (c *cursor) after(start string, attr *ir.Attr) string {
	rest, hasStart := strings.CutPrefix(attr.Str(), start)
	if !hasStart || attr.Kind() != ir.OpaqueAttr {
		c.fail("expected %s", start)
	}
	return rest
}
