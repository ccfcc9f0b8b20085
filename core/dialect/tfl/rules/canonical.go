package rules

import (
	"slices"

	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
	"github.com/passlens/passlens/core/pattern"
	"github.com/passlens/passlens/core/rewrite"
)

var rule, do, when, becomes = Notation.Rule, pattern.Do, pattern.When, pattern.Becomes

// Canonical are the patterns that the canonicalize pass applies to tfl.
var Canonical = []rewrite.Pattern{
	rule("use a plain constant", "pseudo_const()", do(usePlainConstant)),
	rule("reshape once", "reshape(reshape(x), shape)", becomes("reshape(x, shape)")),
	rule("flatten the shape", "reshape(x, #shape)", do(flattenShape)),
	rule("drop a bias of zeros", "fully_connected:*(x, weights, 0)", Floats("x"), do(dropBias)),
	rule("pack nothing that was unpacked", "pack(part=unpack(x))", KeepsType("x"),
		when(undoesUnpack, "it does not put the same parts back along the same axis"), becomes("x")),
	rule("reshape instead of packing one", "pack(x)", Static("x"),
		when(hasOneOperand, "it has several operands"), ReshapeToResult),
	rule("reshape instead of broadcasting", "broadcast_to(x)", Static("x"),
		when(keepsSize, "it repeats elements"), ReshapeToResult),
	rule("drop empty parts", "concatenation()", do(dropEmptyParts)),
	rule("transpose fewer dimensions", "transpose(x, #order)", Static("x"), do(squeezeAroundTranspose)),
	rule("narrow the indexes", "slice|pad()", do(narrowIndexes)),
	rule("drop a range that is recorded", "fake_quant(x)", when(isRecorded, "an op has no minmax"), becomes("x")),
}

func usePlainConstant(m *pattern.Match) bool {
	value := m.Root.Attr("value")
	if value.Type() != resultType(m) || value.Kind() == ir.OpaqueAttr && !IsResource(value) {
		return m.Decline("arith.constant cannot hold it")
	}
	return m.Replace(ConstantAt(m.Builder, value))
}

func flattenShape(m *pattern.Match) bool {
	shape := m.Bound("shape")
	if shape.Type().Rank() <= 1 {
		return m.Decline("the shape is a vector")
	}
	flat := ConstantAt(m.Builder, Flattened(opspec.Constant(shape)))
	return m.ReplaceWithOp("tfl.reshape", ir.Values(m.Bound("x"), flat))
}

func dropBias(m *pattern.Match) bool {
	m.Root.SetInput("bias", None(m.Builder))
	return true
}

func undoesUnpack(m *pattern.Match) bool {
	unpack := m.Bound("part").Def()
	return slices.Equal(m.Root.Operands(), unpack.Results()) && m.Root.Attr("axis") == unpack.Attr("axis")
}

func hasOneOperand(m *pattern.Match) bool { return m.Root.NumOperands() == 1 }

func keepsSize(m *pattern.Match) bool {
	return m.Bound("x").Type().NumElements() == resultType(m).NumElements()
}

func isRecorded(m *pattern.Match) bool {
	lacksRange := func(op *ir.Op) bool { return !op.HasAttr("minmax") }
	return !lacksRange(m.Root) && !slices.ContainsFunc(m.Root.Users(), lacksRange)
}

func dropEmptyParts(m *pattern.Match) bool {
	parts := slices.DeleteFunc(m.Root.Operands(), func(part *ir.Value) bool { return part.Type().NumElements() == 0 })
	if len(parts) == 0 || len(parts) == m.Root.NumOperands() {
		return m.Decline("no part is empty, or all are")
	}
	m.Root.SetOperands(parts...)
	return true
}

// squeezeAroundTranspose takes the dimensions of size 1 out of a transpose that has more than the runtime takes.
func squeezeAroundTranspose(m *pattern.Match) bool {
	const maxRank = 6
	x := m.Bound("x")
	long := WithoutOnes(x.Type().Shape())
	if x.Type().Rank() <= maxRank || len(long) == x.Type().Rank() || !resultType(m).IsStatic() {
		return m.Decline("the rank is low enough, or no dimension has size 1")
	}
	order := LongAxes(x.Type(), opspec.Constant(m.Bound("order")).Ints())
	squeezed := Reshaped(m.Builder, "tfl.reshape", x, long...)
	m.Bind("x", Transposed(m.Builder, "tfl.transpose", squeezed, order...))
	return ReshapeToResult.Run(m)
}

func narrowIndexes(m *pattern.Match) (changed bool) {
	for i, operand := range m.Root.Operands() {
		value := opspec.Constant(operand)
		if i > 0 && value.Kind() == ir.DenseAttr && value.Type().Elem() == ir.I64 {
			m.Root.SetOperand(i, ConstantAt(m.Builder, ir.Dense(value.Type().WithElem(ir.I32), value.Ints()...)))
			changed = true
		}
	}
	return changed || m.Decline("no index is a constant of 64 bits")
}
