package dump

import (
	"archive/tar"
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"
	"github.com/ulikunitz/xz"
	"golang.org/x/text/encoding/unicode"

	"github.com/passlens/passlens/core/read"
)

func eachLine(text string, change func(i int, line string) string) string {
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		lines[i] = change(i, line)
	}
	return strings.Join(lines, "\n")
}

func pack[W io.WriteCloser](t *testing.T, text string, open func(io.Writer) (W, error)) string {
	var packed bytes.Buffer
	writer, err := open(&packed)
	if err != nil {
		t.Fatal(err)
	}
	if _, err := io.WriteString(writer, text); errors.Join(err, writer.Close()) != nil {
		t.Fatal(err)
	}
	return packed.String()
}

func TestLogsAsPeopleSaveThem(t *testing.T) {
	log := entry("After A (a)", module(function("f", 0), function("g", 0))) + entry("After B (b)", function("g", 1)) +
		entry("After C (c)", module(function("f", 0), function("g", 1)))
	prefixed := func(format string) string {
		return eachLine(log, func(i int, line string) string { return fmt.Sprintf(format, i*i*3, line) })
	}
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(log)
	if err != nil {
		t.Fatal(err)
	}
	tarred := pack(t, log, func(w io.Writer) (*tar.Writer, error) {
		archive := tar.NewWriter(w)
		return archive, archive.WriteHeader(&tar.Header{Name: "./out/x.log", Size: int64(len(log))})
	})
	for name, text := range map[string]string{
		"GitHub Actions":  prefixed("2026-01-02T03:04:05.%07dZ %s"),
		"gh run view":     prefixed("build\tRun tests\t2026-01-02T03:04:05.%07dZ %s"),
		"docker":          prefixed("#7 %d.5 %s"),
		"padded":          prefixed("[%5d] %s"),
		"ctest":           prefixed("13:   other test %d\n12: %s"),
		"colour":          prefixed("\x1b[1;%dm%s\x1b[0m"),
		"lit":             eachLine(log, func(_ int, line string) string { return strings.TrimSpace("# | " + line) }),
		"indented":        eachLine(log, func(_ int, line string) string { return "\t" + line }),
		"tabs":            strings.ReplaceAll(log, "    ", "\t"),
		"a logger":        strings.ReplaceAll(prefixed("%d> %s"), "// -----//", "I0101 a.cc:1] // -----//"),
		"from a web page": strings.ReplaceAll(log, " ", "\u00a0"),
		"CR":              strings.ReplaceAll(log, "\n", "\r"),
		"UTF-16":          utf16,
		"xz":              pack(t, utf16, xz.NewWriter),
		"tar in zstd":     pack(t, tarred, func(w io.Writer) (*zstd.Encoder, error) { return zstd.NewWriter(w) }),
	} {
		if got, want := outline(t, open(t, read.File{Name: "x", Text: text})), "a? b~1 c"; got != want {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
	}
}

func TestUnrelatedModulesAreKeptApart(t *testing.T) {
	named := func(name string, n int) string {
		return strings.Replace(module(function("main", n)), "module", "module @"+name, 1)
	}
	compile := func(name string) string {
		return entry("Before A (a)", module(function(name, 0))) + entry("Before B (b)", module(function(name, 1)))
	}
	for _, c := range []struct {
		files               [][2]string
		modules, passedOver []string
		largest, steps      string
	}{
		{
			[][2]string{{"0.mlir", named("x", 0)}, {"1.mlir", named("y", 0)}, {"2.mlir", named("y", 1)}, {"a.npy"}, {"b.txt"}},
			[]string{"x", "y"}, []string{"a.npy", "b.txt"}, "y", "2.mlir~1",
		},
		{
			[][2]string{{"jax_ir0_x_compile.mlir", named("x", 0)}, {"jax_ir1_x_compile.mlir", named("x", 10)}},
			[]string{"x", "x#2"}, nil, "x#2", "",
		},
		{[][2]string{{"jit.log", compile("k") + compile("long")}}, []string{"k", "long"}, nil, "long", "a~1 b*"},
		{
			[][2]string{{"bad.log", compile("k")}, {"good.log", compile("k")}, {"in.mlir", named("x", 0)}},
			[]string{"bad.log", "good.log"}, []string{"in.mlir"}, "bad.log", "a~1 b*",
		},
	} {
		var files []read.File
		for _, file := range c.files {
			files = append(files, read.File{Name: file[0], Text: file[1], InFolder: true})
		}
		contents, err := contentsOf(read.Files(files...))
		if err != nil {
			t.Fatal(err)
		}
		if !slices.Equal(contents.Names(), c.modules) || !slices.Equal(contents.PassedOver, c.passedOver) {
			t.Errorf("got %v and passed over %v, want %v and %v", contents.Names(), contents.PassedOver, c.modules, c.passedOver)
		}
		got := ""
		module := contents.Modules[contents.Largest]
		if d, isDump := module.Run.(*Dump); isDump {
			got = outline(t, d)
		}
		if module.Name != c.largest || got != c.steps {
			t.Errorf("got %s with %q, want %s with %q", module.Name, got, c.largest, c.steps)
		}
		if first, err := contents.Choose(c.modules[0]); err != nil || first.Name != c.modules[0] {
			t.Errorf("cannot choose %s: %v", c.modules[0], err)
		}
	}
}

func TestBeforeComesAheadOfAfter(t *testing.T) {
	d := open(t, read.File{Name: "after_v2.mlir", Text: function("f", 1)}, read.File{Name: "before_v3.mlir", Text: function("f", 0)})
	if got, want := outline(t, d), "after_v2.mlir~1"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
