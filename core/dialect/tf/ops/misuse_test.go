package ops_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/passlens/passlens/core/dialect/tensorop/optest"
	"github.com/passlens/passlens/core/dialect/tf"
	"github.com/passlens/passlens/core/dialect/tf/ops"
	"github.com/passlens/passlens/core/dialect/tfl"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
	"github.com/passlens/passlens/core/tensor"
)

// operandKinds are what the operands of an op are drawn from.
var operandKinds = []string{
	"0 : i32", "1 : i32", "1 : 1xi32", "[1, 0] : 2xi32", "1 : 4xi32", "1 : 2x2xi32", "true : i1",
	"0.5 : f32", "0.5 : 2xf32", "0.5 : 2x2xf32", "0.5 : 1x2x2x1xf32", "*xf32", "?xi32",
}

// A misspelt operand is a panic, and so is an index that a rule does not check. So each part of each spec meets
// operands that seldom fit, and may answer anything.
func TestNoSpecPanics(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	tried := 0
	for _, entry := range slices.Concat(ops.Dialect().Specs.Ops, tfl.Dialect().Specs.Ops) {
		spec := opspec.Find(entry.Name)
		runsOthers := len(spec.Regions) > 0 || spec.Traits&(ir.Call|ir.Loop|ir.Chooses) != 0
		if runsOthers || spec.Infer == nil && spec.Eval == nil && spec.Fold == nil {
			continue
		}
		for range 40 {
			operands := ir.Map(spec.Operands, func(opspec.Slot) string {
				return operandKinds[random.IntN(len(operandKinds))]
			})
			results := strings.Repeat("*xf32;", len(spec.Results))
			line := fmt.Sprintf("%s(%s) -> %s", spec.Name, strings.Join(operands, ";"), results)
			if cause := misuse(optest.Op(t, line), random); cause != nil {
				t.Errorf("%s: %v", line, cause)
				break
			}
			tried++
		}
	}
	if tried == 0 {
		t.Error("no spec was tried")
	}
}

func misuse(op *ir.Op, random *rand.Rand) (cause any) {
	defer func() { cause = recover() }()
	spec := opspec.Of(op)
	ops.Infer(op, recorded{})
	_, _ = opspec.Fold(op)
	if spec.Eval == nil {
		return nil
	}
	for _, check := range spec.Verify {
		_ = check(nil, op)
	}
	if spec.Cost != nil {
		spec.Cost(op, op.OperandTypes(), op.ResultTypes())
	}
	_, _ = optest.Run(op, ir.Map(op.Operands(), func(operand *ir.Value) *tensor.Tensor {
		matrix := tensor.Zeros(ir.F32, 2, 2)
		if opspec.Constant(operand) != nil {
			return inputOf(operand)
		} else if random.IntN(2) == 0 {
			return tf.List([]*tensor.Tensor{matrix, nil}, nil)
		}
		return tf.Handle(&tensor.Variable{Value: matrix})
	}))
	return nil
}
