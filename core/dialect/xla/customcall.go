package xla

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
	"github.com/passlens/passlens/core/tensor"
)

// annotations are the targets that only say something about their operands.
var annotations = strings.Fields(`Sharding SPMDFullToShardShape SPMDShardToFullShape LayoutConstraint
	annotate_device_placement MoveToDevice MoveToHost PinToDevice`)

// isAnnotation reports whether a custom call gives its operands as they are, or nothing.
func (in *Instruction) isAnnotation() bool {
	target := in.word("call_target_name")
	if !slices.Contains(annotations, target) && !strings.HasPrefix(target, "xla.sdy.") {
		return false
	}
	isKept := func(operand, result *ir.Type) bool {
		return operand.Kind() == ir.TupleKind || operand.Elem() == result.Elem() && ir.CompatibleShapes(operand, result)
	}
	return len(in.Results) == 0 || slices.EqualFunc(in.Op.OperandTypes(), in.Results, isKept)
}

// IsOpaque reports whether an instruction runs code that the program does not show, as a Pallas kernel is.
func (in *Instruction) IsOpaque() bool { return in.Name == "custom_call" && !in.isAnnotation() }

var customCall = kernel{prepare: prepareCustomCall, cost: customCallCost, holds: mosaicKernel}

func prepareCustomCall(in *Instruction) (opspec.Evaluator, error) {
	if in.isAnnotation() {
		return onValues(0, passOn).prepare(in)
	}
	target := in.word("call_target_name")
	if run := routineOf(target); run != nil {
		return computing(run).prepare(in)
	}
	return nil, tensor.Unsupported(fmt.Sprintf("has no kernel for its target %q", target))
}

func customCallCost(in *Instruction, inputs, results []*ir.Type) opspec.Work {
	if in.isAnnotation() {
		return opspec.Work{}
	}
	return opspec.Work{Reads: inputs, Writes: results}
}

func routineOf(target string) routine {
	switch target {
	case "TopK", "mhlo.topk":
		return topKOfResult
	case "shape_assertion":
		return assertShape
	case "ApproxTopK":
		return approximateTopK
	case "lapack_spotrf_ffi", "lapack_dpotrf_ffi":
		return lapackCholesky
	case "lapack_sgetrf_ffi", "lapack_dgetrf_ffi":
		return lapackLU
	case "lapack_strsm_ffi", "lapack_dtrsm_ffi":
		return single(lapackSolve)
	}
	// StableHLO carries MHLO's functions in this way.
	if name, isMHLO := strings.CutPrefix(target, "mhlo."); isMHLO && formulas[name].arity > 0 {
		return elementwise(formulas[name])
	}
	return nil
}

// setting returns an entry of the dictionary that a custom call has for its target.
func (c *call) setting(name string) *ir.Attr {
	settings := cmp.Or(c.Attrs.Get("mhlo.backend_config"), c.Attrs.Get("mhlo.attributes"), c.Attrs.Get("backend_config"))
	return settings.Get(name)
}

// letter returns one of LAPACK's options.
func (c *call) letter(name string) byte {
	if c.setting(name).Kind() != ir.IntAttr {
		tensor.Failf("lacks the setting %s of its target", name)
	}
	return byte(c.setting(name).Int())
}

// assertShape is how a program that JAX exported for shapes that are not fixed checks those of its arguments.
func assertShape(c *call) []*tensor.Tensor {
	if !c.operand(0).IsTrue() {
		message := c.Attrs.Get("error_message").Str()
		for i, size := range c.operands[1:] {
			message = strings.ReplaceAll(message, fmt.Sprintf("{%d}", i), fmt.Sprint(size.Int(0)))
		}
		tensor.Failf("finds shapes that the program does not take: %s", message)
	}
	return nil
}

func topKOfResult(c *call) []*tensor.Tensor {
	count := c.setting("k").IntOr(c.Results[0].Dim(-1))
	return c.top(count, c.setting("largest") != ir.Bool(false))
}

// approximateTopK is exact, as on a CPU. The second half of its operands are initial values.
func approximateTopK(c *call) []*tensor.Tensor {
	if c.setting("reduction_dim") == nil {
		tensor.Unsupportedf("has no kernel for settings that lack reduction_dim")
	}
	axis := tensor.Axis(c.setting("reduction_dim").Int(), c.operand(0).Rank())
	return c.sortedBy(c.operands[:len(c.operands)/2], axis, c.shape(0)[axis])
}

func lapackCholesky(c *call) []*tensor.Tensor {
	factors, failures := c.choleskyFactors(c.letter("uplo") == 'L')
	return []*tensor.Tensor{factors, failures}
}

func lapackLU(c *call) []*tensor.Tensor {
	factors, swaps, failures := c.FactorLU(c.operand(0))
	return []*tensor.Tensor{factors, swaps, failures}
}

// lapackSolve has a third operand, which scales the result, in programs of older versions of JAX.
func lapackSolve(c *call) *tensor.Tensor {
	part := tensor.Triangle{Lower: c.letter("uplo") == 'L', UnitDiagonal: c.letter("diag") == 'U'}
	solution := c.solve(part, c.letter("side") == 'L', c.letter("trans_x") != 'N')
	if len(c.operands) > 2 {
		return c.Combine(tensor.Multiply, solution, c.operand(2))
	}
	return solution
}
