// Package canonical has the patterns that the canonicalize pass applies to TensorFlow's ops, in files by op family.
package canonical

import (
	"slices"
	"strings"

	"github.com/passlens/passlens/core/dialect/tf"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
	"github.com/passlens/passlens/core/pattern"
	"github.com/passlens/passlens/core/rewrite"
)

// Patterns returns those of tf.
func Patterns() []rewrite.Pattern {
	return slices.Concat(arrayPatterns, controlPatterns, hoistPatterns, mathPatterns,
		ir.Map(upgrades, upgrade.pattern), upgradePatterns)
}

// notation builds ops that have the placement of the root.
var notation = &pattern.Notation{
	Build: func(m *pattern.Match, name string, operands []*ir.Value, result *ir.Type, attrs []ir.NamedAttr) *ir.Value {
		return m.Value(name, operands, result, append(placement(m.Root), attrs...)...)
	},
}

// rule is tried in its place in the list, whatever the size of its tree.
func rule(name, text string, steps ...pattern.Step) rewrite.Pattern {
	return notation.Rule(name, text, steps...).WithBenefit(0)
}

var becomes = pattern.Becomes

// placement returns the attributes that say where an op runs and to which cluster it belongs. Whatever replaces the op
// needs them.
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

func constantInput(op *ir.Op, name string) *ir.Attr { return opspec.Constant(op.Input(name)) }

func scalarConstant(r *rewrite.Rewriter, elem *ir.Type, value int64) *ir.Value {
	return tf.Const(r.Builder, ir.Dense(ir.Tensor(elem), value))
}

func resultType(op *ir.Op) *ir.Type { return op.Result(0).Type() }
