package lite

import (
	"slices"

	"github.com/passlens/passlens/core/dialect/tfl/rules"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/pattern"
	"github.com/passlens/passlens/core/rewrite"
)

const (
	arithmetic = "add|sub|mul|div"
	binaries   = arithmetic + "|floor_div|floor_mod|maximum|minimum|less|less_equal|greater|greater_equal"
	unaries    = "ceil|exp|floor|logistic|neg|relu|relu6|relu_n1_to_1|round|sqrt|square|tanh"
)

// layoutRules remove ops that only rearrange elements, or move them out of the way of fusions.
var layoutRules = []rewrite.Pattern{
	rule("compute before reshaping", binaries+":*(r=reshape(x, #shape)!, #c)", lowRank("x r c"),
		when(func(m match) bool {
			return isTail(m.typeOf("c"), m.typeOf("r")) && isTail(m.typeOf("c"), m.typeOf("x"))
		}, "the constant does not broadcast alike before and after the reshape"),
		do(func(m match) bool { return m.beforeReshape(m.v("c")) })),
	rule("compute before reshaping", binaries+":*(r=reshape(x, #shape), s=reshape(y, #again))",
		ranked("x r"), do(mergeReshapes)),
	rule("compute before reshaping", binaries+":*(r=reshape(x=fully_connected:*(), #shape)!, #c)", static("x"),
		lowRank("x r c"), when(func(m match) bool {
			return isTail(trimmed(m.typeOf("c")), m.typeOf("r")) && m.typeOf("c").NumElements() == m.typeOf("x").Dim(-1)
		}, "the constant does not have one number for each channel"),
		do(func(m match) bool { return m.beforeReshape(m.row("c")) })),
	rule("compute before rearranging", unaries+"(move=depth_to_space|expand_dims|reshape|squeeze|transpose(x)!)",
		when(func(m match) bool { return m.typeOf("x").Elem() == m.resultType().Elem() },
			"the element type changes"), do(func(m match) bool {
			move := m.op("move")
			return m.Replace(m.like(move, m.resultType(),
				withOperand(move, 0, m.like(m.Root, m.typeOf("x"), ir.Values(m.v("x"))))))
		})),
	rule("broadcast instead of reshaping", arithmetic+":*(r=reshape(x, #shape), other)", onlyAddsOnes,
		broadcastInstead(0)),
	rule("broadcast instead of reshaping", arithmetic+":*(other, r=reshape(x, #shape))", onlyAddsOnes,
		broadcastInstead(1)),
	rule("broadcast instead of tiling", arithmetic+":*(tile(x, #times), other)", broadcastInstead(0)),
	rule("broadcast instead of tiling", arithmetic+":*(other, tile(x, #times))", broadcastInstead(1)),
	rule("reshape instead of squeezing", "squeeze(x)", rules.ReshapeToResult),
	rule("reshape instead of expanding", "result=expand_dims(x)", static("result"), rules.ReshapeToResult),
	rule("let the reduction keep its axes", "reshape(r=sum|mean|reduce_max|reduce_min|reduce_prod(x, #axes)!, #shape)",
		do(keepReducedAxes)),
	rule("transpose once", "transpose(transpose(x, #first)!, #second)", do(transposeOnce)),
	rule("reshape instead of transposing twice", "transpose(r=reshape(t=transpose(x, #first)!)!, #second)",
		static("t r"), when(func(m match) bool {
			before, after := rules.LongAxes(m.typeOf("x"), m.ints("first")), rules.LongAxes(m.typeOf("r"), m.ints("second"))
			return slices.Equal(rules.WithoutOnes(m.typeOf("t").Shape()), m.typeOf("r").Shape()) &&
				len(before) == len(after) && slices.IsSorted(rules.Permuted(before, after))
		}, "the reshape does more than squeeze, or the elements change their order"), rules.ReshapeToResult),
}

// beforeReshape applies the root to x and another operand, and reshapes that.
func (m match) beforeReshape(other *ir.Value) bool {
	computed := m.like(m.Root, m.typeOf("x").WithElem(m.resultType().Elem()), ir.Values(m.v("x"), other))
	return m.replaceBy("tfl.reshape", ir.Values(computed, m.v("shape")))
}

// mergeReshapes computes on the operands of two equal reshapes.
func mergeReshapes(m match) bool {
	if m.typeOf("r") != m.typeOf("s") || m.typeOf("x") != m.typeOf("y") {
		return m.Decline("the two reshapes differ")
	}
	isShared := func(label string) bool { return m.v(label).AnyUse(func(use ir.Use) bool { return use.Op != m.Root }) }
	if m.Root.HasAttr(rules.ActivationAttr) && (isShared("r") || isShared("s")) {
		return m.Decline("a reshape has other users")
	}
	return m.beforeReshape(m.v("y"))
}

var onlyAddsOnes = when(func(m match) bool {
	return m.typeOf("x").IsStatic() && m.typeOf("x").Rank() <= m.typeOf("r").Rank() &&
		trimmed(m.typeOf("x")) == trimmed(m.typeOf("r")) &&
		!slices.ContainsFunc(m.v("r").Users(),
			func(user *ir.Op) bool { return !user.Is("tfl.add", "tfl.sub", "tfl.mul", "tfl.div") })
}, "the reshape does more than add leading dimensions, or has users that do not broadcast")

func broadcastInstead(operand int) pattern.Step {
	return do(func(m match) bool {
		if !m.take(lowRank("x other")) {
			return false
		}
		if rules.BroadcastType(m.typeOf("x"), m.typeOf("other")) != m.resultType() {
			return m.Decline("the operands would not broadcast to the result")
		}
		return m.Replace(m.like(m.Root, m.resultType(), withOperand(m.Root, operand, m.v("x"))))
	})
}

func keepReducedAxes(m match) bool {
	kept := slices.Clone(m.typeOf("x").Shape())
	for _, axis := range m.ints("axes") {
		if axis < 0 || axis >= int64(len(kept)) {
			return m.Decline("an axis counts from the end")
		}
		kept[axis] = 1
	}
	if m.op("r").Attr("keep_dims").Bool() || !m.typeOf("x").HasRank() || !slices.Equal(kept, m.ints("shape")) {
		return m.Decline("the reshape does not put the reduced axes back")
	}
	return m.Replace(m.like(m.op("r"), m.resultType(), m.op("r").Operands(), boolAttr("keep_dims", true)))
}

func reshapeInsteadOfTransposing(m match) bool {
	if !slices.IsSorted(rules.LongAxes(m.typeOf("x"), m.ints("order"))) || !m.resultType().IsStatic() {
		return m.Decline("it moves more than dimensions of size 1")
	}
	return m.take(rules.ReshapeToResult)
}

func reshapeInsteadOfUnpacking(m match) bool {
	unpack := m.op("part")
	normal := func(op *ir.Op) int64 {
		if axis := op.Attr("axis").Int(); axis >= 0 {
			return axis
		}
		return op.Attr("axis").Int() + int64(op.Operand(0).Type().Rank())
	}
	// Dimensions of size 1 between the two axes do not change the order of the elements.
	from, to, part := min(normal(m.Root), normal(unpack)), max(normal(m.Root), normal(unpack)), m.typeOf("part").Shape()
	if !slices.Equal(m.Root.Operands(), unpack.Results()) {
		return m.Decline("it does not join all parts in order")
	}
	if from >= 0 && to <= int64(len(part)) && product(part[from:to]) != 1 {
		m.Warn("the parts were joined along another axis, so a reshape gives the elements in another order")
	}
	return m.take(rules.ReshapeToResult)
}

// squeezeAroundBroadcast takes the outer dimensions of size 1 out of a broadcast that repeats the elements of a row.
func squeezeAroundBroadcast(m match) bool {
	user, wide := m.v("wide").OnlyUser(), m.resultType()
	switch {
	case !user.Is("tfl.reshape") || !isRow(user.Result(0).Type()) || !isRow(m.typeOf("x")):
		return m.Decline("it does not stand between reshapes from a row and to a row")
	case wide.Rank() <= maxBroadcastToRank || m.typeOf("r").Rank() != wide.Rank():
		return m.Decline("the rank is low enough, or changes")
	}
	from, to := wide.Rank()-trimmed(wide).Rank(), wide.Rank()
	for to > from && wide.Dim(to-1) == 1 {
		to--
	}
	if to-from == wide.Rank() {
		return m.Decline("no outer dimension has size 1")
	}
	narrow, shape := m.reshaped("tfl.reshape", m.v("x"), m.typeOf("r").Shape()[from:to]...), wide.Shape()[from:to]
	sizes := m.constant(ir.DenseVector(ir.I64, shape...))
	return m.Replace(m.build("tfl.broadcast_to", wide.WithShape(shape...), ir.Values(narrow, sizes)))
}

const maxBroadcastToRank = 5

func broadcastByMultiplying(m match) bool {
	t, rank := m.resultType(), int64(m.resultType().Rank())
	if !t.HasRank() {
		rank = m.typeOf("shape").NumElements()
	}
	elems := ir.Types(ir.F32, ir.BF16, ir.I32, ir.I16)
	if t.IsStatic() {
		elems = append(elems, ir.UI32)
	}
	switch {
	case rank < 0 || rank > maxBroadcastRank || !slices.Contains(elems, t.Elem()):
		return m.Decline("mul cannot give a %s", t)
	case t.IsStatic():
		return m.replaceBy("tfl.mul", ir.Values(m.v("x"), m.constant(ir.Dense(t, 1))))
	}
	return m.replaceBy("tfl.mul",
		ir.Values(m.v("x"), m.build("tfl.fill", t, ir.Values(m.v("shape"), m.constant(ir.Dense(t.WithShape(), 1))))))
}
