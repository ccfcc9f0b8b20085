package main

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/passlens/passlens/core/pass"
)

// doubleDashes lets a long flag have one dash, as LLVM's tools do. Otherwise -pass-pipeline=cse would be -p with the
// value "ass-pipeline=cse".
func doubleDashes(root *cobra.Command, arguments []string) []string {
	command, _, err := root.Find(arguments)
	if err != nil {
		return arguments
	}
	command.InitDefaultHelpFlag()
	flags := command.Flags()
	arguments = slices.Clone(arguments)
	for i := 0; i < len(arguments) && arguments[i] != "--"; i++ {
		word, isFlag := strings.CutPrefix(arguments[i], "-")
		name, _, hasValue := strings.Cut(strings.TrimPrefix(word, "-"), "=")
		if !isFlag || name == "" {
			continue
		}
		flag := flags.Lookup(name)
		switch {
		case word[0] == '-':
		case len(name) == 1:
			flag = flags.ShorthandLookup(name)
		case flag != nil || flags.ShorthandLookup(name[:1]) == nil:
			arguments[i] = "--" + word
		case strings.Contains(name, "-") && !strings.ContainsAny(name, "./,({") && !isPipeline(word[1:]):
			// A flag that we lack, such as -print-op-stats or -one-shot-bufferize, is no -p or -o with a value.
			arguments[i] = "--" + word
		}
		if flag != nil && flag.NoOptDefVal == "" && !hasValue {
			i++ // its value
		}
	}
	return arguments
}

func isPipeline(text string) bool {
	_, err := pass.Parse(text)
	return err == nil
}
