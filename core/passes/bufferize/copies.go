package bufferize

import (
	"slices"

	"github.com/passlens/passlens/core/dialect/slicing"
	"github.com/passlens/passlens/core/ir"
)

// plannedCopy is an operand that gets a buffer of its own.
type plannedCopy struct {
	use ir.Use
	// view, if not nil, is the result that is copied in place of the operand, since it may be much smaller.
	view *ir.Value
	// filled says that the old contents are needed.
	filled bool
}

func (a *analysis) planCopies() (planned []plannedCopy) {
	for op := range a.root.WalkPost() {
		m := a.modelOf(op)
		if m == nil || op.Is(parallelInsert) {
			continue
		}
		for _, use := range tensorUses(op) {
			if !a.inPlace[use] {
				planned = append(planned, plannedCopy{use, a.onlyViewOf(use), a.needsCopy(use)})
			}
		}
		if m.yieldsCopies != nil && !a.skipped {
			for _, use := range m.yieldsCopies(a, op) {
				a.explainYield(use)
				planned = append(planned, plannedCopy{use: use, filled: true})
			}
		}
	}
	return planned
}

// insertCopies puts in a bufferization.alloc_tensor for each operand that cannot stay in place. From then on, each op
// may overwrite its operands.
func (a *analysis) insertCopies() error {
	for _, each := range a.copies {
		if !each.use.Value().Type().HasRank() {
			return each.use.Op.Errorf("needs a copy of operand #%d, but that has no rank", each.use.Index)
		}
		a.insert(each)
	}
	return nil
}

func (a *analysis) explainYield(use ir.Use) {
	const text = "operand #%d, %s, is copied: a loop may hand on only the buffer that it was given, or a new one"
	a.Decline(use.Op, "work in place", text, use.Index, nameOf(use.Value()))
}

func (a *analysis) needsCopy(use ir.Use) bool {
	return a.needsContents(use) && (a.skipped || len(a.definitionsOf(use.Value())) > 0)
}

// onlyViewOf returns the result of an op that does nothing with an operand but give a view of it, or nil.
func (a *analysis) onlyViewOf(use ir.Use) *ir.Value {
	views := a.aliasesOf(use)
	if len(views) != 1 || a.accessOf(use)&writes != 0 {
		return nil
	}
	if view := views[0].value; !view.IsArg() && view.Type().HasRank() && len(a.sourcesOf(view)) == 1 {
		return view
	}
	return nil
}

func (a *analysis) insert(planned plannedCopy) {
	op, does := planned.use.Op, "give an operand a new buffer"
	if planned.filled {
		does = "copy an operand"
	}
	a.Rewrite(does, op)
	if planned.view == nil {
		planned.use.Set(allocateLike(ir.Before(op), planned.use.Value(), planned.filled))
		return
	}
	users := planned.view.Uses()
	fresh := allocateLike(ir.After(op), planned.view, planned.filled)
	for _, use := range slices.Backward(users) {
		if !use.Op.Is("tensor.dim") {
			use.Set(fresh)
		}
	}
}

// allocateLike builds a tensor that has a new buffer and the shape of another, and if filled also its contents.
func allocateLike(b ir.Builder, like *ir.Value, filled bool) *ir.Value {
	if filled {
		segments := ir.Named(ir.OperandSegmentsAttr, ir.Segments(0, 1, 0))
		return b.Value(allocTensor, ir.Values(like), like.Type(), segments)
	}
	var sizes []*ir.Value
	if all, areKnown := sizesFromOperands(b, like); areKnown {
		for axis, size := range like.Type().Shape() {
			if size == ir.Dynamic {
				sizes = append(sizes, all[axis].In(b))
			}
		}
	} else {
		sizes = slicing.DynamicDims(b, like)
	}
	return b.Value(allocTensor, sizes, like.Type(),
		ir.Named(ir.OperandSegmentsAttr, ir.Segments(len(sizes), 0, 0)), ir.Named("memory_space", spaceOf(like)))
}

// spaceOf returns the memory space of the buffer in which a tensor starts out, or nil.
func spaceOf(v *ir.Value) *ir.Attr {
	for op := v.Def(); op != nil; op = op.Operand(0).Def() {
		switch {
		case op.Is(toTensor):
			return op.Operand(0).Type().MemorySpace()
		case op.Is(allocTensor):
			return op.Attr("memory_space")
		case !op.Is("tensor.cast", "tensor.extract_slice"):
			return nil
		}
	}
	return nil
}
