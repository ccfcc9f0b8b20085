package editing

import (
	"cmp"
	"slices"

	"github.com/passlens/passlens/core/dialect/executor"
	"github.com/passlens/passlens/core/dialect/funcs"
	"github.com/passlens/passlens/core/dialect/tf/ops"
	"github.com/passlens/passlens/core/dialect/ub"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
)

// infer returns the type of each result, or nil where the spec and the operands do not tell. A result that has the
// type ir.Unknown lends nothing; any other keeps its elements where only its shape follows, as that of a cast does.
func infer(op *ir.Op) []*ir.Type {
	types, spec := make([]*ir.Type, op.NumResults()), opspec.Of(op)
	if !op.Def().Known || opspec.HasParts(op) != nil {
		return types
	}
	if whole := wholeList(op); len(whole) == len(types) {
		return whole
	}
	shapes := shapesOf(op)
	for k := range spec.Results {
		slot := &spec.Results[k]
		for i, end := op.ResultRun(k); i < end; i++ {
			types[i] = byFacts(op, slot)
			if types[i] == nil && i < len(shapes) {
				types[i] = withShape(elementOf(op, slot, op.Result(i).Type()), shapes[i])
			}
		}
	}
	return types
}

// wholeList returns the results of an op that takes them from a function, or from the tensors that it fills.
func wholeList(op *ir.Op) []*ir.Type {
	if callee := calleeOf(op); callee != nil {
		return funcs.Type(callee).Results()
	}
	if op.Dialect() == "linalg" && opspec.SlotIndex(opspec.Of(op).Operands, "outputs") >= 0 {
		return slices.DeleteFunc(ir.TypesOf(op.Inputs("outputs")), (*ir.Type).IsMemRef)
	}
	return nil
}

func byFacts(op *ir.Op, slot *opspec.Slot) *ir.Type {
	spec := opspec.Of(op)
	if only := onlyType(slot); only != nil {
		return only
	}
	if op.Has(ir.ConstantLike) && op.HasAttr("value") && !op.Is(ub.Poison) {
		return op.Attr("value").Type()
	}
	if slot.Tie != nil && opspec.SlotIndex(spec.Results, slot.Tie.To) < 0 {
		if source := opspec.TypeNamed(op, slot.Tie.To); source != nil {
			return slot.Tie.Via(source)
		}
	}
	for _, operand := range spec.Operands {
		if operand.Tie != nil && operand.Tie.Same && operand.Tie.To == slot.Name {
			return op.Input(operand.Name).Type()
		}
	}
	first := firstOperand(op)
	if first != nil && op.Has(sameTypes) && spec.Infer == nil {
		return first
	}
	return nil
}

// firstOperand returns the type of the first that is connected, or else of the first, or nil.
func firstOperand(op *ir.Op) *ir.Type {
	return op.Operand(max(0, slices.IndexFunc(op.Operands(), func(v *ir.Value) bool { return !IsHole(v) }))).Type()
}

// shapesOf returns types that have the shapes of the first results.
func shapesOf(op *ir.Op) (shapes []*ir.Type) {
	if opspec.Of(op).Infer == nil && op.Has(ir.SameShape) {
		return slices.Repeat(ir.Types(firstOperand(op)), op.NumResults())
	}
	// A rule takes its op for valid, which one that is being built need not be.
	defer func() {
		if recover() != nil {
			shapes = nil
		}
	}()
	shapes, _ = ops.Infer(op, constants{})
	return ir.Map(shapes, func(t *ir.Type) *ir.Type { return cmp.Or(t, ir.Unranked(ir.F32)) })
}

// elementOf returns the elements of a result, or nil.
func elementOf(op *ir.Op, slot *opspec.Slot, present *ir.Type) *ir.Type {
	spec := opspec.Of(op)
	if op.Has(sameTypes|ir.SameElements) && op.NumOperands() > 0 {
		return firstOperand(op).Elem()
	}
	allowed := slices.DeleteFunc(usualElements(), func(elem *ir.Type) bool {
		return !slot.Types.Allows(ir.Tensor(elem))
	})
	if len(allowed) == 1 {
		return allowed[0]
	}
	// TensorFlow calls the type T that an op's operands and results share.
	if slices.Contains(spec.Derived, "T") || op.Has(ir.InfersType) && op.Has(ir.SameShape) {
		for _, operand := range spec.Operands {
			if v := op.Input(operand.Name); operand.Types == slot.Types && v != nil {
				return v.Type().Elem()
			}
		}
	}
	if present == ir.Unknown || present == executor.ControlType {
		return nil
	}
	return present.Elem()
}

func withShape(elem, shape *ir.Type) *ir.Type {
	if elem == nil || shape == nil {
		return nil
	}
	return shape.WithElem(elem)
}

// constants tells the rules for shapes of the constants in the program, also through islands.
type constants struct{}

func (constants) Constant(v *ir.Value) *ir.Attr {
	if inner := executor.Wrapped(v.Def()); inner != nil {
		v = cmp.Or(inner.Result(v.Index()), v)
	}
	if value := opspec.Constant(v); value.Kind() == ir.DenseAttr {
		return value
	}
	return nil
}

func (c constants) AsShape(v *ir.Value) *ir.Type {
	if sizes := c.Constant(v); sizes != nil && sizes.Type().Rank() == 1 {
		return ir.Tensor(ir.F32, ir.Map(sizes.Ints(), func(size int64) int64 { return max(size, ir.Dynamic) })...)
	}
	return ir.Unranked(ir.F32)
}
