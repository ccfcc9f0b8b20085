package e2e

import (
	"bytes"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
)

// BenchmarkSimulator times one run of two programs: natively, in Chromium, and in the TensorFlow of PASSLENS_TF_PYTHON.
func BenchmarkSimulator(b *testing.B) {
	const source = "./testdata/simbench"
	p := newTab(b, browser)
	p.reportTimes(b, "native", p.output("go", "run", source))
	if python := os.Getenv("PASSLENS_TF_PYTHON"); python != "" {
		p.reportTimes(b, "tensorflow", p.output(python, source+"/peer.py"))
	}
	p.reportTimes(b, "browser", p.runProgram(source, ""))
}

// BenchmarkLayout lays out in Chromium the gzipped plain graphs that the pattern PASSLENS_GRAPHS names.
func BenchmarkLayout(b *testing.B) {
	for _, path := range filesIn(b, "PASSLENS_GRAPHS") {
		b.Run(strings.TrimSuffix(filepath.Base(path), ".json.gz"), func(b *testing.B) {
			p := newTab(b, browser)
			p.reportTimes(b, "browser", p.runProgram("./testdata/layoutbench", gunzip(p, path)))
		})
	}
}

func (p *page) output(command ...string) []byte {
	text, err := exec.CommandContext(p.Context(), command[0], command[1:]...).Output()
	p.check(err)
	return bytes.TrimSpace(text)
}

// reportTimes reports a JSON object of milliseconds.
func (p *page) reportTimes(b *testing.B, where string, text []byte) {
	var times map[string]float64
	p.check(json.Unmarshal(text, &times))
	for name, milliseconds := range times {
		b.ReportMetric(milliseconds, name+"-"+where+"-ms")
	}
	b.ReportMetric(0, "ns/op")
}

// runProgram runs a main package as WebAssembly, with the global "input" set, and returns the first line that it prints.
func (p *page) runProgram(source, input string) []byte {
	dir := p.TempDir()
	p.output("env", "GOOS=js", "GOARCH=wasm", "go", "build", "-o", filepath.Join(dir, "bench.wasm"), source)
	p.check(os.CopyFS(dir, os.DirFS(filepath.Join(string(p.output("go", "env", "GOROOT")), "lib", "wasm"))))
	server := httptest.NewServer(http.FileServerFS(os.DirFS(dir)))
	defer server.Close()
	p.do(chromedp.Navigate(server.URL))
	return []byte(eval[string](p, `async (input) => {
		await import("./wasm_exec.js");
		const go = new Go();
		const { instance } = await WebAssembly.instantiateStreaming(fetch("bench.wasm"), go.importObject);
		return new Promise((resolve) => { Object.assign(window, { input }); console.log = resolve; go.run(instance); });
	}`, input))
}
