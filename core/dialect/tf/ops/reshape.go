package ops

import (
	"cmp"
	"slices"

	"github.com/passlens/passlens/core/dialect/dim"
	"github.com/passlens/passlens/core/dialect/tensorop"
	"github.com/passlens/passlens/core/dialect/tf"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
	"github.com/passlens/passlens/core/tensor"
)

// reshapingOps are those that arrange or repeat the elements of one tensor.
func reshapingOps(s *specs) {
	s.add("Reshape", spec{
		Verify: checks(tensorop.Rank("shape", 1), tensorop.Reshapes("tensor")),
		Infer:  infer(func(q query) *ir.Type { return dim.Reshape(q.Type("tensor"), q.AsShape("shape")) }),
		Fold:   fold(func(q query) (opspec.Folded, error) { return foldSameShape(q, "tensor") }),
		Eval:   eval(func(c *call) *tensor.Tensor { return c.Input("tensor").Reshape(c.Ints("shape")...) }),
		Cost:   opspec.Free,
	})
	s.add("Squeeze", spec{
		InferNeeds: "squeeze_dims",
		Infer:      infer(inferSqueeze),
		Eval: eval(func(c *call) *tensor.Tensor {
			return c.Input("input").Squeeze(c.Attr("squeeze_dims").Ints()...)
		}),
		Cost: opspec.Free,
	})
	s.add("ExpandDims", spec{
		Infer: infer(inferExpandDims),
		Eval:  eval(func(c *call) *tensor.Tensor { return c.Input("input").Expand(c.Int("dim")) }),
		Cost:  opspec.Free,
	})
	s.add("BroadcastTo", spec{
		Infer: spelledBy("shape"),
		Fold:  fold(foldBroadcastTo),
		Eval:  eval(func(c *call) *tensor.Tensor { return c.Broadcast(c.Input("input"), c.Ints("shape")) }),
	})
	s.add("Tile", spec{
		Verify: checks(tensorop.Rank("multiples", 1), checkTile),
		Infer:  infer(func(q query) *ir.Type { return tiled(q.Type("input"), q.AsShape("multiples")) }),
		Fold:   fold(foldTile),
		Eval:   eval(func(c *call) *tensor.Tensor { return c.Tile(c.Input("input"), c.Ints("multiples")) }),
	})

	transpose := spec{
		Infer: infer(inferTranspose),
		Eval:  eval(func(c *call) *tensor.Tensor { return c.Transpose(c.Input("x"), c.Ints("perm")...) }),
	}
	s.add("ConjugateTranspose", transpose)
	transpose.Verify = checks(tensorop.Rank("perm", 1), checkTranspose)
	s.add("Transpose", folding(transpose, foldTranspose))

	s.add("Reverse", spec{Infer: like("tensor")})
	s.add("ReverseV2", spec{
		Infer: like("tensor"),
		Eval:  eval(func(c *call) *tensor.Tensor { return c.Reverse(c.Input("tensor"), c.Ints("axis")...) }),
	})
	s.add("ReverseSequence", spec{InferNeeds: "batch_dim", Infer: like("input"), Eval: eval(ReverseSequence)})
	s.add("Roll", spec{Infer: like("input"), Eval: eval(roll)})
}

func foldSameShape(q query, input string) (opspec.Folded, error) {
	if !q.Out().IsStatic() {
		return tensorop.Decline(tensorop.NotStatic)
	}
	return q.Bypass(q.Value(input))
}

func inferSqueeze(q query) *ir.Type {
	t, axes := q.Type("input"), q.Attr("squeeze_dims").Ints()
	if !t.HasRank() || len(axes) == 0 && !t.IsStatic() {
		return nil
	}
	var sizes []int64
	for axis, size := range t.Shape() {
		isDropped := dim.Among(axes, axis, t.Rank()) || len(axes) == 0 && size == 1
		if !isDropped {
			sizes = append(sizes, size)
		}
	}
	return dim.Join(sizes)
}

func inferExpandDims(q query) *ir.Type {
	if axis, known := q.Int("dim"); known {
		return dim.Insert(q.Type("input"), axis, 1)
	}
	return nil
}

func foldBroadcastTo(q query) (opspec.Folded, error) {
	t, input := q.Out(), q.Constant("input")
	isIntSplat := input.IsSplat() && input.Type().Elem() == t.Elem() && t.Elem().IsInt()
	if isIntSplat && t.IsStatic() && t != q.Type("input") {
		return tensorop.ToConstant(input.Reshaped(t))
	}
	return foldSameShape(q, "input")
}

func tiled(t, multiples *ir.Type) *ir.Type {
	if !multiples.HasRank() {
		return dim.OfRank(t.Rank())
	}
	sizes := dim.List(t, multiples.Rank())
	for axis := range sizes {
		sizes[axis] = dim.Times(sizes[axis], multiples.Dim(axis))
	}
	return dim.Join(sizes)
}

func checkTile(q query) error {
	t := q.Type("input")
	if err := cmp.Or(q.NeedOneEach("multiples", t), q.NeedResults(dim.OfRank(t.Rank()))); err != nil {
		return err
	}
	multiples, known := q.Ints("multiples")
	if !known || !t.HasRank() || !q.Out().HasRank() {
		return nil
	}
	sizes := dim.List(nil, t.Rank())
	for axis, multiple := range multiples[:min(len(multiples), len(sizes))] {
		if multiple < 0 {
			return q.Errorf("has the multiples %v, of which none may be negative", multiples)
		}
		if t.Dim(axis) != ir.Dynamic {
			sizes[axis] = t.Dim(axis) * multiple
		}
	}
	return q.NeedResults(dim.Join(sizes))
}

func foldTile(q query) (opspec.Folded, error) {
	if !tensorop.IsSplatOf(q.Constant("multiples"), 1) {
		return tensorop.Decline("the multiples are not all 1")
	}
	return q.Bypass(q.Value("input"))
}

func inferTranspose(q query) *ir.Type {
	if order, known := q.Ints("perm"); known {
		return dim.Join(dim.Pick(q.Type("x"), order))
	}
	return dim.OfRank(max(q.Type("x").Rank(), int(q.Type("perm").NumElements())))
}

func checkTranspose(q query) error {
	t := q.Type("x")
	if !t.HasRank() || !q.Out().HasRank() {
		return nil
	}
	order, _ := q.Ints("perm")
	for _, axis := range order {
		if err := q.NeedAxis(axis, t.Rank()); err != nil {
			return err
		}
	}
	return cmp.Or(q.NeedOneEach("perm", t), q.NeedResults(inferTranspose(q)))
}

func isIdentity(order []int64) bool { return slices.Equal(order, tensor.Count(int64(len(order)))) }

func foldTranspose(q query) (opspec.Folded, error) {
	x := q.Value("x")
	order, known := q.Ints("perm")
	isForeign := func(user *ir.Op) bool { return !tf.Owns(user) }
	switch {
	case !known:
		return tensorop.Decline(tensorop.NotConstant)
	case isIdentity(order) && x.Type() != q.Out() && slices.ContainsFunc(q.Users(), isForeign):
		return tensorop.Decline(tensorop.OtherType)
	case isIdentity(order):
		return tensorop.ToValue(x)
	case undoes(q.Op, order, x.Def()):
		return tensorop.ToValue(x.Def().Input("x"))
	}
	return tensorop.Decline("the permutation is not the identity, and undoes no other on the same device")
}

// undoes reports whether a transpose by some order undoes the op that gives its operand.
func undoes(transpose *ir.Op, order []int64, inner *ir.Op) bool {
	if !inner.Is("tf.Transpose") || inner.Block() != transpose.Block() || tf.Device(inner) != tf.Device(transpose) {
		return false
	}
	first, _ := tensorop.Look(inner).Ints("perm")
	if len(first) != len(order) || slices.Min(order) < 0 || slices.Max(order) >= int64(len(first)) {
		return false
	}
	return isIdentity(ir.Map(order, func(axis int64) int64 { return first[axis] }))
}

// ReverseSequence turns around the start of each sequence of the operand input.
func ReverseSequence(c *tensorop.Call) *tensor.Tensor {
	batch, sequence := c.Attr("batch_dim").Int(), c.Attr("seq_dim").Int()
	return c.ReverseSequences(c.Input("input"), batch, sequence, c.Input("seq_lengths"))
}

func roll(c *call) *tensor.Tensor {
	x, shifts := c.Input("input"), c.Ints("shift")
	for i, axis := range c.Ints("axis") {
		x = c.Roll(x, axis, shifts[i])
	}
	return x
}
