package shapes

import (
	"compress/gzip"
	"io"
	"os"
	"strings"
	"testing"

	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/syntax"
)

// recorded knows the value of every operand.
type recorded struct{}

func (recorded) Constant(v *ir.Value) *ir.Attr { return v.Def().Attr("value") }

func (r recorded) AsShape(v *ir.Value) *ir.Type { return of(r.Constant(v).Ints()) }

// The kernels' recording tells what shapes TensorFlow's ops really give.
func TestRulesGiveRecordedShapes(t *testing.T) {
	file, err := os.Open("../../../kernel/testdata/recorded.mlir.gz")
	if err != nil {
		t.Fatal(err)
	}
	reader, err := gzip.NewReader(file)
	if err != nil {
		t.Fatal(err)
	}
	text, _ := io.ReadAll(reader)
	program, err := syntax.Parse(string(text))
	if err != nil {
		t.Fatal(err)
	}
	for op := range program.Root().Body().Ops() {
		if op.Dialect() == "test" || op.Is("tf.Identity") || op.NumResults() == 0 || op.Operand(0).Def().Is("test.variable") {
			continue
		}
		dependsOnData := strings.Contains(op.Name(), "Segment") || op.Is("tf.Where", "tf.Unique", "tf.ListDiff", "tf.DynamicPartition", "tf.BroadcastGradientArgs")
		got, _ := Infer(op, recorded{})
		for i, want := range op.ResultTypes() {
			if i >= len(got) || !got[i].HasRank() || !ir.CompatibleShapes(got[i], want) || !got[i].IsStatic() && !dependsOnData {
				t.Errorf("%s gives %v, want %s as result %d", op.Name(), got, want, i)
			}
		}
	}
}
