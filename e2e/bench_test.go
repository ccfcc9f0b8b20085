package e2e

import (
	"compress/gzip"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/systeminfo"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/passlens/passlens/core/pass"
	"github.com/passlens/passlens/core/project"
)

// stopwatch adds to the page: `idle()`, which waits for the engine's last answer and its painting, `script`, the time
// spent in frame callbacks, and `longest`, the longest task that has kept input waiting.
const stopwatch = `() => {
	const request = requestAnimationFrame;
	Object.assign(window, { script: 0, longest: 0 });
	window.requestAnimationFrame = (callback) => request((time) => {
		const start = performance.now();
		callback(time);
		script += performance.now() - start;
	});
	window.frame = () => new Promise(request);
	window.idle = async () => {
		do await frame(); while (document.documentElement.dataset.busy !== "false");
	};
	new PerformanceObserver((list) => list.getEntries().forEach((task) => (longest = Math.max(longest, task.duration)))).observe({ type: "longtask" });
	addEventListener("drop", () => (window.dropped = performance.now()), { capture: true });
}`

func timedPage(b *testing.B) *page {
	p := open(b, "#example=cnn_infer")
	eval[any](p, stopwatch)
	return p
}

// timeDrop returns the milliseconds from the drop of a file until it is painted.
func (p *page) timeDrop(path string) float64 {
	p.drop(path)
	return eval[float64](p, `async (name) => {
		while (!document.querySelector("#bar").innerText.includes(name)) await frame();
		await idle();
		return performance.now() - dropped;
	}`, filepath.Base(path))
}

// timeFrames pans down and up at a zoom, and returns the script time of each frame.
func (p *page) timeFrames() []float64 {
	return eval[[]float64](p, `async () => {
		const times = [];
		for (let i = 0; i < 60; i++) {
			const start = performance.now();
			all("#graph")[0].dispatchEvent(new WheelEvent("wheel", { deltaY: i < 30 ? 12 : -12, cancelable: true }));
			script = performance.now() - start;
			await frame();
			times.push(script);
		}
		return times;
	}`)
}

// timeSteps goes through the steps that change the IR, and returns the milliseconds from each key to its picture.
func (p *page) timeSteps() []float64 {
	return eval[[]float64](p, `async () => {
		for (const times = []; ; ) {
			const [start, address] = [performance.now(), location.hash];
			document.body.dispatchEvent(new KeyboardEvent("keydown", { key: "]", bubbles: true }));
			await idle();
			if (location.hash === address) return times;
			times.push(performance.now() - start);
		}
	}`)
}

// usage returns the processor time in milliseconds that the tabs have taken, workers and painting included, and the
// most memory that one has held, which needs Linux.
func (p *page) usage() (milliseconds, megabytes float64) {
	processes, err := chromedp.CallBrowser(p.ctx, systeminfo.GetProcessInfo, struct{}{})
	p.check(err)
	for _, process := range processes.ProcessInfo {
		if process.Type != "renderer" {
			continue
		}
		status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", process.ID))
		_, rest, _ := strings.Cut(string(status), "VmHWM:")
		var kilobytes float64
		_, _ = fmt.Sscan(rest, &kilobytes)
		milliseconds, megabytes = milliseconds+1000*process.CPUTime, max(megabytes, kilobytes/1000)
	}
	return milliseconds, megabytes
}

func (p *page) reportSteps(b *testing.B) {
	before, _ := p.usage()
	steps := p.timeSteps()
	after, peak := p.usage()
	b.Logf("steps: %.0f", steps)
	b.ReportMetric(percentile(steps, 0.5), "step-ms")
	b.ReportMetric(percentile(steps, 1), "slowest-step-ms")
	b.ReportMetric((after-before)/float64(len(steps)), "step-cpu-ms")
	b.ReportMetric(peak, "peak-MB")
	b.ReportMetric(0, "ns/op")
}

func percentile(values []float64, share float64) float64 {
	slices.Sort(values)
	return values[int(share*float64(len(values)-1))]
}

func filesIn(b *testing.B, variable string) []string {
	paths, _ := filepath.Glob(os.Getenv(variable))
	if len(paths) == 0 {
		b.Skip(variable, "is no pattern of files")
	}
	return paths
}

// BenchmarkGraph opens the gzipped programs that the pattern PASSLENS_LARGE names, pans them at every zoom, and steps
// through the bridge. Run it with -benchtime 1x.
func BenchmarkGraph(b *testing.B) {
	for _, path := range filesIn(b, "PASSLENS_LARGE") {
		b.Run(strings.TrimSuffix(filepath.Base(path), ".mlir.gz"), func(b *testing.B) {
			p := timedPage(b)
			b.ReportMetric(p.timeDrop(path), "open-ms")
			slowest := 0.0
			for _, keys := range []string{"f", "--", "--", "--", "0"} {
				p.press(keys)
				frames := p.timeFrames()
				b.Logf("after %q: frames take %.1f ms, p95 %.1f", keys, percentile(frames, 0.5), percentile(frames, 0.95))
				slowest = max(slowest, percentile(frames, 0.95))
			}
			b.ReportMetric(slowest, "frame-p95-ms")
			b.ReportMetric(p.timeDrop(projectFile(p, gunzip(p, path), bridge)), "bridge-ms")
			p.reportSteps(b)
			b.ReportMetric(eval[float64](p, `() => longest`), "longest-task-ms")
		})
	}
}

const bridge = "tf-replicated-clustering-bridge-v2,tfrt-lower-cluster-to-runtime-ops-tpu,tf-dialect-to-executor-v2"

func gunzip(p *page, path string) string {
	file, err := os.Open(path)
	p.check(err)
	defer func() { p.check(file.Close()) }()
	unpacked, err := gzip.NewReader(file)
	p.check(err)
	text, err := io.ReadAll(unpacked)
	p.check(err)
	return string(text)
}

func projectFile(p *page, text, passes string) string {
	pipeline, err := pass.Parse(passes)
	p.check(err)
	saved, err := project.Project{Name: "made.passlens", Text: text, Plan: project.Plan{Entries: project.Entries(pipeline)}}.Encode()
	p.check(err)
	path := filepath.Join(p.TempDir(), "made.passlens")
	p.check(os.WriteFile(path, saved, 0o666))
	return path
}

// BenchmarkDump opens the logs that the pattern PASSLENS_LOGS names, and visits each step that changes the IR.
func BenchmarkDump(b *testing.B) {
	for _, path := range filesIn(b, "PASSLENS_LOGS") {
		b.Run(filepath.Base(path), func(b *testing.B) {
			p := timedPage(b)
			eval[any](p, `(name) => new MutationObserver(() => {
				if (all("#bar")[0].innerText.includes(name) && all("#passes [role=option]").length > 1) window.listed ??= performance.now() - dropped;
			}).observe(all("#passes")[0], { childList: true, subtree: true })`, filepath.Base(path))
			b.ReportMetric(p.timeDrop(path), "graph-ms")
			b.ReportMetric(eval[float64](p, `() => listed`), "list-ms")
			p.reportSteps(b)
		})
	}
}

// BenchmarkHugeLog opens the logs that the pattern PASSLENS_HUGE names, and jumps to steps all over them while their
// changes are counted.
func BenchmarkHugeLog(b *testing.B) {
	for _, path := range filesIn(b, "PASSLENS_HUGE") {
		b.Run(filepath.Base(path), func(b *testing.B) {
			p := timedPage(b)
			b.ReportMetric(p.timeDrop(path), "graph-ms")
			p.press(kb.End)
			jumps := eval[[]float64](p, `async () => {
				const [times, last] = [[], Number(/step=(\d+)/.exec(location.hash)[1])];
				for (let i = 1; i <= 60; i++) {
					await new Promise((resolve) => setTimeout(resolve, 1000));
					const start = performance.now();
					location.hash = location.hash.replace(/step=\d+/, "step=" + (1 + (i * 7919) % last));
					await new Promise((resolve) => addEventListener("hashchange", resolve, { once: true }));
					await idle();
					times.push(performance.now() - start);
				}
				return times;
			}`)
			_, peak := p.usage()
			b.ReportMetric(percentile(jumps, 0.5), "jump-ms")
			b.ReportMetric(percentile(jumps, 1), "slowest-jump-ms")
			b.ReportMetric(peak, "peak-MB")
			b.ReportMetric(0, "ns/op")
		})
	}
}
