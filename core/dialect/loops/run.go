package loops

import (
	"fmt"

	"github.com/passlens/passlens/core/opspec"
)

// turnsBetweenPolls lets a loop be cancelled even if its body is empty.
const turnsBetweenPolls = 1 << 12

// Range is the values of a counter: from Lower up to, but not to, Upper.
type Range struct{ Lower, Upper, Step int64 }

// turns counts the values. The difference of the bounds may need all 64 bits.
func (r Range) turns() (uint64, error) {
	switch {
	case r.Upper <= r.Lower:
		return 0, nil
	case r.Step <= 0:
		return 0, fmt.Errorf("has the step %d, which is not positive", r.Step)
	}
	return (uint64(r.Upper-r.Lower)-1)/uint64(r.Step) + 1, nil
}

func poll(c *opspec.Call, turn uint64) error {
	if turn%turnsBetweenPolls != turnsBetweenPolls-1 || c.Poll == nil {
		return nil
	}
	return c.Poll()
}

// For runs the op's region for each value of a range, and gives what the last turn carries out as its results.
func For(c *opspec.Call, r Range, initial []opspec.Value) error {
	turns, err := r.turns()
	if err != nil {
		return err
	}
	body := c.Op.Region(0)
	arguments := make([]opspec.Value, 1+len(initial))
	copy(arguments[1:], initial)
	for turn := range turns {
		if err := poll(c, turn); err != nil {
			return err
		}
		arguments[0].Bits = uint64(r.Lower) + turn*uint64(r.Step)
		carried, err := c.Machine.Region(body, arguments)
		if err != nil {
			return err
		}
		copy(arguments[1:], carried)
	}
	return c.Give(arguments[1:], nil)
}

// Each calls visit at each point of some ranges, the last of which moves fastest. The point is in the first counters.
func Each(c *opspec.Call, ranges []Range, counters []opspec.Value, visit func() error) error {
	if len(ranges) == 0 {
		return visit()
	}
	r := ranges[0]
	turns, err := r.turns()
	if err != nil {
		return err
	}
	for turn := range turns {
		if err := poll(c, turn); err != nil {
			return err
		}
		counters[0].Bits = uint64(r.Lower) + turn*uint64(r.Step)
		if err := Each(c, ranges[1:], counters[1:], visit); err != nil {
			return err
		}
	}
	return nil
}

// If runs the first of the op's regions or else the second, which may be empty.
func If(c *opspec.Call, holds bool) error {
	region := c.Op.Region(1)
	if holds {
		region = c.Op.Region(0)
	}
	if region.Entry() == nil {
		return nil
	}
	return c.Give(c.Machine.Region(region, nil))
}
