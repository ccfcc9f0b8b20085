package affine

import "slices"

// Sum is an expression as a number plus multiples of terms. The terms are the dimensions, the symbols, and then the
// Locals of the Flattener that made it. Factors beyond the list are zero.
type Sum struct {
	Factors  []int64
	Constant int64
}

// Factor returns that of one term.
func (s Sum) Factor(term int) int64 {
	if term < len(s.Factors) {
		return s.Factors[term]
	}
	return 0
}

// Term returns the sum that is one term.
func Term(term int) Sum {
	factors := make([]int64, term+1)
	factors[term] = 1
	return Sum{Factors: factors}
}

// Plus returns s + times × other.
func (s Sum) Plus(times int64, other Sum) Sum {
	factors := make([]int64, max(len(s.Factors), len(other.Factors)))
	for i := range factors {
		factors[i] = s.Factor(i) + times*other.Factor(i)
	}
	return Sum{factors, s.Constant + times*other.Constant}
}

// divisor returns the greatest common divisor of the factors; it is 0 if s is a number.
func (s Sum) divisor() (divisor int64) {
	for _, factor := range s.Factors {
		divisor = gcd(divisor, max(factor, -factor))
	}
	return divisor
}

// over divides s, and rounds its constant down.
func (s Sum) over(divisor int64) Sum {
	factors := make([]int64, len(s.Factors))
	for i, factor := range s.Factors {
		factors[i] = factor / divisor
	}
	constant, _ := compute(FloorDiv, s.Constant, divisor)
	return Sum{factors, constant}
}

// Local is a term that is not linear.
type Local struct {
	Expr *Expr
	// The term is Dividend floordiv Divisor. A Divisor of 0 marks a product of, or a division by, what is no number.
	Dividend Sum
	Divisor  int64
}

// Flattener turns expressions into sums.
type Flattener struct {
	Dims, Symbols int
	Locals        []Local
}

// Flatten returns e as a sum, and adds to the Locals.
func (f *Flattener) Flatten(e *Expr) Sum {
	switch e.Kind {
	case Constant:
		return Sum{Constant: e.Value}
	case Dimension:
		return Term(int(e.Value))
	case Symbol:
		return Term(f.Dims + int(e.Value))
	}
	left, right := f.Flatten(e.Left), f.Flatten(e.Right)
	isNumber := right.divisor() == 0
	switch {
	case e.Kind == Add:
		return left.Plus(1, right)
	case e.Kind == Mul && isNumber:
		return Sum{}.Plus(right.Constant, left)
	case !isNumber || right.Constant <= 0:
		return f.local(Local{Expr: Binary(e.Kind, f.expr(left), f.expr(right))})
	case e.Kind == Mod:
		return left.Plus(-right.Constant, f.quotient(FloorDiv, left, right.Constant))
	}
	return f.quotient(e.Kind, left, right.Constant)
}

func (f *Flattener) quotient(kind Kind, dividend Sum, divisor int64) Sum {
	common := gcd(gcd(dividend.divisor(), max(dividend.Constant, -dividend.Constant)), divisor)
	dividend, divisor = dividend.over(common), divisor/common
	if divisor == 1 {
		return dividend
	}
	expr := Binary(kind, f.expr(dividend), Const(divisor))
	if kind == CeilDiv {
		dividend.Constant += divisor - 1
	}
	return f.local(Local{expr, dividend, divisor})
}

func (f *Flattener) local(local Local) Sum {
	at := slices.IndexFunc(f.Locals, func(known Local) bool { return known.Expr.Equal(local.Expr) })
	if at < 0 {
		at, f.Locals = len(f.Locals), append(f.Locals, local)
	}
	return Term(f.Dims + f.Symbols + at)
}

func (f *Flattener) expr(s Sum) *Expr {
	e := Const(0)
	for i, factor := range s.Factors {
		switch {
		case factor == 0:
		case i < f.Dims:
			e = e.Plus(Dim(i).Times(Const(factor)))
		case i < f.Dims+f.Symbols:
			e = e.Plus(Sym(i - f.Dims).Times(Const(factor)))
		default:
			e = e.Plus(f.Locals[i-f.Dims-f.Symbols].Expr.Times(Const(factor)))
		}
	}
	return e.Plus(Const(s.Constant))
}

// Simplified returns the map with like terms gathered in each result.
func (m Map) Simplified() Map {
	results := make([]*Expr, len(m.Results))
	for i, result := range m.Results {
		f := Flattener{Dims: m.Dims, Symbols: m.Symbols}
		results[i] = f.expr(f.Flatten(result))
	}
	return Map{m.Dims, m.Symbols, results}
}
