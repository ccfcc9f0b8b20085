package formula

import (
	"github.com/passlens/passlens/core/affine"
	"github.com/passlens/passlens/core/ir"
)

// interval has the least and the greatest value of something.
type interval struct{ low, high int64 }

// WithinLoops drops the divisions and remainders that do nothing for the values which the counters of loops take.
func (a Formula) WithinLoops() Formula { return a.Each(a.withinLoops) }

func (a Formula) withinLoops(e *affine.Expr) *affine.Expr {
	if e.Kind < affine.Add {
		return e
	}
	e = affine.Binary(e.Kind, a.withinLoops(e.Left), a.withinLoops(e.Right))
	if e.Kind < affine.Mod || e.Right.Kind != affine.Constant || e.Right.Value <= 0 {
		return e
	}
	dividend, isKnown := a.rangeOf(e.Left)
	whole, _ := a.rangeOf(e)
	switch {
	case isKnown && e.Kind == affine.Mod && dividend.low >= 0 && dividend.high < e.Right.Value:
		return e.Left
	case isKnown && e.Kind != affine.Mod && whole.low == whole.high:
		return affine.Const(whole.low)
	case e.Kind == affine.Mod && e.Left.Kind == affine.Dimension && divisorOf(a.Dims[e.Left.Value])%e.Right.Value == 0:
		return affine.Const(0)
	}
	return e
}

func (a Formula) rangeOf(e *affine.Expr) (interval, bool) {
	switch e.Kind {
	case affine.Constant:
		return interval{e.Value, e.Value}, true
	case affine.Dimension:
		return rangeOfCounter(a.Dims[e.Value])
	case affine.Symbol:
		return rangeOfCounter(a.Symbols[e.Value])
	}
	x, hasX := a.rangeOf(e.Left)
	y, hasY := a.rangeOf(e.Right)
	switch {
	case e.Kind == affine.Add:
		return interval{x.low + y.low, x.high + y.high}, hasX && hasY
	case e.Right.Kind != affine.Constant || e.Kind != affine.Mul && y.low <= 0:
		return interval{}, false
	case e.Kind == affine.Mod:
		return interval{0, y.low - 1}, true
	}
	at := func(n int64) int64 { return affine.Binary(e.Kind, affine.Const(n), e.Right).Value }
	return interval{min(at(x.low), at(x.high)), max(at(x.low), at(x.high))}, hasX
}

// countsFrom returns the loop whose counter a value is, if that starts at a number.
func countsFrom(v *ir.Value) (loop *ir.Op, start int64) {
	if !v.IsArg() || v.Index() > 0 || !v.Block().Parent().Is("affine.for") {
		return nil, 0
	}
	start, isNumber := Lower.Of(v.Block().Parent()).Number()
	if !isNumber {
		return nil, 0
	}
	return v.Block().Parent(), start
}

func rangeOfCounter(v *ir.Value) (interval, bool) {
	loop, start := countsFrom(v)
	if loop == nil {
		return interval{}, false
	}
	end, isNumber := Upper.Of(loop).Number()
	return interval{start, end - 1 - (end-1-start)%loop.Attr("step").Int()}, isNumber && start < end
}

// divisorOf returns a number that divides each value of a counter.
func divisorOf(v *ir.Value) int64 {
	if loop, start := countsFrom(v); loop != nil && start%loop.Attr("step").Int() == 0 {
		return loop.Attr("step").Int()
	}
	return 1
}
