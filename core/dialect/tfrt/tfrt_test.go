package tfrt_test

import (
	"strings"
	"testing"

	"github.com/passlens/passlens/core/catalog"
	"github.com/passlens/passlens/core/dialect/dialecttest"
	"github.com/passlens/passlens/core/pass"
	"github.com/passlens/passlens/core/syntax"
)

func TestMain(m *testing.M) {
	catalog.Install()
	m.Run()
}

// No released compiler has this dialect, so the forms follow the definitions in TensorFlow's source.
func TestForms(t *testing.T) { dialecttest.Forms(t, "testdata/forms.txtar") }

func TestOtherOpsOfTheDialectStayUnknown(t *testing.T) {
	const text = `module {
  func.func @f(%arg0: !tfrt.chain) {
    %0 = tfrt_fallback_async.const_dense_tensor dense<1> : tensor<i32>
    %1 = tfrt_fallback_async.executeop key(0) cost(1) device("cpu") "tf.Abs"(%0) {T = i32} : 1
    %2 = tfrt_fallback_async.predicate %1
    tfrt.return
  }
}
`
	program, err := pass.Load(text)
	if err != nil {
		t.Fatal(err)
	}
	for op := range program.Root().Walk() {
		if op.Dialect() == "tfrt_fallback_async" && op.Def().Known != op.Is("tfrt_fallback_async.executeop") {
			t.Errorf("%s is known: %v", op.Name(), op.Def().Known)
		}
	}
	if got := syntax.Print(program.Root(), syntax.Options{}); got != text {
		t.Errorf("it prints as\n%s", got)
	}
}

func TestMistakes(t *testing.T) {
	const start = `tfrt_fallback_async.executeop key(0) cost(1) device("cpu") "tf.If"() `
	for text, want := range map[string]string{
		start + `{} {then_branch = 1}`: "pairs of two strings",
		start + `: 1000000000`:         "cannot have 1000000000 results",
		`"tfrt_fallback_async.executeop"() {_tfrt_cost = 1, device = "", op_attrs = [1], op_func_attrs = [], op_key = 0,
			op_name = "tf.NoOp"} : () -> ()`: "pairs of a name and a value",
	} {
		if _, err := pass.Load(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gives the error %v", text, err)
		}
	}
}
