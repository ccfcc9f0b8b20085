package dump

import (
	"fmt"
	"slices"
)

// run is one pass on one op, or, once runs are gathered, on several ops.
type run struct {
	banner
	address       address
	before, after []*record
	// outer has, for each pass that it ran inside of, the length of that pass's address.
	outer []int
	// entry marks no pass, but only what the IR was at this point.
	entry bool
	// wraps is set if passes ran inside this one.
	wraps bool
	// sequel is how much of its result a log of "before" banners shows.
	sequel sequel
}

func runOf(r *record) *run { return &run{banner: r.banner, address: r.address} }

// pair joins each "after" to its "before". A pass that runs others, as the inliner does, comes after them.
func pair(records []*record) []*run {
	type key struct {
		passKey
		on, address string
	}
	var runs []*run
	open := map[key]int{}
	for _, r := range records {
		k := key{r.pass(), r.on, fmt.Sprint(r.address)}
		at, begun := open[k]
		delete(open, k)
		fresh := runOf(r)
		switch {
		case !r.after:
			fresh.before, open[k] = []*record{r}, len(runs)
		case !begun:
			fresh.after = []*record{r}
		default:
			fresh = runs[at]
			fresh.after, fresh.failed = []*record{r}, r.failed
			if !fresh.wrap(runs[at+1:]) {
				continue
			}
			runs[at] = &run{banner: fresh.banner, address: fresh.address, before: fresh.before, entry: true}
		}
		runs = append(runs, fresh)
	}
	return runs
}

// wrap takes as its own those later runs that lie inside its op, and reports whether there are any. The others ran on
// other threads.
func (r *run) wrap(later []*run) bool {
	for _, inner := range later {
		if r.address.holds(inner.address) {
			inner.outer, r.wraps = append(inner.outer, len(r.address)), true
		}
	}
	return r.wraps
}

// depthAt counts the passes around a run whose ops lie at most so deep in the program.
func (r *run) depthAt(level int) (depth int) {
	for _, outer := range r.outer {
		if outer <= level {
			depth++
		}
	}
	return depth
}

// gather makes one run of a pass's runs on all ops. A compiler takes each op through a row of passes, and threads mix
// those rows. All the runs lie in one op, whose address has the length level.
func gather(runs []*run, level int) (gathered []*run) {
	isInner := func(r *run) bool { return len(r.address) > level }
	for len(runs) > 0 {
		end := 1
		if isInner(runs[0]) {
			depth := runs[0].depthAt(level)
			for end < len(runs) && isInner(runs[end]) && runs[end].depthAt(level) == depth {
				end++
			}
			gathered = append(gathered, mergeRows(runs[:end], level)...)
		} else {
			gathered = append(gathered, runs[0])
		}
		runs = runs[end:]
	}
	return gathered
}

// mergeRows may put the runs of different ops in any order, since they cannot affect each other.
func mergeRows(runs []*run, level int) []*run {
	var ops []key
	rows := map[key][]*run{}
	for _, r := range runs {
		op := r.address[level]
		if rows[op] == nil {
			ops = append(ops, op)
		}
		rows[op] = append(rows[op], r)
	}
	if len(ops) == 1 {
		return gather(runs, level+1)
	}
	var start, merged []*run
	if first := runs[0]; len(first.before) > 0 && first.before[0].whole {
		start = []*run{{address: first.address[:level], before: first.before, outer: first.outer, entry: true}}
	}
	for _, r := range runs {
		r.before, r.after = cutOut(r.before), cutOut(r.after)
	}
	for _, op := range ops {
		merged = align(merged, gather(rows[op], level+1))
	}
	return append(start, merged...)
}

// maxAlignment bounds the table that aligns two rows of passes.
const maxAlignment = 1 << 22

// align merges two rows along their longest common subsequence. They differ if only changes were printed.
func align(merged, row []*run) (both []*run) {
	if len(merged)*len(row) > maxAlignment {
		return append(merged, row...)
	}
	same := func(i, j int) bool {
		a, b := merged[i], row[j]
		return a.pass() == b.pass() && a.entry == b.entry && len(a.outer) == len(b.outer)
	}
	width := len(row) + 1
	common := make([]int32, (len(merged)+1)*width)
	for i := range slices.Backward(merged) {
		for j := range slices.Backward(row) {
			common[i*width+j] = max(common[(i+1)*width+j], common[i*width+j+1])
			if same(i, j) {
				common[i*width+j] = common[(i+1)*width+j+1] + 1
			}
		}
	}
	i, j := 0, 0
	for i < len(merged) && j < len(row) {
		switch {
		case same(i, j):
			merged[i].absorb(row[j])
			both, i, j = append(both, merged[i]), i+1, j+1
		case common[(i+1)*width+j] >= common[i*width+j+1]:
			both, i = append(both, merged[i]), i+1
		default:
			both, j = append(both, row[j]), j+1
		}
	}
	return slices.Concat(both, merged[i:], row[j:])
}

func (r *run) absorb(other *run) {
	r.before, r.after = append(r.before, other.before...), append(r.after, other.after...)
	r.failed, r.wraps, r.on = r.failed || other.failed, r.wraps || other.wraps, ""
	if r.sequel != other.sequel {
		r.sequel = partlyShown
	}
}
