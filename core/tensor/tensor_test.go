package tensor

import (
	"errors"
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/passlens/passlens/core/ir"
)

var m Math

var integerTypes = ir.Types(ir.IntType(4), ir.I8, ir.I16, ir.IntType(24), ir.I32, ir.I64, ir.Index,
	ir.UnsignedType(4), ir.UI8, ir.UI16, ir.UI32, ir.UI64)

var floatTypes = ir.Types(ir.F64, ir.F32, ir.BF16, ir.F16, ir.FloatType("tf32"), ir.FloatType("f8E4M3FN"),
	ir.FloatType("f8E5M2FNUZ"), ir.FloatType("f4E2M1FN"))

// anyBits returns dense elements with random bits, of which many are zeros, ends of the range or NaNs.
func anyBits(random *rand.Rand, elem *ir.Type, shape ...int64) *ir.Attr {
	var raw []byte
	for range ir.Product(shape) {
		top := uint64(1) << (elem.Width() - 1)
		choices := []uint64{0, 1, top, top - 1, math.MaxUint64, random.Uint64(), random.Uint64(), random.Uint64N(9)}
		raw = ir.AppendElement(raw, elem, choices[random.IntN(len(choices))])
	}
	return ir.DenseRaw(ir.Tensor(elem, shape...), string(raw))
}

func wantAttr(t *testing.T, got *Tensor, want *ir.Attr) {
	t.Helper()
	if got.Attr() != want {
		t.Errorf("got %s, want %s", got.Attr(), want)
	}
}

func TestMovingElementsKeepsTheirBits(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	for _, elem := range slices.Concat(integerTypes, floatTypes, ir.Types(ir.I1)) {
		attr := anyBits(random, elem, 4, 6, 5)
		x := FromAttr(attr)
		margins := []Margin{{1, 0}, {0, 0}, {2, 3}}
		for _, moved := range []*Tensor{
			x,
			m.Transpose(m.Transpose(x, 1, 2, 0), 2, 0, 1),
			m.Reverse(m.Reverse(x, 0, -1), 2, 0),
			m.Concat(m.Split(x, 1, []int64{1, -1, 2}), 1),
			m.Stack(m.Unstack(x, -1), -1),
			m.Crop(m.Pad(x, margins, nil), margins),
			m.Roll(m.Roll(x, 1, 8), 1, -2),
			m.Gather(x, Vector(ir.I32, Count(6)...), 1, 0),
			Must(Untile(Must(Tiles(x, []int64{3, 1, 2})), []int64{3, 1, 2}, x.Shape)),
		} {
			wantAttr(t, moved, attr)
		}
	}
}

func TestEachTypeTakesItsOwnWidth(t *testing.T) {
	for elem, want := range map[*ir.Type]int{ir.I1: 1, ir.UI8: 1, ir.BF16: 2, ir.F16: 2, ir.F32: 4, ir.I64: 8} {
		if x := Zeros(elem, 2, 5); len(x.bytes) != 10*want || x.Stored() != 10 {
			t.Errorf("10 of %s take %d bytes", elem, len(x.bytes))
		}
	}
}

func TestSplatsAreExpanded(t *testing.T) {
	for _, elem := range integerTypes {
		if got := FromAttr(ir.Dense(ir.Tensor(elem, 7), 5)).Ints(); !slices.Equal(got, slices.Repeat([]int64{5}, 7)) {
			t.Errorf("a splat of %s gives %v", elem, got)
		}
	}
}

func exact(x *Tensor, i int64) *big.Int {
	if x.Elem.IsUnsigned() {
		return new(big.Int).SetUint64(uint64(x.Int(i)))
	}
	return big.NewInt(x.Int(i))
}

func TestIntegersAgreeWithExactArithmetic(t *testing.T) {
	floor := func(a, b *big.Int) *big.Int {
		quotient := new(big.Rat).SetFrac(a, b)
		return new(big.Int).Div(quotient.Num(), quotient.Denom())
	}
	larger := func(a, b *big.Int) *big.Int { return slices.MaxFunc([]*big.Int{a, b}, (*big.Int).Cmp) }
	random := rand.New(rand.NewPCG(2, 0))
	for _, elem := range integerTypes {
		a, b := FromAttr(anyBits(random, elem, 300)), FromAttr(anyBits(random, elem, 300))
		b = m.Select(m.Compare(Equal, b, Scalar(elem, 0)), Scalar(elem, 3), b)
		for _, c := range []struct {
			name string
			got  *Tensor
			want func(a, b *big.Int) *big.Int
		}{
			{"+", m.Combine(Add, a, b), new(big.Int).Add},
			{"×", m.Combine(Multiply, a, b), new(big.Int).Mul},
			{"÷", m.Combine(Divide, a, b), new(big.Int).Quo},
			{"rem", m.Combine(Remainder, a, b), new(big.Int).Rem},
			{"floordiv", m.FloorDivide(a, b), floor},
			{"max", m.Combine(Maximum, a, b), larger},
			{"greatest", m.Reduce(Greatest, m.Stack([]*Tensor{a, b}, 0), 0), larger},
		} {
			modulus := new(big.Int).Lsh(big.NewInt(1), uint(elem.Width()))
			for i := range a.Len() {
				off := new(big.Int).Sub(exact(c.got, i), c.want(exact(a, i), exact(b, i)))
				if off.Mod(off, modulus).Sign() != 0 {
					t.Fatalf("%v %s %v in %s is %v", exact(a, i), c.name, exact(b, i), elem, exact(c.got, i))
				}
			}
		}
	}
}

func TestFloatsAgreeWithNativeArithmetic(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 0))
	a, b := FromAttr(anyBits(random, ir.F32, 2000)), FromAttr(anyBits(random, ir.F32, 2000))
	ints := FromAttr(anyBits(random, ir.I64, 2000))
	results := []*Tensor{m.Combine(Add, a, b), m.Combine(Multiply, a, b), m.Combine(Divide, a, b), m.Cast(ints, ir.F32)}
	for i := range a.Len() {
		x, y := float32(a.At(i)), float32(b.At(i))
		for k, want := range []float32{x + y, x * y, x / y, float32(ints.Int(i))} {
			if got := results[k].At(i); got != float64(want) && !(math.IsNaN(got) && math.IsNaN(float64(want))) {
				t.Fatalf("result %d of %v and %v is %v, want %v", k, x, y, got, want)
			}
		}
	}
}

func TestEdges(t *testing.T) {
	floats := func(elem *ir.Type, values ...float64) *Tensor { return FromAttr(ir.DenseVector(elem, values...)) }
	const beyond = 1 << 53
	unique, _ := m.Unique(Vector(ir.I64, beyond+1, beyond, beyond+1), ir.I32)
	down := m.Range(Scalar(ir.I64, beyond+3), Scalar(ir.I64, beyond), Scalar(ir.I64, -2))
	_, largest := m.TopK(Vector(ir.UI64, 5, -1, 9), 2, ir.I32)
	for _, c := range [][2]*Tensor{
		{m.FloorDivide(floats(ir.F32, 2), floats(ir.F32, 0.2)), floats(ir.F32, 10)},
		{m.Cast(Vector(ir.I64, 1<<61+1<<37+1), ir.F32), floats(ir.F32, 1<<61+1<<38)},
		{m.Cast(floats(ir.F64, 1<<63+1<<20), ir.UI64), Vector(ir.UI64, math.MinInt64+1<<20)},
		{m.CastSaturating(floats(ir.F32, -1, 300, 7.9, math.NaN()), ir.UI8), Vector(ir.UI8, 0, 255, 7, 0)},
		{m.CastTruncating(floats(ir.F32, -2.015), ir.BF16), floats(ir.BF16, -2)},
		{unique, Vector(ir.I64, beyond+1, beyond)},
		{largest, Vector(ir.I32, 1, 2)},
		{m.ArgBest(Less, floats(ir.F32, math.NaN(), 2, 1, 1), 0, ir.I32), Scalar(ir.I32, 2)},
		{down, Vector(ir.I64, beyond+3, beyond+1)},
		{m.Mean(Vector(ir.I8, 100, 100, 101), 0), Vector(ir.I8, 100)},
		{Highest(ir.FloatType("f8E4M3FN")), Scalar(ir.FloatType("f8E4M3FN"), 448)},
		{Lowest(ir.F16), Scalar(ir.F16, -65504)},
	} {
		wantAttr(t, c[0], c[1].Attr())
	}
}

func TestJitterMovesOnlyWhatIsRounded(t *testing.T) {
	a, b := Of(ir.F32, []int64{4}, 1, 1, 1, 2), Of(ir.F32, []int64{4}, 4, 3, 3, 7)
	plain := m.Combine(Divide, a, b).Floats()
	moved := false
	for seed := range uint64(4) {
		shaky := Math{Jitter: Jitter{Seed: seed + 1}}
		got := shaky.Combine(Divide, a, b).Floats()
		moved = moved || !slices.Equal(got, plain)
		if got[0] != 0.25 || got[1] != got[2] || math.Abs(got[3]/plain[3]-1) > 2*wideReach {
			t.Errorf("%v became %v", plain, got)
		}
	}
	if !moved {
		t.Error("nothing moved")
	}
}

func TestRescale(t *testing.T) {
	if r := NewRescale("", 0.1875); r.Multiplier != 3<<29 || r.Shift != -2 {
		t.Errorf("3/16 is %+v", r)
	}
	for _, factor := range []float64{0, 1e-12, 0.0003, 0.25, 1 - 1e-12, 7.3} {
		for x := int64(-70000); x < 70000; x += 997 {
			if got := NewRescale("", factor).Times(x); math.Abs(float64(got)-factor*float64(x)) > 0.75 {
				t.Fatalf("%d × %v is %d", x, factor, got)
			}
		}
	}
}

func TestMistakesAreExplained(t *testing.T) {
	small := Math{MaxElements: 100, Poll: func() error { return errors.New("stopped") }}
	matrix := Zeros(ir.F32, 2, 3)
	for want, compute := range map[string]func() *Tensor{
		"do not broadcast":           func() *Tensor { return m.Combine(Add, matrix, Zeros(ir.F32, 2)) },
		"different element types":    func() *Tensor { return m.Combine(Add, matrix, Zeros(ir.I32)) },
		"contract over 3 and 2":      func() *Tensor { return m.MatMul(matrix, matrix, false, false) },
		"divides an integer by zero": func() *Tensor { return m.FloorDivide(Zeros(ir.UI8), Zeros(ir.UI8)) },
		"not in [0, 2)":              func() *Tensor { return m.Gather(matrix, Scalar(ir.I32, 2), 0, 0) },
		"cannot be reshaped":         func() *Tensor { return matrix.Reshape(4, -1) },
		"but the rank is 2":          func() *Tensor { return m.Reduce(Sum, matrix, 2) },
		"elements of type f32":       func() *Tensor { return m.Apply(Not, matrix) },
		"beyond the memory budget":   func() *Tensor { return small.Tile(matrix, []int64{5, 5}) },
		"stopped":                    func() *Tensor { return small.MatMul(matrix, matrix, true, false) },
		"cannot be computed":         func() *Tensor { return m.Pad(matrix, nil, nil) },
	} {
		if _, err := Try(compute); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got error %v, want %q", err, want)
		}
	}
}
