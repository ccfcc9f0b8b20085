package vector

import (
	"slices"

	"github.com/passlens/passlens/core/dialect/slicing"
	"github.com/passlens/passlens/core/ir"
)

func positionOf(op *ir.Op) []slicing.Entry {
	return slicing.Entries(op, "dynamic_position", positionAttr)
}

func setPosition(op *ir.Op, position []slicing.Entry) {
	values, static := slicing.Split(position)
	op.SetAttr(positionAttr, ir.DenseArray(ir.I64, static...))
	op.SetInput("dynamic_position", values...)
}

func extractEarlier(q query) func() {
	def, position := q.Operand(0).Def(), positionOf(q.Op)
	from := func(source *ir.Value, at []slicing.Entry) func() {
		return func() {
			q.SetOperand(0, source)
			setPosition(q.Op, at)
		}
	}
	switch {
	case def.Is("vector.broadcast") && def.Operand(0).Type().IsVector():
		if at, fits := beforeBroadcast(def.Operand(0).Type(), q.Type(), position); fits {
			return from(def.Operand(0), at)
		}
	case q.NumOperands() > 1:
	case def.Is("vector.extract") && def.NumOperands() == 1:
		return from(def.Operand(0), append(positionOf(def), position...))
	case def.Is("vector.insert") && def.NumOperands() == 2:
		put := positionOf(def)
		shared := min(len(put), len(position))
		if !slices.Equal(put[:shared], position[:shared]) {
			return from(def.Input("dest"), position)
		}
		if shared == len(put) && def.Operand(0).Type().IsVector() {
			return from(def.Operand(0), position[shared:])
		}
	case def.Is("vector.shape_cast"):
		if at, fits := beforeCast(def.Operand(0).Type(), def.Result(0).Type(), position); fits {
			return from(def.Operand(0), at)
		}
	}
	return nil
}

// beforeBroadcast returns where a part of a broadcast lies in its source.
func beforeBroadcast(source, part *ir.Type, position []slicing.Entry) ([]slicing.Entry, bool) {
	outer := source.Rank() - len(part.Shape())
	if outer < 0 || !slices.Equal(source.Shape()[outer:], part.Shape()) {
		return nil, false
	}
	at := slices.Clone(position[len(position)-outer:])
	for axis := range at {
		if source.Dim(axis) == 1 {
			at[axis] = slicing.Number(0)
		}
	}
	return at, true
}

// beforeCast returns where a part of a reshaped vector lies in its source.
func beforeCast(source, reshaped *ir.Type, position []slicing.Entry) ([]slicing.Entry, bool) {
	part := reshaped.Shape()[len(position):]
	outer := source.Rank() - len(part)
	place, isKnown := slicing.Position(reshaped.Shape(), position)
	if !isKnown || outer < 0 || !slices.Equal(source.Shape()[outer:], part) {
		return nil, false
	}
	at := make([]slicing.Entry, outer)
	for axis, stride := range ir.RowMajor(source.Shape()[:outer]) {
		at[axis] = slicing.Number(int64(place) / stride % source.Dim(axis))
	}
	return at, true
}

func unshuffled(q query) *ir.Value {
	mask, first := q.Attr("mask").Ints(), int64(0)
	for _, operand := range q.Operands() {
		inOrder := operand.Type() == q.Type()
		for i, picked := range mask {
			inOrder = inOrder && picked == first+int64(i)
		}
		if inOrder {
			return operand
		}
		first += operand.Type().Dim(0)
	}
	return nil
}

func unbroadcast(q query) *ir.Value {
	if source := q.From(0, "vector.broadcast").Operand(0); source.Type() == q.Type() {
		return source
	}
	return nil
}
