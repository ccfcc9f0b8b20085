package ir

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// mutator changes a program at random. Its ops form a graph, so any op may use any value.
type mutator struct {
	*rand.Rand
	program *Program
}

func newMutator(seed uint64) mutator {
	root := NewOp(State{Def: Lookup("test.root")})
	root.AddRegion().AddBlock(I32)
	return mutator{rand.New(rand.NewPCG(seed, 0)), NewProgram(root)}
}

func pick[T any](m mutator, items []T) T { return items[m.IntN(len(items))] }

func (m mutator) ops() []*Op { return slices.Collect(m.program.Root().Walk()) }

// valueOutside returns a value that outlives op.
func (m mutator) valueOutside(op *Op) *Value {
	values := Values(m.program.Root().Body().Arg(0))
	for _, other := range m.ops() {
		if op == nil || other != op && !op.Contains(other) {
			values = append(values, other.Results()...)
		}
	}
	return pick(m, values)
}

func (m mutator) change() {
	ops := m.ops()[1:]
	if len(ops) < 3 {
		AtEnd(m.program.Root().Body()).Value("test.new", Values(m.valueOutside(nil)), I32)
		return
	}
	op, other := pick(m, ops), pick(m, ops)
	switch m.IntN(9) {
	case 0:
		Before(op).Value("test.new", Values(m.valueOutside(nil), m.valueOutside(nil)), I32)
	case 1:
		holder := After(op).Op("test.holder", nil, Types(I32))
		AtEnd(holder.AddRegion().AddBlock()).Value("test.new", Values(m.valueOutside(nil)), I32)
	case 2:
		op.SetAttr(pick(m, []string{"a", "b"}), pick(m, []*Attr{nil, Int32(1), Int32(2)}))
	case 3:
		op.AddOperands(m.valueOutside(nil))
	case 4:
		op.EraseOperands(func(i int) bool { return i == 0 })
	case 5:
		op.Result(0).SetType(pick(m, Types(I32, F32)))
	case 6:
		if op != other && !op.Contains(other) {
			op.MoveBefore(other)
		}
	case 7:
		After(op).Clone(op, Mapping{})
	case 8:
		for inner := range op.Walk() {
			inner.ReplaceUses(m.valueOutside(op))
		}
		op.Erase()
	}
}

func describeLive(root *Op) string {
	var text strings.Builder
	for op := range root.Walk() {
		fmt.Fprintln(&text, op.ID(), op.Name(), Map(op.Operands(), (*Value).ID), op.ResultTypes(), op.Attrs())
	}
	return text.String()
}

func describeFrozen(root *Node) string {
	var text strings.Builder
	for node := range root.Walk() {
		types := Map(node.Results, func(d Definition) *Type { return d.Type })
		fmt.Fprintln(&text, node.ID, node.Name(), node.Operands, types, node.Attrs)
	}
	return text.String()
}

func TestSnapshotsKeepWhatWas(t *testing.T) {
	for seed := range uint64(30) {
		m := newMutator(seed)
		was := map[*Snapshot]string{}
		for range 60 {
			for range m.IntN(3) {
				m.change()
			}
			snapshot := m.program.Freeze()
			was[snapshot] = describeLive(m.program.Root())
			if m.IntN(10) == 0 {
				m.program = snapshot.Thaw()
			}
		}
		for snapshot, want := range was {
			if describeFrozen(snapshot.Root) != want || describeLive(snapshot.Thaw().Root()) != want {
				t.Fatalf("seed %d: a snapshot is no longer\n%s", seed, want)
			}
		}
	}
}

func TestUsesAndOrderFollowEveryChange(t *testing.T) {
	for seed := range uint64(30) {
		m := newMutator(seed)
		for range 100 {
			m.change()
		}
		uses := map[*Value]int{}
		for _, op := range m.ops() {
			for _, operand := range op.Operands() {
				uses[operand]++
			}
			if next := op.Next(); next != nil && (!op.IsBefore(next) || next.IsBefore(op) || next.Prev() != op) {
				t.Fatalf("seed %d: op %d is not before the next", seed, op.ID())
			}
		}
		for _, op := range m.ops()[1:] {
			if got, want := len(op.Result(0).Uses()), uses[op.Result(0)]; got != want {
				t.Fatalf("seed %d: op %d lists %d uses, but has %d", seed, op.ID(), got, want)
			}
		}
	}
}

func TestTheListenerHearsOfEveryChange(t *testing.T) {
	m := newMutator(1)
	heard := false
	m.program.Listen(func(Event) { heard = true })
	for range 300 {
		before := describeLive(m.program.Root())
		heard = false
		m.change()
		if !heard && describeLive(m.program.Root()) != before {
			t.Fatalf("a silent change to\n%s", before)
		}
	}
}

func TestAnUnchangedOpIsTheSameNode(t *testing.T) {
	m := newMutator(0)
	b := AtEnd(m.program.Root().Body())
	kept, changed := b.Op("test.a", nil, nil), b.Op("test.b", nil, nil)
	first := m.program.Freeze()
	changed.SetAttr("n", Int32(1))
	kept.SetAttr("n", Int32(1))
	kept.RemoveAttr("n")
	second := m.program.Freeze()
	if first.Find(kept.ID()) != second.Find(kept.ID()) || first.Find(changed.ID()) == second.Find(changed.ID()) {
		t.Error("want only the changed op to get a new node")
	}
	if second.Thaw().Freeze().Root != second.Root {
		t.Error("thawing changes the nodes")
	}
}

func TestOperandsByName(t *testing.T) {
	runs := []Run{{"first", One}, {"maybe", Optional}, {"rest", Variadic}}
	def := &OpDef{Name: "test.runs", Traits: OperandSegments, Operands: runs}
	values := NewBlock(I1, I8, I32).Args()
	sizes := MakeAttrs(Named(OperandSegmentsAttr, Segments(1, 0, 2)))
	op := NewOp(State{Def: def, Operands: values, Attrs: sizes})
	if op.Input("first") != values[0] || op.Input("maybe") != nil || !slices.Equal(op.Inputs("rest"), values[1:]) {
		t.Error("the runs are not where their sizes say")
	}
	op.SetInput("maybe", values[2])
	op.SetInput("rest")
	if op.Attr(OperandSegmentsAttr) != Segments(1, 1, 0) || !slices.Equal(op.OperandTypes(), Types(I1, I32)) {
		t.Errorf("got the sizes %s of %v", op.Attr(OperandSegmentsAttr), op.OperandTypes())
	}
}
