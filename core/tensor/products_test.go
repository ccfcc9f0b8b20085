package tensor

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/tensor/simd"
)

func smallInts(random *rand.Rand, shape ...int64) *Tensor {
	return m.RandomInts(-8, 9, random.Uint64(), ir.I32, shape)
}

var productTypes = ir.Types(ir.F32, ir.F64, ir.I32)

// The sizes straddle those of tiles, panels and blocks. Integers of 64 bits are multiplied by three plain loops.
func TestBlockedProductEqualsPlainOne(t *testing.T) {
	random := rand.New(rand.NewPCG(4, 0))
	for i, size := range [][3]int64{
		{blockRows + 5, blockDepth + 7, 7}, {3, 9, blockColumns + simd.PanelWidth + 1}, {6, longSum + 3, 17}, {5, 0, 3},
		{1, 1, 1}, {9, 2 * blockDepth, 2 * simd.PanelWidth}, {0, 4, 4}, {13, 31, 50},
	} {
		a, b := smallInts(random, 2, size[0], size[1]), smallInts(random, size[1], size[2])
		want := m.MatMul(m.Wide(a), m.Wide(b), false, false)
		turnA, turnB := i&1 != 0, i&2 != 0
		if turnA {
			a = m.Transpose(a, 0, 2, 1)
		}
		if turnB {
			b = m.Transpose(b, 1, 0)
		}
		for _, elem := range productTypes {
			wantAttr(t, m.MatMul(m.Cast(a, elem), m.Cast(b, elem), turnA, turnB), m.Cast(want, elem).Attr())
		}
	}
}

func TestLongProductsStayAccurate(t *testing.T) {
	const terms = 1 << 20
	x := m.Random(Uniform, 1, ir.F32, []int64{1, terms})
	got, want := m.MatMul(x, x, false, true).At(0), m.MatMul(m.Wide(x), m.Wide(x), false, true).At(0)
	if math.Abs(got/want-1) > 2e-7 {
		t.Errorf("got %v, want %v", got, want)
	}
}

// plainConvolution is the definition, for one spatial axis.
func plainConvolution(x, filter *Tensor, s Sweep) *Tensor {
	s.Width = filter.Dim(0)
	count, before, _ := s.Over(x.Dim(1))
	inputs, features := filter.Dim(1), filter.Dim(2)
	y := Zeros(ir.I32, x.Dim(0), count, features)
	for i := range y.Len() {
		at := Unravel(i, y.Shape)
		group := at[2] / (features / (x.Dim(2) / inputs))
		for term := range s.Width * inputs {
			if pixel := at[1]*s.Stride + term/inputs*s.Dilation - before; pixel >= 0 && pixel < x.Dim(1) {
				value := x.Int((at[0]*x.Dim(1)+pixel)*x.Dim(2) + group*inputs + term%inputs)
				y.SetInt(i, y.Int(i)+value*filter.Int(term*features+at[2]))
			}
		}
	}
	return y
}

func TestConvolutionEqualsItsDefinition(t *testing.T) {
	random := rand.New(rand.NewPCG(6, 0))
	oneOf := func(sizes ...int64) int64 { return sizes[random.IntN(len(sizes))] }
	for range 40 {
		groups, inputs := oneOf(1, 1, 3, 19), oneOf(1, 1, 2)
		sweep := Sweep{Stride: oneOf(1, 1, 2), Dilation: oneOf(1, 2), Same: oneOf(0, 1) == 1}
		sweep.Padding.Before = oneOf(0, 0, 2)
		x := smallInts(random, 2, oneOf(7, 7, windowsBetweenPolls+9), groups*inputs)
		filter := smallInts(random, oneOf(1, 3), inputs, groups*oneOf(1, 2))
		want := plainConvolution(x, filter, sweep)
		for _, elem := range productTypes {
			wantAttr(t, m.Convolve(m.Cast(x, elem), m.Cast(filter, elem), []Sweep{sweep}), m.Cast(want, elem).Attr())
		}
	}
}

// A convolution is linear in its input and in its filter, so the three inner products agree.
func TestGradientsOfConvolutionAreItsTransposes(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 0))
	draw := func(shape ...int64) *Tensor { return m.Cast(smallInts(random, shape...), ir.F32) }
	dot := func(a, b *Tensor) float64 { return m.Reduce(Sum, m.Combine(Multiply, a, b), 0, 1, 2, 3).At(0) }
	for range 20 {
		groups := 1 + random.Int64N(2)
		sweeps := []Sweep{
			{Stride: 1 + random.Int64N(2), Dilation: 1 + random.Int64N(2), Same: true},
			{Stride: 1 + random.Int64N(3), Dilation: 1, Padding: Margin{random.Int64N(3), 1}},
		}
		x, filter := draw(2, 6, 5, 2*groups), draw(3, 2, 2, 3*groups)
		y := m.Convolve(x, filter, sweeps)
		g := draw(y.Shape...)
		byInput := dot(x, m.ConvolveToInput(x.Shape, filter, g, sweeps))
		byFilter := dot(filter, m.ConvolveToFilter(x, filter.Shape, g, sweeps))
		if want := dot(y, g); byInput != want || byFilter != want {
			t.Fatalf("%+v: got %v and %v, want %v", sweeps, byInput, byFilter, want)
		}
	}
}

func TestAddProductsGivesTheBitsOfItsLoops(t *testing.T) {
	draw := func(seed uint64) *Tensor { return m.Random(Normal, seed, ir.F32, []int64{4000}) }
	// The loops of a convolution: batch, pixel, feature, tap and channel.
	lengths := []int64{2, 5, 19, 3, blockDepth + 4}
	image := Walk{draw(1), 3, []int64{1900, 260, 0, 260, 1}}
	filter := Walk{draw(2), 0, []int64{0, 0, 7, 500, 2}}
	got, want := Walk{draw(3), 1, []int64{100, 20, 1, 0, 0}}, Walk{draw(3), 1, []int64{100, 20, 1, 0, 0}}
	addProducts[float32](&m, lengths, want, filter, image)
	if !m.addMatrixProducts(lengths, got, image, filter) {
		t.Fatal("the loops are not taken for a product of matrices")
	}
	wantAttr(t, got.Of, want.Of.Attr())
}

func TestVectorCodeGivesTheBitsOfThePlainFunctions(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 0))
	shapes := [][]int64{{3, 5, 21}, {21}, {3, 5, 1}, {3, 1, 21}, {5, 1}, nil}
	for i := range 300 {
		elem := ir.Types(ir.F32, ir.BF16, ir.I32)[i%3]
		draw := func() *Tensor {
			shape := shapes[random.IntN(len(shapes))]
			x := FromAttr(anyBits(random, elem, ir.Product(shape))).WithShape(shape...)
			if elem.IsFloat() && i%4 != 0 {
				x = m.Map(x, func(x float64) float64 { return []float64{x, math.Copysign(0, x)}[truth(math.IsNaN(x))] })
			}
			return x
		}
		a, b := draw(), draw()
		for _, f := range []Binary{Add, Subtract, Multiply, Divide, Maximum, Minimum, OrderedMaximum, OrderedMinimum} {
			if elem.IsFloat() || f.ints != 0 {
				wantAttr(t, m.Combine(f, a, b), m.Combine(Binary{Float: f.Float, Int: f.Int}, a, b).Attr())
			}
		}
		relation := Relation(1 + random.IntN(15))
		holds := m.Compare(relation, a, b)
		wantAttr(t, holds, m.Compare(relation, m.Wide(a), m.Wide(b)).Attr())
		wantAttr(t, m.Wide(m.Select(holds, a, b)), m.Select(holds, m.Wide(a), m.Wide(b)).Attr())
		if elem.IsFloat() {
			other := ir.Types(ir.BF16, ir.F32)[i%3]
			wantAttr(t, m.Cast(a, other), m.Cast(m.Wide(a), other).Attr())
		}
		if elem == ir.F32 {
			wantAttr(t, m.Apply(Relu6, a), m.Map(a, Relu6.Float).Attr())
			wantAttr(t, m.roundedToBF16(a), m.Map(a, roundBF16).Attr())
		}
	}
}

func TestBroadcastRepeatsEachElement(t *testing.T) {
	for _, shape := range [][]int64{nil, {7}, {5, 1}, {1, 5, 7}, {900, 1, 7}} {
		x, zeros := m.Random(Normal, 1, ir.F32, shape), Zeros(ir.F32, 900, 5, 7)
		wantAttr(t, m.Broadcast(x, zeros.Shape), m.Combine(Add, x, zeros).Attr())
	}
}

func TestRealNumbersAreThoseOfEachElement(t *testing.T) {
	for axis, scale := range []float64{0.375, 0.1, float64(float32(0.3))} {
		q := ir.Quant{Bits: 8, Signed: axis > 0, Max: 127, Expressed: ir.F32, Scheme: ir.PerAxis, Axis: axis}
		for i := range 9 {
			q.Scales, q.ZeroPoints = append(q.Scales, math.Ldexp(scale, i)), append(q.ZeroPoints, int64(i*axis))
		}
		x := m.RandomInts(-128, 128, 1, ir.I8, []int64{9, 9, 9}).WithElem(ir.QuantType(q))
		for i, got := range x.Real().Floats() {
			if want := float32(x.At(int64(i))); got != float64(want) {
				t.Fatalf("element %d of %s is %v, want %v", i, x.Type(), got, want)
			}
		}
	}
}

func TestSumsAreRescaledAsEachAlone(t *testing.T) {
	random := rand.New(rand.NewPCG(8, 0))
	elem := ir.QuantType(ir.Quant{
		Bits: 8, Signed: true, Min: -128, Max: 127, Expressed: ir.F32, Scheme: ir.PerTensor,
		Scales: []float64{1}, ZeroPoints: []int64{-3},
	})
	for size := range 31 {
		rescales := make([]Rescale, 1+random.IntN(20))
		for i := range rescales {
			rescales[i] = NewRescale("", math.Ldexp(float64(random.IntN(8))/16, min(0, 7-size)))
		}
		sums := m.RandomInts(-1<<size, 1<<size, random.Uint64(), ir.I32, []int64{24, int64(len(rescales))})
		got, want := m.Rescaled(sums, rescales, elem, -100, 127), m.Rescaled(m.Cast(sums, ir.F64), rescales, elem, -100, 127)
		if !slices.Equal(got.Ints(), want.Ints()) {
			t.Fatalf("sums of %d bits: got %v, want %v", size, got.Ints(), want.Ints())
		}
		if steps := m.InSteps(got, ir.I32); !slices.Equal(m.Cast(steps, ir.F32).Floats(), got.Real().Floats()) {
			t.Fatalf("%v are not the steps of %v", steps.Ints(), got.Ints())
		}
	}
}
