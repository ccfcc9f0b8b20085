package e2e

import (
	"bytes"
	"fmt"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/passlens/passlens/web/site"
)

// besideRelease takes figures of this site and of the built one in the folder PASSLENS_RELEASE, in turns and each in
// a new tab. It reports our medians, and those of the ratios.
func besideRelease(b *testing.B, measure func(p *page, url string) map[string]float64) {
	folder := os.Getenv("PASSLENS_RELEASE")
	if folder == "" {
		b.Skip("PASSLENS_RELEASE is not set")
	}
	release := httptest.NewServer(site.Handler(os.DirFS(folder), ""))
	defer release.Close()
	inNewTab := func(url string) map[string]float64 {
		p := newTab(b, browser, chromedp.WithNewBrowserContext())
		figures := measure(p, url)
		p.check(chromedp.Cancel(p.ctx))
		time.Sleep(time.Second) // for its process to end
		return figures
	}
	rounds := map[string][]float64{}
	for b.Loop() {
		theirs, ours := inNewTab(release.URL+"/"), inNewTab(siteURL)
		b.Logf("the release: %v; this site: %v", theirs, ours)
		for name, figure := range ours {
			rounds[name] = append(rounds[name], figure)
			rounds[name+"-of-release"] = append(rounds[name+"-of-release"], figure/theirs[name])
		}
	}
	for name, figures := range rounds {
		b.ReportMetric(percentile(figures, 0.5), name)
	}
	b.ReportMetric(0, "ns/op")
}

// BenchmarkColdStart loads the page in a new profile, until the first graph is painted.
func BenchmarkColdStart(b *testing.B) {
	besideRelease(b, func(p *page, url string) map[string]float64 {
		start := time.Now()
		p.load(url)
		return map[string]float64{"start-ms": float64(time.Since(start).Milliseconds())}
	})
}

// BenchmarkBesideRelease opens the gzipped programs that the pattern PASSLENS_LARGE names, and steps through the bridge.
func BenchmarkBesideRelease(b *testing.B) {
	for _, path := range filesIn(b, "PASSLENS_LARGE") {
		b.Run(strings.TrimSuffix(filepath.Base(path), ".mlir.gz"), func(b *testing.B) {
			besideRelease(b, func(p *page, url string) map[string]float64 {
				p.load(url + "#example=cnn_infer")
				eval[any](p, stopwatch)
				figures := map[string]float64{"open-ms": p.timeDrop(path)}
				figures["bridge-ms"] = p.timeDrop(asFirstVersion(p, projectFile(p, gunzip(p, path), bridge)))
				figures["step-ms"] = percentile(p.timeSteps(), 0.5)
				_, figures["peak-MB"] = p.usage()
				return figures
			})
		})
	}
}

// asFirstVersion lets any release open a project without edits.
func asFirstVersion(p *page, path string) string {
	saved, err := os.ReadFile(path)
	p.check(err)
	p.check(os.WriteFile(path, bytes.Replace(saved, []byte(`"version":2`), []byte(`"version":1`), 1), 0o666))
	return path
}

// rowOf returns a function in which each op uses the one before it.
func rowOf(ops int, name func(i int) string) string {
	const tensor = "tensor<4xf32>"
	var text strings.Builder
	fmt.Fprintf(&text, "func.func @main(%%v0: %s) -> %[1]s {\n", tensor)
	for i := range ops {
		fmt.Fprintf(&text, "  %%v%d = %q(%%v%d) : (%s) -> %[4]s\n", i+1, name(i), i, tensor)
	}
	fmt.Fprintf(&text, "  return %%v%d : %s\n}\n", ops, tensor)
	return text.String()
}

// BenchmarkMillion opens a million ops, and steps through two passes of which one changes them all.
func BenchmarkMillion(b *testing.B) {
	p := timedPage(b)
	text := rowOf(1_000_000, func(i int) string { return []string{"tf.Tanh", "tf.Exp", "tf.Neg", "tf.Neg"}[i%4] })
	path := filepath.Join(b.TempDir(), "million.mlir")
	p.check(os.WriteFile(path, []byte(text), 0o666))
	b.ReportMetric(p.timeDrop(path), "open-ms")
	_, peak := p.usage()
	b.ReportMetric(peak, "open-MB")
	b.ReportMetric(p.timeDrop(projectFile(p, text, "tf-simple-device-assignment,canonicalize")), "passes-ms")
	p.reportSteps(b)
	b.ReportMetric(eval[float64](p, `() => longest`), "longest-task-ms")
}
