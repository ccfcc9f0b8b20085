package tpu

import (
	"github.com/passlens/passlens/core/interp"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/tensor"
)

// memory counts the tensors that frames hold, for the budget and for the peak on each core.
type memory struct {
	held     map[*tensor.Tensor]*holding
	elements int64
	// summary is that of the tensor that was last summarized.
	summarized *tensor.Tensor
	summary    Summary
	// hashesContent lets the summaries of different cores be told apart.
	hashesContent bool
}

type holding struct {
	holders int
	// bytes are charged to each of the cores that last worked on the tensor.
	cores []*Device
	bytes int64
	// summary is kept for a tensor that tuples pass around.
	summary *Summary
}

// Defined summarizes a new value, and counts it while a frame keeps it.
func (t thread) Defined(name *ir.Value, v interp.Value, kept bool) {
	if kept && v.Object != nil {
		t.keep(lanesOf(v))
	}
	if t.Summaries {
		t.summarize(name, v)
	}
}

func (t thread) keep(lanes []interp.Value) {
	for i, lane := range lanes {
		if t.isXLA && len(lanes) > 1 {
			t.partition, t.sharers = i, 1
		}
		for _, held := range tensorsIn(lane) {
			h := t.memory.hold(held)
			if t.onCore && !t.isFused {
				h.moveTo(t.devices(), paddedBytes(held)/int64(t.sharing()))
			}
		}
	}
}

// Released stops counting a value.
func (t thread) Released(v interp.Value) {
	for _, lane := range lanesOf(v) {
		for _, held := range tensorsIn(lane) {
			t.memory.release(held)
		}
	}
}

func tensorsIn(v interp.Value) []*tensor.Tensor {
	if !isTensor(v) {
		return nil
	}
	return flat(tensorIn(v))
}

func (m *memory) hold(t *tensor.Tensor) *holding {
	h := m.held[t]
	if h == nil {
		h = &holding{}
		m.held[t] = h
		m.elements += t.Stored()
	}
	h.holders++
	return h
}

func (m *memory) release(t *tensor.Tensor) {
	h := m.held[t]
	h.holders--
	if h.holders == 0 {
		h.moveTo(nil, 0)
		m.elements -= t.Stored()
		delete(m.held, t)
	}
}

// elementsWith counts the elements that are alive together with some new values.
func (m *memory) elementsWith(values []interp.Value) int64 {
	elements := m.elements
	for _, v := range values {
		if t := tensorIn(v); t != nil && m.held[t] == nil {
			elements += t.Stored()
		}
	}
	return elements
}

// touch notes that cores work on some inputs and make some results, which are alive together. Each core has
// the share of one among so many.
func (m *memory) touch(cores []*Device, sharing int, inputs, results []*tensor.Tensor) {
	for _, t := range inputs {
		if h := m.held[t]; h != nil {
			h.moveTo(cores, paddedBytes(t)/int64(sharing))
		}
	}
	made := totalBytes(results, paddedBytes) / int64(sharing)
	for _, core := range cores {
		core.PeakBytes = max(core.PeakBytes, core.liveBytes+made)
	}
}

// moveTo charges some bytes to each of other cores.
func (h *holding) moveTo(cores []*Device, bytes int64) {
	for _, core := range h.cores {
		core.liveBytes -= h.bytes
	}
	h.cores, h.bytes = cores, bytes
	for _, core := range cores {
		core.liveBytes += h.bytes
		core.PeakBytes = max(core.PeakBytes, core.liveBytes)
	}
}
