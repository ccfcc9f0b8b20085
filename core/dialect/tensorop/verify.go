package tensorop

import (
	"math"
	"slices"
	"strings"

	"github.com/passlens/passlens/core/dialect/dim"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
)

// Check says what is wrong with an op, or returns nil.
type Check = func(q Query) error

// Verify lists checks for a spec.
func Verify(checks ...Check) []opspec.Check {
	return ir.Map(checks, func(check Check) opspec.Check {
		return opspec.Locally(func(op *ir.Op) error { return check(Look(op)) })
	})
}

// anyRank is more than the rank of any tensor.
const anyRank = math.MaxInt

// Rank checks that some operands, named with spaces between them, have a rank if any is known.
func Rank(names string, rank int) Check { return RankWithin(names, rank, rank) }

// RankAtLeast is Rank for any rank from one on.
func RankAtLeast(names string, least int) Check { return RankWithin(names, least, anyRank) }

// RankWithin is Rank for a range.
func RankWithin(names string, least, most int) Check {
	return func(q Query) error {
		for name := range strings.FieldsSeq(names) {
			switch t := q.Type(name); {
			case !t.HasRank() || least <= t.Rank() && t.Rank() <= most:
			case least == most:
				return q.Errorf("needs %s of rank %d, but it is %s", name, least, t)
			case t.Rank() < least:
				return q.Errorf("needs %s of rank %d or more, but it is %s", name, least, t)
			default:
				return q.Errorf("needs %s of rank %d or less, but it is %s", name, most, t)
			}
		}
		return nil
	}
}

// Gives checks that the results may have the shape that a rule finds.
func Gives(rule func(Query) *ir.Type) Check {
	return func(q Query) error { return q.NeedResults(rule(q)) }
}

// NeedResults returns an error if a result cannot have a shape.
func (q Query) NeedResults(shape *ir.Type) error {
	for _, declared := range q.ResultTypes() {
		if dim.Clash(shape, declared) {
			return q.Errorf("gives the shape %s, but its result is declared as %s", dim.Text(shape), declared)
		}
	}
	return nil
}

// NeedAxis returns an error if a tensor of some rank has no such axis. A negative rank is one that is not known.
func (q Query) NeedAxis(axis int64, rank int) error {
	if _, ok := dim.Axis(axis, rank); rank >= 0 && !ok {
		return q.Errorf("has axis %d, which is not in [%d, %d)", axis, -rank, rank)
	}
	return nil
}

// NeedOneEach returns an error unless a vector has an entry for each dimension of a tensor.
func (q Query) NeedOneEach(vector string, of *ir.Type) error {
	if count := q.Type(vector).NumElements(); dim.Differ(count, int64(of.Rank())) {
		return q.Errorf("needs an entry in %s for each dimension of %s, but has %d", vector, of, count)
	}
	return nil
}

// Reshapes checks an op that gives an operand the shape that its operand shape spells.
func Reshapes(input string) Check {
	return func(q Query) error {
		from := q.Type(input)
		if dim.Differ(from.NumElements(), q.Out().NumElements()) {
			const message = "cannot make the %d elements of %s into the %d of %s"
			return q.Errorf(message, from.NumElements(), from, q.Out().NumElements(), q.Out())
		}
		sizes, known := q.Ints("shape")
		if !known {
			return q.NeedResults(q.AsShape("shape"))
		}
		open := slices.Index(sizes, -1)
		if slices.Min(append(sizes, 0)) < -1 || open >= 0 && slices.Contains(sizes[open+1:], -1) {
			return q.Errorf("has the shape %v, in which only one size may be negative, and only -1", sizes)
		}
		if !from.IsStatic() || slices.Contains(sizes, 0) || from.NumElements() == 0 {
			return q.NeedResults(dim.Join(sizes))
		}
		target := dim.Reshape(from, dim.Join(sizes))
		if open >= 0 && target.NumElements() != from.NumElements() {
			return q.Errorf("cannot make the %d elements of %s into the shape %v", from.NumElements(), from, sizes)
		}
		return q.NeedResults(target)
	}
}

// SplitsEvenly checks an op that cuts its operand value along split_dim into equal parts, one for each result.
func SplitsEvenly(q Query) error {
	t := q.Type("value")
	axis, known := q.Int("split_dim")
	if !known {
		return nil
	}
	if err := q.NeedAxis(axis, t.Rank()); err != nil {
		return err
	}
	if size := t.Dim(int(axis)); size > 0 && size%int64(max(1, q.NumResults())) != 0 {
		return q.Errorf("cannot cut dimension %d of %s into %d equal parts", axis, t, q.NumResults())
	}
	return nil
}

// SplitsBySizes checks an op that cuts its operand value along split_dim into parts of size_splits.
func SplitsBySizes(q Query) error {
	t := q.Type("value")
	axis, known := q.Int("split_dim")
	if !known {
		return nil
	}
	sizes, known := q.Ints("size_splits")
	whole := t.Dim(int(axis))
	if err := q.NeedAxis(axis, t.Rank()); err != nil || !known || whole == ir.Dynamic {
		return err
	}
	if len(sizes) != q.NumResults() {
		return q.Errorf("has %d results, but %d sizes in size_splits", q.NumResults(), len(sizes))
	}
	rest := whole
	for _, size := range sizes {
		rest -= max(size, 0)
	}
	if rest < 0 || rest > 0 && !slices.Contains(sizes, -1) {
		return q.Errorf("cannot cut dimension %d of %s into parts of %v", axis, t, sizes)
	}
	return nil
}

// Unpacks checks an op that has a result for each index along the attribute axis of an operand.
func Unpacks(input string) Check {
	return func(q Query) error {
		t, axis := q.Type(input), q.Attr("axis").Int()
		if err := q.NeedAxis(axis, t.Rank()); err != nil {
			return err
		}
		if size := t.Dim(int(axis)); dim.Differ(size, int64(q.NumResults())) {
			return q.Errorf("needs %d results for dimension %d of %s, but has %d", size, axis, t, q.NumResults())
		}
		return nil
	}
}

// SlicesWithin checks that the operands begin and size pick a block inside the operand input.
func SlicesWithin(q Query) error {
	t := q.Type("input")
	corner, _ := q.Ints("begin")
	sizes, _ := q.Ints("size")
	for axis, first := range corner {
		end := first
		if axis < len(sizes) {
			end += max(sizes[axis], 0)
		}
		if size := t.Dim(axis); first < 0 || size != ir.Dynamic && end > size {
			return q.Errorf("takes [%d, %d) of dimension %d, which is outside %s", first, end, axis, t)
		}
	}
	return nil
}
