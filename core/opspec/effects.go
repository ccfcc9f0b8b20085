package opspec

import (
	"fmt"
	"strings"

	"github.com/passlens/passlens/core/ir"
)

// Effects sums up what running an op may do besides giving its results. The zero value is nothing.
type Effects uint8

// Unknown is for an op whose spec says nothing.
const (
	Reads Effects = 1 << iota
	Writes
	Allocates
	Frees
	Unknown
)

// Effect is one thing that an op does to one kind of resource.
type Effect struct {
	Does     Effects
	Resource string
}

var verbs = map[string]Effects{"read": Reads, "write": Writes, "alloc": Allocates, "free": Frees}

// Acts returns the effects that a text such as "read:Heap write:Heap" lists. A mistake in it is a panic.
func Acts(text string) (effects []Effect) {
	for entry := range strings.FieldsSeq(text) {
		verb, resource, _ := strings.Cut(entry, ":")
		if verbs[verb] == 0 {
			panic(fmt.Sprintf("%q is no effect", entry))
		}
		effects = append(effects, Effect{verbs[verb], resource})
	}
	return effects
}

// Sum returns what some effects do together.
func Sum(effects []Effect) (sum Effects) {
	for _, effect := range effects {
		sum |= effect.Does
	}
	return sum
}

// OperandEffects returns what op does to the resource that its operand i names.
func OperandEffects(op *ir.Op, i int) Effects {
	if own := Of(op).OperandEffects; own != nil {
		return own(op, i)
	}
	if slot := SlotOf(op, i); slot != nil {
		return Sum(slot.Effects)
	}
	return 0
}

// EffectsOf returns the effects of op, and of the ops inside it if it passes those on.
func EffectsOf(op *ir.Op) Effects { return effectsUntil(op, 0) }

// effectsUntil looks no further once it has found one of some effects.
func effectsUntil(op *ir.Op, enough Effects) Effects {
	spec := Of(op)
	effects := spec.effects
	if spec.OperandEffects != nil {
		effects = Sum(spec.Effects)
		for i := range op.NumOperands() {
			effects |= spec.OperandEffects(op, i)
		}
	}
	switch {
	case op.Has(ir.RecursiveEffects):
		return effects | effectsInside(op, enough)
	case spec.OperandEffects != nil:
		return effects
	case op.Has(ir.Pure | ir.NoEffects):
		return 0
	case effects == 0:
		return Unknown
	}
	return effects
}

func effectsInside(op *ir.Op, enough Effects) (effects Effects) {
	for _, region := range op.Regions() {
		for _, block := range region.Blocks() {
			for inner := range block.Ops() {
				effects |= effectsUntil(inner, enough)
				if effects&enough != 0 {
					return effects
				}
			}
		}
	}
	return effects
}

// RemovableIfUnused reports whether op may go once nothing uses its results.
func RemovableIfUnused(op *ir.Op) bool {
	const lasting = Writes | Frees | Unknown
	return !op.Has(ir.Terminator) && effectsUntil(op, lasting)&lasting == 0
}

// IsDead reports whether op may go now.
func IsDead(op *ir.Op) bool { return op.Unused() && RemovableIfUnused(op) }
