package linalg_test

import (
	"slices"
	"testing"

	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
	"github.com/passlens/passlens/core/pass"
)

const facts = `func.func @f(%a: memref<2x3x4xf32>, %b: memref<2x4x5xf32>, %c: memref<2x3x5xf32>, %s: f32,
    %image: tensor<1x5x5x2xf32>, %filter: tensor<3x3x2x7xf32>, %out: tensor<1x3x3x7xf32>) {
  linalg.fill ins(%s : f32) outs(%c : memref<2x3x5xf32>)
  linalg.batch_matmul ins(%a, %b : memref<2x3x4xf32>, memref<2x4x5xf32>) outs(%c : memref<2x3x5xf32>)
  %0 = linalg.conv_2d_nhwc_hwcf ins(%image, %filter : tensor<1x5x5x2xf32>, tensor<3x3x2x7xf32>)
    outs(%out : tensor<1x3x3x7xf32>) -> tensor<1x3x3x7xf32>
  return
}`

func TestEffectsAndCosts(t *testing.T) {
	program, err := pass.Load(facts)
	if err != nil {
		t.Fatal(err)
	}
	const reads, writes = opspec.Reads, opspec.Writes
	ops := program.Root().Body().First().Body().OpList()
	for i, want := range []struct {
		effects []opspec.Effects
		matmul  opspec.Matmul
	}{
		{[]opspec.Effects{0, writes}, opspec.Matmul{}},
		{[]opspec.Effects{reads, reads, reads | writes}, opspec.Matmul{Batch: 2, M: 3, K: 4, N: 5}},
		{[]opspec.Effects{0, 0, 0}, opspec.Matmul{Batch: 1, M: 9, K: 18, N: 7}},
	} {
		op := ops[i]
		var effects []opspec.Effects
		for operand := range op.NumOperands() {
			effects = append(effects, opspec.OperandEffects(op, operand))
		}
		if !slices.Equal(effects, want.effects) || opspec.IsDead(op) != (op.NumResults() > 0) {
			t.Errorf("%s has the effects %v", op.Name(), effects)
		}
		work := opspec.Of(op).Cost(op, op.OperandTypes(), op.ResultTypes())
		if work.Matmul != want.matmul || op.Has(ir.Contraction) != (want.matmul.Batch > 0) {
			t.Errorf("%s costs %v", op.Name(), work.Matmul)
		}
	}
}
