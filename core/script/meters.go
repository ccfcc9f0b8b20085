package script

import (
	"fmt"
	"slices"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"
)

const maxLength, maxBits = 1 << 22, 1 << 14

func (r *run) meters() starlark.StringDict {
	builtin := func(name string, meter func(c *call) (starlark.Value, error)) starlark.Value {
		return function(name, "", "", meter).bind(r, nothing{})
	}
	meters := starlark.StringDict{
		operandMeter:  builtin(operandMeter, meterOperand),
		formatMeter:   builtin(formatMeter, meterFormat),
		functionMeter: builtin(functionMeter, meterFunction),
		conditionMark: builtin(conditionMark, func(c *call) (starlark.Value, error) { return c.args[0], nil }),
		"range":       builtin("range", boundedRange),
	}
	for _, name := range growingFunctions {
		meters[name] = r.metering(starlark.Universe[name].(*starlark.Builtin))
	}
	return meters
}

func meterOperand(c *call) (starlark.Value, error) {
	operand := metered{c.args[0], c.run}
	if _, isIterable := operand.Value.(starlark.Iterable); isIterable {
		return meteredIterable{operand}, nil
	}
	return operand, nil
}

func meterFormat(c *call) (starlark.Value, error) {
	return c.args[0], c.allow(weigh(slices.Clone(c.args)))
}

// meterFunction returns a function like the one that it is given, which first measures its arguments.
func meterFunction(c *call) (starlark.Value, error) {
	inner, isBuiltin := c.args[0].(*starlark.Builtin)
	if !isBuiltin {
		return c.args[0], nil
	}
	return c.metering(inner), nil
}

func (r *run) metering(inner *starlark.Builtin) starlark.Value {
	measure := func(c *call) (starlark.Value, error) {
		length := weigh(slices.Concat(append(slices.Clip(c.kwargs), c.args)...))
		// A text can have its arguments in each of its places, and a separator between each two.
		if text, isText := inner.Receiver().(starlark.String); isText {
			length *= float64(max(len(text), 1))
		}
		if err := c.allow(length); err != nil {
			return nil, err
		}
		return starlark.Call(c.thread, inner, c.args, c.kwargs)
	}
	return function(inner.Name(), "", "", measure).bind(r, nothing{})
}

// weigh counts the letters and elements in some values, as often as they are reached, until they are too many.
func weigh(pending []starlark.Value) (weight float64) {
	for len(pending) > 0 && weight <= maxLength {
		last := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		weight += float64(max(starlark.Len(last), 0))
		switch last := last.(type) {
		case *starlark.Dict:
			for key, value := range last.Entries() {
				pending = append(pending, key, value)
			}
		case *starlark.List, starlark.Tuple, *starlark.Set:
			pending = slices.AppendSeq(pending, starlark.Elements(last.(starlark.Iterable)))
		}
	}
	return weight
}

func boundedRange(c *call) (starlark.Value, error) {
	numbers, err := starlark.Call(c.thread, starlark.Universe["range"], c.args, c.kwargs)
	if err != nil {
		return nil, err
	}
	if uint(starlark.Len(numbers)) > maxLength {
		return nil, fmt.Errorf("a range has at most %d numbers", maxLength)
	}
	return numbers, c.allow(float64(starlark.Len(numbers)))
}

// allow pays for a string or a list that is about to be made.
func (r *run) allow(length float64) error {
	const elementsPerStep = 16
	if length > maxLength {
		return fmt.Errorf("this makes a string or a list of more than %d elements, which is the limit", maxLength)
	}
	return r.spend(1 + int(max(length, 0))/elementsPerStep)
}

// metered is a right operand. Starlark knows no operator for it, and so leaves the operation to it.
type metered struct {
	starlark.Value
	run *run
}

func (m metered) Binary(op syntax.Token, left starlark.Value, _ starlark.Side) (starlark.Value, error) {
	if op == syntax.STAR && bitsOf(left)+bitsOf(m.Value) > maxBits {
		return nil, fmt.Errorf("this makes a number of more than %d bits, which is the limit", maxBits)
	}
	if starlark.Len(left) >= 0 || starlark.Len(m.Value) >= 0 {
		if err := m.run.allow(lengthAfter(op, left, m.Value)); err != nil {
			return nil, err
		}
	}
	return starlark.Binary(op, left, m.Value)
}

func lengthAfter(op syntax.Token, left, right starlark.Value) float64 {
	if op == syntax.STAR {
		return sizeOf(left) * sizeOf(right)
	}
	return sizeOf(left) + sizeOf(right)
}

// sizeOf is the length of a sequence, or how often a number repeats one.
func sizeOf(v starlark.Value) float64 {
	if number, isInt := v.(starlark.Int); isInt {
		return float64(number.Float())
	}
	return float64(starlark.Len(v))
}

func bitsOf(v starlark.Value) int {
	number, isInt := v.(starlark.Int)
	if _, isSmall := number.Int64(); !isInt || isSmall {
		return 0
	}
	return number.BigInt().BitLen()
}

// meteredIterable lets += extend a list in place.
type meteredIterable struct{ metered }

func (m meteredIterable) Iterate() starlark.Iterator {
	if err := m.run.spend(starlark.Len(m.Value)); err != nil {
		m.run.thread.Cancel(err.Error())
	}
	if list, isList := m.Value.(*starlark.List); isList {
		// It may be the one that is extended.
		return starlark.Tuple(slices.Collect(list.Elements())).Iterate()
	}
	return starlark.Iterate(m.Value)
}
