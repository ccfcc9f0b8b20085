//go:build release

package e2e

import (
	"bufio"
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/imports/wasi_snapshot_preview1"

	"github.com/passlens/passlens/assets"
)

func TestDistAndInstalledBinariesServe(t *testing.T) {
	checkout, err := filepath.Abs("..")
	if err != nil {
		t.Fatal(err)
	}
	// Git takes the module's address to mean this checkout, and may fetch from nowhere else.
	bin := t.TempDir()
	install := exec.Command("go", "install", "github.com/passlens/passlens/cmd/passlens@HEAD")
	install.Dir, install.Env = bin, append(os.Environ(), "GOBIN="+bin, "GOPRIVATE=github.com/passlens", "GIT_ALLOW_PROTOCOL=file", "GIT_CONFIG_COUNT=1",
		"GIT_CONFIG_KEY_0=url.file://"+checkout+".insteadOf", "GIT_CONFIG_VALUE_0=https://github.com/passlens/passlens")
	if output, err := install.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	goCache := (&page{TB: t}).output("go", "env", "GOCACHE")
	for binary, path := range map[string]string{filepath.Join(checkout, "dist", "passlens"): "", filepath.Join(bin, "passlens"): os.Getenv("PATH")} {
		p, home := newTab(t, browser, chromedp.WithNewBrowserContext()), t.TempDir()
		serve := exec.CommandContext(t.Context(), binary, "serve", "--no-open", "--addr", "127.0.0.1:0", writeFile(t, filepath.Join(home, "mine.mlir"), program))
		serve.Dir, serve.Stderr = home, os.Stderr
		serve.Env = append(os.Environ(), "PATH="+path, "XDG_CACHE_HOME="+home, "GOCACHE="+string(goCache))
		output, err := serve.StdoutPipe()
		p.check(err)
		p.check(serve.Start())
		t.Cleanup(func() { _ = serve.Wait() }) // the test's context has ended it
		line, err := bufio.NewReader(output).ReadString('\n')
		p.check(err)
		p.load(strings.TrimSpace(line[strings.Index(line, "http"):]))
		p.selectOp("tf.Abs")
	}
}

func TestDistWASIPrintsTheSameAsNative(t *testing.T) {
	check := (&page{TB: t}).check
	program, err := os.ReadFile("../dist/passlens.wasm")
	check(err)
	runtime := wazero.NewRuntime(t.Context())
	defer func() { check(runtime.Close(t.Context())) }()
	wasi_snapshot_preview1.MustInstantiate(t.Context(), runtime)
	compiled, err := runtime.CompileModule(t.Context(), program)
	check(err)

	examples, err := assets.Examples()
	check(err)
	for _, example := range examples {
		calls := [][]string{{"opt", "--pass-pipeline=" + example.Pipeline}}
		if !example.Large {
			calls = append(calls, []string{"steps", "--json", "--pass-pipeline=" + example.Pipeline}, []string{"graph"}, []string{"run", "--json"})
		}
		for _, arguments := range calls {
			command := exec.Command("../dist/passlens", arguments...)
			command.Stdin, command.Stderr = strings.NewReader(example.Text), os.Stderr
			native, err := command.Output()
			check(err)
			var wasi bytes.Buffer
			_, err = runtime.InstantiateModule(t.Context(), compiled, wazero.NewModuleConfig().WithArgs(command.Args...).
				WithStdin(strings.NewReader(example.Text)).WithStdout(&wasi).WithStderr(os.Stderr))
			if err != nil || !bytes.Equal(native, wasi.Bytes()) {
				t.Errorf("%s %s: WASI printed %d bytes that differ from the native %d (%v)", arguments[0], example.Name, wasi.Len(), len(native), err)
			}
		}
	}
}
