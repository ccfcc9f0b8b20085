package main

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/passlens/passlens/core/dialect/sdy"
	"github.com/passlens/passlens/core/history"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/sharding"
	"github.com/passlens/passlens/core/tpu"
	"github.com/passlens/passlens/web/protocol"
)

type collectiveRow struct {
	Line int    `json:"line"`
	Op   string `json:"op"`
	Name string `json:"name,omitempty"`
	Kind string `json:"kind"`
	// Bytes and Microseconds are those of one device and one run, or null if they are not known.
	Bytes        *int64    `json:"bytes"`
	Microseconds *float64  `json:"microseconds"`
	Runs         float64   `json:"runs"`
	InLoop       bool      `json:"in_loop"`
	Uncounted    bool      `json:"turns_unknown,omitempty"`
	Groups       [][]int64 `json:"groups,omitempty"`
	Axes         []string  `json:"axes,omitempty"`
	From         string    `json:"from,omitempty"`
	To           string    `json:"to,omitempty"`
	Basis        string    `json:"basis,omitempty"`
	// Source is the op's own line. Without one, Near is that of the op from which its operand comes.
	Source string `json:"source,omitempty"`
	Near   string `json:"near,omitempty"`
	// Pass made the op, as step Step.
	Pass string `json:"pass"`
	Step int    `json:"step"`

	transit tpu.Transit
}

type collectivesOutput struct {
	Chip        string          `json:"tpu"`
	Step        int             `json:"step"`
	Collectives []collectiveRow `json:"collectives"`
}

func collectivesCommand() *cobra.Command {
	command := &cobra.Command{Use: "collectives [PATH...]", Short: "List the collectives and reshards, the dearest first"}
	pipeline := addPipelineFlags(command)
	asJSON := command.Flags().Bool("json", false, "print JSON")
	only := command.Flags().Int("step", 0, "take the program after step `N`, not the last; 0 is the input")
	chosenChip := addChipFlag(command)
	addModuleFlag(command)
	command.RunE = func(command *cobra.Command, arguments []string) error {
		chip, err := chosenChip()
		if err != nil {
			return err
		}
		timeline, document, err := loadTimeline(command, arguments, *pipeline)
		if err != nil {
			return err
		}
		index, err := readableStep(command, timeline, document, *only)
		if err != nil {
			return err
		}
		rows := collectivesAt(timeline, index, chip)
		if *asJSON {
			return writeJSON(command, collectivesOutput{chip.Name, index, rows})
		}
		return writeOutput(command, "", collectivesTable(rows))
	}
	return command
}

func collectivesAt(timeline *history.Timeline, index int, chip *tpu.Chip) []collectiveRow {
	snapshot := timeline.Steps[index].After
	transits := tpu.Traffic(snapshot, sdy.NewSurvey(snapshot, meshesOfInput(timeline)), chip)
	lines, names, rows := linesOf(snapshot), history.Names(snapshot), []collectiveRow{}
	for i, birth := range tpu.Births(timeline, index, transits) {
		row := collectiveRowOf(transits[i])
		op := transits[i].Op
		row.Line, row.Step, row.Pass = lines.of(op.ID()).number, birth.Step, timeline.Heading(birth.Step).Name
		if op.NumResults() > 0 {
			row.Name = names(op.Result(0).ID())
		}
		rows = append(rows, row)
	}
	return rows
}

func collectiveRowOf(t tpu.Transit) collectiveRow {
	row := collectiveRow{
		Op: t.Op.Name(), Kind: string(t.Kind), Runs: t.Runs, InLoop: t.InLoop, Uncounted: t.Uncounted,
		Groups: t.Groups, Axes: ir.Map(t.Axes, sharding.Axis.String), Basis: t.Basis(), transit: t,
	}
	if t.Bytes >= 0 {
		row.Bytes = &t.Bytes
	}
	if t.Microseconds >= 0 {
		row.Microseconds = &t.Microseconds
	}
	if t.From != nil {
		row.From = t.From.String()
	}
	if t.To != nil {
		row.To = t.To.String()
	}
	if line, located := t.Line(); located == t.Op {
		row.Source = line
	} else {
		row.Near = line
	}
	return row
}

func collectivesTable(rows []collectiveRow) string {
	if len(rows) == 0 {
		return "no collectives or reshards\n"
	}
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	_, _ = fmt.Fprintln(table, "TIME\tBYTES\tKIND\tOP\tDEVICES\tSOURCE\tMADE BY") // a builder takes any text
	for _, row := range rows {
		t, time, bytes, source, maker := row.transit, "unknown", "unknown", cmp.Or(row.Source, "-"), row.Pass
		if row.Microseconds != nil {
			time = protocol.Duration(t.Total())
		}
		if row.Bytes != nil {
			bytes = protocol.Size(t.Bytes)
		}
		if row.Near != "" {
			source = "after " + row.Near
		}
		if row.Step > 0 {
			maker = strconv.Itoa(row.Step) + " " + row.Pass
		}
		kind := strings.TrimSpace(row.Kind + " " + t.HowOften())
		cells := []string{time, bytes, kind, cmp.Or(row.Name, row.Op), t.Among(), source, maker}
		_, _ = fmt.Fprintln(table, strings.Join(cells, "\t"))
	}
	_ = table.Flush()
	return text.String()
}
