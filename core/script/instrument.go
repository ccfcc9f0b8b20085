package script

import (
	"slices"

	"go.starlark.net/syntax"
)

// Starlark counts `a * b` as one step, however large the result. So that a slip cannot fill the memory, the operations
// that make values grow are given an operand that measures them first.

// No script can spell these names.
const (
	operandMeter  = "$operand"
	formatMeter   = "$format"
	functionMeter = "$function"
	conditionMark = "$condition"
)

var (
	operatorMeters = map[syntax.Token]string{
		syntax.PLUS: operandMeter, syntax.STAR: operandMeter,
		syntax.PLUS_EQ: operandMeter, syntax.STAR_EQ: operandMeter,
		syntax.PERCENT: formatMeter, syntax.PERCENT_EQ: formatMeter,
	}
	growingMethods   = []string{"extend", "format", "join", "replace"}
	growingFunctions = []string{"fail", "print", "repr", "str"}
)

func meterOperators(file *syntax.File) {
	through := func(meter string, operand syntax.Expr) syntax.Expr {
		start, end := operand.Span()
		function := &syntax.Ident{NamePos: start, Name: meter}
		return &syntax.CallExpr{Fn: function, Lparen: start, Args: []syntax.Expr{operand}, Rparen: end}
	}
	syntax.Walk(file, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.BinaryExpr:
			if meter := operatorMeters[node.Op]; meter != "" {
				node.Y = through(meter, node.Y)
			}
		case *syntax.AssignStmt:
			if meter := operatorMeters[node.Op]; meter != "" {
				node.RHS = through(meter, node.RHS)
			}
		case *syntax.WhileStmt:
			// Only what can fail has a line, and an endless loop is to be reported at its own.
			node.Cond = through(conditionMark, node.Cond)
		case *syntax.CallExpr:
			method, isMethod := node.Fn.(*syntax.DotExpr)
			if isMethod && slices.Contains(growingMethods, method.Name.Name) {
				node.Fn = through(functionMeter, method)
			}
		}
		return true
	})
}
