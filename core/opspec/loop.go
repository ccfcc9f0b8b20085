package opspec

import "github.com/passlens/passlens/core/ir"

// Loop tells a reader how a loop runs.
type Loop struct {
	Counters []Counter
	Carried  []Carried
}

// Counter is an induction variable: an argument of the loop's body, which goes from Lower up to, but not to, Upper.
type Counter struct {
	Variable           *ir.Value
	Lower, Upper, Step Bound
}

// Bound spells a bound or a step, given what spells a value.
type Bound func(name func(*ir.Value) string) string

// ValueBound is the bound that a value gives.
func ValueBound(v *ir.Value) Bound {
	return func(name func(*ir.Value) string) string { return name(v) }
}

// NumberBound is the bound that is a number.
func NumberBound(n int64) Bound {
	return func(func(*ir.Value) string) string { return ir.SpellIndex(n) }
}

// Carried is an argument that each turn hands to the next, and the operand that it is in the first.
type Carried struct{ Argument, First *ir.Value }
