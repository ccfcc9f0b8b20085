package effects_test

import (
	"slices"
	"testing"

	"github.com/passlens/passlens/core/analysis"
	"github.com/passlens/passlens/core/dialect/tf/effects"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/syntax"
)

const accesses = `
!v = tensor<!tf_type.resource<tensor<f32>>>
!f = tensor<f32>
func.func @main(%x: !f) {
  %a = "tf.VarHandleOp"() {container = "", shared_name = "a"} : () -> !v
  %b = "tf.VarHandleOp"() {container = "", shared_name = "b"} : () -> !v
  %alias = "tf.PartitionedCall"(%a) {f = @same, config = "", config_proto = "", executor_type = ""} : (!v) -> !v
  %0 = "tf.ReadVariableOp"(%a) {id = "read a"} : (!v) -> !f
  %1 = "tf.ReadVariableOp"(%alias) {id = "read alias"} : (!v) -> !f
  "tf.AssignVariableOp"(%b, %x) {id = "write b"} : (!v, !f) -> ()
  "tf.AssignVariableOp"(%a, %x) {id = "write a"} : (!v, !f) -> ()
  %2 = "tf.Neg"(%x) {id = "pure"} : (!f) -> !f
  "tf.Mystery"() {id = "unknown"} : () -> ()
  %3 = "tf.ReadVariableOp"(%b) {id = "read b"} : (!v) -> !f
  return
}
func.func private @same(%v: !v) -> !v { return %v : !v }`

func TestOrderOfSideEffects(t *testing.T) {
	program, err := syntax.Parse(accesses)
	if err != nil {
		t.Fatal(err)
	}
	symbols := analysis.SymbolsOf(program.Root())
	main := symbols.Lookup("main")
	order, id := effects.OrderIn(main, symbols), func(op *ir.Op) string { return op.Attr("id").Str() }
	want := map[string][]string{"write a": {"read a", "read alias"}, "unknown": {"write b", "write a"}, "read b": {"unknown"}}
	for op := range main.Body().Ops() {
		before := slices.DeleteFunc(ir.Map(order.Before(op), id), func(name string) bool { return name == "" })
		if id(op) != "" && !slices.Equal(before, want[id(op)]) {
			t.Errorf("%s follows %q, want %q", id(op), before, want[id(op)])
		}
	}
}
