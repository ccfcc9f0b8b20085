package canonical

import (
	"strings"

	"github.com/passlens/passlens/core/dialect/tf"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
	"github.com/passlens/passlens/core/rewrite"
)

// placement returns the attributes that say where an op runs and to which cluster it belongs. Whatever replaces the op needs them.
func placement(op *ir.Op) (attrs []ir.NamedAttr) {
	for _, attr := range op.Attrs() {
		if attr.Name == tf.DeviceAttr || strings.HasPrefix(attr.Name, "_") {
			attrs = append(attrs, attr)
		}
	}
	return attrs
}

// replaceInPlace replaces op by one of another name, which keeps its placement.
func replaceInPlace(r *rewrite.Rewriter, op *ir.Op, name string, operands []*ir.Value, attrs ...ir.NamedAttr) bool {
	return r.ReplaceWithOp(name, operands, append(placement(op), attrs...)...)
}

func constantOperand(op *ir.Op, i int) *ir.Attr { return opspec.Constant(op.Operand(i)) }

func scalarConstant(r *rewrite.Rewriter, elem *ir.Type, value int64) *ir.Value {
	return tf.Const(r.Builder, ir.Dense(ir.Tensor(elem), value))
}

func resultType(op *ir.Op) *ir.Type { return op.Result(0).Type() }

// fromProducer makes a pattern that applies where one operand comes from an op of some name.
func fromProducer(name, root string, operand int, producer string, then func(r *rewrite.Rewriter, op, producer *ir.Op) bool) rewrite.Pattern {
	return rewrite.On(name, func(r *rewrite.Rewriter, op *ir.Op) bool {
		if def := op.Operand(operand).Def(); def.Is(producer) {
			return then(r, op, def)
		}
		return r.Decline("operand #%d does not come from %s", operand, producer)
	}, root)
}
