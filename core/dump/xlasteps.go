package dump

import (
	"cmp"
	"path"
	"slices"
	"strings"
)

const (
	// pipelineStart stands where a pass's name would, in the file from before a pipeline's first pass.
	pipelineStart = "pipeline-start"
	shardyPass    = "shardy-xla"

	noteBeforePipeline = "the IR changed before this pipeline began, by work that the dump does not show"
	caveatChosen       = "the dump has only some of XLA's passes; for all, add --xla_dump_hlo_pass_re=.* to XLA_FLAGS"
)

// xlaFollower makes the passes of a dump from the files of a compilation.
type xlaFollower struct {
	*Dump
	*compilation
	// now is the program after the last step, and hlo the latest file of HLO.
	now *state
	hlo *record
}

func (d *Dump) followXLA(c *compilation, input *record) {
	f := &xlaFollower{Dump: d, compilation: c, now: stateOf(input), hlo: input}
	hasAll, nested := c.hasAllPasses(), c.nesting()
	shardyAt := slices.IndexFunc(c.passes, func(p xlaPass) bool { return p.name == shardyPass })
	if shardyAt < 0 {
		f.addShardy("")
	}
	for i, file := range c.passes {
		if file.record == input {
			continue
		}
		if i == shardyAt {
			f.addShardy(file.pipeline)
		}
		p := f.addHLO(file.name, file.record)
		p.Group, p.InnerGroup = file.pipeline, nested[i] > 0
		switch {
		case !p.Changed:
		case file.name == pipelineStart:
			c.explainStart(p, i, nested[i])
		case !hasAll && (i == 0 || c.passes[i-1].next != file.name):
			p.doubt(noteEarlier)
		}
	}
	if c.last != nil && c.last != input && (len(d.Passes) == 0 || !c.last.sameText(&f.hlo.printed)) {
		f.addHLO("after_optimizations", c.last)
	}
	if !hasAll {
		d.caveat = caveatChosen
	}
}

func stateOf(r *record) *state { return &state{root: &part{piece: piece{r, extent{0, r.size}}}} }

// addHLO adds a pass, which has changed the IR if its text is not that of the HLO before.
func (f *xlaFollower) addHLO(name string, r *record) *Pass {
	p := f.add(name, r)
	p.Changed, f.hlo = !r.sameText(&f.hlo.printed), r
	return p
}

func (f *xlaFollower) add(name string, r *record) *Pass {
	p := Pass{Name: name, before: f.now, inexact: true, records: []*record{r}}
	if p.Changed = !r.sameText(&f.now.root.printed); p.Changed {
		f.now = stateOf(r)
	}
	p.after = f.now
	f.Passes = append(f.Passes, p)
	return &f.Passes[len(f.Passes)-1]
}

// addShardy adds the stages that Shardy went through in MLIR, inside its pass.
func (f *xlaFollower) addShardy(pipeline string) {
	for _, r := range f.shardy {
		stage, _, _ := strings.Cut(strings.TrimLeft(path.Base(r.file), "0123456789."), ".mlir")
		p := f.add("shardy/"+stage, r)
		p.Group, p.Depth = cmp.Or(pipeline, "shardy"), 1
	}
}

// hasAllPasses reports whether every pass that changed the IR has a file. Then each pipeline has one from its start,
// and the first of these is the input.
func (c *compilation) hasAllPasses() bool {
	if c.first == nil || len(c.passes) == 0 || !c.first.sameText(&c.passes[0].printed) {
		return false
	}
	started := map[string]bool{}
	for _, p := range c.passes {
		started[p.pipeline] = started[p.pipeline] || p.name == pipelineStart
		if !started[p.pipeline] && p.next != "" {
			return false
		}
	}
	return true
}

// nesting gives each file of a pipeline that ran inside another the index of the file where that one goes on, and any
// other 0.
func (c *compilation) nesting() []int {
	resumed, latest := make([]int, len(c.passes)), map[string]int{}
	for i, p := range c.passes {
		if previous, began := latest[p.pipeline]; began && p.name != pipelineStart {
			for inner := i - 1; inner > previous; inner-- {
				resumed[inner] = cmp.Or(resumed[inner], i)
			}
		}
		latest[p.pipeline] = i
	}
	return resumed
}

// explainStart says whose work a change at the start of a pipeline is. A pass may run one to tidy up after itself.
func (c *compilation) explainStart(p *Pass, at, resumed int) {
	if resumed > 0 {
		before, outer := c.passes[at-1], c.passes[resumed]
		if before.pipeline == outer.pipeline && before.next == outer.name {
			p.Name += " in " + outer.name
			return
		}
	}
	p.doubt(noteBeforePipeline)
}
