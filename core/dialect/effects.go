package dialect

import (
	"strings"

	"github.com/passlens/passlens/core/ir"
)

// Effects sums up what running an op may do besides giving its results. The zero value is nothing.
type Effects uint8

// Writes includes freeing. Unknown is for an op of which the tables say nothing.
const (
	Reads Effects = 1 << iota
	Writes
	Allocates
	Unknown
)

var effectRules = map[string]func(*ir.Op) Effects{}

// RegisterEffects overrides the table for ops whose effects depend on their attributes.
func RegisterEffects(rule func(*ir.Op) Effects, names ...string) {
	for _, name := range names {
		effectRules[name] = rule
	}
}

// EffectsOf returns the effects of op, and of the ops inside it if it passes those on.
func EffectsOf(op *ir.Op) Effects {
	if rule := effectRules[op.Name()]; rule != nil {
		return rule(op)
	}
	var effects Effects
	if op.Has(ir.RecursiveEffects) {
		for _, region := range op.Regions() {
			for _, block := range region.Blocks() {
				for inner := range block.Ops() {
					effects |= EffectsOf(inner)
				}
			}
		}
		return effects
	}
	if op.Has(ir.Pure) {
		return 0
	}
	effects = namedEffects(op.Def().Effects)
	for _, operand := range op.Def().Operands {
		effects |= namedEffects(operand.Effects)
	}
	if effects == 0 {
		return Unknown
	}
	return effects
}

func namedEffects(names []string) (effects Effects) {
	for _, name := range names {
		switch {
		case strings.Contains(name, "Read"), name == "GlobalIterIdEffect":
			effects |= Reads
		case strings.HasSuffix(name, "Alloc"):
			effects |= Allocates
		default:
			effects |= Writes
		}
	}
	return effects
}

// RemovableIfUnused reports whether op may go once nothing uses its results.
func RemovableIfUnused(op *ir.Op) bool {
	return !op.Has(ir.Terminator) && EffectsOf(op)&(Writes|Unknown) == 0
}

// IsDead reports whether op may go now.
func IsDead(op *ir.Op) bool { return op.Unused() && RemovableIfUnused(op) }
