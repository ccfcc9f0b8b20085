package tpu

import (
	"fmt"
	"slices"

	"github.com/passlens/passlens/core/interp"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/tensor"
)

// callMain runs the function of a run on tensors, and reports its results and what it leaves in its memrefs.
func (t thread) callMain(main *ir.Op, c Convention, inputs []*tensor.Tensor) error {
	arguments := make([]interp.Value, len(c.typ.Inputs()))
	inputs, _ = nest(c.supplied(main), inputs)
	for i, declared := range c.typ.Inputs() {
		var given *tensor.Tensor
		if i < len(inputs) {
			given = inputs[i]
		}
		var err error
		if arguments[i], err = argumentOf(t.code.Space, declared, given); err != nil {
			return t.code.Fault(main, fmt.Errorf("as argument %d %w", i, err))
		}
	}
	if err := t.bind(main, arguments); err != nil {
		return err
	}
	if err := t.initialize(main); err != nil {
		return err
	}
	if err := t.construct(main.Parent()); err != nil {
		return err
	}
	results, err := t.callWith(main, c.typ, arguments)
	if err != nil {
		return err
	}
	results = ir.Map(results, t.Own)
	if slices.ContainsFunc(results, isMissing) {
		return t.code.Faultf(main, "needs a value that was never computed")
	}
	leaving := ReturnOf(main)
	for i, o := range c.results {
		types, values := c.typ.Results(), results
		if o.isArgument {
			types, values = c.typ.Inputs(), arguments
		}
		result, err := t.contentOf(leaving, types[o.index], values[o.index])
		if err != nil {
			return t.code.Fault(leaving, fmt.Errorf("in result %d %w", i, err))
		}
		t.report.Results = append(t.report.Results, ir.Map(flat(result), (*tensor.Tensor).Real)...)
	}
	for i, argument := range arguments[:len(inputs)] {
		if _, isBuffer := argument.Object.(*interp.Buffer); isBuffer {
			t.report.MemRefs[i], _ = t.contentOf(leaving, nil, argument) // It is nil if it was freed.
		}
	}
	return nil
}

// contentOf returns the numbers of a value that leaves the program by an op.
func (t thread) contentOf(op *ir.Op, declared *ir.Type, v interp.Value) (*tensor.Tensor, error) {
	if buffer, isBuffer := v.Object.(*interp.Buffer); isBuffer {
		return buffer.Contents(t.code.JunkFor(op))
	}
	if held := interp.TensorOf(declared, v); held != nil {
		return held, nil
	}
	return nothing, nil
}

// argumentOf returns the value of a type that has the numbers of a tensor. Without one, it is memory for a result.
func argumentOf(space *interp.Space, declared *ir.Type, given *tensor.Tensor) (interp.Value, error) {
	if !declared.IsMemRef() {
		return interp.ValueOf(declared, given), nil
	}
	sizes := declared.Shape()
	switch {
	case given != nil:
		sizes = given.Shape[:len(given.Shape)-max(declared.Elem().Rank(), 0)]
	case !declared.IsStatic():
		return interp.Value{}, tensor.Unsupported("needs room for a result whose size is not known")
	}
	buffer, err := bufferWithLayout(space, declared, sizes)
	if err == nil && given != nil {
		err = buffer.Fill(given)
	}
	return interp.Value{Object: buffer}, err
}

// bufferWithLayout takes the offset and the strides that a type fixes, and for the others those of row-major order.
func bufferWithLayout(space *interp.Space, t *ir.Type, sizes []int64) (*interp.Buffer, error) {
	offset, strides, isStrided := t.Strides()
	switch {
	case t.Layout() == nil:
		return space.NewBuffer(interp.Heap, t.Elem(), sizes)
	case !isStrided:
		return nil, tensor.Unsupported("has a layout without strides")
	}
	first, last, next := max(offset, 0), int64(0), int64(1)
	for axis, size := range slices.Backward(sizes) {
		if strides[axis] == ir.DynamicIndex {
			strides[axis] = next
		}
		last += max(strides[axis], 0) * max(size-1, 0)
		next = max(next, strides[axis]*size)
	}
	if first == 0 && slices.Equal(strides, ir.RowMajor(sizes)) {
		return space.NewBuffer(interp.Heap, t.Elem(), sizes)
	}
	whole, err := space.NewBuffer(interp.Heap, t.Elem(), []int64{first + last + 1})
	if err != nil {
		return nil, err
	}
	return whole.View(first, sizes, strides), nil
}
