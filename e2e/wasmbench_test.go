package e2e

import (
	"bytes"
	"encoding/json"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
)

// BenchmarkSimulator times one run of some programs, natively and in Chromium. With the TensorFlow of
// PASSLENS_TF_PYTHON, it also runs MobileNetV2, fails if those results are not TensorFlow's, and reports how many
// times as long each run takes.
func BenchmarkSimulator(b *testing.B) {
	const source = "./testdata/simbench"
	p, models := newTab(b, browser), b.TempDir()
	var peer map[string]float64
	if python := os.Getenv("PASSLENS_TF_PYTHON"); python != "" {
		peer = p.reportTimes(b, "tensorflow", p.output(python, source+"/peer.py", models))
	}
	compare := func(where string, times []byte) {
		for name, milliseconds := range p.reportTimes(b, where, times) {
			if program, _, _ := strings.Cut(name, "/"); peer[program] > 0 {
				b.ReportMetric(milliseconds/peer[program], name+"-"+where+"/tensorflow")
			}
		}
	}
	compare("native", p.output("go", "run", source, models))
	compare("browser", p.runProgram(source, "", models))
}

// BenchmarkLayout lays out in Chromium the gzipped plain graphs that the pattern PASSLENS_GRAPHS names.
func BenchmarkLayout(b *testing.B) {
	for _, path := range filesIn(b, "PASSLENS_GRAPHS") {
		b.Run(strings.TrimSuffix(filepath.Base(path), ".json.gz"), func(b *testing.B) {
			p := newTab(b, browser)
			p.reportTimes(b, "browser", p.runProgram("./testdata/layoutbench", gunzip(p, path), b.TempDir()))
		})
	}
}

func (p *page) output(command ...string) []byte {
	text, err := exec.CommandContext(p.Context(), command[0], command[1:]...).Output()
	p.check(err)
	return bytes.TrimSpace(text)
}

// reportTimes reports a JSON object of milliseconds.
func (p *page) reportTimes(b *testing.B, where string, text []byte) (times map[string]float64) {
	if json.Unmarshal(text, &times) != nil {
		b.Fatalf("%s: %s", where, text)
	}
	for name, milliseconds := range times {
		b.ReportMetric(milliseconds, name+"-"+where+"-ms")
	}
	b.ReportMetric(0, "ns/op")
	return times
}

// runProgram runs a main package as WebAssembly, and returns the first line that it prints. The global "input" is set,
// and "files" has the bytes of those in a folder, to which it adds its own.
func (p *page) runProgram(source, input, dir string) []byte {
	names, err := fs.Glob(os.DirFS(dir), "*")
	p.check(err)
	p.output("env", "GOOS=js", "GOARCH=wasm", "go", "build", "-o", filepath.Join(dir, "bench.wasm"), source)
	p.check(os.CopyFS(dir, os.DirFS(filepath.Join(string(p.output("go", "env", "GOROOT")), "lib", "wasm"))))
	server := httptest.NewServer(http.FileServerFS(os.DirFS(dir)))
	defer server.Close()
	p.do(chromedp.Navigate(server.URL))
	return []byte(eval[string](p, `async ({ input, names }) => {
		await import("./wasm_exec.js");
		const go = new Go();
		const { instance } = await WebAssembly.instantiateStreaming(fetch("bench.wasm"), go.importObject);
		const files = {};
		for (const name of names ?? []) files[name] = await (await fetch(name)).bytes();
		Object.assign(window, { input, files, passlensMemory: instance.exports.mem });
		return new Promise((resolve) => { console.log = resolve; go.run(instance); });
	}`, map[string]any{"input": input, "names": names}))
}
