package affine

import (
	"testing"

	"pgregory.net/rapid"
)

// The wanted texts are what mlir-opt 21 prints.
func TestSpelling(t *testing.T) {
	d0, d1, s0 := Dim(0), Dim(1), Sym(0)
	for want, e := range map[string]*Expr{
		"d0 + d1 + 2":                   d1.Plus(Const(2)).Plus(d0),
		"d0 - (d1 + s0)":                d0.Minus(d1.Plus(s0)),
		"d0 * 3":                        d0.Plus(Const(2).Times(d0)),
		"d0 mod 4":                      d0.Minus(d0.FloorDiv(Const(4)).Times(Const(4))),
		"d0 * 2 + d1 floordiv 4":        d0.Times(Const(8)).Plus(d1).FloorDiv(Const(4)),
		"-(d0 ceildiv s0) - d1 * 2 - 1": d0.CeilDiv(s0).Negated().Minus(d1.Times(Const(2))).Minus(Const(1)),
		"-4":                            Const(-7).FloorDiv(Const(2)),
	} {
		if got := e.String(); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

// draw returns an expression as it is simplified, and as it was written.
func draw(t *rapid.T, depth int) (simple, written *Expr) {
	kind := Kind(rapid.IntRange(int(Constant), int(CeilDiv)).Draw(t, "kind"))
	if depth == 0 || kind < Add {
		leaf := rapid.SampledFrom([]*Expr{Dim(0), Dim(1), Sym(0), Const(-4), Const(0), Const(6)}).Draw(t, "leaf")
		return leaf, leaf
	}
	left, writtenLeft := draw(t, depth-1)
	right := rapid.SampledFrom([]*Expr{Sym(0), Const(1), Const(2), Const(4), Const(-3)}).Draw(t, "right")
	writtenRight := right
	if kind == Add {
		right, writtenRight = draw(t, depth-1)
	}
	return Binary(kind, left, right), binary(kind, writtenLeft, writtenRight)
}

func TestSimplifyingKeepsTheValue(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		simple, written := draw(t, 5)
		dims := rapid.SliceOfN(rapid.Int64Range(-20, 20), 2, 2).Draw(t, "dims")
		symbols := []int64{rapid.Int64Range(1, 9).Draw(t, "symbol")}
		want, defined := written.Eval(dims, symbols)
		if got, _ := simple.Eval(dims, symbols); defined && got != want {
			t.Fatalf("%s gives %d, but %s gives %d", simple, got, written, want)
		}
	})
}
