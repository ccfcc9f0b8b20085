package affine

import (
	"fmt"
	"math"
	"slices"
)

// System is a list of sums that are at least zero, over integer terms.
type System []Sum

// Zero returns the system in which a sum is also zero.
func (s System) Zero(sum Sum) System { return append(slices.Clip(s), sum, Sum{}.Plus(-1, sum)) }

// Range is the numbers from Low to High. Those are the least and the greatest int64 where there is no bound.
type Range struct{ Low, High int64 }

// IsBounded reports whether the range has both ends.
func (r Range) IsBounded() bool { return r.Low != math.MinInt64 && r.High != math.MaxInt64 }

// maxInequalities bounds an elimination, which can square their number. Dropping some only widens a range.
const maxInequalities = 500

// Range returns bounds on the values that a sum takes, by Fourier and Motzkin's elimination. It is false if the system
// surely has no solution.
func (s System) Range(of Sum) (Range, bool) {
	terms := len(of.Factors)
	for _, sum := range s {
		terms = max(terms, len(sum.Factors))
	}
	s = s.Zero(of.Plus(-1, Term(terms))).tightened()
	for term := s.cheapest(terms); term >= 0; term = s.cheapest(terms) {
		s = s.without(term).tightened()
	}
	r := Range{math.MinInt64, math.MaxInt64}
	for _, sum := range s {
		switch factor := sum.Factor(terms); {
		case factor > 0:
			r.Low = max(r.Low, -sum.Constant)
		case factor < 0:
			r.High = min(r.High, sum.Constant)
		case sum.Constant < 0:
			return r, false
		}
	}
	return r, r.Low <= r.High
}

// cheapest returns the one of the first terms whose elimination makes the fewest inequalities, or -1 if none is left.
// Those with factors of one come first, since their elimination is exact.
func (s System) cheapest(terms int) int {
	best, lowest := -1, math.MaxInt
	for term := range terms {
		below, above, cost := 0, 0, 0
		for _, sum := range s {
			factor := sum.Factor(term)
			if factor > 0 {
				below++
			} else if factor < 0 {
				above++
			}
			if factor > 1 || factor < -1 {
				cost = maxInequalities
			}
		}
		if cost += below * above; below+above > 0 && cost < lowest {
			best, lowest = term, cost
		}
	}
	return best
}

func (s System) without(term int) (rest System) {
	for _, lower := range s {
		factor := lower.Factor(term)
		if factor == 0 {
			rest = append(rest, lower)
		}
		for _, upper := range s {
			if factor > 0 && upper.Factor(term) < 0 {
				rest = append(rest, Sum{}.Plus(-upper.Factor(term), lower).Plus(factor, upper))
			}
		}
	}
	return rest
}

// tightened divides each inequality by what its factors share, and keeps the strictest of those with equal factors.
func (s System) tightened() (kept System) {
	places := map[string]int{}
	for _, sum := range s {
		sum = sum.over(max(sum.divisor(), 1))
		for len(sum.Factors) > 0 && sum.Factors[len(sum.Factors)-1] == 0 {
			sum.Factors = sum.Factors[:len(sum.Factors)-1]
		}
		key := fmt.Sprint(sum.Factors)
		if at, isKnown := places[key]; isKnown {
			kept[at].Constant = min(kept[at].Constant, sum.Constant)
		} else if len(kept) < maxInequalities {
			places[key], kept = len(kept), append(kept, sum)
		}
	}
	return kept
}
