package bufferize

import (
	"github.com/passlens/passlens/core/dialect/memref"
	"github.com/passlens/passlens/core/dialect/slicing"
	"github.com/passlens/passlens/core/ir"
)

// viewModels has the ops whose result is another view of the buffer of their first operand.
func viewModels() map[string]*model {
	const does = "take a view of the buffer"
	first := func(_ *analysis, use ir.Use) []alias {
		if use.Index > 0 {
			return nil
		}
		return []alias{{use, use.Op.Result(0), !use.Op.Is("tensor.extract_slice"), true}}
	}
	return map[string]*model{
		"tensor.cast":          {aliases: first, view: castType, does: does, rewrite: rewriteCast},
		"tensor.extract_slice": {aliases: first, view: sliceType, does: does, rewrite: rewriteExtractSlice},
		"tensor.expand_shape":  {aliases: first, view: expandedType, does: does, rewrite: rewriteExpand},
		"arith.index_cast":     {aliases: first, view: indexCastType, does: does, rewrite: rewriteIndexCast},
		// These two may have to copy.
		"tensor.collapse_shape": {
			access: always(reads), aliases: first, view: collapsedType, does: does, rewrite: rewriteCollapse,
		},
		"tensor.reshape": {access: shapeAccess, aliases: first, view: plainView, does: does, rewrite: rewriteReshape},
	}
}

func plainView(op *ir.Op, source *ir.Type) *ir.Type {
	return memref.Plain(op.Result(0).Type(), source.MemorySpace())
}

func castType(op *ir.Op, source *ir.Type) *ir.Type {
	to := op.Result(0).Type()
	if !source.HasRank() || !to.HasRank() {
		return memref.AnyLayout(to, source.MemorySpace())
	}
	return ir.MemRef(to.Elem(), to.Shape(), source.Layout(), source.MemorySpace())
}

func rewriteCast(r *rewriter, op *ir.Op) error {
	source := r.buffer(op.Operand(0))
	return replace(op, cast(r.Builder, source, castType(op, source.Type())))
}

func indexCastType(op *ir.Op, source *ir.Type) *ir.Type {
	if !source.HasRank() {
		return plainView(op, source)
	}
	return castType(op, source)
}

func rewriteIndexCast(r *rewriter, op *ir.Op) error {
	source := r.buffer(op.Operand(0))
	return replace(op, r.Value(op.Name(), ir.Values(source), indexCastType(op, source.Type())))
}

func sliceType(op *ir.Op, source *ir.Type) *ir.Type {
	return memref.SubviewType(source, slicing.CutOf(op).Static(), op.Result(0).Type().Shape())
}

func rewriteExtractSlice(r *rewriter, op *ir.Op) error {
	return replace(op, subview(r.Builder, r.buffer(op.Operand(0)), slicing.CutOf(op), op.Result(0).Type().Shape()))
}

func expandedType(op *ir.Op, source *ir.Type) *ir.Type {
	return memref.ExpandedType(source, slicing.GroupsOf(op), op.Result(0).Type().Shape())
}

func rewriteExpand(r *rewriter, op *ir.Op) error {
	source := r.buffer(op.Operand(0))
	to := expandedType(op, source.Type())
	return replace(op, slicing.GroupsOf(op).BuildExpand(r.Builder, source, to, slicing.OutputShape(op)))
}

func collapsedType(op *ir.Op, source *ir.Type) *ir.Type {
	if t := memref.CollapsedType(source, slicing.GroupsOf(op)); t != nil {
		return t
	}
	return plainView(op, source)
}

func rewriteCollapse(r *rewriter, op *ir.Op) error {
	source, groups := r.buffer(op.Operand(0)), slicing.GroupsOf(op)
	if memref.CollapsedType(source.Type(), groups) == nil {
		source = r.inOrder(op, source)
	}
	return replace(op, groups.BuildCollapse(r.Builder, source, collapsedType(op, source.Type())))
}

// inOrder returns a copy of the buffer of op's first operand whose elements follow each other in memory.
func (r *rewriter) inOrder(op *ir.Op, source *ir.Value) *ir.Value {
	const text = "operand #0 is copied: a new shape needs the elements in order, and those of %s may have gaps"
	r.Decline(op, "work in place", text, source.Type())
	fresh := allocateLike(r.Builder, op.Operand(0), true)
	return r.Value(toBuffer, ir.Values(fresh), memref.Plain(fresh.Type(), source.Type().MemorySpace()))
}

func shapeAccess(_ *analysis, use ir.Use) access {
	if isInput(use, "shape") {
		return reads
	}
	return 0
}

func rewriteReshape(r *rewriter, op *ir.Op) error {
	source, shape := r.buffer(op.Input("source")), r.buffer(op.Input("shape"))
	if source.Type().Layout() != nil {
		source = r.inOrder(op, source)
	}
	return replace(op, r.Value("memref.reshape", ir.Values(source, shape), plainView(op, source.Type())))
}
