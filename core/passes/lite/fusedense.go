package lite

import (
	"slices"

	"github.com/passlens/passlens/core/dialect/tfl/rules"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
	"github.com/passlens/passlens/core/pattern"
	"github.com/passlens/passlens/core/rewrite"
)

// maxScaledWeights is the size of the largest weights that folding would still multiply.
const maxScaledWeights = 1 << 25

var denseFusions = []rewrite.Pattern{
	rule("flatten the bias", "add(layer=fully_connected|conv_2d:*(), #value)", static("layer"), isHighRow, onlyBiases,
		do(func(m match) bool {
			return m.replaceBy("tfl.add", ir.Values(m.v("layer"), m.row("value")))
		})),
	late("flatten the quantized bias", "add(fc=fully_connected:*(), dequantize(q=quantize(#value)))", isHighRow,
		when(func(m match) bool { return m.typeOf("q").Quant().Scheme == ir.PerTensor },
			"it has a scale for each channel"), do(func(m match) bool {
			row := m.row("value")
			return m.replaceBy("tfl.add",
				ir.Values(m.v("fc"), roundTrip(m.Builder, row, row.Type().WithElem(m.typeOf("q").Elem()))))
		})),
	late("add to the bias", "add:*(fc=fully_connected(_, filter, bias), value)", constantBias, do(addToDenseBias)),
	late("scale the weights", "mul:*(fc=fully_connected(_, #filter, bias)!, #value)", keepsType("fc"), constantBias,
		when(func(m match) bool {
			return isRow(m.typeOf("value")) && m.typeOf("filter").NumElements() <= maxScaledWeights
		}, "the factor is not one for each channel, or the weights are too large"), do(func(m match) bool {
			return m.absorb(m.op("fc"), m.binary("tfl.mul", m.v("filter"), m.alongChannels("value", m.op("fc"))),
				m.scaledBias(m.v("value")))
		})),
	late("move an addition into the bias", "fully_connected:*(add(x, value), filter, bias)", isInputVector,
		f32("filter bias"), do(func(m match) bool {
			bias := m.build("tfl.fully_connected", m.typeOf("bias"), ir.Values(m.v("value"), m.v("filter"), m.v("bias")),
				append(denseAttrs(true), ir.Named(asymmetricAttr, m.Root.Attr(asymmetricAttr)))...)
			return m.Replace(m.like(m.Root, m.resultType(), ir.Values(m.v("x"), m.v("filter"), bias)))
		})),
	late("move a factor into the weights", "fully_connected:*(mul(x, value), filter, bias)", isInputVector,
		f32("filter"), do(func(m match) bool {
			return m.Replace(m.like(m.Root, m.resultType(),
				ir.Values(m.v("x"), m.binary("tfl.mul", m.v("filter"), m.v("value")), m.v("bias"))))
		})),
	rule("look up rows", "fully_connected(hot=one_hot(indexes, _, 1, 0), filter, no_value())", do(lookUpRows)),
	rule("mask only after the layer", "select_v2(mask, zeros=0, fc=fully_connected:*(select_v2(mask, 0, x))!)",
		maskOnce(2)),
	rule("mask only after the layer", "select_v2(mask, fc=fully_connected:*(select_v2(mask, x, 0))!, zeros=0)",
		maskOnce(1)),
}

const asymmetricAttr = "asymmetric_quantize_inputs"

var (
	isHighRow = when(func(m match) bool {
		t := m.typeOf("value")
		return isRow(t) && t.Rank() >= 2 && t.Rank() <= maxBroadcastRank
	}, "the constant is not a vector with leading dimensions of size 1")
	onlyBiases = when(func(m match) bool {
		if m.op("layer").Is("tfl.conv_2d") {
			return m.v("value").HasOneUse()
		}
		return !m.v("value").AnyUse(func(use ir.Use) bool {
			return !use.Op.Is("tfl.add") || !use.Op.Input("lhs").Def().Is("tfl.fully_connected")
		})
	}, "the constant has other users, which would keep it")
	isInputVector = when(func(m match) bool {
		return m.typeOf("value").Rank() == 1 && m.typeOf("x") == m.Root.Operand(0).Type()
	}, "the second operand is not a vector along the input")
)

func addToDenseBias(m match) bool {
	value, channels := m.v("value"), m.typeOf("filter").Dim(0)
	switch {
	case opspec.Constant(beforeRoundTrip(value)).Kind() != ir.DenseAttr || value.Type().Rank() > 1:
		return m.Decline("the second operand is no constant scalar or vector")
	case isNone(m.v("bias")) && value.Type().Rank() == 1:
		return m.absorb(m.op("fc"), m.v("filter"), value)
	case isNone(m.v("bias")) && channels == ir.Dynamic:
		return m.Decline("the number of channels is not known")
	}
	return m.absorb(m.op("fc"), m.v("filter"), m.binary("tfl.add", m.biasOrZeros(channels), value))
}

func lookUpRows(m match) bool {
	indexes, axis := m.v("indexes"), m.op("hot").Attr("axis").Int()
	if t := indexes.Type(); t.Elem() != ir.I32 || axis != -1 && axis != int64(t.Rank()) ||
		t.Rank() != 1 && (!t.IsStatic() || !m.resultType().IsStatic()) {
		return m.Decline("the indexes are not i32 of a known shape, or do not pick along the last axis")
	}
	m.Warn("an index out of range gave zeros, and is now an error")
	if indexes.Type().Rank() == 1 {
		return m.replaceBy("tfl.embedding_lookup",
			ir.Values(indexes, m.transposed("tfl.transpose", m.v("filter"), 1, 0)))
	}
	indexes = m.reshaped("tfl.reshape", indexes, indexes.Type().NumElements())
	m.Bind("x", m.build("tfl.embedding_lookup", m.resultType().WithShape(indexes.Type().Dim(0), m.resultType().Dim(-1)),
		ir.Values(indexes, m.transposed("tfl.transpose", m.v("filter"), 1, 0))))
	return m.take(rules.ReshapeToResult)
}

// maskOnce drops the first of two selects that zero the same rows. The layer is this operand of the second.
func maskOnce(operand int) pattern.Step {
	return do(func(m match) bool {
		if mask := m.typeOf("mask"); mask.Rank() != 0 && mask.Dim(-1) != 1 {
			return m.Decline("the mask varies within a row")
		}
		m.Root.SetOperand(operand, m.like(m.op("fc"), m.typeOf("fc"), withOperand(m.op("fc"), 0, m.v("x"))))
		return true
	})
}

// flattens reports whether a fully connected layer gives a matrix, whatever the rank of its input.
func flattens(fc *ir.Op) bool {
	return !fc.Attr("keep_num_dims").Bool() && fc.Attr("weights_format").Str() == "DEFAULT"
}

// withLast returns t with another last dimension.
func withLast(t *ir.Type, size int64) *ir.Type {
	return t.WithShape(append(slices.Clone(t.Shape()[:max(0, t.Rank()-1)]), size)...)
}

// keepingDims builds a layer like another that keeps the leading dimensions of a new input.
func (m match) keepingDims(fc *ir.Op, x *ir.Value) *ir.Value {
	result := fc.Result(0).Type()
	return m.like(fc, withLast(x.Type(), result.Dim(-1)).WithElem(result.Elem()), withOperand(fc, 0, x),
		boolAttr("keep_num_dims", true))
}

var denseReshapeRules = []rewrite.Pattern{
	late("let the layer keep its dimensions", "reshape(fc=fully_connected:*(x)!)", static("x fc"),
		when(func(m match) bool {
			return flattens(m.op("fc")) &&
				slices.Equal(withLast(m.typeOf("x"), m.typeOf("fc").Dim(-1)).Shape(), m.resultType().Shape())
		}, "the reshape does not restore what the layer has flattened"),
		do(func(m match) bool { return m.Replace(m.keepingDims(m.op("fc"), m.v("x"))) })),
	late("let the layer flatten", "fully_connected:*(r=reshape(x))", static("x r"), when(func(m match) bool {
		return flattens(m.Root) && m.typeOf("x").Rank() > 0 && m.typeOf("x").Dim(-1) == m.typeOf("r").Dim(-1)
	}, "the layer keeps its dimensions, or the reshape changes the last"), do(func(m match) bool {
		m.Root.SetOperand(0, m.v("x"))
		return true
	})),
}

func flattenInLayer(m match) bool {
	if x, r := m.typeOf("x"), m.typeOf("r"); r.Rank() != 2 || !isTail(r, x) {
		return m.Decline("the reshape does more than drop a batch of 1")
	}
	return m.Replace(m.like(m.Root, m.resultType(), withOperand(m.Root, 0, m.v("x")), boolAttr("keep_num_dims", false)))
}

func reshapeBeforeLayer(m match) bool {
	if !m.resultType().IsStatic() || m.resultType().Dim(-1) != m.typeOf("fc").Dim(-1) ||
		m.typeOf("x").Dim(-1) != m.op("fc").Input("filter").Type().Dim(1) {
		return m.Decline("the reshape changes the last dimension")
	}
	return m.Replace(m.keepingDims(m.op("fc"),
		m.reshaped("tfl.reshape", m.v("x"), withLast(m.resultType(), m.typeOf("x").Dim(-1)).Shape()...)))
}

func keepLayerDimensions(m match) bool {
	x, fc := m.typeOf("x"), m.typeOf("fc")
	if !flattens(m.op("fc")) || x.Rank() == 2 || withLast(x, fc.Dim(-1)).NumElements() != fc.NumElements() {
		return m.Decline("the layer flattens nothing")
	}
	return m.replaceBy("tfl.reshape", withOperand(m.Root, 0, m.keepingDims(m.op("fc"), m.v("x"))))
}
