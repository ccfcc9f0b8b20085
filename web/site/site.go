// Package site builds the static site from a checkout, and serves it.
package site

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/evanw/esbuild/pkg/api"
)

const module = "github.com/passlens/passlens"

// Checkout returns the root of the checkout that holds the working directory.
func Checkout() (string, error) {
	root, err := run(".", nil, "go", "list", "-m", "-f", "{{.Dir}}", module)
	if err != nil {
		return "", errors.New("the site is built from Passlens's source; run this inside a checkout, with Go and npm on PATH")
	}
	return root, nil
}

// Build writes the site of the checkout at root into the folder out. It needs go, and npm on the first run.
func Build(root, out string) error {
	out, err := filepath.Abs(out)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(out, 0o777); err != nil {
		return err
	}
	for _, stage := range []func(root, out string) error{installPackages, compile, bundle, copyShell, writeExamples} {
		if err := stage(root, out); err != nil {
			return err
		}
	}
	return nil
}

func installPackages(root, _ string) error {
	if _, err := os.Stat(filepath.Join(root, "node_modules")); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	_, err := run(root, nil, "npm", "ci")
	return err
}

func bundle(root, out string) error {
	goroot, err := run(root, nil, "go", "env", "GOROOT")
	if err != nil {
		return err
	}
	var programBytes int64 // for the page's progress bar
	for _, name := range []string{"engine.wasm", "ui.wasm"} {
		info, err := os.Stat(filepath.Join(out, name))
		if err != nil {
			return err
		}
		programBytes += info.Size()
	}
	options := api.BuildOptions{
		AbsWorkingDir: root,
		EntryPoints:   []string{"web/browser/main.ts", "assets/styles/page.css"},
		EntryNames:    "[name]",
		Alias:         map[string]string{"go-runtime": filepath.Join(goroot, "lib", "wasm", "wasm_exec.js")},
		Loader:        map[string]api.Loader{".woff2": api.LoaderFile, ".svg": api.LoaderDataURL},
		Define:        map[string]string{"programBytes": strconv.FormatInt(programBytes, 10)},
		Outdir:        out,
		Format:        api.FormatESModule,
		Target:        api.ES2022,
		Bundle:        true, Splitting: true, Write: true,
		MinifyWhitespace: true, MinifyIdentifiers: true, MinifySyntax: true,
	}
	// A page that is exported as one HTML file can load no chunks, and takes whole.js for main.js.
	whole := options
	whole.Format, whole.Splitting, whole.EntryNames, whole.EntryPoints = api.FormatIIFE, false, "", nil
	whole.EntryPointsAdvanced = []api.EntryPoint{{InputPath: "web/browser/main.ts", OutputPath: "whole"}, {InputPath: "web/browser/worker.ts", OutputPath: "worker"}}
	if faults := append(api.Build(options).Errors, api.Build(whole).Errors...); len(faults) > 0 {
		return errors.New(strings.Join(api.FormatMessages(faults, api.FormatMessagesOptions{}), ""))
	}
	return nil
}

func compile(root, out string) error {
	for _, name := range []string{"engine", "ui"} {
		_, err := run(root, []string{"GOOS=js", "GOARCH=wasm"},
			"go", "build", "-trimpath", "-buildvcs=false", "-ldflags=-s -w", "-o", filepath.Join(out, name+".wasm"), "./wasm/"+name)
		if err != nil {
			return err
		}
	}
	return nil
}

func copyShell(root, out string) error {
	for _, path := range []string{"index.html", "assets/icon.svg"} {
		data, err := os.ReadFile(filepath.Join(root, path))
		if err != nil {
			return err
		}
		if err := os.WriteFile(filepath.Join(out, filepath.Base(path)), data, 0o666); err != nil {
			return err
		}
	}
	return nil
}

// run returns what a command prints.
func run(dir string, environment []string, name string, arguments ...string) (string, error) {
	var complaints strings.Builder
	command := exec.Command(name, arguments...)
	command.Dir, command.Env, command.Stderr = dir, append(os.Environ(), environment...), &complaints
	output, err := command.Output()
	if err != nil {
		return "", fmt.Errorf("%s %s: %w\n%s", name, arguments[0], err, complaints.String())
	}
	return strings.TrimSpace(string(output)), nil
}
