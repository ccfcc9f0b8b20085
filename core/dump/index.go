package dump

import (
	"cmp"
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/passlens/passlens/core/pass"
)

// run is one pass on one op, or, once runs are gathered, on several functions.
type run struct {
	banner
	before, after []*record
	depth         int
}

func index(files []File) (*Dump, error) {
	if len(files) == 0 {
		return nil, errors.New("there is no .mlir, .log or .txt file in it")
	}
	sortFiles(files)
	d := &Dump{}
	var records []*record
	var programs []File
	for _, file := range files {
		var found []*record
		if strings.Contains(file.Text, bannerWords) {
			found = scan(file)
		}
		if len(found) == 0 && len(files) > 1 {
			if r := namedRecord(file); r != nil {
				found = append(found, r)
			}
		}
		if records = append(records, found...); len(found) == 0 {
			programs, d.Pipeline = append(programs, file), cmp.Or(d.Pipeline, reproducerPipeline(file.Text))
		}
	}
	if notProgram := func(f File) bool { return !strings.Contains(f.Name, ".mlir") }; slices.ContainsFunc(programs, func(f File) bool { return !notProgram(f) }) {
		programs = slices.DeleteFunc(programs, notProgram)
	}
	switch {
	case len(records) > 0:
		markInnerModules(records)
		d.follow(gather(pair(records)))
	case len(programs) == 1:
		d.Name, d.Source = programs[0].Name, programs[0].Text
	default:
		d.follow(stages(programs))
	}
	return d, nil
}

// stages takes each program as the result of a pass on the one before.
func stages(programs []File) (runs []*run) {
	whole := func(f File) []*record { return []*record{{file: f.Name, line: 1, text: f.Text, whole: true}} }
	for _, file := range programs[1:] {
		runs = append(runs, &run{banner: banner{name: path.Base(file.Name)}, after: whole(file)})
	}
	runs[0].before = whole(programs[0])
	return runs
}

// pair joins each "after" to its "before". A pass that runs others, as the inliner does, comes after them.
func pair(records []*record) []*run {
	type key struct{ class, name, on string }
	var runs []*run
	open := map[key]int{}
	for _, r := range records {
		k := key{r.class, r.name, r.on}
		at, begun := open[k]
		switch delete(open, k); {
		case !r.after:
			open[k], runs = len(runs), append(runs, &run{banner: r.banner, before: []*record{r}})
		case !begun:
			runs = append(runs, &run{banner: r.banner, after: []*record{r}})
		default:
			outer := runs[at]
			if outer.after, outer.failed = []*record{r}, r.failed; r.on != "" {
				continue // what began since then ran on other threads
			}
			for _, inner := range runs[at+1:] {
				if inner != nil {
					inner.depth++
				}
			}
			runs[at] = nil
			runs = append(runs, outer)
		}
	}
	return slices.DeleteFunc(runs, func(r *run) bool { return r == nil })
}

// gather makes one run of a pass's runs on all functions. A compiler takes each function through a row of passes, and
// threads mix those rows.
func gather(runs []*run) (gathered []*run) {
	for len(runs) > 0 {
		end := 1
		for runs[0].on != "" && end < len(runs) && runs[end].on != "" && runs[end].depth == runs[0].depth {
			end++
		}
		gathered, runs = append(gathered, mergeRows(runs[:end])...), runs[end:]
	}
	return gathered
}

func mergeRows(runs []*run) []*run {
	var functions []string
	rows := map[string][]*run{}
	for _, r := range runs {
		if rows[r.on] == nil {
			functions = append(functions, r.on)
		}
		rows[r.on] = append(rows[r.on], r)
	}
	if len(functions) == 1 {
		return runs
	}
	var merged []*run
	for _, function := range functions {
		for _, r := range rows[function] {
			r.before, r.after = functionsOf(r.before), functionsOf(r.after)
		}
		merged = align(merged, rows[function])
	}
	return merged
}

// maxAlignment bounds the table that aligns two rows of passes.
const maxAlignment = 1 << 22

// align merges two rows along their longest common subsequence. They differ if only changes were printed.
func align(merged, row []*run) (both []*run) {
	if len(merged)*len(row) > maxAlignment {
		return append(merged, row...)
	}
	same := func(i, j int) bool { return merged[i].class == row[j].class && merged[i].name == row[j].name }
	width := len(row) + 1
	common := make([]int32, (len(merged)+1)*width)
	for i := range slices.Backward(merged) {
		for j := range slices.Backward(row) {
			if common[i*width+j] = max(common[(i+1)*width+j], common[i*width+j+1]); same(i, j) {
				common[i*width+j] = common[(i+1)*width+j+1] + 1
			}
		}
	}
	i, j := 0, 0
	for i < len(merged) && j < len(row) {
		switch m := merged[i]; {
		case same(i, j):
			m.before, m.after, m.failed, m.on = append(m.before, row[j].before...), append(m.after, row[j].after...), m.failed || row[j].failed, ""
			both, i, j = append(both, m), i+1, j+1
		case common[(i+1)*width+j] >= common[i*width+j+1]:
			both, i = append(both, m), i+1
		default:
			both, j = append(both, row[j]), j+1
		}
	}
	return slices.Concat(both, merged[i:], row[j:])
}

// follow works out the program before and after each run.
func (d *Dump) follow(runs []*run) {
	printsAfter := slices.ContainsFunc(runs, func(r *run) bool { return len(r.after) > 0 && !r.failed })
	alwaysAfter := !slices.ContainsFunc(runs[:len(runs)-1], func(r *run) bool { return len(r.after) == 0 })
	var now *state
	for i, r := range runs {
		p := Pass{Name: passName(r.banner), Options: r.options, Function: r.on, Depth: r.depth}
		if r.depth == 0 && i > 0 && runs[i-1].depth > 0 {
			// What the passes inside it did has been shown, but it counts as its doing.
			p.Changed = now.with(r.before) != now
		} else {
			now = now.with(r.before)
		}
		after := r.after
		if !printsAfter && len(after) == 0 && i+1 < len(runs) {
			after = runs[i+1].before
		}
		p.before, p.after = now, now.with(after)
		p.Changed = p.Changed || p.before != p.after && (p.before == nil || !p.before.sameFunctions(p.after))
		switch {
		case r.failed:
			p.Problem, p.failed = failure(r), true
		case p.after != p.before && p.after.cutOff() != nil:
			p.Problem = p.after.cutOff().whyCutOff()
		case len(after) == 0 && i == len(runs)-1 && !printsAfter:
			p.Problem = "the dump has no IR from after this pass"
		case len(after) == 0 && i == len(runs)-1 && alwaysAfter && i > 1:
			p.Problem = "the dump ends before this pass does"
		}
		if p.before == nil {
			p.before, p.Blind = p.after, true
		}
		if d.Passes = append(d.Passes, p); p.after.cutOff() == nil {
			now = p.after
		}
	}
}

func failure(r *run) string {
	var messages []string
	for _, record := range r.after {
		if record.failed {
			messages = append(messages, record.diagnostics...)
		}
	}
	return cmp.Or(strings.Join(messages, "\n"), "the pass failed")
}

// passName prefers the flag. Old banners give only the class, from which we know it if we have the pass.
func passName(b banner) string {
	if b.name != "" {
		return b.name
	}
	for _, p := range pass.All() {
		if p.Class == b.class || p.Class+"Pass" == b.class {
			return p.Name
		}
	}
	return b.class
}
