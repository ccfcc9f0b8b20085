package scene

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/passlens/passlens/core/dialect/hlo"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
	"github.com/passlens/passlens/web/scene/display"
)

// roles sorts ops by what their specs say. Each role keeps its colour from step to step.
var roles = []struct {
	name string
	has  func(def *ir.OpDef) bool
}{
	{"Matrix products", func(def *ir.OpDef) bool { return def.Has(ir.Contraction) }},
	{"Variables and memory", func(def *ir.OpDef) bool { return actsOn(def, "Variable", "Heap", "Stack") }},
	{"Devices and collectives", func(def *ir.OpDef) bool {
		return def.Has(ir.Distributed) || def.Dialect == "tf_device" || actsOn(def, "TPUEmbedding")
	}},
}

func actsOn(def *ir.OpDef, resources ...string) bool {
	spec := opspec.OfDef(def)
	effects := slices.Clone(spec.Effects)
	for _, slot := range slices.Concat(spec.Operands, spec.Results) {
		effects = append(effects, slot.Effects...)
	}
	return slices.ContainsFunc(effects, func(effect opspec.Effect) bool { return slices.Contains(resources, effect.Resource) })
}

// colorOf returns the legend entry of an op, and the one that the ops inside it have unless they say otherwise.
func (e *emitter) colorOf(node *ir.Node, inherited string) (own, passedOn string) {
	if node == nil {
		return "", inherited
	}
	if e.ColorOf != nil {
		return e.ColorOf(node.ID), ""
	}
	switch e.ColorBy {
	case ColorByNothing, ColorBySharding:
		return "", ""
	case ColorByRole:
		if node.Name() == hlo.Fusion {
			node = cmp.Or(heartOf(node), node)
		}
		return e.roleOf(node.Def), ""
	case ColorByDialect:
		return node.Def.Dialect, ""
	case ColorByDevice:
		own = cmp.Or(stringAttr(node.Attrs, "device"), inherited)
		return own, own
	case ColorByCluster:
		own = cmp.Or(stringAttr(node.Attrs, "_xla_outside_compilation"), stringAttr(node.Attrs, "_tpu_replicate"),
			stringAttr(node.Attrs, "_replication_info"), inherited)
		if own == "" && node.Name() == "tf_device.cluster" {
			own = fmt.Sprint("cluster ", node.ID)
		}
		return own, own
	}
	if value := node.Attrs.Get(e.ColorBy); value != nil {
		return e.details.attrText(ir.NamedAttr{Name: e.ColorBy, Value: value}), ""
	}
	return "", ""
}

// colorOfHidden counts the colours of the ops in a folded item of an overview. It returns the highest of a scale's, or
// else the one that all coloured ops there have.
func (e *emitter) colorOfHidden(it *item, inherited string) string {
	if e.ColorBy == ColorByRole || e.ColorBy == ColorByNothing {
		return ""
	}
	var found ir.Set[string]
	var count func(node *ir.Node, inherited string)
	count = func(node *ir.Node, inherited string) {
		node = cmp.Or(e.wrapped(node), node)
		own, passedOn := e.colorOf(node, inherited)
		if e.ColorBy == ColorBySharding {
			own = e.shardingClass(&item{node: node})
		}
		if own != "" {
			e.hiddenColors[own]++
			found.Add(own)
		}
		for child := range node.Children() {
			count(child, passedOn)
		}
	}
	for _, op := range it.hides {
		count(op, inherited)
	}
	for _, class := range slices.Backward(e.Classes) {
		if found.Has(class) {
			return class
		}
	}
	if found.Len() == 1 && it.variant == display.Part {
		return found.Items()[0]
	}
	return ""
}

func (e *emitter) roleOf(def *ir.OpDef) string {
	role, known := e.roles[def]
	for i := 0; !known && role == "" && i < len(roles); i++ {
		if roles[i].has(def) {
			role = roles[i].name
		}
	}
	if !known {
		e.roles[def] = role
	}
	return role
}

// addLegend gives the commonest entries a colour each, and the rest one together.
func (e *emitter) addLegend() {
	counts := e.hiddenColors
	for box, name := range e.colors {
		if e.picture.Boxes[box].Variant != display.Part {
			counts[name]++
		}
	}
	delete(counts, "")
	names := slices.SortedFunc(maps.Keys(counts), func(a, b string) int { return cmp.Or(counts[b]-counts[a], cmp.Compare(a, b)) })
	crowded := len(names) > display.ColorCount
	if crowded {
		names = names[:display.ColorCount-1]
	}
	slices.Sort(names)
	if e.ColorBy == ColorByRole {
		names = names[:0]
		for _, role := range roles {
			names = append(names, role.name)
		}
	}
	if e.Classes != nil {
		names = e.Classes
	}
	for _, name := range names {
		e.picture.Legend = append(e.picture.Legend, display.LegendEntry{Label: e.text(name)})
	}
	if crowded {
		e.picture.Legend = append(e.picture.Legend, display.LegendEntry{Label: e.text("Others")})
	}
	entryOf := func(name string) int {
		if entry := slices.Index(names, name); entry >= 0 {
			return entry
		}
		return len(names)
	}
	for name, count := range counts {
		e.picture.Legend[entryOf(name)].Count += uint32(count)
	}
	for box, name := range e.colors {
		if name == "" {
			continue
		}
		// A colour that the user has asked for counts for more than a mark's.
		if b := &e.picture.Boxes[box]; b.Mark == 0 || e.ColorBy != ColorByRole && b.Mark&display.Removed == 0 {
			b.Color = uint8(entryOf(name) + 1)
		}
	}
}
