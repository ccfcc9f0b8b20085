package sharding

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/passlens/passlens/core/ir"
)

// Field is one part of a sharding in words. Two shardings are compared field by field.
type Field struct{ Name, Value string }

// Difference is a field of two lists. Its value is "" in one that lacks it.
type Difference struct{ Name, Old, New string }

// Compare pairs fields by their names: those that are there now, and then those that have gone.
func Compare(before, after []Field) (pairs []Difference) {
	old := map[string]string{}
	for _, f := range before {
		old[f.Name] = f.Value
	}
	for _, f := range after {
		pairs = append(pairs, Difference{f.Name, old[f.Name], f.Value})
		delete(old, f.Name)
	}
	for _, f := range before {
		if _, isGone := old[f.Name]; isGone {
			pairs = append(pairs, Difference{Name: f.Name, Old: f.Value})
		}
	}
	return pairs
}

// AxesText writes axes as in data·model.
func AxesText(axes []Axis) string { return strings.Join(ir.Map(axes, Axis.String), "·") }

// Along is [AxesText], or the number of parts as in ÷4 if the axes have no names.
func (s *Sharding) Along(axes []Axis) string {
	if s.Unnamed && len(axes) > 0 {
		return fmt.Sprint("÷", s.Mesh.Count(axes))
	}
	return AxesText(axes)
}

// String gives the axes by dimension, as in [data·model, –]. A dimension that is open has a question mark.
func (s *Sharding) String() string {
	switch s.Kind {
	case Tuple:
		return "(" + strings.Join(ir.Map(s.Elements, (*Sharding).String), ", ") + ")"
	case Maximal:
		return fmt.Sprint("on device ", s.Mesh.Devices[0])
	case Tiled:
	default:
		return kindWords[s.Kind]
	}
	var parts []string
	if len(s.Cutting()) > 0 || s.IsOpen() {
		parts = append(parts, "["+strings.Join(ir.Map(s.Dims, s.dimInBrief), ", ")+"]")
	}
	if len(s.Manual) > 0 {
		parts = append(parts, "manual "+s.Along(s.Manual))
	}
	if len(s.Unreduced) > 0 {
		parts = append(parts, "unreduced "+s.Along(s.Unreduced))
	}
	return cmp.Or(strings.Join(parts, " "), kindWords[Replicated])
}

// IsOpen reports whether propagation may still cut some dimension further.
func (s *Sharding) IsOpen() bool {
	return slices.ContainsFunc(s.Dims, func(dim Dim) bool { return dim.Open })
}

func (s *Sharding) dimInBrief(dim Dim) string {
	if dim.Open {
		return s.Along(dim.Axes) + "?"
	}
	return cmp.Or(s.Along(dim.Axes), "–")
}

// Fields takes the sharding apart.
func (s *Sharding) Fields() (fields []Field) {
	add := func(name, value string) {
		if value != "" {
			fields = append(fields, Field{name, value})
		}
	}
	switch {
	case s.Kind == Tuple && len(s.Elements) == 1:
		return s.Elements[0].Fields()
	case s.Kind == Tuple:
		for i, element := range s.Elements {
			fields = append(fields, Prefixed("#"+strconv.Itoa(i), element.Fields())...)
		}
		return fields
	case s.Kind != Tiled || len(s.Dims)+len(s.Manual)+len(s.Unreduced) == 0:
		add("kind", s.String())
	}
	for i, dim := range s.Dims {
		add("dim "+strconv.Itoa(i), s.dimInWords(dim))
	}
	add("replicated", s.Along(s.Replicated))
	add("manual", s.Along(s.Manual))
	add("unreduced", strings.TrimSpace(s.Reduction+" "+s.Along(s.Unreduced)))
	add("group", s.Group)
	switch {
	case s.Kind == Maximal:
	case s.Unnamed:
		add("devices", DevicesText(s.Mesh.Devices, manyDevices))
	case s.Mesh != nil:
		add("mesh", s.Mesh.Title())
		add("devices", DevicesText(s.Mesh.Devices, manyDevices))
	case s.MeshName != "":
		add("mesh", "@"+s.MeshName+", which is not declared here")
	}
	return fields
}

func (s *Sharding) dimInWords(dim Dim) string {
	words := cmp.Or(s.Along(dim.Axes), "whole")
	if dim.Open {
		words += ", open"
	}
	if dim.Priority != "" {
		words += ", priority " + dim.Priority[1:]
	}
	return words
}

// Title is the mesh's name, if it has one, and its axes.
func (m *Mesh) Title() string {
	if m.Name == "" {
		return m.String()
	}
	return "@" + m.Name + " " + m.String()
}

// Fields takes the mesh apart.
func (m *Mesh) Fields() []Field {
	fields := ir.Map(m.Axes, func(a Axis) Field { return Field{a.Name, strconv.FormatInt(a.Size, 10)} })
	if m.Devices != nil {
		fields = append(fields, Field{"devices", DevicesText(m.Devices, manyDevices)})
	}
	return fields
}

// Prefixed puts a word before the name of each field.
func Prefixed(prefix string, fields []Field) []Field {
	return ir.Map(fields, func(f Field) Field { return Field{prefix + " " + f.Name, f.Value} })
}

// manyDevices is the most devices, or runs of them, that a field lists.
const manyDevices = 64

// DevicesText lists devices, and writes those that follow each other as in 0–7. Of more than a few runs it leaves out
// the middle.
func DevicesText(devices []int64, few int) string {
	var runs []string
	for rest := devices; len(rest) > 0; {
		length := 1
		for length < len(rest) && rest[length] == rest[0]+int64(length) {
			length++
		}
		run := strconv.FormatInt(rest[0], 10)
		if length > 2 {
			run += "–" + strconv.FormatInt(rest[length-1], 10)
		} else {
			length = 1
		}
		runs, rest = append(runs, run), rest[length:]
	}
	return someOf(runs, few, ", ")
}

func someOf(items []string, few int, separator string) string {
	if len(items) > few {
		items = append(items[:few-2:few-2], "…", items[len(items)-1])
	}
	return strings.Join(items, separator)
}

// GroupsText lists a few groups of devices, as in {0, 4} {1, 5} … {3, 7}.
func GroupsText(groups [][]int64, few int) string {
	return someOf(ir.Map(groups, func(group []int64) string { return "{" + DevicesText(group, few) + "}" }), few, " ")
}

// GroupsInBrief counts groups and their members, as in "4 groups of 2".
func GroupsInBrief(groups [][]int64) string {
	sizes := ir.Map(groups, func(group []int64) int { return len(group) })
	switch {
	case len(groups) == 1:
		return fmt.Sprint("1 group of ", sizes[0])
	case slices.Min(sizes) < slices.Max(sizes):
		return fmt.Sprint(len(groups), " groups of ", slices.Min(sizes), " to ", slices.Max(sizes))
	}
	return fmt.Sprint(len(groups), " groups of ", sizes[0])
}
