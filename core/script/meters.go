package script

import (
	"fmt"
	"slices"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"
)

// Starlark counts `a * b` as one step, however large the result. So that a slip cannot fill the memory, the operations
// that make values grow are given an operand that measures them first.

// No script can spell these names.
const operandMeter, argumentMeter, conditionMark = "$operand", "$argument", "$condition"

const maxLength, maxBits = 1 << 22, 1 << 14

var growingMethods = []string{"extend", "join", "replace"}

func meterOperators(file *syntax.File) {
	through := func(meter string, operand syntax.Expr) syntax.Expr {
		start, end := operand.Span()
		function := &syntax.Ident{NamePos: start, Name: meter}
		return &syntax.CallExpr{Fn: function, Lparen: start, Args: []syntax.Expr{operand}, Rparen: end}
	}
	syntax.Walk(file, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.BinaryExpr:
			if node.Op == syntax.PLUS || node.Op == syntax.STAR {
				node.Y = through(operandMeter, node.Y)
			}
		case *syntax.AssignStmt:
			if node.Op == syntax.PLUS_EQ || node.Op == syntax.STAR_EQ {
				node.RHS = through(operandMeter, node.RHS)
			}
		case *syntax.WhileStmt:
			// Only what can fail has a line, and an endless loop is to be reported at its own.
			node.Cond = through(conditionMark, node.Cond)
		case *syntax.CallExpr:
			method, isMethod := node.Fn.(*syntax.DotExpr)
			if isMethod && slices.Contains(growingMethods, method.Name.Name) && isPlainCall(node) {
				last := &node.Args[len(node.Args)-1]
				*last = through(argumentMeter, *last)
			}
		}
		return true
	})
}

// isPlainCall reports whether a call ends in an argument that has no name and no star.
func isPlainCall(call *syntax.CallExpr) bool {
	if len(call.Args) == 0 {
		return false
	}
	switch last := call.Args[len(call.Args)-1].(type) {
	case *syntax.BinaryExpr:
		return last.Op != syntax.EQ
	case *syntax.UnaryExpr:
		return last.Op != syntax.STAR && last.Op != syntax.STARSTAR
	}
	return true
}

func (r *run) meters() starlark.StringDict {
	builtin := func(name string, meter func(c *call) (starlark.Value, error)) starlark.Value {
		return function(name, "", "", meter).bind(r, nothing{})
	}
	return starlark.StringDict{
		operandMeter:  builtin(operandMeter, meterOperand),
		argumentMeter: builtin(argumentMeter, meterArgument),
		conditionMark: builtin(conditionMark, func(c *call) (starlark.Value, error) { return c.args[0], nil }),
		"range":       builtin("range", boundedRange),
	}
}

func meterOperand(c *call) (starlark.Value, error) {
	operand := metered{c.args[0], c.run}
	if _, isIterable := operand.Value.(starlark.Iterable); isIterable {
		return meteredIterable{operand}, nil
	}
	return operand, nil
}

func meterArgument(c *call) (starlark.Value, error) {
	length := starlark.Len(c.args[0])
	if list, isList := c.args[0].(*starlark.List); isList {
		for element := range list.Elements() {
			length += max(starlark.Len(element), 0)
		}
	}
	return c.args[0], c.allow(float64(length))
}

func boundedRange(c *call) (starlark.Value, error) {
	numbers, err := starlark.Call(c.thread, starlark.Universe["range"], c.args, c.kwargs)
	if err == nil && uint(starlark.Len(numbers)) > maxLength {
		err = fmt.Errorf("a range has at most %d numbers", maxLength)
	}
	return numbers, err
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
	a, b := sizeOf(left), sizeOf(m.Value)
	if op == syntax.STAR && bitsOf(left)+bitsOf(m.Value) > maxBits {
		return nil, fmt.Errorf("this makes a number of more than %d bits, which is the limit", maxBits)
	}
	if starlark.Len(left) >= 0 || starlark.Len(m.Value) >= 0 {
		length := a + b
		if op == syntax.STAR {
			length = a * b
		}
		if err := m.run.allow(length); err != nil {
			return nil, err
		}
	}
	return starlark.Binary(op, left, m.Value)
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
