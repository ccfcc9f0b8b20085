package main

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"
)

func statsCommand() *cobra.Command {
	command := &cobra.Command{Use: "stats [FILE]", Short: "Count the ops of each name", Args: cobra.MaximumNArgs(1)}
	asJSON := command.Flags().Bool("json", false, "print JSON")
	addModuleFlag(command)
	command.RunE = func(command *cobra.Command, arguments []string) error {
		program, _, err := loadProgram(command, arguments)
		if err != nil {
			return err
		}
		counts := map[string]int{}
		for op := range program.Root().Walk() {
			counts[op.Name()]++
		}
		if *asJSON {
			return writeJSON(command, map[string]map[string]int{"ops": counts})
		}
		var table strings.Builder
		for _, name := range slices.SortedFunc(maps.Keys(counts), func(a, b string) int { return cmp.Or(counts[b]-counts[a], cmp.Compare(a, b)) }) {
			fmt.Fprintf(&table, "%7d  %s\n", counts[name], name)
		}
		return writeOutput(command, "", table.String())
	}
	return command
}
