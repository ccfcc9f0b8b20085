package generic

import (
	"fmt"
	"slices"

	"github.com/passlens/passlens/core/dialect/arith"
	"github.com/passlens/passlens/core/dialect/folding"
	"github.com/passlens/passlens/core/ir"
)

// slot is one value's room on the stack, with all that uses it.
type slot struct {
	alloca *ir.Op
	elem   *ir.Type
	// accesses has the alloca, the loads and the stores of each of the blocks, in their order.
	blocks   ir.Set[*ir.Block]
	accesses map[*ir.Block][]*ir.Op
	isLoad   map[*ir.Op]bool
	stores   []*ir.Op
	// markers only say something about the slot, and go with it. Users come before what they use.
	markers []*ir.Op
}

// slotOf returns the slot that an alloca makes, or why that has to stay in memory.
func slotOf(alloca *ir.Op) (*slot, string) {
	t := alloca.Result(0).Type()
	s := &slot{alloca: alloca, elem: t.Elem(), accesses: map[*ir.Block][]*ir.Op{}, isLoad: map[*ir.Op]bool{}}
	switch {
	case alloca.Unused():
		return nil, "nothing uses it, so it is left to the removal of dead code"
	case !t.IsMemRef() && !alloca.Block().IsEntry():
		return nil, "it is not in the first block of its region"
	case !t.IsMemRef():
		s.elem = alloca.Attr("elem_type").Type()
	case !t.IsStatic() || t.NumElements() != 1:
		return nil, "it does not hold exactly one element"
	case zeroOf(s.elem) == nil && (!s.elem.IsMemRef() || !s.elem.IsStatic()):
		return nil, fmt.Sprintf("%s has no zero to stand for a slot that was never written", s.elem)
	}
	s.add(alloca)
	for _, use := range alloca.Result(0).Uses() {
		if obstacle := s.take(use); obstacle != "" {
			return nil, obstacle
		}
	}
	for _, ops := range s.accesses {
		slices.SortFunc(ops, func(a, b *ir.Op) int {
			if a.IsBefore(b) {
				return -1
			}
			return 1
		})
	}
	return s, ""
}

func (s *slot) add(op *ir.Op) {
	s.blocks.Add(op.Block())
	s.accesses[op.Block()] = append(s.accesses[op.Block()], op)
}

// take notes one use of the slot's address, or says why it keeps the slot in memory.
func (s *slot) take(use ir.Use) (obstacle string) {
	op, moved := use.Op, use.Op.Operand(0)
	isLoad := op.Is("memref.load", "llvm.load")
	if isLoad {
		moved = op.Result(0)
	}
	switch {
	case s.takeMarker(op):
		return ""
	case !isLoad && !op.Is("memref.store", "llvm.store"):
		return "its address is used by " + op.Name() + ", which is no plain load or store"
	case !isLoad && use.Index == 0:
		return "its address is stored, and so escapes"
	case op.HasAttr("volatile_"):
		return "an access to it is volatile"
	case moved.Type() != s.elem:
		return fmt.Sprintf("it holds %s, but is accessed as %s", s.elem, moved.Type())
	case op.Block().Region() != s.alloca.Block().Region():
		return "it is accessed inside a region of " + op.Parent().Name() + "; lower that to branches first"
	case !isLoad:
		s.stores = append(s.stores, op)
	}
	s.isLoad[op] = isLoad
	s.add(op)
	return ""
}

// takeMarker accepts an op that marks the slot's lifetime, and another name for its address that only such ops use.
func (s *slot) takeMarker(op *ir.Op) bool {
	isNonzero := func(index int64) bool { return index != 0 }
	switch {
	case op.Is("llvm.intr.lifetime.start", "llvm.intr.lifetime.end", "llvm.intr.invariant.end"):
	case op.Is("llvm.getelementptr") && !slices.ContainsFunc(op.Attr("rawConstantIndices").Ints(), isNonzero),
		op.Is("llvm.bitcast", "llvm.addrspacecast", "llvm.intr.invariant.start"),
		op.Is("llvm.intr.launder.invariant.group", "llvm.intr.strip.invariant.group"):
		if slices.ContainsFunc(op.Users(), func(user *ir.Op) bool { return !s.takeMarker(user) }) {
			return false
		}
	default:
		return false
	}
	s.markers = append(s.markers, op)
	return true
}

func zeroOf(t *ir.Type) *ir.Attr {
	if t.Elem().IsFloat() && t.Elem().HasValues() {
		return folding.Splat(t, ir.Float(t.Elem(), 0))
	}
	return folding.Integer(t, 0)
}

// buildUnset makes what a load gives before any store.
func (s *slot) buildUnset() *ir.Value {
	b := ir.AtStart(s.alloca.Block()).From(s.alloca)
	switch {
	case s.alloca.Is("llvm.alloca"):
		return b.Value("llvm.mlir.undef", nil, s.elem)
	case s.elem.IsMemRef():
		return b.Value("memref.alloca", nil, s.elem, ir.Named(ir.OperandSegmentsAttr, ir.Segments(0, 0)))
	}
	return arith.NewConstant(b, zeroOf(s.elem))
}
