package loops

import (
	"slices"

	"github.com/passlens/passlens/core/affine"
	"github.com/passlens/passlens/core/dialect/affine/formula"
	"github.com/passlens/passlens/core/dialect/arith"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/pass"
	"github.com/passlens/passlens/core/rewrite"
)

// LowerAffine spells out what affine maps compute.
var LowerAffine = pass.Pass{
	Name: "lower-affine", Class: "LowerAffinePass", On: pass.Any,
	Dialects: []string{"affine"},
	Roots:    []string{affineFor, affineIf, affineParallel, affineApply, "affine.load", "affine.store"},
	Summary:  "Turn affine loops and accesses into scf, memref and plain arithmetic",
	Doc: `Affine ops keep their bounds and subscripts as formulas, which lets a compiler reason about them exactly. Once
the loops are tiled and unrolled, that is no longer needed. This pass computes each formula with ops of arith, and
gives the results to the loops of scf and the loads and stores of memref.`,
	Example: `func.func @every_other(%from: memref<16xf32>, %to: memref<8xf32>) {
  affine.for %i = 0 to 8 {
    %x = affine.load %from[%i * 2 + 1] : memref<16xf32>
    affine.store %x, %to[%i] : memref<8xf32>
  }
  return
}`,
	Run: lowerAffine,
}

// lowerAffine first simplifies all maps, while those that they are composed with are still there.
func lowerAffine(c *pass.Context, root *ir.Op) error {
	var ops, others []*ir.Op
	for op := range root.Walk() {
		switch op.Dialect() {
		case "affine":
			ops = append(ops, op)
		case "math", "tensor", "linalg", "bufferization", "builtin":
			others = append(others, op)
		}
	}
	for _, op := range ops {
		if err := checkDivisions(op); err != nil {
			return err
		}
		c.Rewrite("simplify affine map", op)
		simplifyMaps(op)
	}
	// MLIR's conversion folds what it does not know to be legal, and sees only the operands that it started with.
	for _, op := range slices.Backward(others) {
		if !rewrite.Fold(c.Trace, op) && op.Dialect() == "linalg" {
			skipCasts(op)
		}
	}
	foldConstantLoads(c, ops)
	for _, op := range ops {
		if op.Erased() || op.Is(affineYield) {
			continue
		}
		if err := lowerAffineOp(c, op); err != nil {
			return err
		}
	}
	return nil
}

func checkDivisions(op *ir.Op) error {
	for _, attr := range op.Attrs() {
		for _, result := range attr.Value.AffineMap().Results {
			if bad := badDivision(result); bad != nil {
				return op.Errorf("divides by a number that is not positive, in %s", bad)
			}
		}
	}
	return nil
}

func lowerAffineOp(c *pass.Context, op *ir.Op) error {
	b := before(op)
	switch {
	case op.Is(affineFor):
		c.Rewrite("compute the bounds of a loop", op)
		b.lowerLoop(op)
	case op.Is(affineIf):
		c.Rewrite("compute the condition of an if", op)
		b.lowerCondition(op)
	case op.Is(affineParallel):
		c.Rewrite("compute the bounds of a parallel loop", op)
		return b.lowerParallel(op)
	case op.Is(affineApply, "affine.min", "affine.max"):
		c.Rewrite("compute an affine map", op)
		combine := "arith.minsi"
		if op.Is("affine.max") {
			combine = "arith.maxsi"
		}
		op.Replace(b.extreme(combine, formula.Of(op, "map")))
	case op.Is("affine.delinearize_index"):
		c.Rewrite("split an index by its strides", op)
		op.Replace(b.delinearize(op)...)
	case op.Is("affine.linearize_index"):
		c.Rewrite("join indexes by their strides", op)
		op.Replace(b.linearize(op))
	case op.Is("affine.dma_start", "affine.dma_wait"):
		c.Rewrite("compute the subscripts of a transfer", op)
		b.lowerTransfer(op)
	case plainAccess(op) != "":
		c.Rewrite("compute the subscripts of an access", op)
		subscript := formula.Of(op, "map")
		operands := op.Operands()[:op.NumOperands()-len(subscript.Inputs())]
		hints := ir.MakeAttrs(ir.Named("nontemporal", ir.Bool(false)))
		if op.Is("affine.prefetch") {
			hints = op.Def().PropertiesIn(op.Attrs()).Without("map")
		}
		operands = append(operands, b.values(subscript)...)
		op.Replace(b.Op(plainAccess(op), operands, op.ResultTypes(), hints...).Results()...)
	default:
		c.Decline(op, "lower", "it is not an op that the affine dialect is known to have")
	}
	return nil
}

// plainAccess returns the name of the op that does what an affine access does, or "".
func plainAccess(op *ir.Op) string {
	switch {
	case op.Is("affine.load"):
		return "memref.load"
	case op.Is("affine.store"):
		return "memref.store"
	case op.Is("affine.prefetch"):
		return "memref.prefetch"
	case op.Is("affine.vector_load"):
		return "vector.load"
	case op.Is("affine.vector_store"):
		return "vector.store"
	}
	return ""
}

// takeRegions moves the regions of an affine op to the scf op that replaces it.
func takeRegions(to, from *ir.Op, terminator string) {
	for _, region := range from.Regions() {
		for _, block := range region.Blocks() {
			yield := block.Last()
			before(yield).Op(terminator, yield.Operands(), nil)
			yield.Erase()
		}
		to.AddRegion().TakeBlocks(region)
	}
	from.Replace(to.Results()...)
}

func (b builder) lowerLoop(op *ir.Op) {
	start, hasStart := formula.Lower.Of(op).Number()
	end, hasEnd := formula.Upper.Of(op).Number()
	if hasStart && hasEnd && start >= end && op.NumResults() > 0 {
		op.Replace(op.Inputs("inits")...)
		return
	}
	from, to := b.extreme("arith.maxsi", formula.Lower.Of(op)), b.extreme("arith.minsi", formula.Upper.Of(op))
	operands := append(ir.Values(from, to, b.index(stepOf(op))), op.Inputs("inits")...)
	takeRegions(b.Op(scfFor, operands, op.ResultTypes()), op, scfYield)
}

func (b builder) lowerCondition(op *ir.Op) {
	set := op.Attr("condition").AffineSet()
	zero := b.index(0)
	var all *ir.Value
	for i, constraint := range set.Results {
		predicate := greaterOrEqual
		if set.IsEquality[i] {
			predicate = equal
		}
		holds := b.compare(predicate, b.expand(constraint, formula.New(set.Map, op.Operands())), zero)
		if all != nil {
			holds = b.binary("arith.andi", all, holds)
		}
		all = holds
	}
	if all == nil {
		all = b.constant(ir.Bool(true))
	}
	takeRegions(b.Op(scfIf, ir.Values(all), op.ResultTypes()), op, scfYield)
}

func (b builder) lowerParallel(op *ir.Op) error {
	reductions := ir.Map(op.Attr("reductions").Ints(), func(kind int64) arith.Reduction {
		return arith.Reductions[kind]
	})
	for i, reduction := range reductions {
		if reduction.Neutral(op.Result(i).Type()) == nil {
			return op.Errorf("has the reduction %s of %s, which has no neutral value",
				reduction.Word, op.Result(i).Type())
		}
	}
	var from, to, starts []*ir.Value
	lowers := formula.Formula.Split(formula.Lower.OfParallel(op))
	uppers := formula.Formula.Split(formula.Upper.OfParallel(op))
	for i := range lowers {
		from = append(from, b.extreme("arith.maxsi", lowers[i]))
		to = append(to, b.extreme("arith.minsi", uppers[i]))
	}
	steps := ir.Map(op.Attr("steps").Ints(), b.index)
	for i, reduction := range reductions {
		starts = append(starts, b.constant(reduction.Neutral(op.Result(i).Type())))
	}
	loop := b.segmented(scfParallel, [][]*ir.Value{from, to, steps, starts}, op.ResultTypes())
	takeRegions(loop, op, "scf.reduce")
	for i, reduction := range reductions {
		block := loop.Body().Last().AddRegion().AddBlock(starts[i].Type(), starts[i].Type())
		inside := atEnd(block, loop)
		inside.Op("scf.reduce.return", ir.Values(inside.binary(reduction.Op(), block.Arg(0), block.Arg(1))), nil)
	}
	return nil
}

func (b builder) lowerTransfer(op *ir.Op) {
	rest := op.Operands()
	place := func(m affine.Map) []*ir.Value {
		buffer, subscript := rest[0], formula.New(m, rest[1:])
		rest = rest[1+m.Inputs():]
		return append(ir.Values(buffer), b.values(subscript)...)
	}
	if op.Is("affine.dma_wait") {
		tag := place(op.Attr("tag_map").AffineMap())
		b.Op("memref.dma_wait", append(tag, rest...), nil)
	} else {
		source, target := place(op.Attr("src_map").AffineMap()), place(op.Attr("dst_map").AffineMap())
		tag := place(op.Attr("tag_map").AffineMap())
		b.Op("memref.dma_start", slices.Concat(source, target, rest[:1], tag, rest[1:]), nil)
	}
	op.Erase()
}
