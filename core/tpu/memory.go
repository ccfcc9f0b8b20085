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
}

type holding struct {
	holders int
	// bytes are charged to each of the cores that last worked on the tensor.
	cores []*Device
	bytes int64
}

// Defined summarizes a new value, and counts it while a frame keeps it.
func (t thread) Defined(name *ir.Value, v interp.Value, kept bool) {
	if t.Summaries {
		t.summarize(name, v)
	}
	if !kept || v.Object == nil {
		return
	}
	for _, lane := range lanesOf(v) {
		if held := tensorIn(lane); held != nil {
			h := t.memory.hold(held)
			if t.onCore {
				h.moveTo(t.devices(), paddedBytes(held))
			}
		}
	}
}

// Released stops counting a value.
func (t thread) Released(v interp.Value) {
	for _, lane := range lanesOf(v) {
		if held := tensorIn(lane); held != nil {
			t.memory.release(held)
		}
	}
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

// touch notes that cores work on some inputs and make some results, which are alive together.
func (m *memory) touch(cores []*Device, inputs, results []*tensor.Tensor) {
	for _, t := range inputs {
		if h := m.held[t]; h != nil {
			h.moveTo(cores, paddedBytes(t))
		}
	}
	made := totalBytes(results, paddedBytes) / int64(len(cores))
	for _, core := range cores {
		core.PeakBytes = max(core.PeakBytes, core.liveBytes+made)
	}
}

// moveTo shares some bytes among other cores.
func (h *holding) moveTo(cores []*Device, bytes int64) {
	for _, core := range h.cores {
		core.liveBytes -= h.bytes
	}
	h.cores, h.bytes = cores, bytes/int64(max(len(cores), 1))
	for _, core := range cores {
		core.liveBytes += h.bytes
		core.PeakBytes = max(core.PeakBytes, core.liveBytes)
	}
}
