package tensor

// Box is a block of a tensor: along each axis, Sizes elements that start at Offsets and lie Strides apart.
type Box struct{ Offsets, Sizes, Strides []int64 }

func (b Box) of(x *Tensor) view {
	v := whole(NeedRank(x, int64(len(b.Sizes))))
	for axis, size := range b.Sizes {
		v = v.along(int64(axis), b.Offsets[axis], size, b.Strides[axis])
	}
	return v
}

// Cut returns the elements in a box.
func (m *Math) Cut(x *Tensor, box Box) *Tensor { return m.copyOf(box.of(x)) }

// Paste changes the elements in a box to those of a tensor of the box's shape.
func (t *Tensor) Paste(box Box, block *Tensor) {
	t.identity = identity{} // A parallel loop shows its destination to ops while it fills that.
	box.of(t).assign(whole(block))
}
