package engine

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/passlens/passlens/core/dialect/sdy"
	"github.com/passlens/passlens/core/dialect/tf"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/sharding"
	"github.com/passlens/passlens/core/syntax"
	"github.com/passlens/passlens/web/protocol"
	"github.com/passlens/passlens/web/scene"
)

// surveys are those of the two states of a moment.
type surveys struct{ before, after *sdy.Survey }

// survey lends a state the meshes of the run's input.
func (e *Engine) survey(s *state) *sdy.Survey {
	return e.surveys.get(s.unpacked(), func() *sdy.Survey {
		return sdy.NewSurvey(s.unpacked(), e.meshesOfInput)
	})
}

func (e *Engine) meshesOfInput() sharding.Meshes {
	read := func() sharding.Meshes { return sdy.MeshesIn(e.run().Alone(0).After.Root) }
	if e.run().AtHand() != nil {
		return read()
	}
	return e.inputMeshes.get(e.run(), read)
}

// instructionName returns what an op of HLO is called, and "" for any other.
func (s *state) instructionName(node *ir.Node) string {
	if node == nil || len(node.Results) != 1 || !scene.IsHLO(s.Snapshot) {
		return ""
	}
	return s.name(node.Results[0].ID)
}

func (m *moment) withInstructionName(member protocol.Member) protocol.Member {
	holder := m.after
	if holder.node(ir.ID(member.Op)) == nil {
		holder = m.before
	}
	member.Note = cmp.Or(holder.instructionName(holder.node(ir.ID(member.Op))), scene.WithoutJit(member.Note))
	return member
}

// typeText spells a type in the program's notation.
func (s *state) typeText(t *ir.Type) string {
	if t == ir.Unknown {
		return protocol.UnknownType
	}
	return syntax.TypeText(s.Snapshot, t)
}

// maxTilings is the most values of one op that are drawn.
const maxTilings = 50

// addShardings tells the sharding of each of an op's values, in a program that has any.
func (by surveys) addShardings(op *protocol.Op, s *state, node, old *ir.Node) {
	if !by.after.IsSharded() {
		return
	}
	for _, values := range [][]protocol.Value{op.Operands, op.Results, op.Arguments} {
		for i, value := range values {
			values[i].Sharding = shorten(by.after.Of(ir.ID(value.ID)).String(), briefValue)
		}
	}
	add := func(name string, t *ir.Type, now, was sdy.Spread) {
		if now.Sharding == nil || len(op.Tilings) >= maxTilings {
			return
		}
		former := was.String()
		if former == now.String() {
			former = ""
		}
		op.Tilings = append(op.Tilings, s.tilings(name, t, now, former)...)
	}
	before := slices.Concat(old.Results, arguments(old))
	for i, value := range slices.Concat(node.Results, arguments(node)) {
		was := by.after.Of(value.ID)
		if i < len(before) && before[i].ID == value.ID {
			was = by.before.Of(value.ID)
		}
		add(s.valueName(value.ID), value.Type, by.after.Of(value.ID), was)
	}
	for i, t := range node.Attrs.Get("function_type").Type().Results() {
		stated := func(survey *sdy.Survey, fn *ir.Node) sdy.Spread {
			return sdy.Spread{Sharding: survey.Stated(fn.Attrs.Get("res_attrs").At(i).Entries())}
		}
		add("result "+strconv.Itoa(i), t, stated(by.after, node), stated(by.before, old))
	}
}

// tilings gives one for a tensor, and one for each tensor in a tuple.
func (s *state) tilings(name string, t *ir.Type, spread sdy.Spread, was string) (all []protocol.Tiling) {
	if t.Kind() != ir.TupleKind {
		return []protocol.Tiling{s.tiling(name, t, spread, was)}
	}
	for i, leaf := range leavesOf(t) {
		part := spread
		if part.Sharding = spread.Sharding.Element(i); part.Sharding != nil && len(all) < maxTilings {
			all = append(all, s.tiling(name+" #"+strconv.Itoa(i), leaf, part, ""))
		}
	}
	return all
}

func leavesOf(t *ir.Type) []*ir.Type {
	if t.Kind() != ir.TupleKind {
		return ir.Types(t)
	}
	return slices.Concat(ir.Map(t.Params(), leavesOf)...)
}

func (s *state) tiling(name string, t *ir.Type, spread sdy.Spread, was string) protocol.Tiling {
	stated := spread.Sharding
	tiling := protocol.Tiling{Name: name, Type: s.typeText(t), Sharding: shorten(stated.String(), briefValue), Was: was}
	if held := tf.Subtypes(t); len(held) == 1 {
		t = held[0] // It is the variable's value that is cut.
	}
	if t.IsTensor() && !t.HasRank() {
		t = t.WithShape(slices.Repeat([]int64{ir.Dynamic}, len(stated.Dims))...)
	}
	local := spread.LocalType(t)
	if local != nil && local != t {
		tiling.Local = s.typeText(local)
	}
	switch {
	case stated.Kind == sharding.Unknown:
		tiling.Note = "The compiler is to choose."
	case stated.Mesh == nil && !stated.HasTiles():
		tiling.Note = "The tiles are not known, since the mesh @" + stated.MeshName + " is not declared here."
	case local == nil:
		tiling.Note = "The sharding does not fit the type."
	case stated.Kind == sharding.Manual || len(stated.Manual) > 0:
		tiling.Note = "Along the manual axes each device has a value of its own, and the type is already cut."
	case stated.Kind == sharding.Unreduced || len(stated.Unreduced) > 0:
		tiling.Note = "Along the unreduced axes each device has only a part of the result."
	case spread.Local && len(stated.Cutting()) > 0:
		tiling.Note = "The program is partitioned, so the type is already that of a tile."
	case stated.IsOpen():
		tiling.Note = "Propagation may cut a dimension marked ? further."
	}
	if local != nil && (len(stated.Cutting()) > 0 || !spread.Local) && len(stated.Dims) <= t.Rank() {
		whole := t.Shape()
		if spread.Local {
			whole = nil
		}
		tileGrid{stated, stated.Grid(t.Rank()), local.Shape(), whole}.draw(&tiling)
	}
	return tiling
}
