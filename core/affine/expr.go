// Package affine has the expressions, maps and sets with which MLIR describes indexes and loop bounds.
package affine

// Kind says what an expression is.
type Kind uint8

// The kinds of expression. Those from Add on have two sides.
const (
	Constant Kind = iota
	Dimension
	Symbol
	Add
	Mul
	Mod
	FloorDiv
	CeilDiv
)

// Expr is an expression. It is never changed, and is made only by the functions and methods of this package, which
// simplify as MLIR does.
type Expr struct {
	Kind Kind
	// Value is a constant, or the position of a dimension or symbol.
	Value       int64
	Left, Right *Expr

	depth        int
	hasDimension bool
}

// Const returns a number.
func Const(value int64) *Expr { return &Expr{Kind: Constant, Value: value} }

// Dim returns d<position>.
func Dim(position int) *Expr {
	return &Expr{Kind: Dimension, Value: int64(position), hasDimension: true}
}

// Sym returns s<position>.
func Sym(position int) *Expr { return &Expr{Kind: Symbol, Value: int64(position)} }

func binary(kind Kind, left, right *Expr) *Expr {
	return &Expr{
		Kind: kind, Left: left, Right: right,
		depth: 1 + max(left.depth, right.depth), hasDimension: left.hasDimension || right.hasDimension,
	}
}

// Binary returns left and right, joined by an operator.
func Binary(kind Kind, left, right *Expr) *Expr {
	switch kind {
	case Add:
		return left.Plus(right)
	case Mul:
		return left.Times(right)
	case Mod:
		return left.Mod(right)
	case FloorDiv:
		return left.FloorDiv(right)
	}
	return left.CeilDiv(right)
}

// Depth counts the operators on the longest way down.
func (e *Expr) Depth() int { return e.depth }

// HasDimension reports whether any dimension occurs in e.
func (e *Expr) HasDimension() bool { return e.hasDimension }

// Is reports whether e is a number.
func (e *Expr) Is(value int64) bool { return e.Kind == Constant && e.Value == value }

// Equal reports whether two expressions are spelt alike.
func (e *Expr) Equal(other *Expr) bool {
	if e.Kind != other.Kind || e.Value != other.Value || e.depth != other.depth {
		return false
	}
	return e.Kind < Add || e == other || e.Right.Equal(other.Right) && e.Left.Equal(other.Left)
}

// Uses reports whether a dimension or a symbol occurs in e.
func (e *Expr) Uses(kind Kind, position int) bool {
	if e.Kind < Add {
		return e.Kind == kind && e.Value == int64(position)
	}
	return e.Left.Uses(kind, position) || e.Right.Uses(kind, position)
}

// Replace returns e with other expressions for its dimensions and symbols. Those beyond the lists stay.
func (e *Expr) Replace(dims, symbols []*Expr) *Expr {
	switch {
	case e.Kind == Dimension && e.Value < int64(len(dims)):
		return dims[e.Value]
	case e.Kind == Symbol && e.Value < int64(len(symbols)):
		return symbols[e.Value]
	case e.Kind < Add:
		return e
	}
	return Binary(e.Kind, e.Left.Replace(dims, symbols), e.Right.Replace(dims, symbols))
}

// Eval computes e. It is false after a division by zero, or a remainder by a number that is not positive.
func (e *Expr) Eval(dims, symbols []int64) (int64, bool) {
	switch e.Kind {
	case Constant:
		return e.Value, true
	case Dimension:
		return dims[e.Value], true
	case Symbol:
		return symbols[e.Value], true
	}
	x, leftOK := e.Left.Eval(dims, symbols)
	y, rightOK := e.Right.Eval(dims, symbols)
	value, ok := compute(e.Kind, x, y)
	return value, ok && leftOK && rightOK
}

func compute(kind Kind, x, y int64) (int64, bool) {
	switch {
	case kind == Add:
		return x + y, true
	case kind == Mul:
		return x * y, true
	case y == 0 || kind == Mod && y < 0:
		return 0, false
	}
	quotient, remainder := x/y, x%y
	isNegative := (remainder < 0) != (y < 0)
	switch {
	case kind == Mod && remainder < 0:
		return remainder + y, true
	case kind == Mod:
		return remainder, true
	case kind == FloorDiv && remainder != 0 && isNegative:
		return quotient - 1, true
	case kind == CeilDiv && remainder != 0 && !isNegative:
		return quotient + 1, true
	}
	return quotient, true
}

// Divisor returns the largest number that is known to divide e. It is 0 for the number 0.
func (e *Expr) Divisor() int64 {
	switch e.Kind {
	case Constant:
		return max(e.Value, -e.Value)
	case Mul:
		return e.Left.Divisor() * e.Right.Divisor()
	case Add, Mod:
		return gcd(e.Left.Divisor(), e.Right.Divisor())
	case FloorDiv, CeilDiv:
		if by := e.Right.Value; e.Right.Kind == Constant && by != 0 {
			if whole := e.Left.Divisor(); whole%by == 0 {
				return max(whole/by, -whole/by)
			}
		}
	}
	return 1
}

func gcd(a, b int64) int64 {
	for b != 0 {
		a, b = b, a%b
	}
	return a
}
