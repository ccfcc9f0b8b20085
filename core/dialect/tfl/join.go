package tfl

import (
	"slices"

	"github.com/passlens/passlens/core/dialect/dim"
	"github.com/passlens/passlens/core/dialect/tensorop"
	"github.com/passlens/passlens/core/dialect/tf/ops"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
	"github.com/passlens/passlens/core/tensor"
)

// joiningOps are those that put tensors together, or take one apart.
func joiningOps(s *specs) {
	s.add("concatenation", spec{
		Verify: checks(checkConcatenation),
		Fold:   computes(onlyPart),
		Eval:   eval(func(c *call) *tensor.Tensor { return c.Concat(c.Inputs("values"), c.Attr("axis").Int()) }),
	})
	s.add("pack", spec{
		Verify: checks(checkPack),
		Eval:   eval(func(c *call) *tensor.Tensor { return c.Stack(c.Inputs("values"), c.Attr("axis").Int()) }),
	})
	s.add("unpack", spec{
		Verify: checks(resultsAsIn("num"), tensorop.Unpacks("input"), tensorop.Gives(inferUnpack)),
		Infer:  tensorop.Infer(inferUnpack),
		Eval:   evalAll(func(c *call) []*tensor.Tensor { return c.Unstack(c.Input("input"), c.Attr("axis").Int()) }),
	})
	s.add("split", spec{Verify: checks(resultsAsIn("num_splits"), tensorop.SplitsEvenly), Eval: evalAll(ops.Split)})
	s.add("split_v", spec{Verify: checks(resultsAsIn("num_splits"), tensorop.SplitsBySizes), Eval: evalAll(ops.SplitV)})
}

func checkConcatenation(q query) error {
	result, axis := q.Out(), q.Attr("axis").Int()
	if err := q.NeedAxis(axis, result.Rank()); err != nil || !result.HasRank() {
		return err
	}
	across := dim.With(result, axis, ir.Dynamic)
	var size int64
	for _, part := range q.Types("values") {
		if dim.Clash(part, across) {
			return q.Errorf("cannot make %s a part of %s along axis %d", part, result, axis)
		}
		size = dim.Plus(size, part.Dim(int(axis)))
	}
	return q.NeedResults(dim.With(result, axis, size))
}

// onlyPart bypasses a concatenation of which all other parts are empty.
func onlyPart(q query) opspec.Folded {
	isEmpty := func(part *ir.Value) bool { return part.Type().NumElements() == 0 }
	parts := slices.DeleteFunc(slices.Clone(q.Inputs("values")), isEmpty)
	if len(parts) != 1 {
		return opspec.Folded{}
	}
	return opspec.Folded{Value: parts[0]}
}

func checkPack(q query) error {
	parts := q.Types("values")
	if count := q.Attr("values_count").IntOr(int64(len(parts))); count != int64(len(parts)) {
		return q.Errorf("has %d values, but values_count is %d", len(parts), count)
	}
	first := q.Type("values")
	for _, part := range parts {
		if dim.Clash(first, part) {
			return q.Errorf("needs values of one shape, but has %s and %s", first, part)
		}
	}
	if !first.HasRank() {
		return nil
	}
	return q.NeedAxis(q.Attr("axis").Int(), first.Rank()+1)
}

// resultsAsIn checks that an attribute counts the results.
func resultsAsIn(attr string) tensorop.Check {
	return func(q query) error {
		if count := q.Attr(attr).IntOr(int64(q.NumResults())); count != int64(q.NumResults()) {
			return q.Errorf("has %d results, but %s is %d", q.NumResults(), attr, count)
		}
		return nil
	}
}

func inferUnpack(q query) *ir.Type { return dim.Remove(q.Type("input"), q.Attr("axis").Int()) }
