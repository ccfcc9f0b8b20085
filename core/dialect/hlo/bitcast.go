package hlo

import (
	"slices"
	"strconv"
	"strings"

	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
	"github.com/passlens/passlens/core/tensor"
)

// bitcast reads the memory of its operand with the shape and the layout of its result.
func bitcast(c *opspec.Call) (err error) {
	defer tensor.Recover(&err)
	if len(c.In) != 1 {
		tensor.Failf("needs one operand")
	}
	x, from, to := c.In[0].Object.(*tensor.Tensor), c.Op.Operand(0).Type(), c.Op.Result(0).Type()
	if !from.IsStatic() || !to.IsStatic() || !tensor.Holds(to.Elem()) {
		tensor.Unsupportedf("has a kernel only for arrays of known sizes")
	}
	m, layout := &c.Math, tensor.Must(LayoutOf(to))
	memory := inMemory(m, x, tensor.Must(LayoutOf(from)))
	if x.Elem != to.Elem() {
		perElement := max(1, int64(to.Elem().Width()/x.Elem.Width()))
		memory = m.Bitcast(grouped(memory, perElement), to.Elem()).Reshape(-1)
	}
	c.Out[0].Object = fromMemory(m, memory, to.Shape(), layout)
	return nil
}

func grouped(memory *tensor.Tensor, size int64) *tensor.Tensor {
	if size == 1 {
		return memory
	}
	return memory.Reshape(-1, size)
}

// inMemory returns the elements in the order of their addresses. Tiles are padded with zeros.
func inMemory(m *tensor.Math, x *tensor.Tensor, layout Layout) *tensor.Tensor {
	x = m.Transpose(x, layout.MajorToMinor...)
	for tile := range strings.FieldsFuncSeq(layout.Tiles, func(c rune) bool { return c == '(' || c == ')' }) {
		x = tiled(m, x, ir.Map(strings.Split(tile, ","), tileSize))
	}
	return x.Reshape(x.Len())
}

func tileSize(text string) int64 {
	size, err := strconv.ParseInt(text, 10, 32)
	if err != nil || size <= 0 {
		tensor.Unsupportedf("has no kernel for a tile of size %s", text)
	}
	return size
}

// tiled cuts the last axes into tiles, whose own axes come last.
func tiled(m *tensor.Math, x *tensor.Tensor, tile []int64) *tensor.Tensor {
	for len(x.Shape) < len(tile) {
		x = x.Expand(0)
	}
	first := len(x.Shape) - len(tile)
	margins, split := make([]tensor.Margin, len(x.Shape)), slices.Clone(x.Shape[:first])
	outer, inner := tensor.Count(int64(first)), []int64{}
	for i, size := range tile {
		tiles := (x.Shape[first+i] + size - 1) / size
		margins[first+i].After = tiles*size - x.Shape[first+i]
		outer, inner = append(outer, int64(len(split))), append(inner, int64(len(split)+1))
		split = append(split, tiles, size)
	}
	padded := m.Pad(x, margins, tensor.Zeros(x.Elem))
	return m.Transpose(padded.Reshape(split...), append(outer, inner...)...)
}

// fromMemory undoes inMemory.
func fromMemory(m *tensor.Math, memory *tensor.Tensor, shape []int64, layout Layout) *tensor.Tensor {
	count := ir.Product(shape)
	if layout.Tiles == "" {
		needElements(memory, count)
		stored := ir.Map(layout.MajorToMinor, func(axis int64) int64 { return shape[axis] })
		return m.Transpose(memory.Reshape(stored...), tensor.Inverse(layout.MajorToMinor)...)
	}
	// Numbering the elements from 1 shows where each lies, and leaves 0 for padding.
	m.Reserve(shape...)
	places := inMemory(m, tensor.Of(ir.I64, shape, tensor.Count(count + 1)[1:]...), layout)
	needElements(memory, places.Len())
	result := m.Zeros(memory.Elem, shape...)
	for address, place := range places.Ints() {
		if place > 0 {
			result.CopySpan(place-1, memory, int64(address), 1)
		}
	}
	return result
}

func needElements(memory *tensor.Tensor, count int64) {
	if memory.Len() != count {
		tensor.Failf("has an operand whose memory holds %d elements of the result's type, but needs %d", memory.Len(), count)
	}
}
