package lite

import (
	"slices"

	"github.com/passlens/passlens/core/dialect"
	"github.com/passlens/passlens/core/dialect/funcs"
	"github.com/passlens/passlens/core/dialect/tfl/rules"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/pass"
	"github.com/passlens/passlens/core/rewrite"
)

var PrepareTF = pass.Pass{
	Name: "tfl-prepare-tf", Class: "PrepareTFPass", On: funcs.Func, Run: prepare,
	Summary: "Bring TensorFlow's ops into the forms that TensorFlow Lite has",
	Doc: `Does the rewrites whose results still have to be folded before legalization: it spells out batch norms, turns the
		filters of convolutions and the weights of matmuls into TensorFlow Lite's layouts, and drops ops that only matter in
		training. The range of each fake quantization goes into the type of a quantize and dequantize pair.`,
	Options: []pass.Option{
		{Name: "unfold_batchmatmul", Kind: pass.BoolOption, Default: "true",
			Help: "Turn a batch matmul into plain ones"},
		{Name: "allow-bf16-and-f16-type-legalization", Kind: pass.BoolOption, Default: "false",
			Help: "Convert convolutions in 16-bit floats too"},
		{Name: "use-fake-quant-num-bits", Kind: pass.BoolOption, Default: "false",
			Help: "Limit a type to the bits of its fake quantization"},
	},
	Example: `
func.func @main(%x: tensor<1x4x4x2xf32>) -> tensor<1x4x4x1xf32> {
  %filter = "tf.Const"() {value = dense<[[[[0.3], [-0.7]]]]> : tensor<1x1x2x1xf32>} : () -> tensor<1x1x2x1xf32>
  %0 = "tf.FakeQuantWithMinMaxArgs"(%filter) {min = -1.0 : f32, max = 1.0 : f32} : (tensor<1x1x2x1xf32>) -> tensor<1x1x2x1xf32>
  %1 = "tf.Conv2D"(%x, %0) {padding = "SAME", strides = [1, 1, 1, 1]} : (tensor<1x4x4x2xf32>, tensor<1x1x2x1xf32>) -> tensor<1x4x4x1xf32>
  %2 = "tf.StopGradient"(%1) : (tensor<1x4x4x1xf32>) -> tensor<1x4x4x1xf32>
  return %2 : tensor<1x4x4x1xf32>
}`,
}

func prepare(c *pass.Context, fn *ir.Op) error {
	if variables := fn.Find("tf.VariableV2"); len(variables) > 0 {
		return variables[0].Errorf("is a reference variable, which TensorFlow Lite does not have")
	}
	if err := convertXlaOps(c.Trace, fn); err != nil {
		return err
	}
	exactBits := c.Bool("use-fake-quant-num-bits")
	first := c.Indexed("first", func() []rewrite.Pattern {
		return slices.Concat(normalizationRules, dilationRules, commonPreparations())
	})
	if err := rewrite.Apply(c.Trace, fn, first); err != nil {
		return err
	}
	// By now the ranges are constants. Once they are in types, the fake quantizations of weights may be folded.
	unwrapCustomOps(c.Trace, fn)
	for _, op := range fn.Find(fakeQuantArgs, fakeQuantVars, fakeQuantPerChannel) {
		recordRange(c.Trace, op, exactBits)
	}
	second := c.Indexed("second", func() []rewrite.Pattern { return secondPreparations(c) })
	if err := rewrite.Apply(c.Trace, fn, second); err != nil {
		return err
	}
	return rewrite.Apply(c.Trace, fn, c.Indexed("ranges", func() []rewrite.Pattern { return rangeRules(exactBits) }))
}

func commonPreparations() []rewrite.Pattern {
	return slices.Concat(simplifications, quantizationMoves, matmulRules, scaleRules, dialect.CanonicalFor("tf.Reshape"))
}

func secondPreparations(c *pass.Context) []rewrite.Pattern {
	convolutions := convolutionRules(c.Bool("allow-bf16-and-f16-type-legalization"))
	patterns := slices.Concat(commonPreparations(), sliceRules, einsumRules, convolutions)
	if c.Bool("unfold_batchmatmul") {
		return append(patterns, unrollRules...)
	}
	return patterns
}

var simplifications = []rewrite.Pattern{
	rule("use a plain constant", "Const()",
		when(func(m match) bool { return m.Root.Attr("value").Type() == m.resultType() },
			"its type is not that of its value"),
		do(func(m match) bool { return m.Replace(m.constant(m.Root.Attr("value"))) })),
	rule("drop an identity", "Identity(x)", when(func(m match) bool {
		return m.typeOf("x") == m.resultType() || usedOnlyIn("tf", m.Root)
	}, "it changes the type for a user outside the tf dialect"), becomes("x")),
	rule("drop an identity", "IdentityN()",
		when(func(m match) bool { return m.Root.NumOperands() == m.Root.NumResults() },
			"it has not one result for each operand"),
		do(func(m match) bool { return m.Replace(m.Root.Operands()...) })),
	rule("drop what only training needs",
		"StopGradient|PreventGradient|Snapshot|CheckNumerics|PlaceholderWithDefault|XlaSharding(x)",
		becomes("Identity(x)")),
	rule("take the shape that was filled", "Shape(Fill(shape))", keepsType("shape"), becomes("shape")),
	rule("upgrade to tf.MatrixSetDiag", "MatrixSetDiagV2|MatrixSetDiagV3(x, diagonal, 0)",
		becomes("MatrixSetDiag(x, diagonal)")),
	rule("transpose once", "Transpose(Transpose(x, #first)!, #second)", do(transposeOnce)),
	rule("reshape by transposing", "Reshape(t=Transpose(x, #order), #shape)", static("t"), do(reshapeByTransposing)),
	rule("add by gathering and updating", "TensorScatterAdd(x, indexes, updates)", do(func(m match) bool {
		policy := ir.Named("bad_indices_policy", ir.String(""))
		old := m.build("tf.GatherNd", m.typeOf("updates"), ir.Values(m.v("x"), m.v("indexes")), policy)
		return m.replaceBy("tf.TensorScatterUpdate", withOperand(m.Root, 2, m.binary("tf.Add", m.v("updates"), old)),
			policy)
	})),
	rule("add as signed integers", "AddV2(a, b)",
		every("a b", func(t *ir.Type) bool { return t.Elem() == ir.UI32 },
			"does not hold ui32"), do(func(m match) bool {
			return m.replaceBy("tf.Cast", ir.Values(m.binary("tf.AddV2", m.asI32(m.v("a")), m.asI32(m.v("b")))),
				boolAttr("Truncate", false))
		})),
}

func transposeOnce(m match) bool {
	first, second := m.ints("first"), m.ints("second")
	if !rules.IsPermutation(second, len(first)) {
		return m.Decline("the permutations do not fit each other")
	}
	return m.replaceBy(m.Root.Name(), ir.Values(m.v("x"), m.vector(rules.Permuted(first, second)...)))
}

// reshapeByTransposing merges into a transpose a reshape that only moves dimensions of size 1.
func reshapeByTransposing(m match) bool {
	from, to, order := m.typeOf("t").Shape(), m.resultType().Shape(), m.ints("order")
	if len(from) != len(to) || len(order) != len(to) || !slices.Equal(rules.WithoutOnes(from), rules.WithoutOnes(to)) {
		return m.Decline("the reshape does more than move dimensions of size 1")
	}
	var merged []int64
	for _, size := range to {
		at := slices.Index(from, size)
		merged, from = append(merged, order[at]), slices.Replace(slices.Clone(from), at, at+1, -2)
	}
	return m.replaceBy("tf.Transpose", ir.Values(m.v("x"), m.vector(merged...)))
}
