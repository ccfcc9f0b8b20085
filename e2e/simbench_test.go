package e2e

import (
	"bytes"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/chromedp/chromedp"
)

// BenchmarkSimulator times one run of two programs: natively, in Chromium, and in the TensorFlow of PASSLENS_TF_PYTHON.
func BenchmarkSimulator(b *testing.B) {
	const source = "./testdata/simbench"
	p, dir := newTab(b, browser), b.TempDir()
	output := func(command ...string) []byte {
		text, err := exec.CommandContext(b.Context(), command[0], command[1:]...).Output()
		p.check(err)
		return bytes.TrimSpace(text)
	}
	report := func(where string, text []byte) {
		var times map[string]float64
		p.check(json.Unmarshal(text, &times))
		for name, milliseconds := range times {
			b.ReportMetric(milliseconds, name+"-"+where+"-ms")
		}
	}
	report("native", output("go", "run", source))
	if python := os.Getenv("PASSLENS_TF_PYTHON"); python != "" {
		report("tensorflow", output(python, source+"/peer.py"))
	}

	output("env", "GOOS=js", "GOARCH=wasm", "go", "build", "-o", filepath.Join(dir, "bench.wasm"), source)
	p.check(os.CopyFS(dir, os.DirFS(filepath.Join(string(output("go", "env", "GOROOT")), "lib", "wasm"))))
	server := httptest.NewServer(http.FileServerFS(os.DirFS(dir)))
	defer server.Close()
	p.do(chromedp.Navigate(server.URL))
	report("browser", []byte(eval[string](p, `async () => {
		await import("./wasm_exec.js");
		const go = new Go();
		const { instance } = await WebAssembly.instantiateStreaming(fetch("bench.wasm"), go.importObject);
		return new Promise((resolve) => { console.log = resolve; go.run(instance); });
	}`)))
}
