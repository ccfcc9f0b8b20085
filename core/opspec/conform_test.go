package opspec_test

import (
	"strings"
	"testing"

	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
	"github.com/passlens/passlens/core/syntax"
)

const toyTable = "name\toperands\tresults\tattributes\tregions\ttraits\teffects\tderived\n" +
	"toy.add\tx: tensor(float); y: tensor(float)\tsum\t\t\tPure Commutative Broadcastable SameElements\t\t\n" +
	"toy.flip\tx\ty: =x\t\t\tPure Involution\t\t\n"

func TestMain(m *testing.M) {
	ops := []opspec.Op{
		{Name: "toy.get", Operands: opspec.Named("from: ranked(any) @read:Heap; at...: index"), Results: opspec.Named("element: =elem(from)")},
		{Name: "toy.put", Operands: opspec.Named("value; to @write:Heap")},
		{Name: "toy.test", Operands: opspec.Named("x: like(int)"), Results: opspec.Named("holds: =bool(x)"),
			Attrs: opspec.Attrs("how: i64(eq,ne); mode?: string(fast,safe); sizes?: array<i64>; limit: i32 = 7 : i32")},
		{Name: "toy.split", Operands: opspec.Named("some...; maybe?"), Traits: ir.OperandSegments},
		{Name: "toy.scope", Operands: []opspec.Slot{}, Regions: opspec.Named("body"), Traits: ir.RecursiveEffects | ir.NoTerminator},
		{Name: "toy.one", Results: opspec.Named("result"), Traits: ir.Pure | ir.ConstantLike},
	}
	opspec.Define(&opspec.Dialect{Name: "toy", Complete: true, Table: toyTable, Ops: ops}, syntax.ParseAttr)
	m.Run()
}

// parse returns the last op of a text, which may use values that are named after their types.
func parse(t *testing.T, text string) *ir.Op {
	t.Helper()
	const values = `%i, %n, %row, %wide, %ints = "test.input"() : () -> (index, i32, tensor<2xf32>, tensor<3xf32>, tensor<2xi32>)`
	program, err := syntax.Parse(values + "\n" + text)
	if err != nil {
		t.Fatal(err)
	}
	return program.Root().Body().Last()
}

func TestOpsAreHeldToTheirSpecs(t *testing.T) {
	for _, c := range []struct{ text, words string }{
		{`"toy.get"(%row, %i) : (tensor<2xf32>, index) -> f32`, ""},
		{`"toy.get"() : () -> f32`, "at least 1 operands"},
		{`"toy.get"(%row) : (tensor<2xf32>) -> ()`, "needs 1 results"},
		{`"toy.get"(%n) : (i32) -> i32`, "a ranked tensor of any type as its operand 'from'"},
		{`"toy.get"(%row, %i, %n) : (tensor<2xf32>, index, i32) -> f32`, "index as its operand 'at', not i32"},
		{`"toy.get"(%row) : (tensor<2xf32>) -> f64`, "f32 as its result 'element' to go with 'from'"},
		{`"toy.test"(%ints) {how = 1} : (tensor<2xi32>) -> tensor<2xi1>`, ""},
		{`"toy.test"(%n) : (i32) -> i1`, "needs the attribute 'how'"},
		{`"toy.test"(%n) {how = 2} : (i32) -> i1`, "0 (eq) or 1 (ne)"},
		{`"toy.test"(%n) {how = 0, mode = "slow"} : (i32) -> i1`, `"fast" or "safe"`},
		{`"toy.test"(%n) {how = 0, sizes = array<i32: 1>} : (i32) -> i1`, "array<i64>"},
		{`"toy.test"(%i) {how = 0} : (index) -> i1`, "a signless integer type"},
		{`"toy.add"(%row, %row) : (tensor<2xf32>, tensor<2xf32>) -> tensor<?xf32>`, ""},
		{`"toy.add"(%row, %wide) : (tensor<2xf32>, tensor<3xf32>) -> tensor<3xf32>`, "do not broadcast"},
		{`"toy.add"(%row, %row) : (tensor<2xf32>, tensor<2xf32>) -> tensor<3xf32>`, "broadcast to tensor<2xf32>"},
		{`"toy.add"(%row, %row) : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xf64>`, "one element type"},
		{`"toy.split"(%i, %n) {operandSegmentSizes = array<i32: 1, 1>} : (index, i32) -> ()`, ""},
		{`"toy.split"(%i, %n) {operandSegmentSizes = array<i32: 0, 2>} : (index, i32) -> ()`, "at most 1 values as 'maybe'"},
		{`"toy.split"(%i, %n) {operandSegmentSizes = array<i32: 1, 0>} : (index, i32) -> ()`, "adds up to 1"},
	} {
		err := opspec.Conforms(nil, parse(t, c.text))
		if (err == nil) != (c.words == "") || err != nil && !strings.Contains(err.Error(), c.words) {
			t.Errorf("%s: got %v, want %q", c.text, err, c.words)
		}
	}
}

func TestAMissingAttributeGetsItsDefault(t *testing.T) {
	op := parse(t, `"toy.test"(%n) {how = 1} : (i32) -> i1`)
	if op.Attr("limit") != ir.Int32(7) || opspec.Of(op).Attr("how").Word(op.Attr("how")) != "ne" {
		t.Errorf("got %v", op.Attrs())
	}
}

func TestAStrangerGetsASuggestion(t *testing.T) {
	if err := opspec.Stranger(parse(t, `"toy.flap"() : () -> ()`)); err == nil || !strings.Contains(err.Error(), "flip") {
		t.Errorf("got %v", err)
	}
	if err := opspec.Stranger(parse(t, `"other.flap"() : () -> ()`)); err != nil {
		t.Errorf("an op of an unknown dialect: got %v", err)
	}
}

func TestEffects(t *testing.T) {
	const (
		get = `"toy.get"(%row) : (tensor<2xf32>) -> f32`
		put = `"toy.put"(%n, %row) : (i32, tensor<2xf32>) -> ()`
	)
	for _, c := range []struct {
		text   string
		want   opspec.Effects
		isDead bool
	}{
		{`"toy.one"() : () -> i32`, 0, true},
		{get, opspec.Reads, true},
		{put, opspec.Writes, false},
		{`"toy.scope"() ({` + get + "\n" + put + `}) : () -> ()`, opspec.Reads | opspec.Writes, false},
		{`"other.op"() : () -> ()`, opspec.Unknown, false},
	} {
		op := parse(t, c.text)
		if got := opspec.EffectsOf(op); got != c.want || opspec.IsDead(op) != c.isDead {
			t.Errorf("%s: got the effects %b", c.text, got)
		}
	}
	if op := parse(t, put); opspec.OperandEffects(op, 0) != 0 || opspec.OperandEffects(op, 1) != opspec.Writes {
		t.Error("want only the second operand written")
	}
}

func TestTraitsFold(t *testing.T) {
	twice := parse(t, `%0 = "toy.flip"(%n) : (i32) -> i32  %1 = "toy.flip"(%0) : (i32) -> i32`)
	if folded, err := opspec.Fold(twice); err != nil || folded[0].Value != twice.Prev().Input("x") {
		t.Errorf("an involution: got %v, %v", folded, err)
	}
	sum := parse(t, `%0 = "toy.one"() {value = 1} : () -> i32  %1 = "toy.add"(%0, %n) : (i32, i32) -> i32`)
	folded, err := opspec.Fold(sum)
	if err != nil || sum.Input("x").Def() != sum.Prev() {
		t.Fatalf("want a change that is only planned, got %v, %v", folded, err)
	}
	folded[0].Change()
	if sum.Input("y").Def() != sum.Prev() {
		t.Error("the constant is not moved to the right")
	}
}
