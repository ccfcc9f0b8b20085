package tpu

import (
	"fmt"
	"strings"

	"github.com/passlens/passlens/core/dialect/llvm"
	"github.com/passlens/passlens/core/interp"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/tensor"
	"github.com/passlens/passlens/core/tensor/literal"
)

// A report describes at most maxAllocations, and lists at most maxListed elements of each.
const maxAllocations, maxListed = 64, 256

// Allocation is a piece of memory that is alive.
type Allocation struct {
	Number int
	// Origin is the op that made it, or 0 for an argument.
	Origin ir.ID
	Summary
	// Start has the first elements, or is nil. StartHoles is nil, or marks those that were never written.
	Start      *tensor.Tensor
	StartHoles []bool
}

// describer summarizes what the values of a run that has ended refer to.
type describer struct {
	space *interp.Space
	// buffers saves the work for a memref that is only passed on.
	buffers map[*interp.Buffer]Summary
}

// reportState notes the values of small ops and the memory, as the run has left them.
func (m *machine) reportState(run *interp.Run) {
	d := describer{run.Space, map[*interp.Buffer]Summary{}}
	for name, value := range run.LastValues() {
		m.report.Values[name.ID()] = []Summary{d.value(name.Type(), value)}
	}
	alive := run.Space.Alive()
	m.report.Allocations = len(alive)
	for _, memory := range alive[:min(len(alive), maxAllocations)] {
		m.report.Memory = append(m.report.Memory, d.allocation(memory))
	}
}

func (d describer) allocation(memory *interp.Memory) Allocation {
	a, whole := Allocation{Number: memory.Number(), Origin: memory.Origin}, memory.Whole()
	if whole == nil {
		a.Type, a.Text = ir.MemRef(ir.I8, []int64{memory.Size()}, nil, nil), "never written"
		return a
	}
	a.Summary = d.buffer(whole)
	start := whole.View(0, []int64{min(ir.Product(whole.Sizes), maxListed)}, []int64{1})
	a.Start, a.StartHoles = interp.TensorOf(nil, interp.Value{Object: start}), start.Unwritten()
	return a
}

func (d describer) value(t *ir.Type, v interp.Value) Summary {
	switch object := v.Object.(type) {
	case *interp.Buffer:
		s := d.buffer(object)
		s.Place = d.place(object.Memory.Address() + uint64(object.Base+object.Offset*object.Element.Size))
		return s
	case *tensor.Tensor:
		s := Summarize(object)
		s.Type = t
		return s
	}
	return Summary{Type: t, Text: d.text(t, v)}
}

// text spells a value that is no buffer.
func (d describer) text(t *ir.Type, v interp.Value) string {
	switch held := interp.TensorOf(t, v); {
	case held != nil && held.HasNumbers():
		return string(literal.JSON(held))
	case llvm.IsPointer(t):
		return d.place(v.Bits)
	}
	if spelt, canSpell := v.Object.(fmt.Stringer); canSpell && llvm.Members(v) == nil {
		return spelt.String()
	}
	return d.members(t, llvm.Members(v))
}

// members spells the first of a struct or an array.
func (d describer) members(t *ir.Type, members []interp.Value) string {
	const shown = 16
	var texts []string
	for i, member := range members[:min(len(members), shown)] {
		texts = append(texts, d.text(t.Params()[min(i, len(t.Params())-1)], member))
	}
	if len(members) > shown {
		texts = append(texts, "…")
	}
	return "{" + strings.Join(texts, ", ") + "}"
}

func (d describer) place(pointer uint64) string {
	memory, offset, err := d.space.At(pointer)
	switch {
	case pointer == 0:
		return "null"
	case err != nil:
		return fmt.Sprintf("%#x", pointer)
	case memory.Ended():
		return "freed memory"
	case offset == 0:
		return fmt.Sprint("allocation ", memory.Number())
	}
	return fmt.Sprintf("byte %d of allocation %d", offset, memory.Number())
}

func (d describer) buffer(b *interp.Buffer) Summary {
	s, known := d.buffers[b]
	if !known {
		s = summarizeBuffer(b)
		d.buffers[b] = s
	}
	return s
}

func summarizeBuffer(b *interp.Buffer) Summary {
	contents := interp.TensorOf(nil, interp.Value{Object: b})
	switch {
	case b.Memory.Ended():
		return Summary{Type: b.Type(), Text: "freed"}
	case contents == nil:
		return Summary{Type: b.Type(), Text: "reaches beyond its allocation"}
	}
	s := Summary{Type: b.Type(), Holes: b.Unwritten()}
	if contents.HasNumbers() {
		s.measure(contents)
		s.draw(contents)
	}
	if int64(len(s.Heat)) != contents.Len() {
		s.Holes = nil
	}
	return s
}
