package xla

import (
	"slices"

	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/tensor"
)

// window is how a block moves over a tensor, once that is padded.
type window struct {
	padding
	sizes, strides, dilations []int64
}

// paddingOf reads pairs of a low and a high edge, and dilations of the tensor itself.
func paddingOf(edges, dilations []int64) (p padding) {
	for axis, dilation := range dilations {
		p.low = append(p.low, edges[2*axis])
		p.high = append(p.high, edges[2*axis+1])
		p.interior = append(p.interior, dilation-1)
	}
	return p
}

func (c *call) window(rank int64) window {
	return window{
		padding:   paddingOf(c.perAxis("padding", 2*rank, 0), c.steps("base_dilations", rank)),
		sizes:     c.steps("window_dimensions", rank),
		strides:   c.steps("window_strides", rank),
		dilations: c.steps("window_dilations", rank),
	}
}

// slide returns how many windows fit along each axis of a padded tensor, where each starts, and the offsets of its
// elements from there.
func (c *call) slide(w window, shape []int64) (counts, starts, offsets []int64) {
	var between, within []int64
	for axis, stride := range ir.RowMajor(shape) {
		between = append(between, stride*w.strides[axis])
		within = append(within, stride*w.dilations[axis])
	}
	counts = w.counts(shape)
	return counts, c.Offsets(counts, between), c.Offsets(w.sizes, within)
}

// counts returns how many windows fit along each axis of a shape.
func (w window) counts(shape []int64) []int64 {
	counts := make([]int64, len(shape))
	for axis, size := range shape {
		if reach := max(0, (w.sizes[axis]-1)*w.dilations[axis]+1); reach <= size && size > 0 {
			counts[axis] = (size-reach)/w.strides[axis] + 1
		}
	}
	return counts
}

func reduceWindow(c *call) []*tensor.Tensor {
	r := c.reduction()
	w := c.window(r.inputs[0].Rank())
	if running := r.running(w); running != nil {
		return []*tensor.Tensor{running}
	}
	for i, x := range r.inputs {
		r.inputs[i] = c.padded(x, r.initials[i], w.padding)
	}
	return r.fold(c.slide(w, r.inputs[0].Shape))
}

// running computes a long cumulative sum or the like in linear time. It gives nil for any other window.
func (r reduction) running(w window) *tensor.Tensor {
	x, f := r.inputs[0], r.reducer
	length := ir.Product(w.sizes)
	axis := int64(slices.Index(w.sizes, length))
	if length <= longSum || axis < 0 || x.Shape[axis] != length {
		return nil
	}
	none := make([]int64, x.Rank())
	edge := tensor.WithDim(none, axis, length-1)
	isForward := slices.Equal(w.low, edge) && slices.Equal(w.high, none)
	isBackward := slices.Equal(w.low, none) && slices.Equal(w.high, edge)
	isDense := slices.Equal(w.interior, none) && slices.Max(slices.Concat(w.strides, w.dilations)) == 1
	initial := r.initials[0].Word(0)
	if !isDense || !isForward && !isBackward || len(r.inputs) > 1 || f.of(initial, initial) != initial {
		return nil
	}
	if r.isLongSum(length) && r.initials[0].At(0) == 0 {
		return r.Scan(tensor.Sum, x, tensor.Scan{Axis: axis, Reverse: isBackward})
	}
	result, strides := r.Zeros(x.Elem, x.Shape...), ir.RowMajor(x.Shape)
	for _, start := range r.Offsets(tensor.WithDim(x.Shape, axis, 1), strides) {
		sofar := initial
		for i := range length {
			at := start + i*strides[axis]
			if isForward {
				sofar = f.of(sofar, x.Word(at))
			} else {
				at = start + (length-1-i)*strides[axis]
				sofar = f.of(x.Word(at), sofar)
			}
			result.SetWord(at, sofar)
		}
	}
	return result
}

// of calls a function of two scalars.
func (f *scalarFunc) of(a, b uint64) uint64 {
	f.arguments[0], f.arguments[1] = a, b
	f.run()
	return f.out[0]
}

// selectAndScatter picks one element of each window, never of the padding, and folds the source into it.
func selectAndScatter(c *call) *tensor.Tensor {
	keeps, scatter := c.scalar(0, 2, 1), c.scalar(1, 2, 1)
	x := c.converted(c.operand(0), keeps.parameters[0])
	source := c.converted(c.operand(1), scatter.results[0])
	initial := c.converted(tensor.NeedRank(c.operand(2), 0), source.Elem)
	result := c.Broadcast(initial, x.Shape).Clone()
	w := c.window(x.Rank())
	places := c.padded(tensor.Of(ir.I64, x.Shape, tensor.Count(x.Len())...), tensor.Scalar(ir.I64, -1), w.padding)
	counts, starts, offsets := c.slide(w, places.Shape)
	tensor.NeedShape(source, counts...)
	var turn int64
	for i, start := range starts {
		chosen := int64(-1)
		for _, offset := range offsets {
			at := int64(places.Word(start + offset))
			if at >= 0 && (chosen < 0 || keeps.of(x.Word(chosen), x.Word(at)) == 0) {
				chosen = at
			}
			turn++
			c.Tick(turn)
		}
		if chosen >= 0 {
			result.SetWord(chosen, scatter.of(result.Word(chosen), source.Word(int64(i))))
		}
	}
	return result
}
