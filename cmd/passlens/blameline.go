package main

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/passlens/passlens/core/history"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/syntax"
	"github.com/passlens/passlens/core/trail"
)

// opLine is the line of an op or, if the text leaves it out, that of its holder.
type opLine struct {
	number int
	isOwn  bool
}

// opLines has those of a snapshot. A line that is not the op's own is kept as its complement, and 0 is for an op
// that is not there.
type opLines struct{ ir.Table }

func (l *opLines) of(op ir.ID) opLine {
	number := l.Get(op)
	if number < 0 {
		return opLine{^number, false}
	}
	return opLine{number, number > 0}
}

// linesOf gives the lines of the file that a snapshot was read from, and for any other those that `opt` prints.
func linesOf(snapshot *ir.Snapshot) *opLines {
	var lineOf func(ir.ID) int
	if snapshot.AsRead() {
		lineOf = snapshot.Source().FileLines()
	} else {
		var printed ir.Table
		listing, line, counted := history.List(snapshot, syntax.Options{}), 1, 0
		for _, span := range listing.Spans {
			line += strings.Count(listing.Text[counted:span.Start], "\n")
			if counted = span.Start; span.Part == 0 {
				printed.Set(span.Op, line)
			}
		}
		lineOf = printed.Get
	}
	lines := &opLines{}
	var visit func(node *ir.Node, holder int)
	visit = func(node *ir.Node, holder int) {
		lines.Set(node.ID, cmp.Or(lineOf(node.ID), ^holder))
		for child := range node.Children() {
			visit(child, lines.of(node.ID).number)
		}
	}
	visit(snapshot.Root, 0)
	return lines
}

// trailStop is a step at which the followed op's kin change.
type trailStop struct {
	Step  int       `json:"step"`
	Pass  string    `json:"pass"`
	Basis string    `json:"basis,omitempty"`
	Ops   []trailOp `json:"ops"`

	nodes []*ir.Node
}

type trailOp struct {
	Line int    `json:"line"`
	Op   string `json:"op"`
}

// followLine tells what the op on a line came from and what it becomes.
func followLine(command *cobra.Command, run history.Run, index, line int, asJSON bool) error {
	snapshot := run.Step(index).After
	lines := linesOf(snapshot)
	ops := slices.Collect(snapshot.Root.Walk())
	at := slices.IndexFunc(ops, func(op *ir.Node) bool { return lines.of(op.ID) == opLine{line, true} })
	if at < 0 {
		const message = "no op starts on line %d after step %d; `blame --step %[2]d` lists them"
		return usageError{fmt.Errorf(message, line, index)}
	}
	followed := trail.Follow(run, index, ops[at].ID)
	followed.Cross(0)
	followed.Cross(run.Len() - 1)
	bases := map[int]string{}
	steps := []int{0, index, run.Len() - 1}
	for _, turn := range followed.Turns() {
		steps = append(steps, turn.Step)
		if len(turn.Lost) > 0 && len(turn.Gained) > 0 {
			bases[turn.Step] = turn.Basis.String()
		}
	}
	slices.Sort(steps)
	stops := ir.Map(slices.Compact(steps), func(step int) trailStop {
		stop := stopAt(run, followed, step)
		stop.Basis = bases[step]
		return stop
	})
	if asJSON {
		return writeJSON(command, map[string][]trailStop{"steps": stops})
	}
	return writeOutput(command, "", trailTable(stops))
}

func stopAt(run history.Run, followed *trail.Trail, index int) trailStop {
	kin, step := followed.At(index), run.Step(index)
	stop, lines := trailStop{Step: index, Pass: step.Name, Ops: []trailOp{}}, linesOf(step.After)
	for _, node := range trail.Nodes(step.After, kin.Ops...) {
		if line := lines.of(node.ID); line.isOwn || lines.Get(node.ID) == 0 {
			stop.nodes, stop.Ops = append(stop.nodes, node), append(stop.Ops, trailOp{line.number, node.Name()})
		}
	}
	return stop
}

func trailTable(stops []trailStop) string {
	const fewNames, indent = 5, "     "
	var table strings.Builder
	for _, stop := range stops {
		fmt.Fprintf(&table, "%3d  %s", stop.Step, stop.Pass)
		if stop.Basis != "" {
			fmt.Fprintf(&table, " (%s)", stop.Basis)
		}
		switch len(stop.Ops) {
		case 0:
			fmt.Fprintf(&table, "\n%snothing\n", indent)
		case 1:
			fmt.Fprintf(&table, "\n%s%s, %s\n", indent, stop.Ops[0].Op, lineRanges(stop.Ops))
		default:
			fmt.Fprintf(&table, "\n%s%d ops, %s\n", indent, len(stop.Ops), lineRanges(stop.Ops))
			fmt.Fprintf(&table, "%s%s\n", indent, trail.Words(trail.GroupsOf(stop.nodes), fewNames))
		}
	}
	return table.String()
}

// lineRanges writes the first few runs of lines, as in "lines 3-5, 9". The ops of an embedded program have none.
func lineRanges(ops []trailOp) string {
	const few = 8
	lines := ir.Map(ops, func(op trailOp) int { return op.Line })
	slices.Sort(lines)
	lines = slices.DeleteFunc(slices.Compact(lines), func(line int) bool { return line == 0 })
	var ranges []string
	for i := 0; i < len(lines); i++ {
		first := lines[i]
		for i+1 < len(lines) && lines[i+1] == lines[i]+1 {
			i++
		}
		text := strconv.Itoa(first)
		if lines[i] > first {
			text += "-" + strconv.Itoa(lines[i])
		}
		ranges = append(ranges, text)
	}
	switch {
	case len(lines) == 0:
		return "in an embedded program"
	case len(lines) == 1:
		return "line " + ranges[0]
	case len(ranges) > few:
		ranges = append(ranges[:few-1], "…", ranges[len(ranges)-1])
	}
	return "lines " + strings.Join(ranges, ", ")
}
