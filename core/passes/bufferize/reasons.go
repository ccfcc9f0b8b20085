package bufferize

import (
	"fmt"

	"github.com/passlens/passlens/core/dialect/funcs"
	"github.com/passlens/passlens/core/ir"
)

// explain tells why an operand gets a buffer of its own.
func (a *analysis) explain(use ir.Use, reason string) {
	gets := "is copied"
	if !a.needsCopy(use) {
		gets = "gets a new buffer, though nothing has to be copied into it"
	}
	a.Decline(use.Op, "work in place", "operand #%d, %s, %s: %s", use.Index, nameOf(use.Value()), gets, reason)
}

// tell spells an obstacle, as seen from the operand that it keeps from staying in place.
func (a *analysis) tell(use ir.Use, found *obstacle) string {
	name := func(op *ir.Op) string {
		if op == use.Op {
			return "this op"
		}
		return placeOf(op)
	}
	writer := name(found.write.Op) + " would overwrite it"
	if a.modelOf(found.write.Op) == nil {
		writer = name(found.write.Op) + ", which is not bufferized, might overwrite it"
	}
	switch {
	case found.readOnly != nil && found.readOnly == use.Value():
		return fmt.Sprintf("%s, and it is %s", writer, a.whyReadOnly(found.readOnly))
	case found.readOnly != nil:
		const text = "%s, and it shares its memory with %s, which is %s"
		return fmt.Sprintf(text, writer, nameOf(found.readOnly), a.whyReadOnly(found.readOnly))
	case found.read.Op == nil:
		loop := a.parallelLoopOf(found.write.Op.Block())
		return fmt.Sprintf("%s, in all turns of %s at the same time", writer, placeOf(loop))
	}
	when := "afterwards"
	switch {
	case found.loop != nil:
		when = "in the next turn of " + placeOf(found.loop)
	case found.read.Op == found.write.Op:
		when = "while it writes"
	}
	const text = "%s, but %s still needs the old contents %s, as its operand #%d"
	return fmt.Sprintf(text, writer, name(found.read.Op), when, found.read.Index)
}

// whyReadOnly says what a tensor is that must not be overwritten, and is "" for any other.
func (a *analysis) whyReadOnly(v *ir.Value) string {
	switch m := a.modelOf(ownerOf(v)); {
	case m == nil && ownerOf(v).Is(funcs.Func):
		return "the caller's, and so read-only without bufferize-function-boundaries"
	case m == nil:
		return "read-only, since the op that gives it is not bufferized"
	case m.readOnly == nil:
		return ""
	default:
		return m.readOnly(v)
	}
}

func placeOf(op *ir.Op) string {
	if line := op.Loc().Line; line > 0 {
		return fmt.Sprintf("%s (line %d)", op.Name(), line)
	}
	return op.Name()
}

func nameOf(v *ir.Value) string {
	switch owner := ownerOf(v); {
	case v.IsArg() && owner.Is(funcs.Func) && v.Block().IsEntry():
		return fmt.Sprintf("argument #%d of @%s", v.Index(), funcs.Name(owner))
	case v.IsArg():
		return fmt.Sprintf("argument #%d of a block of %s", v.Index(), placeOf(owner))
	case owner.NumResults() > 1:
		return fmt.Sprintf("result #%d of %s", v.Index(), placeOf(owner))
	default:
		return "the result of " + placeOf(owner)
	}
}
