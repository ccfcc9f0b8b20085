package tensorop

import (
	"github.com/passlens/passlens/core/opspec"
	"github.com/passlens/passlens/core/tensor"
)

// IsTrue reports whether a value is a tensor that counts as true.
func IsTrue(v opspec.Value) bool {
	t, isTensor := v.Object.(*tensor.Tensor)
	return isTensor && t.IsTrue()
}

// BranchIndex picks one of some branches. An index out of range means the last.
func BranchIndex(v opspec.Value, branches int) int {
	t, isTensor := v.Object.(*tensor.Tensor)
	if isTensor && tensor.IsInteger(t.Elem) && t.Len() == 1 && t.Int(0) >= 0 && t.Int(0) < int64(branches) {
		return int(t.Int(0))
	}
	return branches - 1
}

// IfRegions runs an op's first region if its only operand is true, and else its second.
func IfRegions(c *opspec.Call) error {
	chosen := c.Op.Region(1)
	if IsTrue(c.In[0]) {
		chosen = c.Op.Region(0)
	}
	return c.Give(c.Machine.Region(chosen, nil))
}

// LoopPart is the condition or the body of a loop.
type LoopPart func(state []opspec.Value) ([]opspec.Value, error)

// While runs a loop whose state starts as the op's operands. The condition may pass a new state on after its answer.
func While(c *opspec.Call, condition, body LoopPart) error {
	state := c.In
	for {
		answer, err := condition(state)
		if err != nil {
			return err
		}
		if len(answer) > 1 {
			state = answer[1:]
		}
		if len(answer) == 0 || !IsTrue(answer[0]) {
			return c.Give(state, nil)
		}
		if err := c.Machine.Turn(); err != nil {
			return err
		}
		state, err = body(state)
		if err != nil {
			return err
		}
	}
}

// WhileRegions is While for an op whose regions are its condition and its body.
func WhileRegions(c *opspec.Call) error {
	region := func(i int) LoopPart {
		return func(state []opspec.Value) ([]opspec.Value, error) { return c.Machine.Region(c.Op.Region(i), state) }
	}
	return While(c, region(0), region(1))
}
