package dump

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"

	"github.com/passlens/passlens/core/history"
	"github.com/passlens/passlens/core/read"
)

// longLog has passes that each change a function, but for every third. Its prints lie across pages.
func longLog(passes, padding int) string {
	var log strings.Builder
	filler := `  my.pad {text = "` + strings.Repeat("x", padding) + "\"}\n  return"
	for i := range passes {
		text := strings.Replace(function("f", i-i%3/2), "  return", filler, 1)
		log.WriteString(entry(fmt.Sprintf("After P%d (p%d)", i, i), text))
	}
	return log.String()
}

func inPlace(data []byte) read.File {
	return read.File{Name: "x.log", Large: io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data)))}
}

// marks returns the attribute that longLog changes, at each step.
func marks(d *Dump) (all []string) {
	for n := 1; n < d.Len(); n++ {
		for node := range d.Alone(n).After.Root.Walk() {
			if node.Name() == "my.op" {
				all = append(all, fmt.Sprint(node.Attrs.Get("n"), d.Heading(n).Changed))
			}
		}
	}
	return all
}

func TestALargeLogOpensHoweverItWasSaved(t *testing.T) {
	const passes = 180
	log := longLog(passes, 100_000)
	var want []string
	for i := range passes {
		want = append(want, fmt.Sprintf("%d : i64 %t", i-i%3/2, i%3 != 2))
	}
	var zipped bytes.Buffer
	packer := gzip.NewWriter(&zipped)
	_, err := io.WriteString(packer, log)
	wide, wideErr := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().Bytes([]byte(log))
	piped, pipeErr := read.Stream("x.log", strings.NewReader(log))
	if err = errors.Join(err, packer.Close(), wideErr, pipeErr); err != nil {
		t.Fatal(err)
	}
	for name, file := range map[string]read.File{
		"plain":  inPlace([]byte(log)),
		"CI":     inPlace([]byte("[12:00] " + strings.ReplaceAll(log, "\n", "\r\n[12:01] "))),
		"gzip":   {Name: "x.log.gz", Text: zipped.String()},
		"UTF-16": inPlace(wide),
		"pipe":   piped,
	} {
		bundle, err := read.Files(file)
		if err != nil || bundle.Files[0].Large == nil {
			t.Fatalf("%s: the log is held as text, or refused: %v", name, err)
		}
		if diff := cmp.Diff(want, marks(open(t, file))); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}

func TestOnlyTheLatestStepsAreKept(t *testing.T) {
	d := open(t, inPlace([]byte(longLog(400, 100_000))))
	op := d.Step(1).After.Root.ID
	for n := range d.Len() {
		if d.Step(n).After.Root.ID != op {
			t.Fatalf("at step %d the module has another ID", n)
		}
	}
	if kept := d.view.opened.used; kept > viewBytes {
		t.Errorf("%d bytes are kept, want at most %d", kept, viewBytes)
	}
	if modified := len(d.Step(2).Diff().Modified); modified != 1 {
		t.Errorf("read again, step 2 modifies %d ops, want 1", modified)
	}
}

func TestALogThatIsRewrittenIsNotTakenForTheOldOne(t *testing.T) {
	data := []byte(longLog(400, 100_000))
	d := open(t, inPlace(data))
	copy(data[bytes.Index(data, []byte("n = 1 ")):], "n = 7 ")
	fault, _ := errors.AsType[*history.FileError](d.Step(2).Err)
	if fault == nil || fault.Error() != "x.log:9:1: error: "+errChanged.Error() {
		t.Errorf("got %v, want that the file has changed", fault)
	}
}

// A banner at the end of a page must still learn its prefix from the lines after it.
func TestPagesMayEndAnywhere(t *testing.T) {
	log := strings.ReplaceAll("\n"+longLog(3, 0), "\n", "\n#12 0.5 ")
	for shift := 0; shift < len(log); shift += 7 {
		noise := strings.Repeat("building\n", (pageBytes-shift)/9) + strings.Repeat("\n", (pageBytes-shift)%9)
		if got := outline(t, open(t, read.File{Name: "x.log", Text: noise + log})); got != "p0? p1~1 p2" {
			t.Fatalf("with a page that ends %d bytes into the log: got %q", shift, got)
		}
	}
}

func TestPrintsOfDebugOnlyAreNoSteps(t *testing.T) {
	talk := "Processing operation : 'my.op'(0x55d0) {\n  %0 = \"my.op\"(%arg0) : (f32) -> f32\n\n} -> success\n"
	old := talk + "// *** IR Dump After Pattern Application ***\n" + function("f", 5) + "\n"
	folding := "// *** IR Dump After Successful Folding ***\n" + function("f", 6)
	tagged := "[greedy-rewriter:1] " + strings.ReplaceAll(talk+folding, "\n", "\n[greedy-rewriter:1] ") + "\n"
	for name, debug := range map[string]string{"old": old + folding, "tagged": tagged} {
		log := entry("Before A (a)", function("f", 0)) + debug + entry("After A (a)", function("f", 1)) +
			entry("Before B (b)", function("f", 1)) + debug + entry("After B (b)", function("f", 1))
		for _, text := range []string{log, strings.ReplaceAll("\n"+log, "\n", "\n7: ")} {
			if got := outline(t, open(t, read.File{Name: "x.log", Text: text})); got != "a~1 b" {
				t.Errorf("%s: got %q, want %q", name, got, "a~1 b")
			}
		}
	}
	if got := open(t, read.File{Name: "x.log", Text: old + folding}).Len(); got != 3 {
		t.Errorf("a log of nothing else has %d steps, want 3", got)
	}
}
