package tf

import (
	"slices"

	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
)

// MustExecute is the effect of an op that may not be pruned, whatever else is known of it.
var MustExecute = opspec.Effect{Does: opspec.Writes, Resource: "MustExecute"}

// HasSideEffects reports whether op may do more than give its results. Unlike opspec.EffectsOf it trusts is_stateless.
func HasSideEffects(op *ir.Op) bool {
	switch {
	case opspec.EffectsOf(op) == 0:
		return false
	case !Owns(op):
		return true
	case op.HasAttr("is_stateless"):
		return !op.Attr("is_stateless").Bool()
	}
	return !op.Has(ir.Terminator)
}

// Branches returns the references to the functions of a tf.If or tf.Case, and to the condition and body of a tf.While.
func Branches(op *ir.Op) []*ir.Attr {
	switch op.Name() {
	case "tf.If":
		return []*ir.Attr{op.Attr("then_branch"), op.Attr("else_branch")}
	case "tf.Case":
		return op.Attr("branches").Elems()
	case "tf.While":
		return []*ir.Attr{op.Attr("cond"), op.Attr("body")}
	}
	return nil
}

// SetBranch changes entry i of what Branches returns.
func SetBranch(op *ir.Op, i int, function *ir.Attr) {
	switch op.Name() {
	case "tf.If":
		op.SetAttr([...]string{"then_branch", "else_branch"}[i], function)
	case "tf.While":
		op.SetAttr([...]string{"cond", "body"}[i], function)
	default:
		branches := slices.Clone(Branches(op))
		branches[i] = function
		op.SetAttr("branches", ir.Array(branches...))
	}
}
