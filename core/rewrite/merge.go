package rewrite

import (
	"fmt"
	"slices"
	"strings"

	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
)

// mergeEqualBlocks keeps one of the blocks that differ only in the values which they take from outside. Those become
// its arguments.
func mergeEqualBlocks(trace *Trace, region *ir.Region) {
	for merged := true; merged; {
		merged = false
		var forms ir.Set[string]
		alike := map[string][]*ir.Block{}
		for _, block := range region.Blocks()[1:] {
			if form, canMerge := formOf(block); canMerge {
				forms.Add(form)
				alike[form] = append(alike[form], block)
			}
		}
		for _, form := range forms.Items() {
			if blocks := alike[form]; len(blocks) > 1 {
				trace.Rewrite("merge equal blocks", ir.Map(blocks, (*ir.Block).Last)...)
				merged = merge(blocks) || merged
			}
		}
	}
}

// formOf spells all of a block but the values that it takes from outside. It is false if the block gives values to
// others, or has regions.
func formOf(block *ir.Block) (string, bool) {
	var form strings.Builder
	var own ir.Set[*ir.Value]
	own.AddAll(block.Args()...)
	fmt.Fprint(&form, len(block.Args()))
	for op := range block.Ops() {
		if len(op.Regions()) > 0 {
			return "", false
		}
		fmt.Fprintf(&form, "%p %d %v", op.Def(), op.NumResults(), ir.Map(op.Successors(), (*ir.Block).ID))
		for _, entry := range op.Attrs() {
			fmt.Fprintf(&form, "%q=%p", entry.Name, entry.Value)
		}
		for _, operand := range op.Operands() {
			fmt.Fprintf(&form, "(%d %p)", own.Index(operand), operand.Type())
		}
		own.AddAll(op.Results()...)
	}
	for _, value := range own.Items() {
		if value.AnyUse(func(use ir.Use) bool { return use.Op.Block() != block }) {
			return "", false
		}
		fmt.Fprintf(&form, " %p", value.Type())
	}
	return form.String(), true
}

// difference is some operands of the first block, and what each block has in their place.
type difference struct {
	uses   []ir.Use
	values []*ir.Value
}

func differencesOf(blocks []*ir.Block) (differences []difference) {
	for ops := ir.Map(blocks, (*ir.Block).First); ops[0] != nil; ops = ir.Map(ops, (*ir.Op).Next) {
		for i, own := range ops[0].Operands() {
			values := ir.Map(ops, func(op *ir.Op) *ir.Value { return op.Operand(i) })
			if own.Block() == blocks[0] || !slices.ContainsFunc(values, func(v *ir.Value) bool { return v != own }) {
				continue
			}
			at := slices.IndexFunc(differences, func(d difference) bool { return slices.Equal(d.values, values) })
			if at < 0 {
				at, differences = len(differences), append(differences, difference{values: values})
			}
			differences[at].uses = append(differences[at].uses, ir.Use{Op: ops[0], Index: i})
		}
	}
	return differences
}

func merge(blocks []*ir.Block) bool {
	differences := differencesOf(blocks)
	for _, d := range differences {
		for k, block := range blocks {
			if !takesPassedValues(block) || d.values[k].Def().Has(ir.Terminator) {
				return false
			}
		}
	}
	for _, d := range differences {
		argument := blocks[0].AddArg(d.values[0].Type())
		for _, use := range d.uses {
			use.Set(argument)
		}
	}
	for k, block := range blocks {
		for _, edge := range slices.Collect(block.Edges()) {
			for _, d := range differences {
				opspec.PassMore(edge, d.values[k])
			}
			successors := slices.Clone(edge.Branch.Successors())
			successors[edge.Index] = blocks[0]
			edge.Branch.SetSuccessors(successors...)
		}
	}
	for _, block := range blocks[1:] {
		block.Erase()
	}
	return true
}

// dropUniformArguments replaces an argument by the one value that all branches give for it.
func dropUniformArguments(trace *Trace, region *ir.Region) {
	for _, block := range region.Blocks()[1:] {
		if !takesPassedValues(block) {
			continue
		}
		trace.Rewrite("drop arguments that never differ", block.First())
		dropped := make([]bool, len(block.Args()))
		for i, argument := range block.Args() {
			var given ir.Set[*ir.Value]
			for edge := range block.Edges() {
				given.Add(opspec.Passed(edge.Branch, edge.Index)[i])
			}
			dropped[i] = given.Len() == 1 && !given.Has(argument)
			if dropped[i] {
				argument.ReplaceUses(given.Items()[0])
			}
		}
		dropPassed(block, dropped)
		block.EraseArgs(func(i int) bool { return dropped[i] })
	}
}
