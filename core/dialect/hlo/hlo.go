// Package hlo has the specs of XLA's instructions. Most are computed as their kin in StableHLO are, by package xla.
// Package core/read/hlo has their text.
package hlo

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/passlens/passlens/core/dialect"
	"github.com/passlens/passlens/core/dialect/tensorop"
	"github.com/passlens/passlens/core/dialect/xla"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
	"github.com/passlens/passlens/core/syntax"
	"github.com/passlens/passlens/core/tensor"
)

// The name of an op is Prefix and its opcode. Return ends the region of a fusion, and is no instruction.
const (
	Prefix   = "hlo."
	Constant = "hlo.constant"
	Fusion   = "hlo.fusion"
	Return   = "hlo.return"
	// ValueAttr is the literal of a constant.
	ValueAttr = "value"
	// Elided is what XLA prints for a large one.
	Elided = "{...}"
)

// opcodes are by their traits. XLA gains more too often to be known in full.
var opcodes = map[ir.Trait]string{
	ir.Pure | ir.Elementwise: `abs acos acosh asin asinh atan2 atanh cbrt ceil clamp compare complex convert cosh cosine
		count-leading-zeros divide erf exponential exponential-minus-one floor imag is-finite log log-plus-one logistic
		negate not popcnt power real reduce-precision remainder round-nearest-afz round-nearest-even rsqrt select
		shift-left shift-right-arithmetic shift-right-logical sign sine sinh sqrt stochastic-convert subtract tan tanh`,
	ir.Pure | ir.Elementwise | ir.Commutative: "add and maximum minimum mulhi multiply or xor",
	ir.Pure: `add-dependency after-all batch-norm-grad batch-norm-inference batch-norm-training bitcast-convert broadcast
		cholesky concatenate dynamic-reshape dynamic-slice dynamic-update-slice fft gather get-dimension-size
		get-tuple-element iota map pad partition-id reduce reduce-window replica-id reshape reverse rng-bit-generator
		scatter select-and-scatter set-dimension-size slice sort topk transpose triangular-solve tuple`,
	ir.Pure | ir.Contraction: "convolution dot ragged-dot scaled-dot",
	ir.Distributed: `all-gather all-reduce all-to-all collective-broadcast collective-permute ragged-all-to-all
		reduce-scatter`,
	ir.RecursiveEffects | ir.IsolatedFromAbove: "fusion",
	ir.Loop: "scan while",
	0:       "copy custom-call domain infeed opt-barrier outfeed recv rng rng-get-and-update-state send",
}

// paired are the opcodes that also come as X-start and X-done. The start does the work, and the rest pass it on.
const paired = `all-gather all-reduce all-to-all collective-broadcast collective-permute ragged-all-to-all
	reduce-scatter copy custom-call fusion slice dynamic-slice dynamic-update-slice`

// Dialect returns HLO, whose programs are written in a notation.
func Dialect(notation *syntax.Notation) dialect.Dialect {
	ops := []opspec.Op{
		{Name: Return, Operands: opspec.Named("root"), Traits: ir.Pure | ir.Terminator},
		own("constant", ir.Pure|ir.ConstantLike, constant),
		own("bitcast", ir.Pure, bitcast),
		own("conditional", ir.Chooses, conditional),
		own("call", ir.Call, calling("to_apply")),
		own("call-start", ir.Call, calling("to_apply")),
		own("async-start", ir.Call, calling("calls")),
	}
	for opcode := range strings.FieldsSeq(paired + " call async") {
		ops = append(ops, own(opcode+"-update", 0, passOn), own(opcode+"-done", 0, passOn))
	}
	for traits, list := range opcodes {
		for opcode := range strings.FieldsSeq(list) {
			name := xla.NameOfOpcode(opcode)
			ops = append(ops, xla.WithKernel(instruction(opcode, traits), name))
			if slices.Contains(strings.Fields(paired), opcode) {
				ops = append(ops, xla.WithKernel(instruction(opcode+"-start", traits&ir.Distributed), name))
			}
		}
	}
	return dialect.Dialect{Specs: opspec.Dialect{Name: "hlo", Ops: ops}, Syntax: syntax.Dialect{Notation: notation}}
}

func instruction(opcode string, traits ir.Trait) opspec.Op {
	spec := opspec.Op{
		Name: Prefix + opcode, Traits: traits,
		Operands: opspec.Named("operands..."), Results: opspec.Named("result"),
	}
	if spec.Name == Fusion {
		spec.Regions = opspec.Named("computation...")
	}
	return spec
}

// own is an instruction that StableHLO lacks, or has in another form. None of these moves any data itself.
func own(opcode string, traits ir.Trait, eval opspec.Evaluator) opspec.Op {
	spec := instruction(opcode, traits)
	spec.Eval, spec.Cost = eval, opspec.Free
	return spec
}

func constant(c *opspec.Call) (err error) {
	defer tensor.Recover(&err)
	c.Out[0].Object = literal(&c.Math, c.Op.Attr(ValueAttr))
	return nil
}

func literal(m *tensor.Math, value *ir.Attr) *tensor.Tensor {
	switch {
	case value.Kind() == ir.ArrayAttr:
		return tensor.NewTuple(ir.Map(value.Elems(), func(part *ir.Attr) *tensor.Tensor { return literal(m, part) })...)
	case value.Str() == Elided:
		tensor.Unsupportedf("has no value: XLA elided it, since --xla_dump_large_constants=true was not among its flags")
	case value.Kind() != ir.DenseAttr || !tensor.Holds(value.Type().Elem()):
		tensor.Unsupportedf("has no kernel for a constant of type %s", value.Type())
	}
	m.Reserve(value.Type().Shape()...)
	return tensor.FromAttr(value)
}

func passOn(c *opspec.Call) error { return c.Give(c.In, nil) }

func calling(attr string) opspec.Evaluator {
	return func(c *opspec.Call) error {
		if !c.Op.HasAttr(attr) {
			return fmt.Errorf("needs the attribute '%s'", attr)
		}
		return c.Give(c.Machine.Function(c.Op.Attr(attr), c.In))
	}
}

// conditional has the choice, and then an operand for each branch.
func conditional(c *opspec.Call) error {
	branches := c.Op.Attr("branch_computations").Elems()
	if c.Op.HasAttr("true_computation") && c.Op.HasAttr("false_computation") {
		branches = []*ir.Attr{c.Op.Attr("true_computation"), c.Op.Attr("false_computation")}
	}
	if len(branches) == 0 || len(c.In) != 1+len(branches) {
		return fmt.Errorf("needs an operand that chooses, and one for each of its %d branches", len(branches))
	}
	choice := c.In[0].Object.(*tensor.Tensor)
	if choice.Rank() != 0 || !choice.Elem.IsInt() {
		return errors.New("needs a pred or an integer to choose a branch")
	}
	chosen := tensorop.BranchIndex(c.In[0], len(branches))
	if choice.Elem == ir.I1 && len(branches) == 2 {
		chosen = 1 - int(choice.Int(0)&1)
	}
	return c.Give(c.Machine.Function(branches[chosen], c.In[1+chosen:2+chosen]))
}
