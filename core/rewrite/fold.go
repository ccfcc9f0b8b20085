package rewrite

import (
	"errors"

	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
)

// Fold replaces op by what it folds to, or changes it in place, and reports whether it did either.
func Fold(trace *Trace, op *ir.Op) bool {
	if op.Has(ir.ConstantLike) {
		return false
	}
	trace.Rewrite("fold", op)
	results, err := opspec.Fold(op)
	if err != nil {
		if trace.OnDecline != nil && !errors.Is(err, opspec.ErrNoFolder) {
			trace.Decline(op, "fold", "%s", err)
		}
		return false
	}
	if len(results) == 0 {
		return true
	}
	values := make([]*ir.Value, len(results))
	var made []*ir.Op
	for i, result := range results {
		if values[i] = result.Value; result.Attr == nil {
			continue
		}
		constant := opspec.Materialize(op.Dialect(), ir.Before(op), result.Attr, op.Result(i).Type())
		if constant == nil {
			for _, unused := range made {
				unused.Erase()
			}
			return trace.Decline(op, "fold", "the dialect has no constant op for %s", op.Result(i).Type())
		}
		values[i], made = constant.Result(0), append(made, constant)
	}
	op.Replace(values...)
	return true
}

// constantPool keeps one op for each constant, at the start of the nearest region that keeps its constants.
type constantPool map[constantKey]*ir.Op

type constantKey struct {
	home    *ir.Block
	dialect string
	value   *ir.Attr
	typ     *ir.Type
}

func keyOf(constant *ir.Op) constantKey {
	inner := constant
	for !opspec.KeepsConstants(inner.Parent()) {
		inner = inner.Parent()
	}
	return constantKey{inner.Block().Region().Entry(), constant.Dialect(), constant.Attr("value"), constant.Result(0).Type()}
}

// adopt hoists a constant, or replaces it by an equal one and returns false.
func (pool constantPool) adopt(trace *Trace, constant *ir.Op) bool {
	key := keyOf(constant)
	if first := pool[key]; first != nil && first != constant {
		trace.Rewrite("merge equal constants", constant, first)
		constant.Replace(first.Results()...)
		return false
	}
	pool[key] = constant
	previous := constant.Prev()
	if constant.Block() != key.home || previous != nil && (!previous.Has(ir.ConstantLike) || pool[keyOf(previous)] != previous) {
		trace.Rewrite("hoist constant", constant)
		key.home.Prepend(constant)
	}
	return true
}
