//go:build !wasm

package main

import (
	"context"
	"errors"
	"net/http"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/pkg/browser"
	"github.com/spf13/cobra"

	"github.com/passlens/passlens/web/site"
)

func serveCommand() *cobra.Command {
	command := &cobra.Command{Use: "serve [PATH]", Short: "Serve the app, with a file or a dump folder open", Args: cobra.MaximumNArgs(1)}
	address := command.Flags().String("addr", "127.0.0.1:7277", "the loopback `address` to listen on; port 0 picks a free one")
	noOpen := command.Flags().Bool("no-open", false, "do not open a browser")
	command.RunE = func(command *cobra.Command, arguments []string) error {
		path := ""
		if len(arguments) > 0 {
			path = arguments[0]
			if _, err := os.Stat(path); err != nil {
				return err
			}
		}
		listener, err := site.Listen(*address)
		if err != nil {
			return usageError{err}
		}
		defer func() { _ = listener.Close() }()
		files, err := site.Files(command.ErrOrStderr())
		if err != nil {
			return err
		}
		interrupted, stop := signal.NotifyContext(command.Context(), os.Interrupt, syscall.SIGTERM)
		defer stop()
		url := "http://" + listener.Addr().String() + "/" + site.Fragment(path)
		command.Println("Passlens is at", url)
		if !*noOpen {
			go func() { _ = browser.OpenURL(url) }() // without a browser, the printed address is enough
		}
		server := &http.Server{Handler: site.Handler(files, path), ReadHeaderTimeout: time.Minute}
		context.AfterFunc(interrupted, func() { _ = server.Close() })
		if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
			return err
		}
		return nil
	}
	return command
}
