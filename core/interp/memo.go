package interp

import (
	"encoding/binary"
	"slices"
	"unsafe"

	"github.com/cespare/xxhash/v2"

	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
	"github.com/passlens/passlens/core/tensor"
)

// Memo keeps the results of self-contained ops from one run to the next. It knows an op by a hash of what it computes:
// its name, attributes and types, and the identities of its operands. A large result takes its identity from that hash,
// so one that there was no room for is computed again without making the ops after it look new.
type Memo struct {
	// Hits counts the executions that were spared.
	Hits int

	limit, size int
	results     map[uint64]*remembered
	// serials number the interned attributes and types, and keep each alive so that no other gets its address.
	serials    map[unsafe.Pointer]*serial
	lastSerial uint64
	text       []byte
}

type remembered struct {
	results  []Value
	rescales []tensor.Rescale
	size     int
	isUsed   bool
}

type serial struct {
	number uint64
	isUsed bool
}

const (
	// entrySize is charged for each op. It is more than one takes, since many small ones slow the collector down.
	entrySize = 2 << 10
	// Up to smallResult bytes, a result is known by its contents, and so is recognized however it was computed.
	smallResult = 16 << 10
)

// NewMemo returns one that keeps about so many bytes at most.
func NewMemo(limit int) *Memo {
	return &Memo{limit: limit, results: map[uint64]*remembered{}, serials: map[unsafe.Pointer]*serial{}}
}

// Size returns the bytes that are charged for what the memo has.
func (m *Memo) Size() int { return m.size }

// Age forgets what was not used since the last call.
func (m *Memo) Age() {
	for key, known := range m.results {
		if !known.isUsed {
			m.size -= known.size
			delete(m.results, key)
		}
		known.isUsed = false
	}
	for key, known := range m.serials {
		if !known.isUsed {
			delete(m.serials, key)
		}
		known.isUsed = false
	}
}

// Recall is Evaluate for an op that depends on no region or function. It takes the results from a memo if it can.
func (t Thread) Recall(memo *Memo, f *Frame, c *opspec.Call) error {
	isOther := func(v Value) bool { return !isPlainTensor(v) }
	if t.Settings.Jitter.Seed != 0 || slices.ContainsFunc(c.In, isOther) {
		return t.Evaluate(f, c)
	}
	key := memo.keyOf(c, t.Settings)
	if known := memo.results[key]; known != nil {
		memo.Hits++
		known.isUsed = true
		copy(c.Out, known.results)
		c.Rescales, t.computed = known.rescales, c
		return nil
	}
	err := t.Evaluate(f, c)
	if err == nil && t.computed == c {
		memo.keep(key, c)
	}
	return err
}

func (m *Memo) write(number uint64) { m.text = binary.LittleEndian.AppendUint64(m.text, number) }

func (m *Memo) writeFlag(flag bool) {
	if flag {
		m.write(1)
	} else {
		m.write(0)
	}
}

func (m *Memo) writeName(name string) { m.text = append(append(m.text, name...), 0) }

func (m *Memo) writeInterned(address unsafe.Pointer) {
	known := m.serials[address]
	if known == nil {
		m.lastSerial++
		known = &serial{number: m.lastSerial}
		m.serials[address] = known
	}
	known.isUsed = true
	m.write(known.number)
}

func (m *Memo) keyOf(c *opspec.Call, settings *opspec.Settings) uint64 {
	op := c.Op
	m.text = m.text[:0]
	m.writeName(op.Name())
	m.writeFlag(settings.BF16)
	m.writeFlag(settings.Unrounded)
	m.write(uint64(len(c.In)))
	m.write(uint64(len(c.Out)))
	for i, v := range c.In {
		operand := v.Object.(*tensor.Tensor)
		m.writeInterned(unsafe.Pointer(op.Operand(i).Type()))
		m.writeInterned(unsafe.Pointer(operand.Elem))
		m.write(operand.Identity())
		m.write(uint64(operand.Rank()))
		for _, size := range operand.Shape {
			m.write(uint64(size))
		}
	}
	for i := range c.Out {
		m.writeInterned(unsafe.Pointer(op.Result(i).Type()))
	}
	for _, attr := range op.Attrs() {
		m.writeName(attr.Name)
		m.writeInterned(unsafe.Pointer(attr.Value))
	}
	return xxhash.Sum64(m.text)
}

// keep notes the results of a call, unless they only show its operands in another way, or are not worth their room.
func (m *Memo) keep(key uint64, c *opspec.Call) {
	known, pays := &remembered{rescales: c.Rescales, size: entrySize, isUsed: true}, true
	for i, v := range c.Out {
		result := v.Object.(*tensor.Tensor)
		shares := func(operand Value) bool { return result.Overlaps(operand.Object.(*tensor.Tensor)) }
		pays = pays && !slices.ContainsFunc(c.In, shares)
		if result.Size() > smallResult && !slices.Contains(c.In, v) {
			result.SetIdentity(key + uint64(i))
			pays = pays && (!result.IsCheap() || c.Op.Has(ir.Contraction))
		}
		known.size += result.Size()
	}
	if !pays || m.size+known.size > m.limit {
		return
	}
	known.results = ir.Map(c.Out, func(v Value) Value { return Value{Object: v.Object.(*tensor.Tensor).Lasting()} })
	m.results[key] = known
	m.size += known.size
}
