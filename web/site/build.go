package site

import (
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"

	"github.com/evanw/esbuild/pkg/api"
)

// build writes the site of the source at root into the folder out.
func build(root, out string, progress io.Writer) error {
	stages := []struct {
		name string
		run  func(root, out string) error
	}{
		{"installing packages with npm", installPackages},
		{"compiling Go to WebAssembly", compile},
		{"bundling scripts and styles", bundle},
		{"copying pages", copyPages},
		{"writing examples", writeExamples},
		{"writing lessons", writeLessons},
		{"listing files for offline use", bundleServiceWorker},
	}
	for i, stage := range stages {
		_, _ = fmt.Fprintf(progress, "  %d/%d %s\n", i+1, len(stages), stage.name)
		if err := stage.run(root, out); err != nil {
			return fmt.Errorf("%s: %w", stage.name, err)
		}
	}
	return nil
}

func installPackages(root, _ string) error {
	_, err := run(root, nil, "npm", "ci", "--omit=dev", "--prefer-offline", "--ignore-scripts", "--no-audit")
	return err
}

func bundle(root, out string) error {
	goroot, err := run(root, nil, "go", "env", "GOROOT")
	if err != nil {
		return err
	}
	program, err := os.Stat(filepath.Join(out, "app.wasm.zstd")) // for the page's progress bar
	if err != nil {
		return err
	}
	options := api.BuildOptions{
		EntryPoints: []string{"web/browser/main.ts", "web/browser/chip.ts", "assets/styles/page.css", "assets/styles/chip.css"},
		EntryNames:  "[name]",
		Alias:       map[string]string{"go-runtime": filepath.Join(goroot, "lib", "wasm", "wasm_exec.js")},
		Loader:      map[string]api.Loader{".woff2": api.LoaderFile, ".svg": api.LoaderDataURL},
		Define:      map[string]string{"programBytes": strconv.FormatInt(program.Size(), 10)},
		Format:      api.FormatESModule,
		Splitting:   true,
	}
	// A page that is exported as one HTML file can load no chunks, and takes whole.js for main.js.
	whole := options
	whole.Format, whole.Splitting, whole.EntryNames, whole.EntryPoints = api.FormatIIFE, false, "", nil
	whole.EntryPointsAdvanced = []api.EntryPoint{
		{InputPath: "web/browser/main.ts", OutputPath: "whole"},
		{InputPath: "web/browser/worker.ts", OutputPath: "worker"},
		{InputPath: "web/browser/unpack.ts", OutputPath: "unpack"},
	}
	return errors.Join(esbuild(root, out, options), esbuild(root, out, whole))
}

func esbuild(root, out string, options api.BuildOptions) error {
	options.AbsWorkingDir, options.Outdir, options.Target = root, out, api.ES2022
	options.Bundle, options.Write = true, true
	options.MinifyWhitespace, options.MinifyIdentifiers, options.MinifySyntax = true, true, true
	if failures := api.Build(options).Errors; len(failures) > 0 {
		return errors.New(strings.Join(api.FormatMessages(failures, api.FormatMessagesOptions{}), ""))
	}
	return nil
}

// notInlined lists the packages that have much code and no tight loops. Without inlining they are a sixth smaller in
// the download, and no slower.
var notInlined = strings.Fields(`core/passes/... core/dialect/... core/pass core/tpu core/check core/sharding core/project
	core/aside core/analysis core/compare core/lesson core/nested core/pattern core/script core/trail core/calibrate core/catalog
	core/read core/read/hlo web/engine web/protocol web/ui/...`)

// notInlinedLibraries are the same of the libraries.
var notInlinedLibraries = strings.Fields(`archive/... encoding/json fmt math/big reflect regexp/syntax time
	maragu.dev/gomponents/...`)

// programs are the folders in wasm, each with its build tags.
var programs = []struct{ name, tags string }{{"app", "lean"}, {"engine", ""}, {"chip", ""}}

// compile packs each program while it builds the next.
func compile(root, out string) error {
	var packing sync.WaitGroup
	faults := make([]error, len(programs))
	defer packing.Wait()
	for i, program := range programs {
		name := program.name
		path := filepath.Join(root, name+".wasm")
		arguments := []string{"build", "-trimpath", "-buildvcs=false", "-ldflags=-s -w", "-tags=" + program.tags, "-o", path}
		for _, pattern := range notInlined {
			arguments = append(arguments, "-gcflags=./"+pattern+"=-l")
		}
		arguments = append(arguments, "-gcflags=./core/dialect/executor=") // Two of three ops in a graph are its.
		for _, pattern := range notInlinedLibraries {
			arguments = append(arguments, "-gcflags="+pattern+"=-l")
		}
		if _, err := run(root, []string{"GOOS=js", "GOARCH=wasm", "GOWORK=off"}, "go", append(arguments, "./wasm/"+name)...); err != nil {
			return err
		}
		packing.Go(func() { faults[i] = pack(root, path, filepath.Join(out, name+".wasm.zstd")) })
	}
	packing.Wait()
	return errors.Join(faults...)
}

// pack uses Zstandard, since gzip's window is too small for a program, which repeats itself from afar. The page unpacks it.
func pack(root, from, to string) error {
	program, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	program = joinSegments(program)
	subtractReturns(program)
	if err := os.WriteFile(to, program, 0o666); err != nil {
		return err
	}
	_, err = run(root, nil, "node", "web/site/pack.mjs", to, to)
	return err
}

func writeGzipped(path string, data []byte) error {
	var packed bytes.Buffer
	packer := gzip.NewWriter(&packed)
	_, err := packer.Write(data)
	return errors.Join(err, packer.Close(), os.WriteFile(path, packed.Bytes(), 0o666))
}

func copyPages(root, out string) (err error) {
	for _, name := range []string{"index.html", "web/chip/chip.html", "assets/icon.svg"} {
		err = errors.Join(err, copyFile(os.DirFS(root), name, filepath.Join(out, filepath.Base(name))))
	}
	return err
}

// bundleServiceWorker comes last, since the worker holds the list of all other files.
func bundleServiceWorker(root, out string) error {
	version, names, err := survey(os.DirFS(out))
	if err != nil {
		return err
	}
	now, later := []string{"./"}, []string{}
	for _, name := range names {
		if name == "chip.wasm.zstd" {
			later = append(later, name)
		} else {
			now = append(now, name)
		}
	}
	list, _ := json.Marshal(map[string]any{"version": version, "now": now, "later": later}) // strings cannot fail
	return esbuild(root, out, api.BuildOptions{
		EntryPoints: []string{"web/browser/offline.ts"},
		Define:      map[string]string{"site": string(list)},
	})
}

// survey returns the names of the files, tests aside, and a version that changes with any of them.
func survey(files fs.FS) (version string, names []string, err error) {
	hash := sha256.New()
	err = fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || strings.HasSuffix(name, "_test.go") || strings.Contains(name, "/testdata/") {
			return err
		}
		data, err := fs.ReadFile(files, name)
		_, _ = fmt.Fprintf(hash, "%s %d %s", name, len(data), data)
		names = append(names, name)
		return err
	})
	return fmt.Sprintf("%.8x", hash.Sum(nil)), names, err
}

// run returns what a command prints.
func run(dir string, environment []string, name string, arguments ...string) (string, error) {
	var complaints strings.Builder
	command := exec.Command(name, arguments...)
	command.Dir, command.Stderr = dir, &complaints
	command.Env = append(command.Environ(), environment...)
	output, err := command.Output()
	if err != nil {
		return "", fmt.Errorf("%s %s: %w\n%s", name, arguments[0], err, complaints.String())
	}
	return strings.TrimSpace(string(output)), nil
}
