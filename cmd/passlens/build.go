//go:build !wasm

package main

import (
	"github.com/spf13/cobra"

	"github.com/passlens/passlens/web/site"
)

func init() { commands = append(commands, buildCommand) }

func buildCommand() *cobra.Command {
	command := &cobra.Command{Use: "build", Short: "Write the app as a static site", Args: cobra.NoArgs}
	out := command.Flags().StringP("output", "o", "dist", "the `folder` to write to")
	command.RunE = func(*cobra.Command, []string) error { return buildSite(*out) }
	return command
}

func buildSite(out string) error {
	root, err := site.Checkout()
	if err != nil {
		return err
	}
	return site.Build(root, out)
}
