package analysis

import (
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
)

// Dependence says that an op must stay behind an earlier one of its block, since both touch the same memory and one
// changes it. An op answers for those inside it.
type Dependence struct {
	From, To *ir.Op
	// Memory stands for the class of aliases, and Does is what To does to it. It has Unknown for an op that does not say.
	Memory *ir.Value
	Does   opspec.Effects
}

// Dependences returns those in all blocks under an op, less the ones that follow from others on the same memory.
func Dependences(root *ir.Op) []Dependence {
	d := dependenceFinder{aliases: AliasesIn(root)}
	d.accessesOf(root)
	return d.found
}

type dependenceFinder struct {
	aliases *Aliases
	found   []Dependence
}

// accesses says what is done to each memory, in the order in which they are first touched.
type accesses struct {
	memories ir.Set[*ir.Value]
	does     []opspec.Effects
}

func (a *accesses) add(memory *ir.Value, does opspec.Effects) {
	if a.memories.Add(memory) {
		a.does = append(a.does, 0)
	}
	a.does[a.memories.Index(memory)] |= does
}

func (d *dependenceFinder) accessesOf(op *ir.Op) (all accesses) {
	for _, region := range op.Regions() {
		for _, block := range region.Blocks() {
			d.order(block, &all)
		}
	}
	if op.Has(ir.IsolatedFromAbove) {
		all = accesses{}
	}
	for i, operand := range op.Operands() {
		if does := effectsOn(op, i); does != 0 {
			all.add(d.aliases.Of(operand), does)
		}
	}
	return all
}

// effectsOn returns what an op does to the memory that an operand refers to, if it refers to any.
func effectsOn(op *ir.Op, operand int) opspec.Effects {
	if !IsAddress(op.Operand(operand).Type()) {
		return 0
	}
	does := opspec.OperandEffects(op, operand) &^ opspec.Allocates
	if does == 0 && !op.Has(ir.Terminator|ir.RecursiveEffects) {
		return opspec.EffectsOf(op) & opspec.Unknown
	}
	return does
}

// history is the last op that changed some memory, and those that have read it since.
type history struct {
	writer  *ir.Op
	readers []*ir.Op
}

// order finds the dependences in a block, and adds its accesses to those of its op.
func (d *dependenceFinder) order(block *ir.Block, all *accesses) {
	histories := map[*ir.Value]history{}
	for op := range block.Ops() {
		own := d.accessesOf(op)
		for i, memory := range own.memories.Items() {
			past, does := histories[memory], own.does[i]
			all.add(memory, does)
			earlier := past.readers
			if does == opspec.Reads || len(earlier) == 0 {
				earlier = []*ir.Op{past.writer}
			}
			for _, from := range earlier {
				if from != nil {
					d.found = append(d.found, Dependence{from, op, memory, does})
				}
			}
			if does == opspec.Reads {
				histories[memory] = history{past.writer, append(past.readers, op)}
			} else {
				histories[memory] = history{writer: op}
			}
		}
	}
}
