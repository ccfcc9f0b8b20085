package generic

import (
	"hash/maphash"
	"slices"

	"github.com/passlens/passlens/core/analysis"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
	"github.com/passlens/passlens/core/pass"
)

var CSE = pass.Pass{
	Name: "cse", Class: "CSE", On: pass.Any, Run: eliminateCommon,
	Summary: "Compute each value once",
	Doc: `Replaces an op by one that dominates it and has the same name, operands, attributes, types and regions, if
		neither has side effects; a + b counts as b + a. Two reads of memory in one block are merged too, when no write
		stands between them. Dead ops go as well.`,
	Example: `
func.func @main(%a: i32, %b: i32) -> i32 {
  %sum = arith.addi %a, %b : i32
  %again = arith.addi %b, %a : i32
  %square = arith.muli %sum, %again : i32
  return %square : i32
}`,
}

type eliminator struct {
	*pass.Context
	seed maphash.Seed
	// known holds the ops that dominate the current one, by hash; the latest is last.
	known map[uint64][]*ir.Op
	dead  []*ir.Op
}

func eliminateCommon(c *pass.Context, root *ir.Op) error {
	e := &eliminator{Context: c, seed: maphash.MakeSeed()}
	c.Otherwise(root, "merge equal ops", "no branch leads to its block")
	c.Decline(root, "merge equal ops", "the pass runs inside it")
	e.inside(root)
	// Erasing comes last, so that ops which the pass itself leaves dead stay, as they do in MLIR.
	for _, op := range e.dead {
		c.Rewrite("remove dead op", op)
		op.Erase()
	}
	return nil
}

func (e *eliminator) inside(op *ir.Op) {
	if op.Has(ir.IsolatedFromAbove) || !op.Def().Known || e.known == nil {
		defer func(outer map[uint64][]*ir.Op) { e.known = outer }(e.known)
		e.known = map[uint64][]*ir.Op{}
	}
	for _, region := range op.Regions() {
		if len(region.Blocks()) == 1 {
			e.block(region.Entry())()
		} else if region.Entry() != nil {
			e.dominated(region.Entry(), analysis.DominatorsOf(region).Children(region))
		}
	}
}

// dominated simplifies a block, and then those that it dominates, in which its ops are known.
func (e *eliminator) dominated(block *ir.Block, children map[*ir.Block][]*ir.Block) {
	leave := e.block(block)
	for _, child := range children[block] {
		e.dominated(child, children)
	}
	leave()
}

// block simplifies a block, whose ops stay known until leave is called.
func (e *eliminator) block(block *ir.Block) (leave func()) {
	var added []uint64
	var lastWrite *ir.Op
	for op := range block.Ops() {
		if len(op.Regions()) > 0 {
			e.inside(op)
		}
		effects := opspec.EffectsOf(op)
		switch {
		case opspec.IsDead(op):
			e.dead = append(e.dead, op)
		case effects&(opspec.Writes|opspec.Unknown) != 0:
			lastWrite = op
			e.Decline(op, "merge equal ops", "it has side effects")
		case op.Has(ir.Terminator):
			e.Decline(op, "merge equal ops", "it ends its block")
		case effects&(opspec.Allocates|opspec.Frees) != 0:
			e.Decline(op, "merge equal ops", "it allocates or frees, so no two are the same")
		case effects != 0 && op.Has(ir.RecursiveEffects) && opspec.Of(op).OperandEffects == nil:
			e.Decline(op, "merge equal ops", "an op inside it reads memory")
		case slices.ContainsFunc(op.Regions(), (*ir.Region).Branches):
			e.Decline(op, "merge equal ops", "it has a region of several blocks")
		default:
			if hash := e.hash(op); !e.merge(op, e.known[hash], effects, lastWrite) {
				e.known[hash], added = append(e.known[hash], op), append(added, hash)
			}
		}
	}
	return func() {
		for _, hash := range added {
			e.known[hash] = e.known[hash][:len(e.known[hash])-1]
		}
	}
}

func (e *eliminator) merge(op *ir.Op, candidates []*ir.Op, effects opspec.Effects, lastWrite *ir.Op) bool {
	for _, earlier := range slices.Backward(candidates) {
		if !equivalent(op, earlier, ir.Mapping{}) {
			continue
		}
		if effects != 0 && (earlier.Block() != op.Block() || lastWrite != nil && earlier.IsBefore(lastWrite)) {
			return e.Decline(op, "merge equal ops", "what it reads may have been written since the equal op")
		}
		e.Rewrite("merge equal ops", op, earlier)
		op.Replace(earlier.Results()...)
		return true
	}
	return e.Decline(op, "merge equal ops", "no earlier op has the same operands, attributes and types")
}

// hash takes in the first ops inside, since many ops with regions differ only there.
func (e *eliminator) hash(op *ir.Op) (sum uint64) {
	const mostOps = 32
	count := 0
	for each := range op.Walk() {
		sum = sum*31 + e.hashAlone(each, op)
		if count++; count == mostOps {
			break
		}
	}
	return sum
}

// hashAlone does not depend on the order of operands, nor on those that are defined inside root.
func (e *eliminator) hashAlone(op, root *ir.Op) uint64 {
	sum := maphash.Comparable(e.seed, op.Def())
	for i := range op.NumOperands() {
		if operand := op.Operand(i); op == root || !root.Contains(operand.Block().Parent()) {
			sum += maphash.Comparable(e.seed, operand)
		}
	}
	for _, entry := range op.Attrs() {
		sum = sum*31 + maphash.Comparable(e.seed, entry.Value)
	}
	return sum*31 + maphash.Comparable(e.seed, op.Result(0).Type())
}

// equivalent reports whether two ops compute the same. The mapping has the values of b for those inside a.
func equivalent(a, b *ir.Op, inner ir.Mapping) bool {
	if a.Def() != b.Def() || !slices.Equal(a.Attrs(), b.Attrs()) || !slices.Equal(a.ResultTypes(), b.ResultTypes()) {
		return false
	}
	first, second := inner.GetAll(a.Operands()), b.Operands()
	if a.Has(ir.Commutative) {
		byID := func(x, y *ir.Value) int { return int(x.ID()) - int(y.ID()) }
		slices.SortFunc(first, byID)
		slices.SortFunc(second, byID)
	}
	sameBlock := func(x, y *ir.Block) bool {
		inner.Set(x.Args(), y.Args())
		sameOp := func(p, q *ir.Op) bool {
			inner.Set(p.Results(), q.Results())
			return len(p.Successors()) == 0 && equivalent(p, q, inner)
		}
		sameArguments := slices.Equal(ir.TypesOf(x.Args()), ir.TypesOf(y.Args()))
		return sameArguments && slices.EqualFunc(x.OpList(), y.OpList(), sameOp)
	}
	sameRegion := func(x, y *ir.Region) bool { return slices.EqualFunc(x.Blocks(), y.Blocks(), sameBlock) }
	return slices.Equal(first, second) && slices.EqualFunc(a.Regions(), b.Regions(), sameRegion)
}
