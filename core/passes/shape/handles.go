package shape

import (
	"slices"

	"github.com/passlens/passlens/core/dialect/tf"
	"github.com/passlens/passlens/core/ir"
)

// inferVariable takes the type of a variable from what is read from it and written to it.
func (n *inference) inferVariable(op *ir.Op) (changed bool) {
	handle := op.Result(0)
	if handle.AnyUse(func(use ir.Use) bool { return !use.Op.Is(tf.ReadVariable, tf.AssignVariable) }) {
		return n.Decline(op, "refine types", "the variable has users that neither read nor assign it")
	}
	for _, user := range handle.Users() {
		var value *ir.Value
		if user.Is(tf.ReadVariable) {
			value = user.Output("value")
		} else {
			value = user.Input("value")
		}
		changed = n.refine(handle, ir.Unranked(tf.Resource(value.Type()))) || changed
	}
	return changed
}

// typeOfDestination returns the type held by a variable that a value is assigned to, also after casts, or nil.
func typeOfDestination(value *ir.Value) *ir.Type {
	for _, user := range slices.Backward(value.Users()) {
		var found *ir.Type
		if user.Is("tf.Cast", "tf.Identity") {
			found = typeOfDestination(user.Result(0))
		} else if user.Is(tf.AssignVariable) && len(tf.Subtypes(user.Input("resource").Type())) > 0 {
			found = tf.Subtypes(user.Input("resource").Type())[0]
		}
		if found != nil {
			return found
		}
	}
	return nil
}

// withoutFirstDim returns the type of one slice of a tensor, or nil.
func withoutFirstDim(t *ir.Type) *ir.Type {
	if t.Rank() < 1 {
		return nil
	}
	return t.WithShape(t.Shape()[1:]...)
}

// inferList gives a new list the type of its items, if everything that is ever written to it has one static type.
func (n *inference) inferList(op *ir.Op) bool {
	var written ir.Set[*ir.Type]
	itemShape := op.Input("element_shape")
	if op.Is("tf.TensorListFromTensor") {
		written.Add(withoutFirstDim(op.Input("tensor").Type()))
	}
	agree := func() bool { return written.Len() == 0 || written.Len() == 1 && written.Items()[0].IsStatic() }
	var lists ir.Set[*ir.Value]
	lists.Add(op.Result(0))
	for i := 0; i < lists.Len() && agree(); i++ {
		for _, use := range lists.Items()[i].Uses() {
			if !followList(use, &lists, &written, itemShape) {
				return n.Decline(op, "refine types", "the list is used by %s, which may write anything to it", use.Op.Name())
			}
		}
	}
	if written.Len() == 0 || !agree() {
		return n.Decline(op, "refine types", "what is written to the list is not all of one static type")
	}
	return n.refine(op.Result(0), ir.Tensor(tf.Variant(written.Items()[0])))
}

// followList notes what one use writes to a list and under which names the list lives on. It is false for an unknown use.
func followList(use ir.Use, lists *ir.Set[*ir.Value], written *ir.Set[*ir.Type], itemShape *ir.Value) bool {
	switch user := use.Op; user.Name() {
	case "tf.TensorListPushBack":
		written.Add(user.Input("tensor").Type())
		lists.Add(user.Result(0))
	case "tf.TensorListSetItem":
		written.Add(user.Input("item").Type())
		lists.Add(user.Result(0))
	case "tf.TensorListScatterIntoExistingList":
		written.Add(withoutFirstDim(user.Input("tensor").Type()))
		lists.Add(user.Result(0))
	case "tf.TensorListPopBack", "tf.TensorListResize", "tf.Identity", "tf.IdentityN", "tf.StopGradient":
		lists.Add(user.Result(use.Index))
	case tf.WhileRegion:
		lists.AddAll(user.Region(0).Entry().Arg(use.Index), user.Region(1).Entry().Arg(use.Index))
	case tf.Yield:
		if use.Index < user.Parent().NumResults() {
			lists.Add(user.Parent().Result(use.Index))
		}
	case "tf.TensorListElementShape":
		// It must go on giving the shape with which the list was made, and not the refined one.
		if asked := user.Result(0); !asked.Unused() {
			if asked.Type().Elem() != itemShape.Type().Elem() {
				itemShape = tf.CastTo(ir.Before(user), itemShape, asked.Type())
			}
			asked.ReplaceUses(itemShape)
		}
	default:
		return user.Is("tf.TensorListStack", "tf.TensorListGather", "tf.TensorListConcatV2", "tf.TensorListLength", "tf.TensorListGetItem")
	}
	return true
}
