package llvm

import (
	"fmt"
	"math/big"
	"slices"

	"github.com/passlens/passlens/core/interp"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
	"github.com/passlens/passlens/core/tensor"
)

// value is a number or a pointer in its bits, a vector as a tensor, an *aggregate or a wide.
type value = opspec.Value

// maxLeaves bounds the numbers in one value, which an op may copy each time that it runs.
const maxLeaves = 1 << 20

// aggregate is a struct or an array. It is never changed, so values share their members.
type aggregate struct {
	typ     *ir.Type
	members []value
}

func (a *aggregate) Type() *ir.Type { return a.typ }

func aggregateOf(t *ir.Type, members ...value) value { return value{Object: &aggregate{t, members}} }

// Members returns those of a struct or an array, such as the results of a function that had several. The caller must
// not change them.
func Members(v opspec.Value) []opspec.Value {
	if whole, isAggregate := v.Object.(*aggregate); isAggregate {
		return whole.members
	}
	return nil
}

// laneType returns the type in which a run holds a scalar, or the elements of a vector.
func laneType(t *ir.Type) *ir.Type {
	if IsPointer(t.Elem()) {
		return ir.I64
	}
	return t.Elem()
}

// leafCount returns how many numbers a value has, up to one more than maxLeaves. It is negative if a run has no such
// values.
func leafCount(t *ir.Type) int64 {
	switch {
	case isWide(t), !t.IsShaped() && interp.IsScalar(laneType(t)):
		return 1
	case t.IsVector() && t.Scalable() == nil && interp.IsScalar(laneType(t)) && tensor.Holds(laneType(t)):
		return min(t.NumElements(), maxLeaves+1)
	case !isAggregate(t):
		return -1
	}
	count := int64(0)
	for _, member := range t.Params() {
		own := leafCount(member)
		if own < 0 || own > maxLeaves {
			return own
		}
		count += max(own, 1)
	}
	if isArray(t) {
		count *= min(memberCount(t), maxLeaves+1)
	}
	return min(count, maxLeaves+1)
}

// checkHolds returns an error unless a run can hold values of some types.
func checkHolds(types ...*ir.Type) error {
	for _, t := range types {
		if count := leafCount(t); count < 0 || count > maxLeaves {
			return tensor.Unsupported(fmt.Sprintf("has no kernel for values of type %s", t))
		}
	}
	return nil
}

// checked makes an evaluator that runs only on ops whose results a run can hold.
func checked(eval opspec.Evaluator) opspec.Evaluator {
	return opspec.Prepared(func(op *ir.Op) (opspec.Evaluator, error) { return eval, checkHolds(op.ResultTypes()...) })
}

// zeroOf returns the zero of a type that a run can hold.
func zeroOf(t *ir.Type) value {
	switch {
	case isArray(t):
		return aggregateOf(t, slices.Repeat([]value{zeroOf(t.Params()[0])}, int(memberCount(t)))...)
	case IsStruct(t):
		return aggregateOf(t, ir.Map(t.Params(), zeroOf)...)
	case t.IsVector():
		return value{Object: tensor.Zeros(laneType(t), t.Shape()...)}
	case isWide(t):
		return intOf(t, new(big.Int))
	}
	return value{}
}

// lane returns one element of a vector. A scalar stands for each.
func lane(v value, i int64) value {
	if vector, isVector := v.Object.(*tensor.Tensor); isVector {
		return interp.ElementOf(vector, i)
	}
	return v
}

func laneCount(t *ir.Type) int64 { return ir.Product(t.Shape()) }

// fromLanes returns the vector whose elements a function gives, or for a scalar type the one that it gives for 0.
func fromLanes(t *ir.Type, at func(i int64) value) value {
	if !t.IsVector() {
		return at(0)
	}
	vector := tensor.Zeros(laneType(t), t.Shape()...)
	for i := range vector.Len() {
		interp.SetElement(vector, i, at(i))
	}
	return value{Object: vector}
}

// eachLane makes an evaluator of a function that gives one element of the result.
func eachLane(at func(c *opspec.Call, i int64) value) opspec.Evaluator {
	return checked(func(c *opspec.Call) error {
		c.Out[0] = fromLanes(c.Op.Result(0).Type(), func(i int64) value { return at(c, i) })
		return nil
	})
}

func passOn(c *opspec.Call) error {
	c.Out[0] = c.In[0]
	return nil
}

func doNothing(*opspec.Call) error { return nil }

func giving(v value) opspec.Evaluator {
	return func(c *opspec.Call) error {
		c.Out[0] = v
		return nil
	}
}
