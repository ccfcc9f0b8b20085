package tflite

import (
	"io"
	"slices"

	"github.com/passlens/passlens/core/dialect/tf"
	"github.com/passlens/passlens/core/ir"
)

const plainConstant, quantizedConstant = "tfl.pseudo_const", "tfl.pseudo_qconst"

// constant adds the op for a tensor that no operator has written.
func (g *graph) constant(index int) *ir.Op {
	defer g.enter("tensor", index)()
	tensor, loc := g.tensors.get(index), g.location(index)
	stored, data := storedElement(tensor), g.buffer(tensor, tensorBuffer)
	t, q := ir.Tensor(stored, shapeOf(tensor, tensorShape)...), quantization(tensor, stored)
	if !t.IsStatic() {
		tensor.failf("it is a constant, but its shape is not known")
	}
	if q != nil {
		t = t.WithElem(ir.IntType(q.Bits))
	}
	isNumbers := stored.IsInt() || stored.Part().IsFloat()
	switch {
	case isNumbers && tensor.table(tensorSparsity).exists():
		return g.sparseConstant(tensor, loc, t, q, data)
	case isNumbers && tensor.flag(tensorIsVariable):
		return g.state(loc, t, q)
	case !isNumbers && stored != tf.String || data.size == 0 && t.NumElements() > 0:
		buffer := ir.Int32(tensor.int(tensorBuffer, u32))
		return g.add("tfl.external_const", loc, nil, ir.Types(constantType(t, q)), ir.Named("buffer_index", buffer))
	case stored == tf.String:
		return g.constantOf(loc, ir.DenseStrings(t, g.strings(data, t.NumElements())...), nil)
	}
	value := g.stored(t, data)
	if q != nil && q.Bits == 64 && !value.IsWeights() {
		value = narrowest(value)
		q.Bits = value.Type().Elem().Width()
		q.Min, q.Max = ir.StorageRange(q.Signed, q.Bits)
	}
	return g.constantOf(loc, value, q)
}

// constantType returns that of a constant whose numbers have the type t. In 8 bits it leaves out the lowest number, as
// weights do.
func constantType(t *ir.Type, q *ir.Quant) *ir.Type {
	if q == nil {
		return t
	}
	narrow := *q
	if q.Bits == 8 {
		narrow.Min++
	}
	return t.WithElem(ir.QuantType(narrow))
}

func (g *graph) constantOf(loc ir.Loc, value *ir.Attr, q *ir.Quant) *ir.Op {
	t := constantType(value.Type(), q)
	switch {
	case q != nil:
		return g.add(quantizedConstant, loc, nil, ir.Types(t), ir.Named("qtype", ir.OfType(t)), ir.Named("value", value))
	case g.keepsStableHLO && t.Elem() != tf.String:
		return g.add("stablehlo.constant", loc, nil, ir.Types(t), ir.Named("value", value))
	}
	return g.add(plainConstant, loc, nil, ir.Types(t), ir.Named("value", value))
}

// state adds what a recurrent operator starts from, which is zero.
func (g *graph) state(loc ir.Loc, t *ir.Type, q *ir.Quant) *ir.Op {
	if q != nil {
		return g.constantOf(loc, splat(t, q.ZeroPoints[0]), q)
	}
	value := ir.Named("value", splat(t, 0))
	return g.add(plainConstant, loc, nil, ir.Types(t), value, ir.Named("tfl.is_variable", ir.Unit))
}

func splat(t *ir.Type, value int64) *ir.Attr {
	switch {
	case t.NumElements() == 0:
		return ir.DenseRaw(t, "")
	case t.Elem().Kind() == ir.ComplexKind:
		return ir.Dense(t, value, 0)
	}
	return ir.Dense(t, value)
}

// narrowest returns integers of 64 bits in the fewest that hold them, since MLIR's quantized types end at 32.
func narrowest(value *ir.Attr) *ir.Attr {
	numbers := value.Ints()
	for bits := 8; bits < 64; bits *= 2 {
		low, high := ir.StorageRange(true, bits)
		if !slices.ContainsFunc(numbers, func(n int64) bool { return n <= low || n >= high }) {
			return ir.Dense(value.Type().WithElem(ir.IntType(bits)), numbers...)
		}
	}
	return value
}

// widenRange gives the lowest number back to a constant where it is not used as weights. Like TensorFlow, it does so
// only for the last such use.
func widenRange(constant *ir.Op) {
	const weightsOperand = 1
	narrow := constant.Result(0)
	q := *narrow.Type().Quant()
	uses := narrow.Uses() // the newest is first
	at := slices.IndexFunc(uses, func(use ir.Use) bool {
		return !use.Op.Has(ir.Terminator) && (!use.Op.Has(ir.AffineQuantized) || use.Index != weightsOperand)
	})
	if q.Bits != 8 || at < 0 {
		return
	}
	q.Min--
	t := narrow.Type().WithElem(ir.QuantType(q))
	uses[at].Set(ir.After(constant).Value(quantizedConstant, nil, t, constant.Attrs().With("qtype", ir.OfType(t))...))
	if narrow.Unused() {
		constant.Erase()
	}
}

// storedTensor is how some bytes of the file are read.
type storedTensor struct {
	t    *ir.Type
	data span
}

// stored returns numbers that lie in the file. Subgraphs share weights, which are read only once.
func (m *model) stored(t *ir.Type, data span) *ir.Attr {
	key := storedTensor{t, data}
	if m.dense[key] != nil {
		return m.dense[key]
	}
	count, bits := t.NumElements(), bitsInFile(t.Elem())
	if want := (count*bits + 7) / 8; data.size != want {
		m.failf(data.at, "%s takes %d bytes, but its buffer has %d", t, want, data.size)
	}
	m.spend(data.at, data.size)
	section := m.section(data)
	if t.Elem().IsInt() && t.Elem().Width() < 8 {
		section = io.NewSectionReader(unpacked{section, t.Elem()}, 0, count)
	}
	value, err := ir.DenseStored(t, section)
	if err != nil {
		m.failf(data.at, "the file cannot be read: %v", err)
	}
	m.dense[key] = value
	return value
}

func bitsInFile(elem *ir.Type) int64 {
	if elem.IsInt() && elem != ir.I1 {
		return int64(elem.Width())
	}
	return 8 * int64(elem.ByteWidth())
}

// unpacked gives a byte for each of the integers that share one in the file, the lowest first, and 0 or 1 for a bool.
type unpacked struct {
	packed io.ReaderAt
	elem   *ir.Type
}

func (u unpacked) ReadAt(out []byte, at int64) (int, error) {
	bits := bitsInFile(u.elem)
	first, end := at*bits/8, ((at+int64(len(out)))*bits+7)/8
	packed := make([]byte, end-first)
	if n, err := u.packed.ReadAt(packed, first); n < len(packed) {
		return 0, err
	}
	most := byte(1<<u.elem.Width() - 1)
	for i := range out {
		bit := (at+int64(i))*bits - 8*first
		out[i] = min(packed[bit/8]>>(bit%8)&byte(1<<bits-1), most)
	}
	return len(out), nil
}

// strings reads their count, where each starts and the last ends, and their bytes.
func (m *model) strings(data span, count int64) []string {
	if count == 0 {
		return nil
	}
	if data.size/i32.bytes < count+2 || m.int(data.at, i32) != count {
		m.failf(data.at, "its buffer does not have the %d strings that its shape says", count)
	}
	bounds := m.ints(span{data.at + i32.bytes, (count + 1) * i32.bytes}, u32)
	texts := make([]string, count)
	for i := range texts {
		start, end := bounds[i], bounds[i+1]
		if start > end || end > data.size {
			m.failf(data.at, "string %d does not lie within its buffer", i)
		}
		texts[i] = string(m.bytes(span{data.at + start, end - start}))
	}
	return texts
}
