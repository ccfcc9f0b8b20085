package affine

import "math"

// Plus returns e + other.
func (e *Expr) Plus(other *Expr) *Expr {
	if simpler := simplerSum(e, other); simpler != nil {
		return simpler
	}
	return commutative(Add, e, other)
}

// Minus returns e - other.
func (e *Expr) Minus(other *Expr) *Expr { return e.Plus(other.Negated()) }

// Negated returns -e.
func (e *Expr) Negated() *Expr { return e.Times(Const(-1)) }

// commutative puts dimensions before symbols, and each in the order of their positions.
func commutative(kind Kind, left, right *Expr) *Expr {
	isName := func(e *Expr) bool { return e.Kind == Dimension || e.Kind == Symbol }
	comesLater := left.Kind > right.Kind || left.Kind == right.Kind && left.Value > right.Value
	if isName(left) && isName(right) && comesLater {
		return binary(kind, right, left)
	}
	return binary(kind, left, right)
}

// endsInConstant reports whether e is `x op number`.
func (e *Expr) endsInConstant(op Kind) bool { return e.Kind == op && e.Right.Kind == Constant }

// term splits e into an expression and the number by which that is multiplied.
func (e *Expr) term() (*Expr, int64) {
	if e.endsInConstant(Mul) {
		return e.Left, e.Right.Value
	}
	return e, 1
}

// simplerSum returns nil if there is none.
func simplerSum(left, right *Expr) *Expr {
	leftTerm, leftFactor := left.term()
	rightTerm, rightFactor := right.term()
	switch {
	case left.Kind == Constant && right.Kind == Constant:
		if sum := left.Value + right.Value; (sum > left.Value) == (right.Value > 0) {
			return Const(sum)
		}
		return nil
	case left.Kind == Constant || !left.hasDimension && right.hasDimension:
		return right.Plus(left)
	case right.Is(0):
		return left
	case left.endsInConstant(Add) && right.Kind == Constant:
		return left.Left.Plus(Const(left.Right.Value + right.Value))
	case leftTerm.Equal(rightTerm):
		return leftTerm.Times(Const(leftFactor + rightFactor))
	case left.endsInConstant(Add):
		return left.Left.Plus(right).Plus(left.Right)
	}
	return asRemainder(left, right)
}

// asRemainder turns x - (x floordiv q) * q into x mod q.
func asRemainder(x, rest *Expr) *Expr {
	if rest.Kind < Add {
		return nil
	}
	if product := rest.Left; rest.Right.Is(-1) && product.Kind == Mul {
		quotient := product.Left
		if quotient.Kind == FloorDiv && quotient.Right.Equal(product.Right) && quotient.Left.Equal(x) {
			return x.Mod(product.Right)
		}
		return nil
	}
	quotient := rest.Left
	if rest.Kind != Mul || quotient.Kind != FloorDiv {
		return nil
	}
	by := quotient.Right
	if by.Kind == Constant && by.Value > 0 && quotient.Left.Equal(x) && rest.Right.Is(-by.Value) {
		return x.Mod(by)
	}
	if x.Kind == Add {
		if last := simplerSum(x.Right, rest); last != nil {
			return x.Left.Plus(last)
		}
	}
	return nil
}

// Times returns e * other.
func (e *Expr) Times(other *Expr) *Expr {
	switch {
	case e.Kind == Constant && other.Kind == Constant:
		if productOverflows(e.Value, other.Value) {
			return binary(Mul, e, other)
		}
		return Const(e.Value * other.Value)
	case e.hasDimension && other.hasDimension:
	case other.hasDimension || e.Kind == Constant:
		return other.Times(e)
	case other.Is(1):
		return e
	case other.Is(0):
		return other
	case e.endsInConstant(Mul) && other.Kind == Constant:
		return e.Left.Times(Const(e.Right.Value * other.Value))
	case e.endsInConstant(Mul):
		return e.Left.Times(other).Times(e.Right)
	}
	return commutative(Mul, e, other)
}

func productOverflows(x, y int64) bool {
	return x != 0 && (x*y/x != y || x == -1 && y == math.MinInt64)
}

// FloorDiv returns e floordiv by.
func (e *Expr) FloorDiv(by *Expr) *Expr {
	if simpler := simplerQuotient(FloorDiv, e, by); simpler != nil {
		return simpler
	}
	if by.Kind == Constant && by.Value != 0 && e.Kind == Add {
		if e.Left.Divisor()%by.Value == 0 || e.Right.Divisor()%by.Value == 0 {
			return e.Left.FloorDiv(by).Plus(e.Right.FloorDiv(by))
		}
	}
	return binary(FloorDiv, e, by)
}

// CeilDiv returns e ceildiv by.
func (e *Expr) CeilDiv(by *Expr) *Expr {
	if simpler := simplerQuotient(CeilDiv, e, by); simpler != nil {
		return simpler
	}
	return binary(CeilDiv, e, by)
}

func simplerQuotient(kind Kind, e, by *Expr) *Expr {
	switch {
	case by.Kind != Constant || by.Value == 0 || e.Is(math.MinInt64) && by.Is(-1):
		return nil
	case e.Kind == Constant:
		value, _ := compute(kind, e.Value, by.Value)
		return Const(value)
	case by.Is(1):
		return e
	case e.endsInConstant(Mul) && e.Right.Value%by.Value == 0:
		return e.Left.Times(Const(e.Right.Value / by.Value))
	}
	return nil
}

// Mod returns e mod by.
func (e *Expr) Mod(by *Expr) *Expr {
	switch {
	case by.Kind != Constant || by.Value < 1:
	case e.Kind == Constant:
		value, _ := compute(Mod, e.Value, by.Value)
		return Const(value)
	case e.Divisor()%by.Value == 0:
		return Const(0)
	case e.Kind == Add && e.Left.Divisor()%by.Value == 0:
		return e.Right.Mod(by)
	case e.Kind == Add && e.Right.Divisor()%by.Value == 0:
		return e.Left.Mod(by)
	case e.endsInConstant(Mod) && e.Right.Value >= 1 && e.Right.Value%by.Value == 0:
		return e.Left.Mod(by)
	}
	return binary(Mod, e, by)
}
