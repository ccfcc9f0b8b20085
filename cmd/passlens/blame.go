package main

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/passlens/passlens/core/history"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/trail"
)

type blamedOp struct {
	Line int    `json:"line"`
	Op   string `json:"op"`
	// Pass made the op, as step Step.
	Pass string `json:"pass"`
	Step int    `json:"step"`
	From []int  `json:"from"`
	// Basis is that of From, if the op is more than it was.
	Basis string `json:"basis,omitempty"`

	isNew   bool
	origins []*ir.Node
}

func blameCommand() *cobra.Command {
	command := &cobra.Command{Use: "blame [PATH...]", Short: "Tell which pass made each op, and what from"}
	pipeline := addPipelineFlags(command)
	asJSON := command.Flags().Bool("json", false, "print JSON")
	only := command.Flags().Int("step", 0, "take the ops after step `N`, not the last; 0 is the input")
	line := command.Flags().Int("line", 0, "follow the op on line `L` through all steps")
	addModuleFlag(command)
	command.RunE = func(command *cobra.Command, arguments []string) error {
		run, document, err := loadRun(command, arguments, *pipeline)
		if err != nil {
			return err
		}
		index, err := readableStep(command, run, document, *only)
		if err != nil {
			return err
		}
		switch {
		case command.Flags().Changed("line"):
			return followLine(command, run, index, *line, *asJSON)
		case *asJSON:
			return writeJSON(command, map[string][]blamedOp{"ops": blame(run, index)})
		}
		return writeOutput(command, "", blameTable(blame(run, index)))
	}
	return command
}

// readableStep returns the step that --step names, or else the last, unless it has no IR.
func readableStep(command *cobra.Command, run history.Run, document opened, named int) (int, error) {
	index := run.Len() - 1
	if named < 0 || named > index {
		return 0, usageError{fmt.Errorf("--step takes a number from 0 to %d", index)}
	}
	if command.Flags().Changed("step") {
		index = named
	}
	step := readStep(command, run, index)
	if errors.As(step.Err, new(*history.FileError)) || step.Err != nil && step.Printed == nil {
		return 0, document.input.locate(step.Err)
	}
	if note := run.Heading(index).Note; note != "" {
		command.PrintErrln("note:", note)
	}
	return index, nil
}

// blame lists the ops after a step that have a line.
func blame(run history.Run, index int) []blamedOp {
	makers := trail.Makers(run, index)
	step := run.Alone(index)
	lineBefore, lineAfter := linesOf(step.Before), linesOf(step.After)
	earlier, ops := make([]*ir.Node, max(step.Before.MaxOpID(), step.After.MaxOpID())+1), make([]blamedOp, 0, len(makers))
	for node := range step.Before.Root.Walk() {
		earlier[node.ID] = node
	}
	for i, node := range slices.Collect(step.After.Root.Walk()) {
		if !lineAfter.of(node.ID).isOwn {
			continue
		}
		op := blamedOp{Line: lineAfter.of(node.ID).number, Op: node.Name(), From: []int{}, isNew: earlier[node.ID] == nil}
		op.Step, op.Pass = makers[i], run.Heading(makers[i]).Name
		origin := step.Lineage().Origin(node.ID)
		from := origin.From
		if !op.isNew && index > 0 {
			from = append([]ir.ID{node.ID}, from...)
		}
		var lines ir.Set[int]
		for _, id := range from {
			if line := lineBefore.of(id).number; line > 0 && lines.Add(line) {
				op.From, op.origins = append(op.From, line), append(op.origins, earlier[id])
			}
		}
		if len(origin.From) > 0 {
			op.Basis = origin.Basis.String()
		}
		ops = append(ops, op)
	}
	return ops
}

func blameTable(ops []blamedOp) string {
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	_, _ = fmt.Fprintln(table, "LINE\tOP\tMADE BY\tIN THE STEP BEFORE") // a builder takes any text
	for _, op := range ops {
		maker := op.Pass
		if op.Step > 0 {
			maker = strconv.Itoa(op.Step) + " " + op.Pass
		}
		_, _ = fmt.Fprintf(table, "%d\t%s\t%s\t%s\n", op.Line, op.Op, maker, op.past())
	}
	_ = table.Flush()
	return text.String()
}

func (op blamedOp) past() string {
	var parts []string
	for i, line := range op.From {
		if i == 0 && !op.isNew {
			parts = append(parts, "line "+strconv.Itoa(line))
		} else {
			parts = append(parts, op.origins[i].Name()+" on line "+strconv.Itoa(line))
		}
	}
	switch {
	case len(parts) == 0 && op.isNew:
		return "unknown"
	case len(parts) == 0:
		return "-"
	case op.Basis != "":
		return strings.Join(parts, ", ") + " (" + op.Basis + ")"
	}
	return parts[0]
}
