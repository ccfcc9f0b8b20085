package rewrite

import (
	"errors"

	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
)

// Fold replaces op by what it folds to, or changes it in place, and reports whether it did either.
func Fold(trace *Trace, op *ir.Op) bool {
	if opspec.IsConstant(op) {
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
		return false
	}
	if results[0].Law != "" && trace.OnRewrite != nil {
		trace.Rewrite("fold: "+results[0].Law, op)
	}
	if results[0].Change != nil {
		results[0].Change()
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

// ConstantHome returns the block at whose start the constants go that the ops of a block use.
func ConstantHome(block *ir.Block) *ir.Block {
	for !opspec.KeepsConstants(block.Parent()) {
		block = block.Parent().Block()
	}
	return block.Region().Entry()
}

func keyOf(constant *ir.Op) constantKey {
	result := constant.Result(0)
	return constantKey{ConstantHome(constant.Block()), constant.Dialect(), opspec.Constant(result), result.Type()}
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
	followsPool := previous == nil || opspec.IsConstant(previous) && pool[keyOf(previous)] == previous
	if constant.Block() != key.home || !followsPool {
		trace.Rewrite("hoist constant", constant)
		key.home.Prepend(constant)
	}
	return true
}
