package bufferize

import (
	"slices"

	"github.com/passlens/passlens/core/affine"
	"github.com/passlens/passlens/core/dialect/affine/formula"
	"github.com/passlens/passlens/core/dialect/linalg"
	"github.com/passlens/passlens/core/dialect/memref"
	"github.com/passlens/passlens/core/dialect/slicing"
	"github.com/passlens/passlens/core/ir"
)

// makerModels has the ops whose result needs a new buffer.
func makerModels() map[string]*model {
	fills := func(rewrite func(*rewriter, *ir.Op) error) *model {
		return &model{access: always(reads), does: "fill a new buffer", rewrite: rewrite}
	}
	pad := fills(rewritePad)
	pad.bufferType = plainType
	return map[string]*model{
		"tensor.empty":         {undefined: true, does: "ask for a new buffer", rewrite: rewriteEmpty},
		"tensor.from_elements": fills(rewriteFromElements),
		"tensor.generate":      fills(rewriteGenerate),
		"tensor.splat":         fills(rewriteSplat),
		"tensor.pad":           pad,
		"tensor.concat":        fills(rewriteConcat),
	}
}

func rewriteEmpty(r *rewriter, op *ir.Op) error {
	if op.Unused() {
		op.Erase()
	} else {
		op.Replace(allocateLike(r.Builder, op.Result(0), false))
	}
	return nil
}

// newBuffer builds one for the result of an op.
func (r *rewriter) newBuffer(op *ir.Op) *ir.Value {
	fresh := allocateLike(r.Builder, op.Result(0), false)
	return r.Value(toBuffer, ir.Values(fresh), memref.Plain(fresh.Type(), nil))
}

func rewriteFromElements(r *rewriter, op *ir.Op) error {
	buffer := r.newBuffer(op)
	if op.NumOperands() == 0 {
		return replace(op, buffer)
	}
	shape := buffer.Type().Shape()
	var indexes []*ir.Value
	for index := range slices.Max(append([]int64{0}, shape...)) {
		indexes = append(indexes, slicing.Index(r.Builder, index))
	}
	strides := ir.RowMajor(shape)
	for at, element := range op.Operands() {
		place := ir.Values(buffer)
		for axis, stride := range strides {
			place = append(place, indexes[int64(at)/stride%shape[axis]])
		}
		memref.BuildStore(r.Builder, element, place)
	}
	return replace(op, buffer)
}

// newMap builds a linalg.map without inputs that fills a new tensor for op's result, and a builder in its empty body.
func (r *rewriter) newMap(op *ir.Op) (*ir.Value, ir.Builder) {
	fresh := allocateLike(r.Builder, op.Result(0), false)
	filled := r.Value("linalg.map", ir.Values(fresh), fresh.Type())
	return filled, ir.AtEnd(filled.Def().AddRegion().AddBlock())
}

// generated returns a tensor each of whose elements is what op's body yields for its indexes.
func (r *rewriter) generated(op *ir.Op) *ir.Value {
	filled, inside := r.newMap(op)
	for axis, index := range op.Body().Args() {
		index.ReplaceUses(linalg.Counter(inside, axis))
	}
	for _, inner := range op.Body().WithoutTerminator() {
		inside.Insert(inner)
	}
	inside.Op(linalg.Yield, op.Body().Last().Operands(), nil)
	return filled
}

func rewriteGenerate(r *rewriter, op *ir.Op) error {
	op.Replace(r.generated(op))
	return nil
}

func rewriteSplat(r *rewriter, op *ir.Op) error {
	filled, inside := r.newMap(op)
	inside.Op(linalg.Yield, op.Inputs("input"), nil)
	op.Replace(filled)
	return nil
}

func rewritePad(r *rewriter, op *ir.Op) error {
	source := op.Input("source")
	low, high := slicing.Entries(op, "low", "static_low"), slicing.Entries(op, "high", "static_high")
	// MLIR builds these sums and then does not use them.
	sum := affine.Map{Symbols: 3, Results: []*affine.Expr{affine.Sym(0).Plus(affine.Sym(1)).Plus(affine.Sym(2))}}
	for axis, size := range op.Result(0).Type().Shape() {
		if size == ir.Dynamic {
			terms := ir.Values(slicing.Dim(r.Builder, source, axis), low[axis].In(r.Builder), high[axis].In(r.Builder))
			formula.New(sum, terms).Build(r.Builder)
		}
	}
	padding := r.generated(op)
	cut := slicing.Box(low, slicing.Sizes(r.Builder, source))
	op.Replace(cut.Build(r.Builder, "tensor.insert_slice", ir.Values(source, padding), padding.Type()).Results()...)
	return nil
}

func rewriteConcat(r *rewriter, op *ir.Op) error {
	whole, along := r.newBuffer(op), int(op.Attr("dim").Int())
	shape := whole.Type().Shape()
	sizes := slicing.Mix(shape, ir.Dynamic, slicing.DynamicDims(r.Builder, whole))
	offsets := make([]slicing.Entry, len(shape))
	isDynamic := shape[along] == ir.Dynamic
	if isDynamic {
		offsets[along] = slicing.Given(slicing.Index(r.Builder, 0))
	}
	for _, operand := range op.Operands() {
		part := r.buffer(operand)
		if isDynamic {
			sizes[along] = slicing.Given(slicing.Dim(r.Builder, part, along))
		} else {
			sizes[along] = slicing.Size(r.Builder, part, along)
		}
		copyInto(r.Builder, part, subview(r.Builder, whole, slicing.Box(offsets, sizes), slicing.ShapeOf(sizes)))
		offsets[along] = plus(r.Builder, offsets[along], sizes[along])
	}
	return replace(op, whole)
}

func plus(b ir.Builder, x, y slicing.Entry) slicing.Entry {
	if x.Value == nil && y.Value == nil {
		return slicing.Number(x.Number + y.Number)
	}
	return slicing.Given(b.Value("arith.addi", ir.Values(x.In(b), y.In(b)), ir.Index))
}
