package verify_test

import (
	"strings"
	"testing"

	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/pass"
	"github.com/passlens/passlens/core/verify"
)

// Each op is valid with good in the place of ?, and is refused at its line with bad.
func TestOneWrongPartIsRefused(t *testing.T) {
	inFunc := func(op string) string {
		return "func.func @f(%x: tensor<f32>, %p: tensor<i1>, %i: tensor<i32>) {\n" + op + "\nreturn\n}"
	}
	inGraph := func(op string) string { return inFunc("tf_executor.graph { " + op + "\ntf_executor.fetch }") }
	replicate := func(attrs string) string {
		return inFunc(`"tf_device.replicate"() <{operandSegmentSizes = array<i32: 0, 0>, ` + attrs + `}> ({ tf_device.return }) : () -> ()`)
	}
	const x, p, i, control = "tensor<f32>", "tensor<i1>", "tensor<i32>", "!tf_executor.control"
	node := func(name, operands, from, to string) string {
		return inGraph(`"tf_executor.` + name + `"(` + operands + `) {num_outs = 1} : (` + from + ") -> (" + to + ", " + control + ")")
	}
	for _, c := range []struct{ text, good, bad, words string }{
		{node("Switch", "%x, ?", x+", ?", x+", "+x), "%p|" + p, "%i|" + i, "predicate"},
		{node("_SwitchN", "%x, ?", x+", ?", x), "%i|" + i, "%p|" + p, "i32 as its operand 'index'"},
		{node("Merge", "%x, %x", x+", "+x, x+", ?"), i, x, "i32 as its result"},
		{node("LoopCond", "?", "?", p), "%p|" + p, "%x|" + x, "i1 as its operand"},
		{node("LoopCond", "%p", p, "?"), p, x, "i1 as its result"},
		{node("Exit", "%x", x, "?"), x, i, "cannot pass on"},
		{inFunc("%0 = arith.? %x, %x : " + x), "addf", "addi", "integer type"},
		{inFunc(`%0 = "arith.?"(%x) : (` + x + ") -> " + x), "negf", "negg", "negf"},
		{inFunc("%0 = arith.? %i : " + i + " to tensor<i8>"), "trunci", "extsi", "wider"},
		{inFunc(`%0 = "tfl.?"(%x) : (` + x + ") -> " + x), "relu", "rellu", "relu"},
		{inFunc(`%0 = "tf.AddV2"(%x, ?) : (` + x + ", ?) -> " + x), "%x|" + x, "%i|" + i, "one element type"},
		{inFunc(`%0 = "tfl.add"(%x, %x) ? : (` + x + ", " + x + ") -> " + x), `{fused_activation_function = "NONE"}`, "", "attribute"},
		{inFunc(`%0 = "stablehlo.add"(?) : (?) -> ` + x), "%x, %x|" + x + ", " + x, "%x|" + x, "2 operands"},
		{replicate("n = ?"), "2 : i32", "2 : i64", "i32"},
		{replicate("n = ? : i32"), "2", "1", "from 2"},
		{replicate("n = 2 : i32, devices = ?"), `{a = ["x", "y"]}`, `["x", "y"]`, "dictionary"},
		{replicate("n = 2 : i32, devices = {a = ?}"), `["x", "y"]`, `["x"]`, "lists 1 devices"},
	} {
		fill := func(parts string) string {
			text := c.text
			for part := range strings.SplitSeq(parts, "|") {
				text = strings.Replace(text, "?", part, 1)
			}
			return text
		}
		if _, err := pass.Load(fill(c.good)); err != nil {
			t.Errorf("%s: %v", fill(c.good), err)
		}
		if _, err := pass.Load(fill(c.bad)); err == nil || !strings.HasPrefix(err.Error(), "2:") || !strings.Contains(err.Error(), c.words) {
			t.Errorf("%s: got %v, want an error in line 2 about %s", fill(c.bad), err, c.words)
		}
	}
}

func TestAnOpThatWasValidAndHasAValidTwinIsStillChecked(t *testing.T) {
	const text = `func.func @f(%x: tensor<6xf32>, %y: tensor<5xf32>) {
  %shape = "tf.Const"() {value = dense<[2, 3]> : tensor<2xi32>} : () -> tensor<2xi32>
  %0 = "tf.Reshape"(%x, %shape) : (tensor<6xf32>, tensor<2xi32>) -> tensor<2x3xf32>
  %same = "tf.Const"() {value = dense<[2, 3]> : tensor<2xi32>} : () -> tensor<2xi32>
  %1 = "tf.Reshape"(%x, %same) : (tensor<6xf32>, tensor<2xi32>) -> tensor<2x3xf32>
  return
}`
	for name, change := range map[string]func(op *ir.Op){
		"an operand": func(op *ir.Op) { op.SetInput("tensor", op.Block().Arg(1)) },
		"its uses":   func(op *ir.Op) { op.Input("tensor").ReplaceUses(op.Block().Arg(1)) },
		"its result": func(op *ir.Op) { op.Result(0).SetType(ir.Tensor(ir.F32, 7)) },
		"a constant": func(op *ir.Op) { op.Prev().SetAttr("value", ir.DenseVector(ir.I32, 3, 2)) },
		"its order":  func(op *ir.Op) { op.Prev().MoveAfter(op) },
	} {
		program, err := pass.Load(text)
		if err != nil {
			t.Fatal(err)
		}
		change(program.Root().Find("tf.Reshape")[1])
		if verify.Program(program) == nil {
			t.Errorf("a wrong change to %s passes", name)
		}
	}
}
