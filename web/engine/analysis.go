package engine

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/passlens/passlens/core/analysis"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/verify"
	"github.com/passlens/passlens/web/protocol"
	"github.com/passlens/passlens/web/scene/display"
)

// The most rows and tags of an analysis, and the most values that a tag names.
const maxAnalysisRows, maxTags, maxNamedInTag = 300, 3000, 4

// thawed is a snapshot that the analyses can walk.
type thawed struct {
	program *ir.Program
	fault   error
}

// analyst puts one analysis into an overlay, and into words.
type analyst struct {
	protocol.Analysis
	state *state
	// op is the selected one, or nil. scope is its function, or the module.
	op, scope *ir.Op
}

func (e *Engine) analyze(request protocol.AnalysisRequest) (protocol.Analysis, error) {
	s := e.moment(request.At).after
	live := e.thawed.get(s.Snapshot, func() thawed {
		program := s.Thaw()
		return thawed{program, verify.Program(program)}
	})
	a := &analyst{state: s, op: live.program.Find(ir.ID(request.Op)), scope: live.program.Root()}
	for outer := a.op; outer != nil && a.scope == live.program.Root(); outer = outer.Parent() {
		if outer.Has(ir.IsolatedFromAbove) {
			a.scope = outer
		}
	}
	switch {
	case request.Kind == protocol.Detour:
		a.detour()
	case request.Kind == protocol.Dominators:
		a.dominators()
	case live.fault != nil:
		a.Summary = "This analysis needs valid IR, and here it is not: " + faultOf(live.fault).Message + "."
	case request.Kind == protocol.Liveness:
		a.liveness()
	case request.Kind == protocol.Constants:
		a.constants(request.Back)
	default:
		a.slice(request.Kind, ir.ID(request.Value))
	}
	return a.Analysis, nil
}

func (a *analyst) row(row protocol.AnalysisRow) {
	if len(a.Rows) < maxAnalysisRows {
		a.Rows = append(a.Rows, row)
	} else {
		a.More++
	}
}

func (a *analyst) tag(tag display.Tag) {
	if len(a.Overlay.Tags) < maxTags {
		a.Overlay.Tags = append(a.Overlay.Tags, tag)
	}
}

func (a *analyst) blockName(block *ir.Block) string {
	if block.IsEntry() {
		return "entry"
	}
	return cmp.Or(a.state.name(block.ID()), "a block")
}

func (a *analyst) valueName(value *ir.Value) string {
	return cmp.Or(a.state.name(value.ID()), "a value")
}

// valueRow leads to the op that defines a value, or for an argument to its first user.
func (a *analyst) valueRow(value *ir.Value, text string) protocol.AnalysisRow {
	op := cmp.Or(value.Def(), value.Block().First())
	if users := value.Users(); value.IsArg() && len(users) > 0 {
		op = users[0]
	}
	return protocol.AnalysisRow{Op: idOf(op), Name: a.valueName(value), Text: text}
}

func idOf(op *ir.Op) protocol.ID {
	if op == nil {
		return 0
	}
	return protocol.ID(op.ID())
}

func (a *analyst) definition(value *ir.Value) string {
	switch block := value.Block(); {
	case !value.IsArg():
		return value.Def().Name()
	case block.IsEntry():
		return "argument of " + block.Parent().Name()
	default:
		return "argument of " + a.blockName(block)
	}
}

// regionsOfBlocks returns those in scope that have several.
func (a *analyst) regionsOfBlocks() (regions []*ir.Region) {
	for op := range a.scope.Walk() {
		for _, region := range op.Regions() {
			if len(region.Blocks()) > 1 {
				regions = append(regions, region)
			}
		}
	}
	return regions
}

func (a *analyst) mark(values []*ir.Value) {
	for _, value := range values {
		a.Overlay.Values = append(a.Overlay.Values, uint32(value.ID()))
		if !value.IsArg() {
			a.Overlay.Ops = append(a.Overlay.Ops, idOf(value.Def()))
		}
	}
}

func (a *analyst) names(values []*ir.Value, most int) string {
	if len(values) == 0 {
		return "none"
	}
	names := strings.Join(ir.Map(values[:min(len(values), most)], a.valueName), " ")
	if len(values) > most {
		names += fmt.Sprintf(" +%d", len(values)-most)
	}
	return names
}

func (a *analyst) liveness() {
	const mostInRow = 40
	var live analysis.Liveness
	isInside := a.op != nil && a.op != a.scope
	a.Summary = "A value is live where it has been defined and may still be used. Select an op to see those before it."
	for _, region := range a.regionsOfBlocks() {
		for _, block := range region.Blocks()[:min(len(region.Blocks()), maxTags)] {
			in, out := live.In(block), live.Out(block)
			if !block.IsEntry() {
				a.tag(display.Tag{Value: uint32(block.ID()), Text: "live in: " + a.names(in, maxNamedInTag)})
			}
			if !isInside {
				text := "in: " + a.names(in, mostInRow) + "  ·  out: " + a.names(out, mostInRow)
				a.row(protocol.AnalysisRow{Op: idOf(block.First()), Name: a.blockName(block), Text: text})
			}
		}
	}
	if !isInside {
		return
	}
	before, after := live.Before(a.op), live.After(a.op)
	a.mark(before)
	a.Summary = fmt.Sprintf("Live before this %s: %d. After it: %d.", a.op.Name(), len(before), len(after))
	a.tag(display.Tag{Op: idOf(a.op), Text: fmt.Sprintf("%d live before", len(before))})
	var lasting ir.Set[*ir.Value]
	lasting.AddAll(after...)
	for _, value := range before {
		text := a.definition(value)
		if !lasting.Has(value) {
			text += "; this is its last use"
		}
		a.row(a.valueRow(value, text))
	}
}

// offered returns the values that a slice can start from: an op's results, its arguments and its operands.
func offered(op *ir.Op) []*ir.Value {
	var values ir.Set[*ir.Value]
	values.AddAll(op.Results()...)
	if op.Body() != nil {
		values.AddAll(op.Body().Args()...)
	}
	values.AddAll(op.Operands()...)
	return values.Items()[:min(values.Len(), maxAnalysisRows)]
}

func (a *analyst) slice(kind protocol.AnalysisKind, chosen ir.ID) {
	if a.op == nil || len(offered(a.op)) == 0 {
		a.Summary = "Select an op, or a function for its arguments, and choose one of its values."
		return
	}
	values := offered(a.op)
	start := values[max(0, slices.IndexFunc(values, func(v *ir.Value) bool { return v.ID() == chosen }))]
	a.Choices = ir.Map(values, func(v *ir.Value) protocol.Value { return a.state.operand(v.ID()) })
	a.Chosen = protocol.ID(start.ID())

	find, verb := analysis.Sources, "may depend on"
	if kind == protocol.Consequences {
		find, verb = analysis.Consequences, "may affect"
	}
	slice := find(start)
	a.mark(slice.Values)
	a.Overlay.FadesOthers, a.Overlay.Ops = true, append(a.Overlay.Ops, idOf(a.op))
	for _, value := range slice.Values[1:] {
		a.row(a.valueRow(value, a.definition(value)))
	}
	for _, op := range slice.Ops {
		a.Overlay.Ops = append(a.Overlay.Ops, idOf(op))
		if op.NumResults() == 0 {
			a.row(protocol.AnalysisRow{Op: idOf(op), Text: op.Name()})
		}
	}
	a.Summary = fmt.Sprintf("What %s %s in its function, through operands, branches, loops and memory: %d other values.",
		a.valueName(start), verb, len(slice.Values)-1)
}
