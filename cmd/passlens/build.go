//go:build !wasm

package main

import (
	"github.com/spf13/cobra"

	"github.com/passlens/passlens/web/site"
)

// siteCommands are those that need an operating system.
func siteCommands() []*cobra.Command { return []*cobra.Command{buildCommand(), serveCommand()} }

func buildCommand() *cobra.Command {
	command := &cobra.Command{Use: "build", Short: "Write the app as a static site", Args: cobra.NoArgs}
	out := command.Flags().StringP("output", "o", "dist/site", "the `folder` to write to")
	command.RunE = func(*cobra.Command, []string) error { return site.Write(*out, command.ErrOrStderr()) }
	return command
}
