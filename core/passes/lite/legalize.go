package lite

import (
	"slices"
	"sync"

	"github.com/passlens/passlens/core/dialect/funcs"
	"github.com/passlens/passlens/core/dialect/tf"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
	"github.com/passlens/passlens/core/pass"
	"github.com/passlens/passlens/core/rewrite"
)

var LegalizeTF = pass.Pass{
	Name: "tfl-legalize-tf", Class: "LegalizeTFPass", On: funcs.Func, Run: legalize,
	Summary: "Replace TensorFlow's ops by TensorFlow Lite's",
	Doc: `Gives each op its counterpart in the tfl dialect, or spells it out in simpler ops. A replacement is kept only if
		TensorFlow Lite's runtime has a kernel for its types and ranks; otherwise the op stays, and the model will need
		TensorFlow's own kernel for it. Operands of too high a rank for implicit broadcasting are broadcast first.`,
	Options: []pass.Option{
		{Name: "run-tfl-runtime-verification", Kind: pass.BoolOption, Default: "true",
			Help: "Keep only what the runtime has kernels for"},
		{Name: "preserve-assert-op", Kind: pass.BoolOption, Default: "false",
			Help: "Keep tf.Assert instead of dropping it"},
	},
	Example: `
func.func @main(%x: tensor<1x4xf32>, %w: tensor<3x4xf32>, %y: tensor<3xf64>) -> (tensor<1x3xf32>, tensor<3xf64>) {
  %0 = "tf.MatMul"(%x, %w) {transpose_b = true} : (tensor<1x4xf32>, tensor<3x4xf32>) -> tensor<1x3xf32>
  %1 = "tf.Sigmoid"(%0) : (tensor<1x3xf32>) -> tensor<1x3xf32>
  %stays = "tf.Sigmoid"(%y) : (tensor<3xf64>) -> tensor<3xf64>
  return %1, %stays : tensor<1x3xf32>, tensor<3xf64>
}`,
}

// legalizer applies rules on trial: what a rule builds is legalized in turn, and taken back if that fails.
type legalizer struct {
	*rewrite.Trace
	verify bool
	rules  map[string][]candidate
	// folded holds the constants that this sweep has made. As in MLIR's conversions, their users do not see them yet.
	folded map[*ir.Value]bool
	// trying holds the rules that are on trial, none of which may be applied to what it built itself.
	trying map[candidate]bool
}

type candidate struct {
	name string
	*rewrite.Patterns
}

// stagesOf returns the candidates of each stage by the names of their roots. A stage has those of the one before, too.
func stagesOf(extra ...rewrite.Pattern) (stages []map[string][]candidate) {
	first := slices.Concat(directRules, arrayLegalizations, networkLegalizations, loweringRules, extra)
	for _, patterns := range [][]rewrite.Pattern{first, slices.Concat(first, broadcastRules)} {
		stage := map[string][]candidate{}
		for _, p := range patterns {
			alone := candidate{p.Name, rewrite.Index([]rewrite.Pattern{p})}
			for _, root := range p.Roots {
				stage[root] = append(stage[root], alone)
			}
		}
		stages = append(stages, stage)
	}
	return stages
}

var (
	stagesKeepingAssertions  = sync.OnceValue(func() []map[string][]candidate { return stagesOf() })
	stagesDroppingAssertions = sync.OnceValue(func() []map[string][]candidate {
		return stagesOf(rule("drop an assertion", "Assert()", do(func(m match) bool { return m.Erase() })))
	})
)

func legalize(c *pass.Context, fn *ir.Op) error {
	l := legalizer{c.Trace, c.Bool("run-tfl-runtime-verification"), nil, map[*ir.Value]bool{}, map[candidate]bool{}}
	c.Otherwise(fn, "legalize", "it is no tf op, or one for which this pass has no rule")
	stages := stagesDroppingAssertions
	if c.Bool("preserve-assert-op") {
		stages = stagesKeepingAssertions
	}
	for _, l.rules = range stages() {
		for changed := true; changed; clear(l.folded) {
			// MLIR's conversions replace ops only at their end, so a fold still sees the tf ops before it.
			folded := sweep(fn, l.fold)
			changed = sweep(fn, l.convert) || folded
		}
	}
	return nil
}

// sweep tries a change on each op of TensorFlow, and reports whether any was made.
func sweep(fn *ir.Op, change func(*ir.Op) bool) (changed bool) {
	for _, op := range slices.Collect(fn.Walk()) {
		changed = tf.Owns(op) && !op.Erased() && change(op) || changed
	}
	return changed
}

// convert replaces an op of TensorFlow by legal ones, or leaves everything as it was.
func (l legalizer) convert(op *ir.Op) bool {
	return l.fold(op) || slices.ContainsFunc(l.rules[op.Name()],
		func(c candidate) bool { return !l.trying[c] && l.try(c, op) })
}

func (l legalizer) fold(op *ir.Op) bool {
	if op.Has(ir.ConstantLike) {
		return false
	}
	l.Rewrite("fold", op)
	results, err := opspec.FoldWith(op, ir.Map(op.Operands(), func(v *ir.Value) *ir.Attr {
		if l.folded[v] {
			return nil
		}
		return opspec.Constant(v)
	}))
	if err != nil || len(results) == 0 {
		return false
	}
	values := make([]*ir.Value, len(results))
	for i, result := range results {
		if values[i] = result.Value; result.Attr != nil {
			values[i] = opspec.Materialize("tfl", ir.Before(op), result.Attr, op.Result(i).Type()).Result(0)
			l.folded[values[i]] = true
		}
	}
	op.Replace(values...)
	return true
}

// try applies a rule to a stand-in for op, whose results only a placeholder uses, so that a failure leaves no trace.
func (l legalizer) try(p candidate, op *ir.Op) bool {
	scratch := ir.NewBlock()
	standIn := ir.AtEnd(scratch).Clone(op, nil)
	results := ir.AtEnd(scratch).Op("tfl.yield", standIn.Results(), nil)
	defer func() {
		for scratch.Len() > 0 {
			scratch.Last().Erase()
		}
	}()
	l.trying[p] = true
	defer delete(l.trying, p)
	var remarks []string
	keepRemark := func(_ *ir.Op, text string) { remarks = append(remarks, text) }
	quiet, inner := &rewrite.Trace{OnRemark: keepRemark}, l
	if l.OnDecline != nil {
		quiet.OnDecline = func(_ *ir.Op, _, reason string) { l.Decline(op, p.name, "%s", reason) }
	}
	inner.Trace = &rewrite.Trace{OnRemark: keepRemark}
	if matched, _ := p.Try(quiet, standIn); !matched {
		return false
	}
	for _, made := range scratch.WithoutTerminator() {
		if tf.Owns(made) && !inner.convert(made) {
			return l.Decline(op, p.name, "it would need %s, which has no counterpart here", made.Name())
		} else if reason := unsupported(made); reason != "" && l.verify {
			return l.Decline(op, p.name, "the runtime's %s %s", made.Name(), reason)
		}
	}
	l.Rewrite(p.name, op)
	for _, text := range remarks {
		l.Remark(op, "%s", text)
	}
	for _, made := range scratch.WithoutTerminator() {
		made.MoveBefore(op)
	}
	op.Replace(results.Operands()...)
	return true
}
