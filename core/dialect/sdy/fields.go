package sdy

import (
	"slices"
	"strconv"
	"strings"

	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/sharding"
)

// fewGroups is the most groups, and members of each, that a field lists.
const fewGroups = 16

// Fields takes apart an attribute that is or holds a sharding, a mesh or replica groups. For any other it gives nil.
func (s *Survey) Fields(name string, value *ir.Attr) []sharding.Field {
	if stated := s.Read(name, value); stated != nil {
		return stated.Fields()
	}
	switch {
	case name == "replica_groups":
		return s.groupFields(GroupsIn(value))
	case name == meshesKey:
		meshes, _ := sharding.ParseMeshes(value.Str())
		return meshFields(meshes)
	case name == hloFrontendAttr && value.Kind() != ir.DictAttr:
		return s.entryFields(entriesIn(value.Str()), false)
	case value.Kind() == ir.DictAttr:
		return s.entryFields(value.Entries(), false)
	case name == "arg_attrs" || name == "res_attrs":
		return s.signatureFields(value.Elems())
	case strings.HasSuffix(name, "_sharding_configuration"):
		return s.listFields(value.Elems())
	case strings.HasPrefix(value.Str(), "#sdy.mesh<"):
		if mesh, err := sharding.ParseMesh("", value.Str()); err == nil {
			return mesh.Fields()
		}
	}
	return nil
}

func meshFields(meshes sharding.Meshes) (fields []sharding.Field) {
	for _, mesh := range meshes {
		fields = append(fields, sharding.Prefixed("@"+mesh.Name, mesh.Fields())...)
	}
	return fields
}

// entryFields gives nil unless some entry has fields, or it is told to go on regardless.
func (s *Survey) entryFields(entries ir.Attrs, regardless bool) (fields []sharding.Field) {
	inner := ir.Map(entries, func(entry ir.NamedAttr) []sharding.Field { return s.Fields(entry.Name, entry.Value) })
	if !regardless && len(slices.Concat(inner...)) == 0 {
		return nil
	}
	for i, entry := range entries {
		switch {
		case len(inner[i]) == 0:
			fields = append(fields, sharding.Field{Name: entry.Name, Value: entry.Value.String()})
		case strings.HasSuffix(entry.Name, hloFrontendAttr):
			fields = append(fields, inner[i]...) // Their keys are long enough.
		default:
			fields = append(fields, sharding.Prefixed(entry.Name, inner[i])...)
		}
	}
	return fields
}

func (s *Survey) signatureFields(dicts []*ir.Attr) (fields []sharding.Field) {
	if !slices.ContainsFunc(dicts, func(dict *ir.Attr) bool { return s.Stated(dict.Entries()) != nil }) {
		return nil
	}
	for i, dict := range dicts {
		fields = append(fields, sharding.Prefixed("#"+strconv.Itoa(i), s.entryFields(dict.Entries(), true))...)
	}
	return fields
}

func (s *Survey) listFields(list []*ir.Attr) (fields []sharding.Field) {
	for i, element := range list {
		if stated := s.Read("sharding", element); stated != nil {
			fields = append(fields, sharding.Field{Name: "[" + strconv.Itoa(i) + "]", Value: stated.String()})
		}
	}
	return fields
}

func (s *Survey) groupFields(groups [][]int64) []sharding.Field {
	if len(groups) == 0 {
		return nil
	}
	fields := []sharding.Field{{Name: sharding.GroupsInBrief(groups), Value: sharding.GroupsText(groups, fewGroups)}}
	if axes := s.Meshes().AxesOf(groups); axes != nil {
		fields = slices.Insert(fields, 0, sharding.Field{Name: "along", Value: sharding.AxesText(axes)})
	}
	return fields
}

// GroupsIn returns the rows of a matrix without the -1 that pads them, or the groups in HLO's text.
func GroupsIn(value *ir.Attr) (groups [][]int64) {
	if value.Kind() != ir.DenseAttr {
		groups, _ = sharding.ReplicaGroups(value.Str())
		return groups
	}
	t := value.Type()
	if t.Rank() != 2 || !t.Elem().IsInt() || t.NumElements() == 0 || t.NumElements() > 2*sharding.MaxDevices {
		return nil
	}
	for row := range slices.Chunk(value.Ints(), int(t.Dim(1))) {
		groups = append(groups, slices.DeleteFunc(row, func(id int64) bool { return id < 0 }))
	}
	return groups
}

// InBrief spells an attribute that is a sharding, and gives "" for any other.
func (s *Survey) InBrief(name string, value *ir.Attr) string {
	stated := s.Read(name, value)
	switch {
	case stated == nil:
		return ""
	case len(stated.Elements) == 1:
		return stated.Elements[0].String()
	}
	return stated.String()
}
