package cluster

import (
	"fmt"
	"slices"
	"strings"

	"github.com/passlens/passlens/core/dialect/funcs"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/pass"
)

var TestClusteringPolicy = pass.Pass{
	Name: "tf-test-clustering-policy", Class: "TestClusteringPolicyPass", On: funcs.Func,
	Run:     func(c *pass.Context, fn *ir.Op) error { return propagateConstraints(c, fn, testPolicy) },
	Summary: "Say what must be known of each operand to compile a function",
	Doc: `A clustering policy says which ops a compiler takes, and what it must know of their operands beforehand: the
		rank, the shape or the value. Starting from each result's tf.constraint, the needs are carried back through the
		function and reported as remarks. An op that the policy refuses is an error. This policy takes test.OpA and test.OpB.`,
	Example: `
func.func @main(%x: tensor<?xf32>) -> (tensor<?xf32> {tf.constraint = "value"}) {
  %0 = "test.OpB"(%x) : (tensor<?xf32>) -> tensor<?xf32>
  return %0 : tensor<?xf32>
}`,
}

// constraint is what must be known of a value at compile time. Each includes those before it.
type constraint int

const (
	unconstrained constraint = iota
	knownRank
	knownShape
	knownValue
)

var constraintNames = []string{"", "rank", "shape", "value"}

func (c constraint) String() string { return constraintNames[c] }

// A policy gives the constraints on op's operands that meet those on its results, or refuses the op.
type policy func(op *ir.Op, results []constraint) (operands []constraint, accepted bool)

func testPolicy(op *ir.Op, results []constraint) ([]constraint, bool) {
	switch {
	case !op.Is("test.OpA", "test.OpB") || op.NumOperands() == 0 || len(results) == 0:
		return nil, false
	case results[0] == knownValue:
		return []constraint{knownShape}, true
	case results[0] == knownShape && op.Is("test.OpA"):
		return []constraint{knownRank}, true
	}
	return nil, true
}

func propagateConstraints(c *pass.Context, fn *ir.Op, accepts policy) error {
	c.Otherwise(fn, "propagate constraints", "this pass only remarks on operands, and changes nothing")
	needs := map[*ir.Value]constraint{}
	for i, value := range fn.Body().Last().Operands() {
		name := funcs.ResultAttrs(fn, i).Get("tf.constraint").Str()
		need := slices.Index(constraintNames, name)
		if need < 0 {
			return fn.Errorf("has the tf.constraint %q on result %d, which is not rank, shape or value", name, i)
		}
		needs[value] = max(needs[value], constraint(need))
	}
	for _, op := range slices.Backward(fn.Body().WithoutTerminator()) {
		results := ir.Map(op.Results(), func(result *ir.Value) constraint { return needs[result] })
		operands, accepted := accepts(op, results)
		if !accepted {
			c.Leave(op.Errorf("failed to propagate results constraints: %s", listConstraints(results)))
			break
		}
		for i, need := range operands {
			needs[op.Operand(i)] = max(needs[op.Operand(i)], need)
		}
	}
	remarkOnOperands(c, fn, needs)
	return nil
}

func listConstraints(list []constraint) string {
	var parts []string
	for i, need := range list {
		if need != unconstrained {
			parts = append(parts, fmt.Sprintf("%d:%s", i, need))
		}
	}
	return strings.Join(parts, ", ")
}

func remarkOnOperands(c *pass.Context, fn *ir.Op, needs map[*ir.Value]constraint) {
	for op := range fn.Walk() {
		for i, operand := range op.Operands() {
			if need := needs[operand]; need != unconstrained {
				c.Remark(op, "operand #%d constrained to: %s", i, need)
			}
		}
	}
}
