package engine

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/project"
	"github.com/passlens/passlens/web/protocol"
)

// builder makes edits as the page does, each as a step or in place.
type builder struct {
	t    fataler
	e    *Engine
	plan project.Plan
}

func building(t fataler, text string, inPlace bool) *builder {
	return &builder{t, opened(t, text, ""), project.Plan{InPlace: inPlace}}
}

func (b *builder) step() int    { return len(b.plan.Entries) }
func (b *builder) text() string { return textOf(b.t, b.e, b.step()) }

func (b *builder) attempt(edit project.Edit, near protocol.Handle) (protocol.Applied, *protocol.Fault) {
	edit.Follow = true
	trial := protocol.Trial{Step: b.step(), Edit: edit, Near: near, InPlace: b.plan.InPlace}
	applied, fault := try(b.e, protocol.Apply, trial)
	switch {
	case fault != nil:
		return applied, fault
	case b.plan.InPlace:
		b.plan.Input = applied.Input
	default:
		b.plan.Entries = append(slices.Clip(b.plan.Entries), project.Entry{Edit: applied.Edit})
	}
	followPlan(b.t, b.e, b.plan)
	return applied, nil
}

// do makes an edit that must leave valid IR.
func (b *builder) do(edit project.Edit, near ...protocol.Handle) protocol.Applied {
	b.t.Helper()
	applied, fault := b.attempt(edit, last(near))
	if fault != nil || applied.Problem != "" {
		b.t.Fatalf("%s %s: %v %s\n%s", edit.Kind, edit.Name, fault, applied.Problem, b.text())
	}
	return applied
}

func (b *builder) refuses(reason string, edit project.Edit) {
	b.t.Helper()
	_, fault := b.attempt(edit, protocol.Handle{})
	refused(b.t, fault, reason)
}

func (b *builder) has(parts ...string) {
	b.t.Helper()
	rest := b.text()
	for _, part := range parts {
		_, after, found := strings.Cut(rest, part)
		if rest = after; !found {
			b.t.Fatalf("%q is missing, or out of order, in\n%s", part, b.text())
		}
	}
}

// op returns the first of a name.
func (b *builder) op(name string) protocol.ID {
	return protocol.ID(b.e.workbench(b.step()).root.Find(name)[0].ID())
}

func (b *builder) value(name string) protocol.ID {
	s := b.e.workbench(b.step()).state
	for id, v := range s.values() {
		if v.owner != 0 && s.name(ir.ID(id)) == name {
			return protocol.ID(id)
		}
	}
	b.t.Fatalf("no %s in\n%s", name, b.text())
	return 0
}

// adding takes pairs of a slot and a value's name or a number.
func (b *builder) adding(name string, operands ...string) project.Edit {
	edit := project.Edit{Kind: project.AddOp, Name: name}
	for pair := range slices.Chunk(operands, 2) {
		operand := project.Operand{Slot: pair[0], Number: pair[1]}
		if strings.HasPrefix(pair[1], "%") {
			operand = project.Operand{Slot: pair[0], Value: b.value(pair[1])}
		}
		edit.Operands = append(edit.Operands, operand)
	}
	return edit
}

func (b *builder) connect(op string, index int, value string) project.Edit {
	return project.Edit{Kind: project.SetOperand, Op: b.op(op), Index: index, Value: b.value(value)}
}

func (b *builder) giving(op, slot, value string) project.Edit {
	return project.Edit{Kind: project.AddOperand, Op: b.op(op), Name: slot, Value: b.value(value)}
}

const blank = "func.func @main() {\n  return\n}\n"

func TestALoopIsBuiltFromNothing(t *testing.T) {
	b := building(t, blank, true)
	b.do(project.Edit{Kind: project.AddArgument, Name: "x", Text: "f32"})
	b.do(b.adding("scf.for", "lowerBound", "0", "upperBound", "3", "step", "1", "initArgs", "%x"))
	b.do(b.adding("arith.mulf", "lhs", "%arg1"), protocol.Handle{Op: b.op("scf.for"), Value: protocol.Body})
	b.has("ub.poison {unconnected} : f32", "scf.for", "arith.mulf %arg1, %")

	b.do(project.Edit{Kind: project.SetOperand, Op: b.op("arith.mulf"), Index: 1, Text: "2"})
	for _, wire := range [][2]string{{"arith.mulf", "scf.yield"}, {"scf.for", "func.return"}} {
		ends := protocol.Wire{From: protocol.Handle{Op: b.op(wire[0])}, To: protocol.Handle{Op: b.op(wire[1])}}
		b.do(must(t, b.e, protocol.ListWires, ends)[0].Edit)
	}
	b.has("@main(%x: f32) -> f32", "iter_args(%arg1 = %x) -> (f32)", "2.000000e+00 : f32",
		"scf.yield %", "return %0 : f32")
	same(t, strings.Contains(b.text(), "poison"), false)
	b.do(project.Edit{Kind: project.SetArgument, Op: b.op("func.func"), Value: b.value("%x"), Name: "y", Text: "f64"})
	b.has("@main(%y: f64) -> f64", "-> (f64)", "2.000000e+00 : f64")
	same(t, len(b.plan.Entries), 0)
}

const calling = `func.func @main(%x: i32, %c: i1) -> i32 {
  %r = call @twice(%x) : (i32) -> i32
  %s = scf.if %c -> i32 {
    %inner = arith.subi %r, %r : i32
    scf.yield %inner : i32
  } else {
    scf.yield %r : i32
  }
  return %s : i32
}
func.func @twice(%y: i32) -> i32 {
  %sum = arith.addi %y, %y : i32
  return %sum : i32
}`

func TestTypesFollowThroughCallsAndRegions(t *testing.T) {
	b := building(t, calling, false)
	for _, name := range []string{"%y", "%x"} {
		retype := project.Edit{Kind: project.SetArgument, Op: b.op("func.func"), Value: b.value(name), Text: "i64"}
		if _, fault := b.attempt(retype, protocol.Handle{}); fault != nil {
			t.Fatal(fault)
		}
	}
	b.has("@main(%x: i64, %c: i1) -> i64", "(i64) -> i64", "-> (i64)", "@twice(%y: i64) -> i64")
}

func TestOperandsAndArgumentsComeAndGoWithTheirCounterparts(t *testing.T) {
	b := building(t, calling, false)
	b.do(b.giving("scf.yield", "results", "%c"))
	b.has("unconnected} : i1", "-> (i32, i1)", "scf.yield %inner, %c")
	b.do(project.Edit{Kind: project.RemoveOperand, Op: b.op("scf.yield")})
	b.has("unconnected} : i32", "-> (i1)")
	twice := protocol.Handle{Op: b.op("arith.addi")}
	b.do(project.Edit{Kind: project.AddArgument, Text: "f32"}, twice)
	b.has("(i32, f32) -> i32")
	owner := protocol.ID(b.e.workbench(b.step()).op(twice).Parent().ID())
	b.do(project.Edit{Kind: project.RemoveArgument, Op: owner, Value: b.value("%y")})
	b.do(project.Edit{Kind: project.SetAttr, Op: owner, Name: "sym_name", Text: "double"})
	b.has("call @double(", "(f32) -> i32", "@double(%arg0: f32)")
	b.refuses("has to yield it", b.connect("func.call", 0, "%inner"))
	b.refuses("another function", b.connect("func.call", 0, "%sum"))
}

func TestConnectingReordersWhatItMay(t *testing.T) {
	b := building(t, `func.func @main(%x: f32, %m: memref<f32>) {
  %first = arith.negf %x : f32
  memref.store %x, %m[] : memref<f32>
  %second = math.exp %x : f32
  %third = math.sin %second : f32
  %loaded = memref.load %m[] : memref<f32>
  return
}`, false)
	b.do(b.connect("arith.negf", 0, "%third"))
	b.has("%second =", "%third =", "%first =", "memref.store")
	b.refuses("its own result", b.connect("math.exp", 0, "%first"))
	b.refuses("accesses to memory", b.connect("memref.store", 0, "%loaded"))
	b.do(b.connect("math.exp", 0, "%loaded"))
	b.has("memref.store", "%loaded =", "%second =")
}

const islands = `func.func @main(%x: tensor<2x3xf32>, %w: tensor<3x5xf32>) -> tensor<2x3xf32> {
  %out = tf_executor.graph {
    %abs, %c0 = tf_executor.island wraps "tf.Abs"(%x) : (tensor<2x3xf32>) -> tensor<2x3xf32>
    %relu, %c1 = tf_executor.island(%c0) wraps "tf.Relu"(%abs) : (tensor<2x3xf32>) -> tensor<2x3xf32>
    tf_executor.fetch %relu : tensor<2x3xf32>
  }
  return %out : tensor<2x3xf32>
}`

func TestTypesFollowThroughIslands(t *testing.T) {
	b := building(t, islands, false)
	same(t, must(t, b.e, protocol.ListOps, protocol.Picked{})[0].Name[:3], "tf.")
	insert := b.adding("tf.MatMul", "a", "%abs", "b", "%w")
	insert.Kind, insert.Op = project.InsertOp, b.op("tf.Abs")
	same(t, b.do(insert).Made, []protocol.ID{b.op("tf.MatMul")})
	b.has("-> tensor<2x5xf32> {", `wraps "tf.MatMul"(%abs, %w)`, `"tf.Relu"`,
		"-> tensor<2x5xf32>", "return %out : tensor<2x5xf32>")
	same(t, b.do(b.adding("tf.Less", "x", "%relu", "y", "0.5")).Types, []string{"tensor<2x5xi1>"})
	same(t, b.do(b.adding("tf.Reshape", "tensor", "%relu", "shape", "[5, -1]")).Types, []string{"tensor<5x2xf32>"})
	b.refuses("does not follow", b.adding("tf.Cast", "x", "%relu"))
	b.do(project.Edit{Kind: project.DeleteOps, Op: b.op("tf.Abs")})
	b.has("ub.poison", "tf_executor.graph", `island wraps "tf.Relu"`)
}

func TestWhatCannotBeInferredIsSaid(t *testing.T) {
	b := building(t, `func.func @main(%x: f32, %y: f64) {
  %0 = "my.op"(%x) : (f32) -> f32
  return
}`, false)
	same(t, strings.Contains(b.do(b.connect("my.op", 0, "%y")).Note, "cannot be inferred, and is still f32"), true)
	trial := protocol.Trial{Step: 1, Edit: b.adding("arith.fptosi", "in", "%x")}
	same(t, must(t, b.e, protocol.Preview, trial).NeedsTypes, true)
}

func TestPastedOpsKeepTheirEdges(t *testing.T) {
	b := building(t, calling, false)
	picked := protocol.Picked{Handles: []protocol.Handle{{Op: b.op("scf.if")}, {Op: b.op("func.call")}}}
	paste := must(t, b.e, protocol.CopyOps, picked)
	same(t, len(b.do(paste).Made), 2)
	b.has("%s = scf.if", "%0 = call @twice(%x)", "%1 = scf.if %c", "arith.subi %0, %0", "return %s")
	b.do(paste, protocol.Handle{Op: b.op("arith.addi")})
	b.has("@twice(%y: i32)", "unconnected", "%sum =", "call @twice(")
}

func TestAnEditWhoseOperandIsGoneIsLeftOut(t *testing.T) {
	b := building(t, calling, false)
	b.do(b.adding("arith.muli", "lhs", "%s", "rhs", "%x"))
	b.plan.Input = strings.Replace(calling, "  %r =", "  %new = arith.constant 1 : i32\n  %r =", 1)
	followPlan(t, b.e, b.plan)
	b.has("%new =", "arith.muli %s, %x")
	b.plan.Input = "func.func @main(%x: i32, %c: i1) -> i32 {\n  return %x : i32\n}"
	same(t, followPlan(t, b.e, b.plan).Steps[1].Unplaced != nil, true)
}

// Each op of the basic dialects must be valid at once, or ask for what it lacks.
func TestEveryOpOfThePaletteCanBeTried(t *testing.T) {
	b := building(t, blank, false)
	for _, op := range must(t, b.e, protocol.ListOps, protocol.Picked{}) {
		form := must(t, b.e, protocol.DescribeOp, protocol.Sketch{Name: op.Name})
		edit := project.Edit{Kind: project.AddOp, Name: op.Name, Attrs: map[string]string{}}
		asks := false
		for _, attr := range form.Attrs {
			if attr.Required && len(attr.Words) > 0 {
				edit.Attrs[attr.Name] = attr.Words[0]
			}
			asks = asks || attr.Required && len(attr.Words) == 0
		}
		tried, fault := try(b.e, protocol.Preview, protocol.Trial{Edit: edit})
		if fault != nil && strings.Contains(fault.Message, "internal error") {
			t.Errorf("%s: %s", op.Name, fault.Message)
		}
		dialect, _, _ := strings.Cut(op.Name, ".")
		isBasic := dialect == "arith" || dialect == "math" || dialect == "index" ||
			slices.Contains([]string{"scf.for", "scf.if", "scf.while", "cf.br", "cf.cond_br", "memref.load"}, op.Name)
		if isBasic && !asks && (fault != nil || tried.Problem != "") {
			t.Errorf("%s: %v %s", op.Name, fault, tried.Problem)
		}
	}
}

func (b *builder) randomEdit(t *rapid.T) (project.Edit, protocol.Handle) {
	bench := b.e.workbench(b.step())
	anyOp := func() protocol.ID {
		return protocol.ID(bench.index().ops[rapid.IntRange(0, len(bench.index().ops)-1).Draw(t, "op")].ID)
	}
	anyValue := func() protocol.ID { return rapid.Uint32Range(0, uint32(bench.MaxValueID())).Draw(t, "value") }
	oneOf := func(words string) string { return rapid.SampledFrom(strings.Split(words, " ")).Draw(t, "word") }
	near := protocol.Handle{Op: anyOp(), Value: rapid.SampledFrom([]protocol.ID{0, 0, protocol.Body}).Draw(t, "inside")}
	picked := protocol.Picked{Step: b.step(), Handles: []protocol.Handle{{Op: anyOp()}, near}}
	edit := project.Edit{Op: near.Op, Index: rapid.IntRange(0, 2).Draw(t, "index")}
	edit.Text = oneOf("f32 i32 index tensor<2xf32>")
	edit.Kind = project.EditKind(oneOf("add-op add-op add-op insert wire wire paste " +
		"add-function add-argument set-argument remove-argument add-operand remove-operand " +
		"set-operand set-type set-attribute remove-attribute delete-ops bypass"))
	switch edit.Kind {
	case project.AddOp, project.InsertOp:
		name := oneOf("arith.addf arith.addi arith.cmpi arith.sitofp arith.select scf.for scf.if scf.while scf.yield " +
			"func.call func.return cf.cond_br memref.load linalg.matmul tf.AddV2 tf.MatMul tf_executor.island")
		form, _ := try(b.e, protocol.DescribeOp, protocol.Sketch{Picked: picked, Name: name})
		edit.Name, edit.Text, edit.Attrs = name, oneOf("   f32"), map[string]string{}
		for _, slot := range form.Slots {
			id := rapid.SampledFrom(append(slot.Fitting, 0)).Draw(t, "operand")
			edit.Operands = append(edit.Operands, project.Operand{Slot: slot.Name, Value: id, Number: oneOf(" 2")})
		}
		for _, attr := range form.Attrs {
			if attr.Required && len(attr.Words) > 0 {
				edit.Attrs[attr.Name] = attr.Words[0]
			}
		}
		if edit.Kind == project.AddOp {
			edit.Op = 0
		}
	case "wire":
		offers, _ := try(b.e, protocol.ListWires, protocol.Wire{Step: b.step(), From: picked.Handles[0], To: near})
		offers = append(offers, must(t, b.e, protocol.ListOffers,
			protocol.Picked{Step: b.step(), Handles: picked.Handles[1:]})...)
		edit = rapid.SampledFrom(append(offers, protocol.Offer{Edit: edit})).Draw(t, "offer").Edit
	case project.PasteOps:
		edit, _ = try(b.e, protocol.CopyOps, picked)
	case project.DeleteOps:
		edit.Ops = []protocol.ID{anyOp()}
	case project.AddOperand, project.SetOperand:
		edit.Name, edit.Value, edit.Text = oneOf("operands results initArgs"), anyValue(), oneOf(" 1")
	case project.SetArgument, project.RemoveArgument:
		edit.Value = anyValue()
	default:
		edit.Name = oneOf("value callee sym_name function_type operandSegmentSizes f")
	}
	return edit, near
}

func TestRandomBuildingCanBeUndoneAndSaved(t *testing.T) {
	for name, text := range map[string]string{"blank": blank, "calls": calling, "islands": islands} {
		t.Run(name, rapid.MakeCheck(func(t *rapid.T) {
			b := building(t, text, rapid.Bool().Draw(t, "in place"))
			var plans []project.Plan
			var texts []string
			for range 30 {
				plan, before := b.plan, b.text()
				_, fault := b.attempt(b.randomEdit(t))
				if fault != nil && strings.Contains(fault.Message, "internal error") {
					t.Fatalf("%s, in\n%s", fault.Message, before)
				}
				plans, texts = append(plans, plan), append(texts, before)
				must(t, b.e, protocol.Draw, protocol.Drawing{At: at(b.step())})
				must(t, b.e, protocol.Inspect, protocol.Place{At: at(b.step()), Op: 3})
			}
			must(t, b.e, protocol.Follow, b.plan)
			request, _ := json.Marshal(protocol.Place{})
			saved, other := b.e.Call(string(protocol.Save), request, nil).Bytes, new(Engine)
			document := must(t, other, protocol.Open, protocol.None{},
				project.File{Name: "saved.passlens", Data: saved})
			followPlan(t, other, document.Plan)
			same(t, textOf(t, other, b.step()), b.text())
			for i, plan := range slices.Backward(plans) {
				b.plan = plan
				followPlan(t, b.e, plan)
				same(t, b.text(), texts[i])
			}
		}))
	}
}

func TestHLOIsEditedInItsOwnNotation(t *testing.T) {
	b := building(t, `HloModule m

ENTRY main {
  x = f32[2] parameter(0)
  n = f32[2] negate(x)
  ROOT e = f32[2] exponential(n)
}`, false)
	form := must(t, b.e, protocol.DescribeOp, protocol.Sketch{Name: "hlo.abs"})
	insert := project.Edit{Kind: project.InsertOp, Op: b.op("hlo.negate"), Name: "hlo.abs", Text: "tensor<2xf32>"}
	insert.Operands = []project.Operand{{Slot: form.Slots[0].Name, Value: form.Values[1].ID}}
	b.do(insert)
	b.do(project.Edit{Kind: project.BypassOp, Op: b.op("hlo.negate")})
	b.has("f32[2]{0} abs(%x)", "exponential(%abs")
	b.refuses("needs each operand connected", project.Edit{Kind: project.DeleteOps, Op: b.op("hlo.abs")})
}

func TestEditsOfNewOpsOutlastAnEarlierEdit(t *testing.T) {
	b := building(t, islands, false)
	b.do(project.Edit{Kind: project.DeleteOps, Op: b.op("tf.Abs")})
	earlier := b.plan.Entries[0]

	b = building(t, islands, false)
	b.do(b.adding("tf.Tanh", "x", "%relu"), protocol.Handle{Op: b.op("tf.Relu")})
	b.do(b.adding("tf.Neg", "x", "%outputs"), protocol.Handle{Op: b.op("tf.Tanh")})
	b.do(project.Edit{Kind: project.SetAttr, Op: b.op("tf.Neg"), Name: "mine", Text: "unit"})
	b.plan.Entries = slices.Insert(b.plan.Entries, 0, earlier)
	followPlan(t, b.e, b.plan)
	b.has("ub.poison", "tf.Tanh", `"tf.Neg"(%outputs) {mine}`)
}
