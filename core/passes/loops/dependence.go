package loops

import (
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/passlens/passlens/core/affine"
	"github.com/passlens/passlens/core/dialect/affine/formula"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/pass"
)

// space collects what is known of the counters around some accesses, as inequalities over terms.
type space struct {
	affine.System
	nest  *ir.Op
	terms map[instance]int
	count int
	// isVague says that something was not affine, and is left unconstrained.
	isVague bool
}

// instance is a value in the turn of one of two accesses. Values from outside the nest are the same in both.
type instance struct {
	value *ir.Value
	turn  int
}

func (s *space) fresh() affine.Sum {
	s.count++
	return affine.Term(s.count - 1)
}

func (s *space) term(v *ir.Value, turn int) affine.Sum {
	if !s.nest.Region(0).Defines(v) {
		turn = 0
	}
	at, isKnown := s.terms[instance{v, turn}]
	if isKnown {
		return affine.Term(at)
	}
	s.terms[instance{v, turn}] = s.count
	return s.fresh()
}

// sums returns the results of a map in one turn.
func (s *space) sums(a formula.Formula, turn int) []affine.Sum {
	a = a.Composed()
	f := affine.Flattener{Dims: len(a.Dims), Symbols: len(a.Symbols)}
	flat := ir.Map(a.Results, f.Flatten)
	terms := ir.Map(a.Inputs(), func(v *ir.Value) affine.Sum { return s.term(v, turn) })
	translate := func(from affine.Sum) affine.Sum {
		sum := affine.Sum{Constant: from.Constant}
		for i, term := range terms {
			sum = sum.Plus(from.Factor(i), term)
		}
		return sum
	}
	for _, local := range f.Locals {
		quotient := s.fresh()
		if local.Divisor == 0 {
			s.isVague = true
		} else {
			remainder := translate(local.Dividend).Plus(-local.Divisor, quotient)
			s.System = append(s.System, remainder, affine.Sum{Constant: local.Divisor - 1}.Plus(-1, remainder))
		}
		terms = append(terms, quotient)
	}
	return ir.Map(flat, translate)
}

func (s *space) boundCounter(counter *ir.Value, from, to formula.Formula, step int64, turn int) {
	term, starts := s.term(counter, turn), s.sums(from, turn)
	for _, start := range starts {
		s.System = append(s.System, term.Plus(-1, start))
	}
	for _, end := range s.sums(to, turn) {
		end.Constant--
		s.System = append(s.System, end.Plus(-1, term))
	}
	if step > 1 && len(starts) == 1 {
		s.System = s.Zero(term.Plus(-1, starts[0]).Plus(-step, s.fresh()))
	}
}

// enter adds the bounds and conditions around an access, and returns its subscripts.
func (s *space) enter(access *ir.Op, turn int) []affine.Sum {
	for inner := access; inner != s.nest; inner = inner.Parent() {
		switch op := inner.Parent(); {
		case op.Is(affineFor):
			s.boundCounter(op.Body().Arg(0), formula.Lower.Of(op), formula.Upper.Of(op), stepOf(op), turn)
		case op.Is(affineParallel):
			lowers := formula.Formula.Split(formula.Lower.OfParallel(op))
			uppers := formula.Formula.Split(formula.Upper.OfParallel(op))
			for i, counter := range op.Body().Args() {
				s.boundCounter(counter, lowers[i], uppers[i], op.Attr("steps").IntAt(i), turn)
			}
		case op.Is(affineIf) && inner.Block() == op.Body():
			set := op.Attr("condition").AffineSet()
			for i, sum := range s.sums(formula.New(set.Map, op.Operands()), turn) {
				s.System = append(s.System, sum)
				if set.IsEquality[i] {
					s.System = s.Zero(sum)
				}
			}
		}
	}
	return s.sums(formula.Of(access, "map"), turn)
}

// accessesIn returns the affine loads and stores of each buffer, less those that repeat one of their block.
func accessesIn(nest *ir.Op) (byBuffer [][]*ir.Op) {
	var buffers ir.Set[*ir.Value]
	var seen ir.Set[string]
	for _, op := range nest.Find("affine.load", "affine.store", "affine.vector_load", "affine.vector_store") {
		buffer, subscript := op.Input("memref"), formula.Of(op, "map")
		inputs := ir.Map(subscript.Inputs(), (*ir.Value).ID)
		if !seen.Add(fmt.Sprint(op.Name(), op.Block().ID(), buffer.ID(), subscript.Map(), inputs)) {
			continue
		}
		if buffers.Add(buffer) {
			byBuffer = append(byBuffer, nil)
		}
		byBuffer[buffers.Index(buffer)] = append(byBuffer[buffers.Index(buffer)], op)
	}
	return byBuffer
}

// distances returns, for each loop of a nest that can carry a dependence from one access to another, by how much the
// counters of all loops around both differ.
func distances(nest []*ir.Op, first, second *ir.Op) (vectors [][]affine.Range) {
	var common []*ir.Op
	for loop := first.Enclosing(affineFor); loop != nil; loop = loop.Enclosing(affineFor) {
		if loop.Contains(second) {
			common = slices.Insert(common, 0, loop)
		}
	}
	s := space{nest: nest[0], terms: map[instance]int{}}
	earlier, later := s.enter(first, 0), s.enter(second, 1)
	for i := range earlier {
		s.System = s.Zero(earlier[i].Plus(-1, later[i]))
	}
	gaps := ir.Map(common, func(loop *ir.Op) affine.Sum {
		return s.term(loop.Body().Arg(0), 1).Plus(-1, s.term(loop.Body().Arg(0), 0))
	})
	for _, gap := range gaps[:min(len(nest)+1, len(gaps)-1)] {
		carried := append(slices.Clip(s.System), gap.Plus(1, affine.Sum{Constant: -1}))
		if _, exists := carried.Range(gap); exists && !s.isVague {
			vectors = append(vectors, ir.Map(gaps, func(gap affine.Sum) affine.Range {
				r, _ := carried.Range(gap)
				return r
			}))
		}
		s.System = s.Zero(gap)
	}
	return vectors
}

// orderProblem says why tiles would run two accesses of a nest in the wrong order, or returns "". Like mlir-opt, it
// lets pass a dependence that goes back in only some turns, as those of a sum over several loops do; it remarks on it.
func orderProblem(c *pass.Context, nest []*ir.Op, sizes []int64) string {
	doubt := ""
	for first, second := range conflicts(nest[0]) {
		for _, vector := range distances(nest, first, second) {
			for i, r := range vector {
				reorders := r.Low < 0 && i < len(nest) && canOvertake(nest, sizes, vector, i)
				if r.High < 0 && (reorders || r.IsBounded() && r.Low < r.High) {
					return fmt.Sprintf("%s; that goes back in loop %d, so tiles could run the later turn first",
						describe(first, second, vector), i+1)
				}
				if reorders {
					doubt = describe(first, second, vector)
				}
			}
		}
	}
	if doubt != "" {
		c.Remark(nest[0], "is tiled as mlir-opt does, though the order of some accesses may change: %s", doubt)
	}
	return ""
}

// conflicts yields the pairs of accesses to one buffer of which at least one is a store.
func conflicts(nest *ir.Op) iter.Seq2[*ir.Op, *ir.Op] {
	return func(yield func(first, second *ir.Op) bool) {
		for _, accesses := range accessesIn(nest) {
			for _, first := range accesses {
				for _, second := range accesses {
					if (first.NumResults() == 0 || second.NumResults() == 0) && !yield(first, second) {
						return
					}
				}
			}
		}
	}
}

// canOvertake reports whether two turns at a distance can lie in different tiles of one loop, and in the same tile of
// the loops around it.
func canOvertake(nest []*ir.Op, sizes []int64, vector []affine.Range, loop int) bool {
	for outer, r := range vector[:loop] {
		if r.Low >= sizes[outer]*stepOf(nest[outer]) {
			return false
		}
	}
	turns, isKnown := constantTurns(nest[loop])
	return !isKnown || turns > sizes[loop]
}

func describe(first, second *ir.Op, vector []affine.Range) string {
	parts := ir.Map(vector, func(r affine.Range) string {
		switch {
		case r.Low == r.High:
			return fmt.Sprint(r.Low)
		case r.IsBounded():
			return fmt.Sprintf("%d to %d", r.Low, r.High)
		case r.Low > 0:
			return "positive"
		case r.High < 0:
			return "negative"
		}
		return "any"
	})
	name := func(op *ir.Op) string {
		if line := op.Loc().Line; line > 0 {
			return fmt.Sprintf("the %s from line %d", op.Name(), line)
		}
		return "an " + op.Name()
	}
	return fmt.Sprintf("%s touches what %s did in an earlier turn, at the distance (%s)",
		name(second), name(first), strings.Join(parts, ", "))
}

// footprint returns the bytes in the boxes around what a nest touches of each buffer.
func footprint(nest *ir.Op) (bytes int64, isKnown bool) {
	for _, accesses := range accessesIn(nest) {
		t := accesses[0].Input("memref").Type()
		box := make([]affine.Range, t.Rank())
		for n, access := range accesses {
			s := space{nest: nest, terms: map[instance]int{}}
			for axis, subscript := range s.enter(access, 0) {
				r, _ := s.Range(subscript)
				if size := t.Dim(axis); size != ir.Dynamic {
					r = affine.Range{Low: max(r.Low, 0), High: min(r.High, size-1)}
				}
				if !r.IsBounded() || s.isVague {
					return 0, false
				}
				if n > 0 {
					r = affine.Range{Low: min(r.Low, box[axis].Low), High: max(r.High, box[axis].High)}
				}
				box[axis] = r
			}
		}
		size := int64(t.Elem().Elem().ByteWidth())
		if t.Elem().IsVector() {
			size *= t.Elem().NumElements()
		}
		bytes += size * ir.Product(ir.Map(box, func(r affine.Range) int64 { return max(0, r.High-r.Low+1) }))
	}
	return bytes, true
}
