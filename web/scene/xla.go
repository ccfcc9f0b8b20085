package scene

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/passlens/passlens/core/dialect/hlo"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/syntax"
	"github.com/passlens/passlens/web/scene/display"
)

// fewOps is the most ops of a program whose fusions start open.
const fewOps = 60

// IsHLO reports whether a program is written as HLO, in which an op goes by the name of its result.
func IsHLO(snapshot *ir.Snapshot) bool {
	return snapshot.Trailer != nil && snapshot.Trailer.Notation == "hlo"
}

func isOfXLA(node *ir.Node) bool {
	return node.Def.Dialect == "hlo" || node.Def.Dialect == "stablehlo" || node.Def.Dialect == "mhlo"
}

// opcode is an op's name without its dialect.
func opcode(node *ir.Node) string { return strings.TrimPrefix(node.Name(), node.Def.Dialect+".") }

func holdsMoreThan(root *ir.Node, count int) bool {
	for range root.Walk() {
		if count--; count < 0 {
			return true
		}
	}
	return false
}

func (m *model) startsFolded(node *ir.Node) bool {
	if holdsProgram(node) {
		return m.held.holders > 1 && m.held.ops.Len() > fewHeldOps
	}
	return node.Def.Has(ir.ImplicitBody) || hasCombiner(node) || m.isCrowded && node.Name() == hlo.Fusion
}

// hasCombiner reports whether an op's regions only say how it combines single elements.
func hasCombiner(node *ir.Node) bool {
	return isOfXLA(node) && slices.Contains(combining, opcode(node))
}

var combining = strings.Fields("all_reduce map reduce reduce_scatter reduce_window scatter select_and_scatter sort")

// onlyOp returns the opcode of the one op that a node holds besides a terminator, or "".
func onlyOp(node *ir.Node) string {
	if node == nil || len(node.Regions) != 1 || len(node.Regions[0]) != 1 || len(node.Regions[0][0].Ops) != 2 {
		return ""
	}
	return opcode(node.Regions[0][0].Ops[0])
}

// heartOf returns the op that says most about a fusion: a product of matrices, or else a reduction or its only op.
func heartOf(fusion *ir.Node) (heart *ir.Node) {
	for op := range fusion.Children() {
		if op.Def.Has(ir.Contraction) {
			return op
		}
		combines := slices.Contains(combining, strings.ReplaceAll(opcode(op), "-", "_"))
		if heart == nil && (combines || onlyOp(fusion) != "") {
			heart = op
		}
	}
	return heart
}

// fusionSummary follows the kind of a folded fusion.
func fusionSummary(fusion *ir.Node) string {
	count := len(slices.Collect(fusion.Children())) - 1 // The last stands for its ROOT.
	switch heart := heartOf(fusion); {
	case heart == nil:
		return " (" + countOps(count) + ")"
	case count == 1:
		return " (" + opcode(heart) + ")"
	default:
		return " (" + opcode(heart) + " +" + strconv.Itoa(count-1) + ")"
	}
}

// hloCaptions gives an instruction its opcode, with what tells most about it, and its name.
func (m *model) hloCaptions(node *ir.Node) (title, subtitle string) {
	switch name := symbolName(node); {
	case name != "" && node.Def.Has(ir.SymbolTable):
		return display.Shorten(name, titleLimit), "HloModule"
	case name != "" && !isPrivate(node):
		return display.Shorten("%"+name, titleLimit), "ENTRY"
	case name != "":
		return display.Shorten("%"+name, titleLimit), ""
	case node.Def.Has(ir.Terminator):
		return "ROOT", ""
	case len(node.Results) == 0:
		return node.Name(), ""
	}
	title, subtitle = opcode(node), m.Name(node.Results[0].ID)
	if m.marks[node.ID]&display.Removed != 0 {
		subtitle = m.FormerName(node.Results[0].ID)
	}
	text := func(name string) string { return strings.Trim(node.Attrs.Get(name).Str(), `"`) }
	detail := cmp.Or(text("custom_call_target"), text("index"), text("direction"))
	if opcode(node) != "call" {
		detail = cmp.Or(detail, onlyOp(m.functions[text("to_apply")]))
	}
	if node.Name() == hlo.Fusion {
		title = strings.TrimSpace(strings.ToLower(strings.TrimPrefix(text("kind"), "k")) + " fusion")
	} else if detail != "" {
		title += " (" + detail + ")"
	}
	return display.Shorten(title, titleLimit), display.Shorten(subtitle, titleLimit)
}

// typeLabel is [TypeLabel], or HLO's spelling without the layout that goes without saying.
func (m *model) typeLabel(t *ir.Type) string {
	if !m.isHLO || t.IsMemRef() || t.IsVector() { // Only a kernel has those.
		return TypeLabel(t)
	}
	if t.Kind() == ir.TupleKind {
		return display.Shorten("("+strings.Join(ir.Map(t.Params(), m.typeLabel), ", ")+")", valueLimit)
	}
	text := syntax.TypeText(m.snapshot, t)
	if t.Encoding() == nil {
		text, _, _ = strings.Cut(text, "{")
	}
	return display.Shorten(text, valueLimit)
}

// addComputations adds the ops of a module of XLA's with the entry first, and the reducers last in one group. It
// reports whether the module is one that needs this.
func (m *model) addComputations(module *item, ops []*ir.Node) bool {
	reducers := only(ops, isReducer)
	if !m.isHLO && len(reducers) == 0 {
		return false
	}
	others := slices.DeleteFunc(slices.Clone(ops), isReducer)
	m.addOps(module, slices.Concat(slices.DeleteFunc(slices.Clone(others), isPrivate), only(others, isPrivate)))
	if len(reducers) == 0 {
		return true
	}
	group := m.addGroup(module, reducers, "/reducers", "Reducers")
	group.subtitle = strings.Replace(countOps(len(reducers)), "op", "computation", 1)
	if m.isFolded(group.op, true) {
		m.foldOps(group, reducers)
	} else {
		m.addLowered(group, reducers)
	}
	return true
}

func only(ops []*ir.Node, keep func(*ir.Node) bool) []*ir.Node {
	return slices.DeleteFunc(slices.Clone(ops), func(op *ir.Node) bool { return !keep(op) })
}

func isPrivate(node *ir.Node) bool { return stringAttr(node.Attrs, ir.VisibilityAttr) == "private" }

// isReducer reports whether an op is a small private function of XLA's that takes two scalars or more.
func isReducer(fn *ir.Node) bool {
	const mostOps = 24
	isArray := func(argument ir.Definition) bool { return !argument.Type.IsTensor() || argument.Type.Rank() != 0 }
	if !isPrivate(fn) || len(fn.Regions) != 1 || len(fn.Regions[0]) != 1 {
		return false
	}
	body := fn.Regions[0][0]
	return len(body.Args) >= 2 && !slices.ContainsFunc(body.Args, isArray) && len(body.Ops) <= mostOps &&
		slices.ContainsFunc(body.Ops, isOfXLA)
}
