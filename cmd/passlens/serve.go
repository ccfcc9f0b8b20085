//go:build !wasm

package main

import (
	"context"
	"errors"
	"net/http"
	"os"
	"os/signal"
	"slices"
	"syscall"
	"time"

	"github.com/pkg/browser"
	"github.com/spf13/cobra"

	"github.com/passlens/passlens/web/site"
)

func serveCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "serve [PATH | --compare A B]",
		Short: "Serve the app, with a file or a dump folder open, or two side by side",
		Args:  cobra.MaximumNArgs(2),
	}
	compares := command.Flags().Bool("compare", false, "open two paths side by side")
	watches := command.Flags().Bool("watch", false, "reload in the page whatever is rewritten")
	address := command.Flags().String("addr", "127.0.0.1:7277", "the loopback `address` to listen on; port 0 picks a free one")
	noOpen := command.Flags().Bool("no-open", false, "do not open a browser")
	sources := command.Flags().String("source", "", "show the files of this `folder` that the IR's locations name")
	command.RunE = func(command *cobra.Command, arguments []string) error {
		if err := checkServed(arguments, *compares, *watches); err != nil {
			return err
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
		if files, err = withSources(files, *sources, arguments); err != nil {
			return err
		}
		interrupted, stop := signal.NotifyContext(command.Context(), os.Interrupt, syscall.SIGTERM)
		defer stop()
		path, routes, err := routesOf(interrupted, arguments, *watches)
		if err != nil {
			return err
		}
		url := "http://" + listener.Addr().String() + "/" + site.Fragment(arguments...)
		command.Println("Passlens is at", url)
		if !*noOpen {
			go func() { _ = browser.OpenURL(url) }() // without a browser, the printed address is enough
		}
		server := &http.Server{Handler: site.Handler(files, path, routes...), ReadHeaderTimeout: time.Minute}
		context.AfterFunc(interrupted, func() { _ = server.Close() })
		if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
			return err
		}
		return nil
	}
	return command
}

func checkServed(paths []string, compares, watches bool) error {
	switch {
	case compares && len(paths) != 2:
		return usageError{errors.New("--compare takes two paths")}
	case !compares && len(paths) == 2:
		return usageError{errors.New("two paths open side by side with --compare")}
	case watches && len(paths) == 0:
		return usageError{errors.New("--watch takes a path")}
	}
	for _, path := range paths {
		if _, err := os.Stat(path); err != nil {
			return err
		}
	}
	return nil
}

// routesOf returns the path in view, which is the last, and what else is served for the paths.
func routesOf(ctx context.Context, paths []string, watches bool) (inView string, routes []site.Route, err error) {
	if len(paths) == 0 {
		return "", nil, nil
	}
	paths = slices.Clone(paths)
	slices.Reverse(paths)
	if len(paths) == 2 {
		routes = append(routes, site.Compared(paths[1]))
	}
	if !watches {
		return paths[0], routes, nil
	}
	changes, err := site.Watch(ctx, paths...)
	return paths[0], append(routes, changes), err
}
