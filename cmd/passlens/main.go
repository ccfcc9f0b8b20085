// Passlens is a debugger for MLIR passes. This is its command line; docs/command-line.md describes it.
package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"runtime/debug"

	"github.com/spf13/cobra"

	"github.com/passlens/passlens/core/catalog"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/pass"
)

const (
	exitInput = 1 + iota
	exitUsage
	exitInternal
	exitInconclusive
)

func commands() []*cobra.Command {
	return append(siteCommands(),
		blameCommand(), checkCommand(), collectivesCommand(), compareCommand(), graphCommand(), layoutCommand(),
		optCommand(), quantizationCommand(), runCommand(), statsCommand(), stepsCommand())
}

// usageError is a wrong call that only a command itself can notice.
type usageError struct{ error }

func main() {
	askForHugePages(os.Args[1:])
	collectRarely()
	os.Exit(execute(os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}

func execute(arguments []string, stdin io.Reader, stdout, stderr io.Writer) (code int) {
	catalog.Install()
	complain := func(exit int, format string, values ...any) int {
		_, _ = fmt.Fprintf(stderr, format, values...)
		return exit
	}
	defer func() {
		switch failure := recover().(type) {
		case nil:
		case ir.LostWeights:
			code = complain(exitInput, "passlens: error: %v\n", failure)
		default:
			code = complain(exitInternal, "passlens: internal error: %v\n%s", failure, debug.Stack())
		}
	}()
	started := false
	root := &cobra.Command{
		Use:               "passlens",
		Short:             "A debugger for MLIR passes",
		SilenceErrors:     true,
		SilenceUsage:      true,
		PersistentPreRun:  func(*cobra.Command, []string) { started = true },
		CompletionOptions: cobra.CompletionOptions{DisableDefaultCmd: true},
	}
	root.AddCommand(commands()...)
	root.SetArgs(doubleDashes(root, arguments))
	root.SetIn(stdin)
	root.SetOut(stdout)
	root.SetErr(stderr)
	err := root.Execute()
	if crash, crashed := errors.AsType[*pass.Crash](err); crashed {
		return complain(exitInternal, "%v%s", err, crash.Stack)
	}
	failure := exitInput
	if exit, isExit := errors.AsType[exitError](err); isExit {
		failure, err = exit.code, exit.cause
		if err == nil {
			return failure
		}
	}
	switch {
	case err == nil:
		return 0
	case errors.Is(err, errInconclusive):
		return exitInconclusive
	case errors.As(err, new(*sourceError)):
		return complain(failure, "%v", err)
	case !started || errors.As(err, new(usageError)) || errors.As(err, new(*pass.PipelineError)):
		return complain(exitUsage, "passlens: %v\n", err)
	}
	return complain(failure, "passlens: error: %v\n", err)
}
