package bufferize

import (
	"slices"

	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
)

const (
	yield   = "scf.yield"
	execute = "scf.execute_region"
	mask    = "vector.mask"
)

// branchModels has the ops that choose between tensors, or hand them to other blocks.
func branchModels() map[string]*model {
	const chooses = "choose between buffers"
	choice := &model{sources: yieldedAs, bufferType: typeOfSources, does: chooses, rewrite: rewriteChoice}
	branch := &model{aliases: passedTo}
	return map[string]*model{
		"scf.if": choice, "scf.index_switch": choice, execute: choice,
		"cf.br": branch, "cf.cond_br": branch,
		yield: {
			access: always(reads), aliases: parentResult, pinned: true, does: "yield buffers", rewrite: rewriteYield,
		},
		mask: {sources: yieldedAs, does: "mask a write into the buffer", rewrite: rewriteMask},

		"vector.yield": {access: always(reads), aliases: parentResult, pinned: true},
		"arith.select": {
			aliases: eitherOperand, bufferType: typeOfSources, does: chooses, rewrite: rewriteSelect,
		},
	}
}

func eitherOperand(_ *analysis, use ir.Use) []alias {
	return []alias{{use: use, value: use.Op.Result(0), whole: true}}
}

func rewriteSelect(r *rewriter, op *ir.Op) error {
	condition := op.Input("condition")
	if isTensor(condition) {
		return op.Errorf("chooses element by element, and so cannot choose between two buffers")
	}
	t := r.typeOf(op.Result(0))
	yes, no := r.buffer(op.Input("true_value")), r.buffer(op.Input("false_value"))
	return replace(op, r.Value(op.Name(), ir.Values(condition, cast(r.Builder, yes, t), cast(r.Builder, no, t)), t))
}

func parentResult(_ *analysis, use ir.Use) []alias {
	parent := use.Op.Parent()
	if !parent.Is("scf.if", "scf.index_switch", execute, mask) {
		return nil
	}
	return []alias{{use, parent.Result(use.Index), true, parent.Is(execute, mask)}}
}

// yieldedAs returns the operands that become a result, or the argument of a later block.
func yieldedAs(a *analysis, v *ir.Value) (sources []alias) {
	if v.IsArg() {
		return passedAs(a, v)
	}
	for _, region := range v.Def().Regions() {
		for _, block := range region.Blocks() {
			if block.Last().Is(yield, "vector.yield") {
				sources = append(sources, alias{use: ir.Use{Op: block.Last(), Index: v.Index()}, value: v, whole: true})
			}
		}
	}
	return sources
}

// passedTo returns the block argument that an operand of a branch becomes.
func passedTo(_ *analysis, use ir.Use) []alias {
	for i, successor := range use.Op.Successors() {
		if start, end := opspec.Of(use.Op).Passes.Range(use.Op, i); start <= use.Index && use.Index < end {
			return []alias{{use: use, value: successor.Arg(use.Index - start), whole: true}}
		}
	}
	return nil
}

// passedAs returns the operands of branches that become a block argument.
func passedAs(a *analysis, v *ir.Value) []alias {
	region := v.Block().Region()
	if a.branchesTo[region] != nil {
		return a.branchesTo[region][v]
	}
	passed := map[*ir.Value][]alias{}
	for _, block := range region.Blocks() {
		if opspec.Of(block.Last()).Passes == nil {
			continue
		}
		for i := range block.Last().NumOperands() {
			for _, each := range passedTo(a, ir.Use{Op: block.Last(), Index: i}) {
				passed[each.value] = append(passed[each.value], each)
			}
		}
	}
	a.branchesTo[region] = passed
	return passed[v]
}

// rewriteBlocks turns the arguments of a region's blocks into buffers, and what the branches pass to them.
func (r *rewriter) rewriteBlocks(region *ir.Region) {
	for _, block := range region.Blocks() {
		arguments := slices.DeleteFunc(slices.Clone(block.Args()), func(v *ir.Value) bool { return !isTensor(v) })
		for _, argument := range arguments {
			r.retype(ir.AtStart(block), ir.Values(argument))
			for _, passed := range passedAs(r.analysis, argument) {
				v := passed.use.Value()
				b := ir.AfterValue(v)
				passed.use.Set(cast(b, b.Value(toBuffer, ir.Values(v), r.typeOf(v)), argument.Type()))
			}
		}
	}
}

func rewriteChoice(r *rewriter, op *ir.Op) error {
	for _, region := range op.Regions() {
		r.rewriteBlocks(region)
	}
	r.retype(ir.After(op), op.Results())
	return nil
}

func rewriteYield(r *rewriter, op *ir.Op) error {
	switch parent := op.Parent(); {
	case r.modelOf(parent) == nil:
		return op.Errorf("cannot yield buffers to '%s', which is not bufferized", parent.Name())
	case parent.Is(while):
		r.handOver(op, 0, parent.Body().Args())
	default:
		r.handOver(op, 0, parent.Results())
	}
	return nil
}

// handOver turns op's operands from some index on into buffers of the types of the values that they become.
func (r *rewriter) handOver(op *ir.Op, first int, receivers []*ir.Value) {
	operands := op.Operands()
	for i, receiver := range receivers {
		operands[first+i] = r.buffer(operands[first+i])
		operands[first+i] = cast(r.Builder, operands[first+i], r.typeOf(receiver))
	}
	op.SetOperands(operands...)
}

// rewriteMask drops the result of a masked write, which has been rewritten.
func rewriteMask(r *rewriter, op *ir.Op) error {
	terminator := op.Body().Last()
	buffers := ir.Map(terminator.Operands(), r.buffer)
	terminator.SetOperands()
	for inner := range op.Body().Ops() {
		if inner.Dialect() == "bufferization" {
			inner.MoveBefore(op)
		}
	}
	return dropResults(op, buffers)
}
