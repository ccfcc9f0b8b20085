package graphdef_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	. "github.com/passlens/passlens/core/catalog/graphtest"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/pass"
	"github.com/passlens/passlens/core/read"
	"github.com/passlens/passlens/core/read/graphdef"
	"github.com/passlens/passlens/core/read/graphdef/proto"
	"github.com/passlens/passlens/core/syntax"
)

// outline returns a line for each node of an exported text: its name, its op and its inputs.
func outline(t *testing.T, text string) []string {
	graph := proto.Parse("GraphDef", exported(t, Must(pass.Load(text))(t), true).Text)
	return ir.Map(graph.Messages("node"), func(n *proto.Message) string {
		return strings.Join(append([]string{n.Text("name"), n.Text("op")}, n.Texts("input")...), " ")
	})
}

func TestNodesGetUniqueNamesAndResultsKeepTheirs(t *testing.T) {
	got := outline(t, `
func.func @main(%x: tensor<f32>) -> (tensor<f32>, tensor<f32>, tensor<f32>)
    attributes {tf.entry_function = {inputs = "x:0", outputs = "y,parts:1,x"}} {
  %0 = "tf.Exp"(%x) : (tensor<f32>) -> tensor<f32> loc("y")
  %1 = "tf.Neg"(%0) : (tensor<f32>) -> tensor<f32> loc("y")
  %2 = "tf.Neg"(%1) : (tensor<f32>) -> tensor<f32>
  %3 = "tf.Abs"(%2) : (tensor<f32>) -> tensor<f32> loc("a b@layer")
  return %1, %3, %x : tensor<f32>, tensor<f32>, tensor<f32>
}`)
	want := []string{"x Placeholder", "y_1 Exp x", "y Neg y_1", "Neg Neg y", "a_b Abs Neg", "parts IdentityN a_b a_b"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestEffectsKeepTheirOrderAndTheResultsWaitForThem(t *testing.T) {
	const text = `
!handle = tensor<!tf_type.resource<tensor<f32>>>
func.func @main(%x: tensor<f32>) -> tensor<f32> {
  %v = "tf.VarHandleOp"() {shared_name = "v"} : () -> !handle loc("v")
  "tf.AssignVariableOp"(%v, %x) : (!handle, tensor<f32>) -> () loc("set")
  %0 = "tf.ReadVariableOp"(%v) : (!handle) -> tensor<f32> loc("get")
  "tf.AssignAddVariableOp"(%v, %x) : (!handle, tensor<f32>) -> () loc("add")
  return %0 : tensor<f32>
}`
	want := []string{
		"arg0 Placeholder", "v VarHandleOp", "set AssignVariableOp v arg0", "get ReadVariableOp v ^set",
		"add AssignAddVariableOp v arg0 ^get", "result_0 Identity get ^add",
	}
	if got := outline(t, text); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	again := Must(Load(read.Ends{}, exported(t, Must(pass.Load(text))(t), false)))(t)
	Case{Arguments: []byte("[3]"), Results: [][]float64{{3}}}.Check(t, again)
}

func TestATargetRunsItsEffectsAndNoResultWaitsForIt(t *testing.T) {
	const handle = `attr { key: "dtype" value { type: DT_FLOAT } }`
	const text = placeholder + `node { name: "y" op: "Neg" input: "x" ` + float + ` }
		node { name: "v" op: "VarHandleOp" ` + handle + ` attr { key: "shape" value { shape {} } } }
		node { name: "set" op: "AssignVariableOp" input: ["v", "x"] ` + handle + ` }
		node { name: "train" op: "NoOp" input: "^set" }`
	program := Must(Load(read.Ends{}, fileOf(text)))(t)
	got := outline(t, syntax.Print(program.Root(), syntax.Options{}))
	if !slices.Contains(got, "train NoOp ^AssignVariableOp") || !slices.Contains(got, "y Identity Neg") {
		t.Errorf("without locations: got %q", got)
	}
	Transform(t, program, "tf-executor-to-functional-conversion")
	got = outline(t, syntax.Print(program.Root(), syntax.Options{Locations: true}))
	if !slices.Contains(got, "train NoOp ^set") {
		t.Errorf("as straight-line code: got %q", got)
	}
}

func TestWhatCannotBeExportedIsAnErrorOnItsOp(t *testing.T) {
	for line, want := range map[string]string{
		`%0 = arith.addf %x, %x : tensor<f32>`:                             "has no such op",
		`%0 = "tf.Neg"(%x) {_a = {b = 1}} : (tensor<f32>) -> tensor<f32>`:  "no attributes like its '_a'",
		`%0 = "tf.Neg"(%x) {_a = [1, "b"]} : (tensor<f32>) -> tensor<f32>`: "several kinds",
		`%0 = "tf.Cast"(%x) : (tensor<f32>) -> tensor<i7>`:                 "no tensors of type tensor<i7>",
		`%0 = "tf.VarHandleOp"() : () -> tensor<!tf_type.resource>`:        "does not say what it holds",
	} {
		program := Must(pass.Load("func.func @main(%x: tensor<f32>) {\n" + line + "\nreturn }"))(t)
		_, err := graphdef.Export(program, false)
		var located *ir.Error
		if !errors.As(err, &located) || located.Line != 2 || !strings.Contains(located.Message, want) {
			t.Errorf("%s: got %v, want %q on line 2", line, err, want)
		}
	}
}
