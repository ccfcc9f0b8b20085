package loops

import (
	"slices"

	"github.com/passlens/passlens/core/affine"
	"github.com/passlens/passlens/core/dialect/affine/formula"
	"github.com/passlens/passlens/core/dialect/funcs"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/pass"
)

// Unroll repeats the bodies of innermost loops.
var Unroll = pass.Pass{
	Name: "affine-loop-unroll", Class: "AffineLoopUnroll", On: funcs.Func,
	Dialects: []string{"affine"},
	Roots:    []string{affineFor},
	Summary:  "Repeat the body of each innermost loop, so that it takes fewer turns",
	Doc: `Each turn of a loop pays for a test and a branch, and hides its neighbours from other passes. Unrolling puts
several copies of the body into one turn, each for its own value of the counter. If the factor does not divide the
number of turns, a cleanup loop does the rest. A loop that is left with one turn is replaced by its body.`,
	Example: `func.func @sum(%values: memref<10xf32>) -> f32 {
  %zero = arith.constant 0.0 : f32
  %total = affine.for %i = 0 to 10 iter_args(%sum = %zero) -> (f32) {
    %x = affine.load %values[%i] : memref<10xf32>
    %next = arith.addf %sum, %x : f32
    affine.yield %next : f32
  }
  return %total : f32
}`,
	Options: []pass.Option{
		{Name: "unroll-factor", Kind: pass.IntOption, Default: "4", Help: "The copies of the body in one turn"},
		{Name: "unroll-up-to-factor", Kind: pass.BoolOption, Default: "false", Help: "Unroll shorter loops fully"},
		{Name: "unroll-full", Kind: pass.BoolOption, Default: "false", Help: "Make a copy for every turn"},
		{Name: "unroll-num-reps", Kind: pass.IntOption, Default: "1", Help: "How often to unroll the innermost loops"},
		{
			Name: "unroll-full-threshold", Kind: pass.IntOption, Default: "-1",
			Help: "With unroll-full: unroll the loops of at most so many turns, outer ones too; -1 is off",
		},
		{
			Name: "cleanup-unroll", Kind: pass.BoolOption, Default: "false",
			Help: "Unroll fully where a cleanup loop would be needed",
		},
	},
	Run: unrollLoops,
}

// maxUnrolledOps keeps a slip in an option from freezing the page.
const maxUnrolledOps = 1 << 19

type unroller struct {
	*pass.Context
	fn *ir.Op
}

func unrollLoops(c *pass.Context, fn *ir.Op) error {
	if c.Int("unroll-factor") < 1 {
		return fn.Errorf("cannot be unrolled: unroll-factor must be at least 1")
	}
	u := unroller{c, fn}
	if threshold := c.Int("unroll-full-threshold"); threshold >= 0 && c.Bool("unroll-full") {
		u.shortLoops(threshold)
		return nil
	}
	for range c.Int("unroll-num-reps") {
		changes := fn.Program().Changes()
		for _, loop := range u.innermost() {
			u.asAsked(loop)
		}
		if changes == fn.Program().Changes() {
			break
		}
	}
	return nil
}

func (u unroller) innermost() (loops []*ir.Op) {
	holdsLoop := map[*ir.Op]bool{}
	for _, loop := range u.fn.Find(affineFor) {
		holdsLoop[loop.Enclosing(affineFor)] = true
		if holdsLoop[loop] {
			u.Decline(loop, "unroll", "it holds another loop, and only innermost loops are unrolled")
		} else {
			loops = append(loops, loop)
		}
	}
	return loops
}

func (u unroller) shortLoops(threshold int64) {
	loops := slices.DeleteFunc(u.fn.Find(affineFor), func(loop *ir.Op) bool {
		turns, isKnown := constantTurns(loop)
		isLong := !isKnown || turns > threshold
		if isLong {
			u.Decline(loop, "unroll fully", "it is not known to take at most %d turns", threshold)
		}
		return isLong
	})
	for _, loop := range loops {
		u.fully(loop)
	}
}

func (u unroller) asAsked(loop *ir.Op) {
	factor := u.Int("unroll-factor")
	turns, isKnown := constantTurns(loop)
	switch {
	case u.Bool("unroll-full"), u.Bool("unroll-up-to-factor") && isKnown && turns < factor:
		u.fully(loop)
	default:
		u.by(factor, loop, u.Bool("cleanup-unroll") && !u.Bool("unroll-up-to-factor"))
	}
}

func (u unroller) fully(loop *ir.Op) {
	switch turns, isKnown := constantTurns(loop); {
	case !isKnown:
		u.Decline(loop, "unroll fully", "the number of its turns is not a constant")
	case turns == 0:
		u.Decline(loop, "unroll fully", "it never runs")
	default:
		u.by(turns, loop, false)
	}
}

func (u unroller) by(factor int64, loop *ir.Op, avoidsCleanup bool) {
	turns, isKnown := constantTurns(loop)
	isShort, leavesRest := isKnown && turns < factor, !dividesTurns(factor, loop)
	hasPlainBounds := len(formula.Lower.Of(loop).Results) == 1 && len(formula.Upper.Of(loop).Results) == 1
	switch {
	case factor == 1:
		if !u.inlineSingleTurn(loop) {
			u.Decline(loop, "unroll", "the factor is 1")
		}
	case loop.Body().Len() == 1:
		u.Decline(loop, "unroll", "its body is empty")
	case avoidsCleanup && (isShort || leavesRest && hasPlainBounds):
		u.fully(loop)
	case isShort:
		u.Decline(loop, "unroll", "it takes only %d turns, fewer than the factor %d", turns, factor)
	case leavesRest && !hasPlainBounds:
		u.Decline(loop, "unroll", "it needs a cleanup loop, whose start is not affine if a bound is a min or a max")
	case factor > maxUnrolledOps/int64(loop.Body().Len()):
		u.Leave(loop.Errorf("would become more than %d ops if its body were repeated %d times", maxUnrolledOps, factor))
	default:
		if leavesRest {
			u.splitOffCleanup(loop, factor)
		}
		u.Rewrite("repeat the body", loop)
		repeatBody(loop, factor)
		u.inlineSingleTurn(loop)
	}
}

func (u unroller) splitOffCleanup(loop *ir.Op, factor int64) {
	u.Rewrite("split off a cleanup loop", loop)
	cleanup := ir.After(loop).Clone(loop, nil)
	loop.ReplaceUses(cleanup.Results()...)
	cleanup.SetInput("inits", loop.Results()...)

	border := formula.Lower.Of(loop).Canonical()
	turns := border.Adopt(turnsOf(loop).Canonical())[0]
	covered := turns.Minus(turns.Mod(affine.Const(factor))).Times(affine.Const(stepOf(loop)))
	border = border.Each(covered.Plus).Composed().Canonical()
	formula.Lower.Set(cleanup, border)
	formula.Upper.Set(loop, border)
	u.inlineSingleTurn(cleanup)
}

func repeatBody(loop *ir.Op, factor int64) {
	body, step := loop.Body(), stepOf(loop)
	ops, yield, counter := body.WithoutTerminator(), body.Last(), body.Arg(0)
	b := builder{ir.Before(yield).From(loop)}
	carried := yield.Operands()
	for turn := int64(1); turn < factor; turn++ {
		copies := ir.Mapping{}
		copies.Set(body.Args()[1:], carried)
		if !counter.Unused() {
			copies[counter] = b.apply(formula.Shifted(counter, turn*step))
		}
		for _, op := range ops {
			b.Clone(op, copies)
		}
		carried = copies.GetAll(yield.Operands())
	}
	yield.SetOperands(carried...)
	loop.SetAttr("step", ir.Int(ir.Index, step*factor))
}

func (u unroller) inlineSingleTurn(loop *ir.Op) bool {
	if turns, isKnown := constantTurns(loop); !isKnown || turns != 1 {
		return false
	}
	u.Rewrite("replace a loop of one turn by its body", loop)
	body, from := loop.Body(), formula.Lower.Of(loop)
	switch start, isNumber := from.Number(); {
	case body.Arg(0).Unused():
	case isNumber:
		body.Arg(0).ReplaceUses(builder{ir.AtStart(u.fn.Body()).From(loop)}.index(start))
	case from.Map().Equal(affine.Identity(1)):
		body.Arg(0).ReplaceUses(from.Dims[0])
	default:
		body.Arg(0).ReplaceUses(before(loop).apply(from))
	}
	replaceAll(body.Args()[1:], loop.Inputs("inits"))
	moveOps(body, loop)
	loop.Replace(body.Last().Operands()...)
	return true
}
