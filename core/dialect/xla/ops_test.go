package xla_test

import (
	_ "embed"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/passlens/passlens/core/dialect/tensorop/optest"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
	"github.com/passlens/passlens/core/syntax"
	"github.com/passlens/passlens/core/tensor"
)

//go:embed testdata/ops.txt
var opCases string

var regions = strings.NewReplacer(
	"SUM", `{^bb0(%a: tensor<i32>, %b: tensor<i32>):
		%c = stablehlo.add %a, %b : tensor<i32>
		stablehlo.return %c : tensor<i32>}`,
	"LESS", `{^bb0(%a: tensor<i32>, %b: tensor<i32>):
		%c = stablehlo.compare LT, %a, %b : (tensor<i32>, tensor<i32>) ->tensor<i1>
		stablehlo.return %c : tensor<i1>}`,
)

var outcome = regexp.MustCompile(`(?s)^(.*-> .*?) ([=!]) (.*)$`)

func eachOpCase(t *testing.T, visit func(op *ir.Op, text string, fails bool, want string)) {
	for _, text := range strings.Split(strings.TrimSpace(opCases), "\n\n")[1:] {
		parts := outcome.FindStringSubmatch(text)
		visit(optest.Op(t, regions.Replace(parts[1])), text, parts[2] == "!", parts[3])
	}
}

func constantOperands(op *ir.Op) []*tensor.Tensor {
	return ir.Map(op.Operands(), func(v *ir.Value) *tensor.Tensor { return tensor.FromAttr(v.Def().Attr("value")) })
}

func TestOpsFollowTheSpecification(t *testing.T) {
	eachOpCase(t, func(op *ir.Op, text string, fails bool, want string) {
		results, err := optest.Run(op, constantOperands(op))
		if fails != (err != nil) || fails && !strings.Contains(err.Error(), want) {
			t.Errorf("%s\ngot the error %v", text, err)
		}
		for i, result := range results {
			wanted, err := syntax.ParseAttr("dense<" + strings.Split(want, ";")[i] + "> : " + result.Real().Type().String())
			if err != nil {
				t.Errorf("%s\ngot %s: %v", text, result.Type(), err)
			} else if wrong := difference(result.Real(), tensor.FromAttr(wanted), 1e-6); wrong != "" {
				t.Errorf("%s\nresult %d: %s", text, i, wrong)
			}
		}
	})
}

// An op that is not valid may give an error or a result, but must not panic, hang or exhaust the memory.
func TestDamagedOpsEnd(t *testing.T) {
	odd := []int64{-1 << 63, -1, 0, 3, 1 << 30, 1<<63 - 1}
	eachOpCase(t, func(op *ir.Op, _ string, _ bool, _ string) {
		operands := constantOperands(op)
		run := func(operands []*tensor.Tensor) {
			_, _ = optest.Run(op, operands)
			if cost := opspec.Of(op).Cost; cost != nil {
				cost(op, ir.Map(operands, (*tensor.Tensor).Type), op.ResultTypes())
			}
		}
		for i, x := range operands {
			run(operands[:i])
			others := []*tensor.Tensor{x.WithShape(x.Len()), x.Expand(0), tensor.Zeros(x.Elem, 0), tensor.NewTuple(x)}
			for _, n := range odd {
				others = append(others, new(tensor.Math).Broadcast(tensor.Scalar(x.Elem, n), x.Shape))
			}
			for _, other := range others {
				run(slices.Replace(slices.Clone(operands), i, i+1, other))
			}
		}
		for _, attr := range op.Attrs() {
			others := []*ir.Attr{nil, ir.Dense(ir.Tensor(ir.I64, 1<<40), 1)}
			for _, n := range odd {
				others = append(others, ir.Int64(n), ir.Dense(ir.Tensor(ir.I64, int64(attr.Value.Len())), n))
			}
			for _, other := range append(others, attr.Value) {
				op.SetAttr(attr.Name, other)
				run(operands)
			}
		}
	})
}

func TestProductsRoundUnlessAskedNotTo(t *testing.T) {
	const highest = "{precision_config = [#stablehlo<precision HIGHEST>, #stablehlo<precision HIGHEST>]}"
	for attrs, want := range map[string]float64{"": 256, highest: 257} {
		op := optest.Op(t, "stablehlo.dot(257.0 : 1xf32; 1.0 : 1xf32) "+attrs+" -> f32")
		call := opspec.Call{Op: op, Out: make([]opspec.Value, 1), Settings: &opspec.Settings{Math: tensor.Math{BF16: true}}}
		call.In = ir.Map(constantOperands(op), func(x *tensor.Tensor) opspec.Value { return opspec.Value{Object: x} })
		if err := opspec.Of(op).Eval(&call); err != nil || call.Out[0].Object.(*tensor.Tensor).At(0) != want {
			t.Errorf("with %q: got %v and %v, want %v", attrs, call.Out[0].Object, err, want)
		}
	}
}

func TestCosts(t *testing.T) {
	for line, want := range map[string]struct {
		read   int64
		matmul opspec.Matmul
	}{
		"stablehlo.reshape(2x3xf32) -> 6xf32":                                   {},
		`stablehlo.custom_call(6xf32) {call_target_name = "Sharding"} -> 6xf32`: {},
		"stablehlo.slice(100xf32) -> 6xf32":                                     {read: 6},
		"stablehlo.dynamic_update_slice(100xf32; 6xf32; i32) -> 100xf32":        {read: 6},

		`stablehlo.dot_general(3x5x2xf32; 5x4x3xf32) {dot_dimension_numbers = #stablehlo.dot<
			lhs_batching_dimensions = [1], rhs_batching_dimensions = [0],
			lhs_contracting_dimensions = [0], rhs_contracting_dimensions = [2]>} -> 5x2x4xf32`: {
			90, opspec.Matmul{Batch: 5, M: 2, K: 3, N: 4},
		},
		`stablehlo.convolution(2x9x4xf32; 8x3x4xf32)
			{dimension_numbers = #stablehlo.conv<[b, 0, f]x[o, 0, i]->[b, 0, f]>} -> 2x7x8xf32`: {
			168, opspec.Matmul{Batch: 1, M: 14, K: 12, N: 8},
		},
	} {
		op := optest.Op(t, line)
		work := opspec.Of(op).Cost(op, op.OperandTypes(), op.ResultTypes())
		var read int64
		for _, operand := range work.Reads {
			read += operand.NumElements()
		}
		if read != want.read || work.Matmul != want.matmul {
			t.Errorf("%s: reads %d elements for %+v", line, read, work.Matmul)
		}
	}
}
