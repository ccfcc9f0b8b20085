package vector

import (
	"slices"

	"github.com/passlens/passlens/core/dialect/array"
	"github.com/passlens/passlens/core/interp"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
	"github.com/passlens/passlens/core/tensor"
)

var memoryOps = []opspec.Op{
	{Name: "vector.load", Verify: accessChecks, Eval: array.Eval(load)},
	{Name: "vector.store", Verify: accessChecks, Eval: array.Do(store)},
	{Name: "vector.maskedload", Verify: accessChecks, Eval: array.Eval(load)},
	{Name: "vector.maskedstore", Verify: accessChecks, Eval: array.Do(store)},
	{Name: "vector.expandload", Verify: accessChecks, Eval: array.Eval(load)},
	{Name: "vector.compressstore", Verify: accessChecks, Eval: array.Do(store)},
	{Name: "vector.gather", Verify: accessChecks, Eval: array.Eval(load), OperandEffects: onBase(opspec.Reads)},
	{Name: "vector.scatter", Verify: accessChecks, Eval: array.Do(store)},
	{
		Name: "vector.type_cast", Traits: ir.View,
		Verify: array.Verify(verifyTypeCast), Eval: array.Do(typeCast), Cost: opspec.Free,
	},
}

var accessChecks = array.Verify(array.Indexed("base"), verifyAccess)

// onBase is the effect of an op whose operand base may also be a tensor.
func onBase(effects opspec.Effects) func(op *ir.Op, operand int) opspec.Effects {
	return func(op *ir.Op, operand int) opspec.Effects {
		if op.Operand(operand).Type().IsMemRef() {
			return effects
		}
		return 0
	}
}

// transferred returns the type of the vector that an op reads or writes.
func transferred(op *ir.Op) *ir.Type {
	if hasOperand(op, "valueToStore") {
		return op.Input("valueToStore").Type()
	}
	return op.Result(0).Type()
}

func hasOperand(op *ir.Op, name string) bool {
	return opspec.SlotIndex(opspec.Of(op).Operands, name) >= 0 && op.Input(name) != nil
}

func verifyAccess(op *ir.Op) error {
	base, vector := op.Input("base").Type(), transferred(op)
	if base.Elem() != vector && base.Elem() != vector.Elem() {
		return op.Errorf("cannot move %s to or from %s", vector, base)
	}
	for _, name := range []string{"mask", "index_vec", "pass_thru"} {
		if !hasOperand(op, name) {
			continue
		}
		if t := op.Input(name).Type(); t.Dim(0) != vector.Dim(0) || name == "pass_thru" && t != vector {
			return op.Errorf("needs its operand '%s' to go with %s, but it is %s", name, vector, t)
		}
	}
	return nil
}

// eachLane calls visit for each lane of an access that is on, with the indexes of its element.
func eachLane(c *opspec.Call, base array.Array, shape []int64, visit func(lane int64, point []int64)) {
	var own lanes
	var offsets *tensor.Tensor
	if hasOperand(c.Op, "mask") {
		own.mask = array.Input(c, "mask")
	}
	if hasOperand(c.Op, "index_vec") {
		offsets = array.Input(c, "index_vec")
	}
	around, isPacked := maskAround(c), c.Op.Is("vector.expandload", "vector.compressstore")
	start := array.Ints(c, "indices")
	point, visited := slices.Clone(start), int64(0)
	for lane, indexes := range array.Points(c, shape) {
		if !own.allows(lane) || !around.allows(lane) {
			continue
		}
		copy(point, start)
		switch {
		case offsets != nil:
			moveOn(base, point, offsets.Int(lane))
		case isPacked:
			moveOn(base, point, visited)
		case len(indexes) > 0:
			last := len(indexes) - 1
			for axis, index := range indexes[:last] {
				point[len(point)-len(indexes)+axis] += index
			}
			moveOn(base, point, indexes[last])
		}
		visit(lane, point)
		visited++
	}
}

// moveOn goes some elements further. Where the rows lie one behind the other, that may lead into another.
func moveOn(base array.Array, point []int64, distance int64) {
	if distance == 0 {
		return
	}
	if len(point) == 0 {
		tensor.Failf("is out of bounds: it goes %d elements beyond the only one", distance)
	}
	point[len(point)-1] += distance
	for axis := len(point) - 1; axis > 0 && adjoins(base, axis); axis-- {
		size := base.Shape[axis]
		index := (point[axis]%size + size) % size
		point[axis-1] += (point[axis] - index) / size
		point[axis] = index
	}
}

// adjoins reports whether the end of a dimension is followed by its start at the next index of the one before.
func adjoins(base array.Array, axis int) bool {
	buffer := base.Buffer()
	return base.Shape[axis] > 0 && (buffer == nil || buffer.Strides[axis-1] == buffer.Strides[axis]*buffer.Sizes[axis])
}

func holdsVectors(op *ir.Op) bool { return op.Input("base").Type().Elem().IsVector() }

func load(c *opspec.Call) *tensor.Tensor {
	base, t := array.Of(c, c.Input("base")), array.Out(c)
	if holdsVectors(c.Op) {
		return array.Tensor(base.Load(array.Ints(c, "indices")))
	}
	result := array.Zeros(c, t.Elem(), t.Shape()...)
	if passthru := maskAround(c).passthru; passthru != nil {
		result = passthru.Clone()
	} else if hasOperand(c.Op, "pass_thru") {
		result = array.Input(c, "pass_thru").Clone()
	}
	eachLane(c, base, t.Shape(), func(lane int64, point []int64) { interp.SetElement(result, lane, base.Load(point)) })
	return result
}

func store(c *opspec.Call) {
	base, vector := array.Of(c, c.Input("base")), array.Input(c, "valueToStore")
	if holdsVectors(c.Op) {
		base.Store(array.Ints(c, "indices"), array.Value(vector))
		return
	}
	eachLane(c, base, vector.Shape, func(lane int64, point []int64) {
		base.Store(point, interp.ElementOf(vector, lane))
	})
}

// allDims returns the dimensions of a memref, and then those of its elements.
func allDims(t *ir.Type) []int64 { return slices.Concat(t.Shape(), t.Elem().Shape()) }

func verifyTypeCast(op *ir.Op) error {
	from, to := op.Operand(0).Type(), op.Result(0).Type()
	if !from.IsStatic() || from.Elem().Elem() != to.Elem().Elem() || !slices.Equal(allDims(from), allDims(to)) {
		return op.Errorf("needs the same numbers in the same static shape, but has %s and %s", from, to)
	}
	return nil
}

func typeCast(c *opspec.Call) {
	from, t := array.Of(c, c.In[0]).Buffer(), array.Out(c)
	c.Out[0].Object = &interp.Buffer{
		Memory: from.Memory, Element: tensor.Must(interp.ElementFor(t.Elem())),
		Base: from.Base + from.Offset*from.Element.Size, Sizes: t.Shape(), Strides: ir.RowMajor(t.Shape()),
	}
}
