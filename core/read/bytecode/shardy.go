package bytecode

import (
	"fmt"
	"strings"

	"github.com/passlens/passlens/core/ir"
)

// The codes of Shardy's attributes.
const (
	manualAxesCode = iota
	meshAxisCode
	meshCode
	subAxisCode
	axisCode
	dimensionShardingCode
	shardingCode
	perValueCode
	dimensionMappingCode
	tensorMappingCode
	shardingRuleCode
	axisListCode
	axisListsCode
	allToAllCode
	allToAllListCode
	unreducedShardingCode
	unreducedPerValueCode
)

// shardyNames has what the text of each starts with. Within another attribute, that is left off.
var shardyNames = []string{
	manualAxesCode: "#sdy<manual_axes", meshAxisCode: "#sdy<mesh_axis", meshCode: "#sdy.mesh",
	subAxisCode: "#sdy<sub_axis_info", axisCode: "#sdy<axis_ref", dimensionShardingCode: "#sdy<dimension_sharding",
	shardingCode: "#sdy.sharding", perValueCode: "#sdy.sharding_per_value", dimensionMappingCode: "#sdy<dim_mapping",
	tensorMappingCode: "#sdy<tensor_mapping", shardingRuleCode: "#sdy.op_sharding_rule",
	axisListCode: "#sdy<axis_ref_list", axisListsCode: "#sdy<list_of_axis_ref_lists",
	allToAllCode: "#sdy<all_to_all_param", allToAllListCode: "#sdy<all_to_all_param_list",
	unreducedShardingCode: "#sdy.sharding", unreducedPerValueCode: "#sdy.sharding_per_value",
}

func (c *cursor) shardyAttr() *ir.Attr {
	code := c.uint()
	name := *pick(c, shardyNames, code, "attribute of Shardy")
	text := name + c.shardyBody(code)
	if strings.Contains(name, "<") {
		text += ">"
	}
	return ir.Opaque(text, nil)
}

// bodyOf returns the text of an attribute of Shardy without its name.
func (c *cursor) bodyOf(attr *ir.Attr, code int) string {
	body := c.after(shardyNames[code], attr)
	if strings.Contains(shardyNames[code], "<") {
		return strings.TrimSuffix(body, ">")
	}
	return body
}

func (c *cursor) bodies(code int) string {
	return joined(list(c, c.attr), func(attr *ir.Attr) string { return c.bodyOf(attr, code) })
}

func quoted(text string) string { return string(ir.AppendQuoted(nil, text)) }

// unlessEmpty returns "" for an empty inside.
func unlessEmpty(opening, inside, closing string) string {
	if inside == "" {
		return ""
	}
	return opening + inside + closing
}

func (c *cursor) shardyBody(code uint64) string {
	switch code {
	case manualAxesCode:
		return "{" + joined(list(c, c.stringAttr), quoted) + "}"
	case meshAxisCode:
		return quoted(c.string()) + "=" + spellInt(c.int())
	case meshCode:
		return "<[" + c.bodies(meshAxisCode) + "]" + unlessEmpty(", device_ids=[", spellInts(list(c, c.int)), "]") + ">"
	case subAxisCode:
		return fmt.Sprintf("(%d)%d", c.int(), c.int())
	case axisCode:
		return c.axis()
	case dimensionShardingCode:
		return c.dimensionSharding()
	case shardingCode, unreducedShardingCode:
		return c.sharding(code == unreducedShardingCode)
	case perValueCode, unreducedPerValueCode:
		return "<[" + c.bodies(shardingCode) + "]>"
	case dimensionMappingCode:
		return strings.Join(list(c, c.factor), "")
	case tensorMappingCode:
		return "[" + c.bodies(dimensionMappingCode) + "]"
	case shardingRuleCode:
		return c.shardingRule()
	case axisListCode:
		return "{" + c.bodies(axisCode) + "}"
	case axisListsCode:
		return "[" + c.bodies(axisListCode) + "]"
	case allToAllCode:
		return fmt.Sprintf("{%s}: %d->%d", c.bodies(axisCode), c.int(), c.int())
	default:
		return "[" + c.bodies(allToAllCode) + "]"
	}
}

func (c *cursor) axis() string {
	name := quoted(c.string())
	if part := c.optionalAttr(); part != nil {
		return name + ":" + c.bodyOf(part, subAxisCode)
	}
	return name
}

func (c *cursor) dimensionSharding() string {
	axes := c.bodies(axisCode)
	if isClosed := c.bool(); !isClosed {
		axes = unlessEmpty("", axes, ", ") + "?"
	}
	if priority, hasPriority := c.flagged(); hasPriority {
		return fmt.Sprintf("{%s}p%d", axes, priority)
	}
	return "{" + axes + "}"
}

func (c *cursor) sharding(hasUnreduced bool) string {
	mesh := c.attr()
	text := "<" + mesh.String()
	if mesh.Kind() != ir.SymbolAttr {
		text = "<mesh" + c.bodyOf(mesh, meshCode)
	}
	text += ", [" + c.bodies(dimensionShardingCode) + "]"
	text += unlessEmpty(", replicated={", c.bodies(axisCode), "}")
	if hasUnreduced {
		text += unlessEmpty(", unreduced={", c.bodies(axisCode), "}")
	}
	return text + ">"
}

func (c *cursor) factor() string { return factorName(c.int()) }

// factorName counts from i to z, and then z_1, z_2 and so on.
func factorName(index int64) string {
	const last = 'z' - 'i'
	if index < 0 || index > last {
		return "z_" + spellInt(index-last)
	}
	return string(rune('i' + index))
}

func (c *cursor) shardingRule() string {
	var sizes []string
	for i, size := range list(c, c.int) {
		sizes = append(sizes, factorName(int64(i))+"="+spellInt(size))
	}
	text := "<(" + c.bodies(tensorMappingCode) + ")->(" + c.bodies(tensorMappingCode) + ")"
	text += unlessEmpty(" {", strings.Join(sizes, ", "), "}")
	for _, kind := range []string{"reduction", "need_replication", "permutation", "blocked_propagation"} {
		text += unlessEmpty(" "+kind+"={", strings.Join(list(c, c.factor), ", "), "}")
	}
	if isCustom := c.bool(); isCustom {
		text += ", custom"
	}
	return text + ">"
}
