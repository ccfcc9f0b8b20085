package shape

import (
	"slices"
	"strings"

	"github.com/passlens/passlens/core/dialect/device"
	"github.com/passlens/passlens/core/dialect/executor"
	"github.com/passlens/passlens/core/dialect/funcs"
	"github.com/passlens/passlens/core/dialect/tf"
	"github.com/passlens/passlens/core/dialect/tf/ops"
	"github.com/passlens/passlens/core/ir"
)

// inferOp refines the results of one op, and what it calls, and reports whether its results changed.
func (n *inference) inferOp(op *ir.Op) bool {
	if n.skipped.Has(op.Name()) {
		return false
	}
	n.Rewrite("refine types", op)
	switch {
	case op.Is("tf.ZerosLike") && op.Input("x").Type().HasRank():
		return n.retype(op.Output("y"), op.Input("x").Type())
	case op.Has(ir.InfersType):
		// TensorFlow does not evaluate these, so a shape that is computed with one stays unknown.
		return hasOpenResult(op) && n.applyRule(op)
	case !tf.Owns(op):
		return n.inferForeign(op)
	case n.evaluate(op) && !hasOpenResult(op):
		return false
	}
	n.enterCallees(op)
	n.Rewrite("refine types", op)
	switch {
	case op.Is("tf.Identity", "tf.IdentityN", "tf.StopGradient", "tf.XlaSharding"):
		return n.refineAll(op.Results(), op.OperandTypes())
	case !hasOpenResult(op):
		return false
	case op.Has(ir.Call):
		return n.inferCall(op)
	case op.Is("tf.Cast"):
		return n.inferCast(op)
	case op.Is("tf.If", "tf.Case", tf.IfRegion, tf.CaseRegion):
		return n.inferBranches(op)
	case op.Is("tf.While", tf.WhileRegion):
		return n.inferLoop(op)
	case op.Is("tf._XlaHostComputeMlir"):
		return n.inferHostCompute(op)
	case op.Is("tf.Restore", "tf.RestoreV2"):
		return op.NumResults() == 1 && n.refine(op.Result(0), typeOfDestination(op.Result(0)))
	case op.Is("tf.MapDataset", "tf.TakeWhileDataset", "tf.ReduceDataset"):
		return n.Decline(op, "refine types", "as in TensorFlow, only its function is refined")
	case op.Is("tf.VarHandleOp"):
		return n.inferVariable(op)
	case op.Is("tf.EmptyTensorList", "tf.TensorListReserve", "tf.TensorListFromTensor") && n.inferList(op):
		return true
	}
	return n.applyRule(op)
}

func (n *inference) inferForeign(op *ir.Op) bool {
	switch {
	case op.Is(executor.Graph, executor.Island, device.Launch, device.Cluster):
		return n.refineAll(op.Results(), ir.TypesOf(executor.DataOperands(op.Body().Last())))
	case op.Is(executor.Sink):
		return n.refineAll(op.Input("token").Def().Results()[:1], ir.Types(op.Input("input").Type()))
	case op.Has(ir.Call):
		return n.inferCall(op)
	case op.Is("tensor.cast"):
		return n.inferCast(op)
	case op.Has(ir.SameShape) && hasOpenResult(op):
		return n.applyRule(op)
	}
	return false
}

func (n *inference) applyRule(op *ir.Op) bool {
	if name := ops.MissingAttr(op); name != "" && n.needsAttrs {
		return n.Decline(op, "refine types", "it lacks %s, and TensorFlow's rule for its shape takes no default", name)
	}
	types, hasRule := ops.Infer(op, n)
	if !hasRule {
		return n.Decline(op, "refine types", "there is no rule for the shapes of this op")
	}
	return n.refineAll(op.Results(), types)
}

// isOpen reports whether more could be known of a type.
func isOpen(t *ir.Type) bool {
	if held := tf.Subtypes(t); tf.IsResource(t) || tf.IsVariant(t) {
		return !t.IsStatic() || len(held) == 0 || slices.ContainsFunc(held, isOpen)
	}
	return t.IsShaped() && !t.IsStatic()
}

func hasOpenResult(op *ir.Op) bool {
	return slices.ContainsFunc(op.Results(), func(result *ir.Value) bool { return isOpen(result.Type()) })
}

func (n *inference) refineAll(results []*ir.Value, known []*ir.Type) (changed bool) {
	for i := range min(len(results), len(known)) {
		changed = n.refine(results[i], known[i]) || changed
	}
	return changed
}

// refine adds what is known to the type of a result.
func (n *inference) refine(result *ir.Value, known *ir.Type) bool {
	return n.retype(result, tf.Meet(result.Type(), known))
}

// retype changes the type of a result. Users that rely on the old type get a cast back to it.
func (n *inference) retype(result *ir.Value, refined *ir.Type) bool {
	old := result.Type()
	if refined == old {
		return false
	}
	if result.AnyUse(needsOldType) {
		if elem := old.Elem(); elem.Kind() == ir.QuantKind || elem.Kind() == ir.DialectKind && !strings.HasPrefix(elem.Name(), "tf_type.") {
			return n.Decline(result.Def(), "refine types", "a user needs the old type, and tf.Cast cannot give %s", elem)
		}
		result.ReplaceUsesIf(castBack(result), needsOldType)
	}
	result.SetType(refined)
	return true
}

func castBack(result *ir.Value) *ir.Value {
	if result.Type().Elem() == ir.Index {
		return ir.After(result.Def()).Value("tensor.cast", ir.Values(result), result.Type())
	}
	return ir.After(result.Def()).Value("tf.Cast", ir.Values(result), result.Type(), ir.Named("Truncate", ir.Bool(false)))
}

func needsOldType(use ir.Use) bool { return !acceptsAnyShape(use.Op) && !use.Op.Is(funcs.Return) }

func acceptsAnyShape(user *ir.Op) bool {
	return tf.Owns(user) || user.Has(ir.InfersType) || user.Is(device.Return, device.Cluster, device.Launch, "tensor.cast") ||
		user.Dialect() == "tf_executor"
}

func (n *inference) inferCast(cast *ir.Op) bool {
	if !cast.Result(0).AnyUse(func(use ir.Use) bool { return acceptsAnyShape(use.Op) }) {
		return n.Decline(cast, "refine types", "each user would need another cast back")
	}
	return n.refine(cast.Result(0), cast.Operand(0).Type())
}
