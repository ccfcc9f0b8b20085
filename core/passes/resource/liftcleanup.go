package resource

import (
	"slices"

	"github.com/passlens/passlens/core/analysis"
	"github.com/passlens/passlens/core/dialect/device"
	"github.com/passlens/passlens/core/dialect/funcs"
	"github.com/passlens/passlens/core/dialect/tf"
	"github.com/passlens/passlens/core/ir"
)

// cleanUp makes every use of a variable name its original handle, and not one that some op has passed on.
func (l *lifter) cleanUp(module *ir.Op) error {
	clusters := module.Find(device.Cluster)
	roots := slices.Concat(clusters, l.symbols.Reachable(clusters...))
	done, uses := map[*ir.Op]bool{}, l.symbols.UsesByName()
	for _, root := range roots {
		if err := l.cleanUpIn(root, done, uses); err != nil {
			return err
		}
	}
	return nil
}

func (l *lifter) cleanUpIn(root *ir.Op, done map[*ir.Op]bool, uses map[string][]analysis.SymbolUse) error {
	if done[root] {
		return nil
	}
	done[root] = true
	for op := range root.WalkPost() {
		var err error
		switch {
		case op.Is("tf.Identity", "tf.IdentityN") || op.Is("tf.Cast") && tf.IsResource(op.Input("x").Type()):
			l.Rewrite("bypass identity", op)
			op.Replace(op.Operands()...)
		case op.Is(tf.IfRegion, tf.CaseRegion, tf.WhileRegion):
			l.Rewrite("bypass handles", op)
			err = bypassRegions(op)
		case op.Is("tf.If", "tf.Case", "tf.While"):
			functions := ir.Map(tf.Branches(op), l.symbols.Resolve)
			for i, fn := range functions {
				if fn.Body() == nil {
					return op.Errorf("has a branch without a body")
				}
				if err := l.cleanUpIn(fn, done, uses); err != nil {
					return err
				}
				l.Rewrite("bypass handles", op)
				if len(uses[funcs.Name(fn)]) > 1 && slices.ContainsFunc(op.OperandTypes(), tf.IsResource) {
					functions[i] = l.ownCopy(op, i, fn)
				}
			}
			err = bypassBranches(op, functions)
		}
		if err != nil {
			return err
		}
	}
	if root.Is(funcs.Func) && root.Body() != nil {
		funcs.SyncType(root)
	}
	return nil
}

// ownCopy gives branch i of op a function that nothing else uses, since its signature is about to change.
func (l *lifter) ownCopy(op *ir.Op, i int, fn *ir.Op) *ir.Op {
	own := fn.Clone(nil)
	own.SetAttr(ir.SymbolNameAttr, ir.String(funcs.Name(fn)+"_lifted"))
	ir.SetPrivate(own)
	tf.SetBranch(op, i, funcs.Ref(l.symbols.Insert(own)))
	return own
}

func isUnusedHandle(op *ir.Op) func(int) bool {
	unused := ir.Map(op.Results(),
		func(result *ir.Value) bool { return tf.IsResource(result.Type()) && result.Unused() })
	return func(i int) bool { return i >= 0 && i < len(unused) && unused[i] }
}

func bypassBranches(op *ir.Op, functions []*ir.Op) error {
	isLoop, first, returning := op.Is("tf.While"), 1, functions
	if isLoop {
		first, returning = 0, functions[1:]
	}
	for i, result := range op.Results() {
		if !tf.IsResource(result.Type()) {
			continue
		}
		source := returning[0].Body().Last().Operand(i)
		for _, fn := range returning {
			if value := fn.Body().Last().Operand(i); !value.IsArg() || value.Index() != source.Index() ||
				isLoop && value.Index() != i {
				return op.Errorf("has a handle as result #%d that @%s does not simply hand back", i, funcs.Name(fn))
			}
		}
		result.ReplaceUses(op.Operand(first + source.Index()))
	}
	if unused := isUnusedHandle(op); !isLoop {
		for _, fn := range functions {
			funcs.EraseResults(fn, unused)
		}
		op.EraseResults(unused)
	}
	return nil
}

func bypassRegions(op *ir.Op) error {
	blocks := ir.Map(op.Regions(), (*ir.Region).Entry)
	for i, result := range op.Results() {
		if !tf.IsResource(result.Type()) {
			continue
		}
		source := blocks[len(blocks)-1].Last().Operand(i)
		if op.Is(tf.WhileRegion) {
			if source != blocks[1].Arg(i) && source != op.Operand(i) {
				return op.Errorf("has a handle as result #%d that its body does not simply hand back", i)
			}
			source = op.Operand(i)
			blocks[0].Arg(i).ReplaceUses(source)
			blocks[1].Arg(i).ReplaceUses(source)
		} else if op.Region(0).Defines(source) ||
			slices.ContainsFunc(blocks, func(b *ir.Block) bool { return b.Last().Operand(i) != source }) {
			return op.Errorf("has a handle as result #%d that differs between its branches", i)
		}
		result.ReplaceUses(source)
	}
	unused := isUnusedHandle(op)
	for i, block := range blocks {
		if op.Is(tf.WhileRegion) && i == 0 {
			block.Last().EraseOperands(func(k int) bool { return unused(k - 1) })
		} else {
			block.Last().EraseOperands(unused)
		}
		block.EraseArgs(unused)
	}
	if op.EraseResults(unused); op.Is(tf.WhileRegion) {
		op.EraseOperands(unused)
	}
	return nil
}
