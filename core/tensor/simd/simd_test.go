package simd

import (
	"flag"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"testing"
	"unsafe"

	"github.com/tetratelabs/wazero"

	"github.com/passlens/passlens/core/tensor/simd/code"
)

var update = flag.Bool("update", false, "write the assembly anew")

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestAssemblyIsCurrent(t *testing.T) {
	const path = "kernels_amd64.s"
	if *update {
		check(t, os.WriteFile(path, []byte(code.AVX2()), 0o666))
	}
	committed, err := os.ReadFile(path)
	check(t, err)
	if string(committed) != code.AVX2() {
		t.Errorf("%s is stale: run go test ./core/tensor/simd -update", path)
	}
}

// hostModule exports a memory of 16 pages.
const hostModule = "\x00asm\x01\x00\x00\x00" + "\x05\x03\x01\x00\x10" + "\x07\x0a\x01\x06" + code.MemoryName + "\x02\x00"

// wasmUnit runs the module in wazero. It can only work on the words that come with it.
func wasmUnit(t *testing.T) (*unit, []Word) {
	runtime := wazero.NewRuntime(t.Context())
	t.Cleanup(func() { check(t, runtime.Close(t.Context())) })
	named := wazero.NewModuleConfig().WithName(code.MemoryModule)
	host, err := runtime.InstantiateWithConfig(t.Context(), []byte(hostModule), named)
	check(t, err)
	module, err := runtime.Instantiate(t.Context(), code.Wasm())
	check(t, err)
	memory, _ := host.Memory().Read(0, host.Memory().Size())
	base := unsafe.Pointer(&memory[0])
	run := func(kernel code.Kernel, arguments code.Arguments) bool {
		const size = unsafe.Sizeof(arguments)
		copy(memory, (*[size]byte)(unsafe.Pointer(&arguments))[:])
		for i, pointer := range []unsafe.Pointer{arguments.Out, arguments.A, arguments.B, arguments.Table} {
			host.Memory().WriteUint64Le(uint32(8*i), uint64(uintptr(pointer)-uintptr(base)))
		}
		_, err := module.ExportedFunction(kernel.Export()).Call(t.Context(), 0)
		check(t, err)
		copy(unsafe.Slice((*byte)(unsafe.Pointer(&arguments.NaNs)), unsafe.Sizeof(arguments.NaNs)),
			memory[unsafe.Offsetof(arguments.NaNs):])
		return hasMetNaN(&arguments)
	}
	const reserved = 256
	return &unit{lanes: code.WasmLanes, run: run}, unsafe.Slice((*Word)(base), len(memory)/wordBytes)[reserved:]
}

// drawer makes the operands of one case, one after the other in some memory.
type drawer struct {
	*rand.Rand
	memory []Word
	used   int64
	// oddity is the share of the numbers that are none of the usual ones.
	oddity float64
}

var oddities = []Word{0, 1 << 31, 1, 0x7f7fffff, 0x7f800000, 0xff800000, 0x3f808000, 0x7fc00000, 0xffc00123, 0x7f800001}

func (d *drawer) size(most int64) int64 { return 1 + d.Int64N(most) }

func (d *drawer) words(count int64) []Word {
	words := d.memory[d.used : d.used+count : d.used+count]
	d.used += count
	kinds := len(oddities) - 3*d.IntN(2) // with NaNs or without
	for i := range words {
		words[i] = math.Float32bits(float32(d.NormFloat64()))
		if d.Float64() < d.oddity {
			words[i] = oddities[d.IntN(kinds)]
		}
	}
	return words
}

func (d *drawer) rows(rows, columns int64) Rows {
	step := columns + d.Int64N(3)
	return Rows{d.words((rows-1)*step + columns), step}
}

// agree holds that each vector unit leaves all memory as the plain code does. A case tells whether its results count.
func agree(t *testing.T, runCase func(*drawer) bool) {
	wasm, memory := wasmUnit(t)
	t.Cleanup(func() { vectorUnit = findUnit })
	for seed := range uint64(600) {
		outcome := func(u *unit) []Word {
			vectorUnit = func() *unit { return u }
			d := &drawer{Rand: rand.New(rand.NewPCG(seed, 0)), memory: memory, oddity: []float64{0, 0.003, 0.3}[seed%3]}
			if !runCase(d) {
				return nil
			}
			return slices.Clone(memory[:d.used])
		}
		want := outcome(nil)
		for name, u := range map[string]*unit{"WebAssembly": wasm, "the processor": findUnit()} {
			if !slices.Equal(outcome(u), want) {
				t.Fatalf("with seed %d, %s differs from the plain code", seed, name)
			}
		}
	}
}

func TestProductsAgree(t *testing.T) {
	agree(t, func(d *drawer) bool {
		p := Product{OfInts: d.IntN(3) == 0, Mode: Mode(d.IntN(3))}
		p.Rows, p.Depth, p.Columns = d.size(11), d.size(40), d.size(3)*PanelWidth
		p.Out, p.Left, p.Panels = d.rows(p.Rows, p.Columns), d.rows(p.Rows, p.Depth), d.words(p.Depth*p.Columns)
		p.Compute()
		return true
	})
}

func TestWindowsAgree(t *testing.T) {
	agree(t, func(d *drawer) bool {
		w := Windows{OfInts: d.IntN(3) == 0, Taps: d.size(9), Channels: d.size(50)}
		count, area := d.size(6), d.size(12)
		w.Out, w.Image, w.Weights = d.words(count*w.Channels), d.words(area*w.Channels), d.words(w.Taps*w.Channels)
		w.Pixels = as[int32](d.words(count * w.Taps))
		for i := range w.Pixels {
			w.Pixels[i] = int32(d.Int64N(area+1) - 1)
		}
		w.Compute()
		return true
	})
}

func TestElementwiseAgrees(t *testing.T) {
	agree(t, func(d *drawer) bool {
		e := Elementwise{Op: Add + Op(d.IntN(int(code.Kernels-code.Add))), Rows: d.size(3), Columns: d.size(27)}
		e.Out = d.rows(e.Rows, e.Columns)
		for _, operand := range []*Operand{&e.A, &e.B} {
			operand.Repeats = d.IntN(3) == 0
			operand.Rows = d.rows(e.Rows, max(1, e.Columns*operand.stride()))
			operand.Step *= d.Int64N(2)
		}
		if d.IntN(4) == 0 {
			e.A = Operand{Rows: e.Out}
		}
		return e.Compute()
	})
}

// place returns a zero T in the drawer's memory, for a kernel that reads numbers from it.
func place[T any](d *drawer) *T {
	var zero T
	d.used += d.used % 2
	words := d.words(int64(unsafe.Sizeof(zero) / wordBytes))
	clear(words)
	return (*T)(unsafe.Pointer(&words[0]))
}

func (d *drawer) bytes(count int64) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(&d.words(count)[0])), count)
}

func (d *drawer) ints(count int64, draw func() int32) []int32 {
	ints := as[int32](d.words(count))
	for i := range ints {
		ints[i] = draw()
	}
	return ints
}

func TestWideningsAgree(t *testing.T) {
	agree(t, func(d *drawer) bool {
		w, count := place[Widening](d), d.size(40)
		*w = Widening{as[int32](d.words(count)), d.bytes(count), 0x80 * d.Int32N(2), d.Int32N(500) - 250}
		w.Compute()
		return true
	})
}

func TestShrinkingsAgree(t *testing.T) {
	agree(t, func(d *drawer) bool {
		s, rows, columns := place[Shrinking](d), d.size(3), d.size(30)
		size := d.IntN(31)
		s.Out = d.bytes(rows * columns)
		s.In = d.ints(rows*columns, func() int32 { return int32(d.Uint32()) >> size })
		s.Factors = d.ints(2*columns, d.Int32)
		for i := range columns {
			s.Factors[columns+i] = 1 << min(size+d.IntN(8), 30)
		}
		s.Zero, s.Least, s.Most = d.Int32N(50), -128, 127
		s.Compute()
		return true
	})
}

func TestCountsAgree(t *testing.T) {
	agree(t, func(d *drawer) bool {
		c := place[Count](d)
		c.In = as[float32](d.words(d.size(60)))
		for i := range c.Thresholds {
			c.Thresholds[i] = c.In[d.IntN(len(c.In))]
		}
		for _, count := range c.Compute() {
			d.words(1)[0] = Word(count)
		}
		*c = Count{}
		return true
	})
}

func TestScansAgree(t *testing.T) {
	agree(t, func(d *drawer) bool {
		s, columns := place[Scan](d), d.size(30)
		s.Sums, s.In = as[float32](d.words(columns)), as[float32](d.words(d.size(4)*columns))
		s.Compute()
		hasNaN := slices.ContainsFunc(s.Sums, func(sum float32) bool { return math.IsNaN(float64(sum)) })
		d.words(1)[0], d.words(1)[0] = math.Float32bits(s.Min), math.Float32bits(s.Max)
		*s = Scan{}
		return !hasNaN
	})
}

func TestSizesBeyondTheSlicesPanic(t *testing.T) {
	defer func() {
		if recover() == nil {
			t.Error("a row too many was computed")
		}
	}()
	words := make([]Word, 2*PanelWidth)
	p := Product{Out: Rows{words, PanelWidth}, Left: Rows{words, 1}, Panels: words, Rows: 3, Depth: 1, Columns: PanelWidth}
	p.Compute()
}
