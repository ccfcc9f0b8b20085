package llvm

import (
	"slices"

	"github.com/passlens/passlens/core/dialect/arith"
	"github.com/passlens/passlens/core/dialect/folding"
	"github.com/passlens/passlens/core/ir"
)

// plainConstants are the ops that stand for a value of any type, by the attribute that names it.
var plainConstants = map[string]string{
	"#llvm.zero": "llvm.mlir.zero", "#llvm.undef": "llvm.mlir.undef", "#llvm.poison": "llvm.mlir.poison",
}

func givesPlain(op *ir.Op) *ir.Attr { return ir.Opaque("#llvm."+op.Name()[len("llvm.mlir."):], nil) }

func materialize(b ir.Builder, value *ir.Attr, t *ir.Type) *ir.Op {
	isNumbers := slices.Contains([]ir.AttrKind{ir.IntAttr, ir.FloatAttr, ir.DenseAttr}, value.Kind())
	switch {
	case value.Kind() == ir.SymbolAttr:
		return b.Op("llvm.mlir.addressof", nil, ir.Types(t), ir.Named("global_name", value))
	case value.Kind() == ir.OpaqueAttr && plainConstants[value.Str()] != "":
		return b.Op(plainConstants[value.Str()], nil, ir.Types(t))
	case isNumbers && value.Type() == t:
		return b.Op("llvm.mlir.constant", nil, ir.Types(t), ir.Named(valueAttr, value))
	}
	return nil
}

func laws() folding.Laws {
	onIntegers := func(q folding.Query) bool {
		return q.Constants[0].Type() == q.Type() && q.Constants[1].Type() == q.Type() && q.Type().IsInt()
	}
	return folding.Laws{
		"bitcast addrspacecast": {folding.ChangesNothing(), folding.UndoesTwin(), folding.SkipsTwin()},

		"or":  {folding.Compute().If(onIntegers)},
		"shl": {folding.Compute(arith.ShiftFits).If(onIntegers)},
		"extractvalue": {
			folding.InPlace("extract in one step", extractAtOnce),
			folding.ToValue("take the value that was put there", func(q folding.Query) *ir.Value {
				insert := lastWrite(q).Def()
				if insert.Is(insertName) && insert.Attr("position") == q.Attr("position") {
					return insert.Input("value")
				}
				return nil
			}),
			folding.InPlace("look past inserts elsewhere", func(q folding.Query) func() {
				if container := lastWrite(q); container != q.Operand(0) {
					return func() { q.SetOperand(0, container) }
				}
				return nil
			}),
		},
		"getelementptr": {
			folding.Keeps("an offset of 0 changes nothing", 0).If(hasNoOffset),
			folding.InPlace("write constant indexes as numbers", spellIndexes),
		},
	}
}

const insertName = "llvm.insertvalue"

func extractAtOnce(q folding.Query) func() {
	outer := q.From(0, q.Name())
	if outer == nil {
		return nil
	}
	return func() {
		position := append(outer.Attr("position").Ints(), q.Attr("position").Ints()...)
		q.SetAttr("position", ir.DenseArray(ir.I64, position...))
		q.SetOperand(0, outer.Operand(0))
	}
}

// lastWrite follows a container back through the inserts that leave the extracted part alone.
func lastWrite(q folding.Query) *ir.Value {
	container, position := q.Operand(0), q.Attr("position").Ints()
	for container.Def().Is(insertName) {
		written := container.Def().Attr("position").Ints()
		if shared := min(len(written), len(position)); slices.Equal(written[:shared], position[:shared]) {
			break
		}
		container = container.Def().Input("container")
	}
	return container
}

const rawIndexes = "rawConstantIndices"

func hasNoOffset(q folding.Query) bool {
	indexes := q.Attr(rawIndexes).Ints()
	return len(indexes) == 1 && (indexes[0] == 0 || len(q.Constants) == 2 && q.Constants[1].IntOr(1) == 0)
}

func spellIndexes(q folding.Query) func() {
	const marker, limit = -1 << 31, 1 << 28
	indexes, operands, next := q.Attr(rawIndexes).Ints(), ir.Values(q.Operand(0)), 1
	for i, index := range indexes {
		if index != marker {
			continue
		}
		if number, isKnown := folding.Int(q.Constants[next]); isKnown && -limit <= number && number < limit {
			indexes[i] = number
		} else {
			operands = append(operands, q.Operand(next))
		}
		next++
	}
	if len(operands) == q.NumOperands() {
		return nil
	}
	return func() {
		q.SetAttr(rawIndexes, ir.DenseArray(ir.I32, indexes...))
		q.SetOperands(operands...)
	}
}
