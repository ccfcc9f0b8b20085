package check

import (
	"cmp"
	"hash/fnv"
	"math"
	"slices"

	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/tensor"
)

// fingerprint stands for a tensor, so that a run's values can be told apart without keeping them.
type fingerprint struct {
	of   *ir.Type
	hash uint64
	// sum weighs each element by its place, and size is the most that it could be. Both are 0 unless the tensor has floats.
	sum, size float64
}

// fingerprints leaves out handles and lists, which hold no numbers of their own.
func fingerprints(tensors []*tensor.Tensor) (prints []fingerprint) {
	for _, t := range tensors {
		if t != nil && t.Stored() > 0 {
			prints = append(prints, fingerprintOf(t.Real()))
		}
	}
	return prints
}

func fingerprintOf(t *tensor.Tensor) fingerprint {
	f := fingerprint{of: t.Type()}
	mix := func(bits uint64) {
		f.hash = (f.hash ^ bits) * 0x9e3779b97f4a7c15
		f.hash ^= f.hash >> 29
	}
	for _, text := range t.Strings {
		hash := fnv.New64a()
		_, _ = hash.Write([]byte(text))
		mix(hash.Sum64())
	}
	for _, n := range t.Ints() {
		mix(uint64(n))
	}
	for i, x := range t.Floats() {
		mix(math.Float64bits(x))
		// The inverse sine keeps a mask of -1e9 from drowning the other elements.
		term := math.Asinh(x) * (1 + math.Mod(float64(i)*math.Phi, 1))
		if isFinite(term) {
			f.sum += term
			f.size += math.Abs(term)
		}
	}
	return f
}

// resembles reports whether two tensors are equal, up to a share of their size.
func (f fingerprint) resembles(other fingerprint, share float64) bool {
	if f.of != other.of {
		return false
	}
	return f.hash == other.hash || math.Abs(f.sum-other.sum) < share*f.size
}

// valueSet holds the values that a run has seen.
type valueSet struct {
	exact  map[fingerprint]bool
	sorted map[*ir.Type][]fingerprint
}

func bySum(a, b fingerprint) int { return cmp.Compare(a.sum, b.sum) }

func newValueSet(executions []execution) valueSet {
	set := valueSet{map[fingerprint]bool{}, map[*ir.Type][]fingerprint{}}
	for _, e := range executions {
		for _, f := range slices.Concat(e.read, e.written) {
			if !set.exact[f] {
				set.exact[f] = true
				set.sorted[f.of] = append(set.sorted[f.of], f)
			}
		}
	}
	for _, list := range set.sorted {
		slices.SortFunc(list, bySum)
	}
	return set
}

func (s valueSet) hasAll(prints []fingerprint, share float64) bool {
	return !slices.ContainsFunc(prints, func(f fingerprint) bool { return !s.has(f, share) })
}

func (s valueSet) has(f fingerprint, share float64) bool {
	if s.exact[f] {
		return true
	}
	list := s.sorted[f.of]
	at, _ := slices.BinarySearchFunc(list, f, bySum)
	neighbours := list[max(at-1, 0):min(at+1, len(list))]
	return slices.ContainsFunc(neighbours, func(other fingerprint) bool { return f.resembles(other, share) })
}
