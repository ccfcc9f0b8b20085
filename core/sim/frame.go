package sim

import (
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/tensor"
)

// value is one tensor, or one for each replica among ops that run in lockstep. It is empty on the side of a graph's
// Switch that was not taken.
type value []*tensor.Tensor

// in returns what one lane sees of v.
func (v value) in(lane int) *tensor.Tensor {
	if len(v) == 0 {
		return nil
	}
	return v[max(lane, 0)%len(v)]
}

func single(tensors []*tensor.Tensor) []value {
	values := make([]value, len(tensors))
	for i := range tensors {
		values[i] = tensors[i : i+1]
	}
	return values
}

// plan is what is worked out once for a block.
type plan struct {
	ops []*ir.Op
	// reads lists, for each op, the values of this block that it or anything inside it uses.
	reads [][]*ir.Value
	// readers counts how often each value is in reads.
	readers map[*ir.Value]int
	// edges is made when the block is first run as a graph.
	edges *edges
}

func (m *machine) planOf(block *ir.Block) *plan {
	if p := m.plans[block]; p != nil {
		return p
	}
	p := &plan{ops: block.OpList(), readers: map[*ir.Value]int{}}
	for _, op := range p.ops {
		var reads []*ir.Value
		for inner := range op.Walk() {
			for _, operand := range inner.Operands() {
				if operand.Block() == block {
					reads = append(reads, operand)
					p.readers[operand]++
				}
			}
		}
		p.reads = append(p.reads, reads)
	}
	m.plans[block] = p
	return p
}

// frame holds the values of one execution of a block, each until its last reader has run.
type frame struct {
	*plan
	parent *frame
	slots  map[*ir.Value]slot
}

type slot struct {
	value   value
	readers int
}

func (t thread) enter(parent *frame, block *ir.Block, arguments []value) *frame {
	f := &frame{t.planOf(block), parent, map[*ir.Value]slot{}}
	t.define(f, block.Args(), arguments)
	return f
}

func (f *frame) lookup(name *ir.Value) value {
	for ; f != nil; f = f.parent {
		if s, found := f.slots[name]; found {
			return s.value
		}
	}
	return nil
}

// define gives values to names. Names beyond the values, such as control results, get none.
func (t thread) define(f *frame, names []*ir.Value, values []value) {
	for i, v := range values[:min(len(values), len(names))] {
		if t.Summaries {
			t.summarize(names[i], v)
		}
		if readers := f.readers[names[i]]; readers > 0 {
			f.slots[names[i]] = slot{v, readers}
			t.memory.hold(v)
			if t.onCore {
				t.memory.touch(t.devices(), v, nil)
			}
		}
	}
}

// retire notes that op number i has run, and lets go of what it was the last to read.
func (t thread) retire(f *frame, i int) {
	if !t.module.foreign() {
		t.report.Reached[f.ops[i].ID()] = true
	}
	for _, name := range f.reads[i] {
		if s, found := f.slots[name]; found && s.readers > 1 {
			f.slots[name] = slot{s.value, s.readers - 1}
		} else if found {
			delete(f.slots, name)
			t.memory.release(s.value)
		}
	}
}

// memory counts the tensors that frames hold, for the budget and for the peak on each core.
type memory struct {
	held     map[*tensor.Tensor]*holding
	elements int64
	// summary is that of the tensor that was last summarized.
	summarized *tensor.Tensor
	summary    Summary
}

type holding struct {
	holders int
	// bytes are charged to each of the cores that last worked on the tensor.
	cores []*Device
	bytes int64
}

func (m *memory) holdingOf(t *tensor.Tensor) *holding {
	if m.held[t] == nil {
		m.held[t] = &holding{}
		m.elements += t.Stored()
	}
	return m.held[t]
}

func (m *memory) hold(v value) {
	for _, t := range v {
		m.holdingOf(t).holders++
	}
}

func (m *memory) release(v value) {
	for _, t := range v {
		if h := m.held[t]; h.holders > 1 {
			h.holders--
		} else {
			h.moveTo(nil, 0)
			m.elements -= t.Stored()
			delete(m.held, t)
		}
	}
}

// touch notes that cores work on some inputs and make some results, which are alive together.
func (m *memory) touch(cores []*Device, inputs, results []*tensor.Tensor) {
	shares := int64(len(cores))
	for _, t := range inputs {
		if h := m.held[t]; h != nil {
			h.moveTo(cores, paddedBytes(t)/shares)
		}
	}
	for _, core := range cores {
		core.PeakBytes = max(core.PeakBytes, core.liveBytes+totalBytes(results, paddedBytes)/shares)
	}
}

func (h *holding) moveTo(cores []*Device, bytes int64) {
	for _, core := range h.cores {
		core.liveBytes -= h.bytes
	}
	h.cores, h.bytes = cores, bytes
	for _, core := range cores {
		core.liveBytes += bytes
	}
}
