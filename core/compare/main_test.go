package compare

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/passlens/passlens/core/catalog"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/read"
	"github.com/passlens/passlens/core/syntax"
)

func TestMain(m *testing.M) {
	catalog.Install()
	os.Exit(m.Run())
}

func parse(t interface{ Fatal(...any) }, text string) *ir.Snapshot {
	program, err := syntax.ParseDump(text)
	if err != nil {
		t.Fatal(err)
	}
	return program.Freeze()
}

// logOf takes a word for each print. "a=1" is the pass a with the program number 1 after it, and "a<1" with it before.
// A ! in place of the = makes the pass fail, and a ? in place of the number is a program that does not parse.
func logOf(words string) string {
	var log strings.Builder
	for word := range strings.FieldsSeq(words) {
		at := strings.IndexAny(word, "=<!")
		number := strings.Replace(word[at+1:], "?", "0 : i32\n  %0 = arith.constant 0", 1)
		title := map[byte]string{'=': "After P", '<': "Before P", '!': "After P Failed"}[word[at]]
		fmt.Fprintf(&log, "// -----// IR Dump %s (%s) //----- //\n", title, word[:at])
		fmt.Fprintf(&log, "module {\n  %%0 = arith.constant %s : i32\n}\n\n", number)
	}
	return log.String()
}

func traceOf(t *testing.T, log string) *Trace {
	t.Helper()
	bundle, err := read.Files(read.File{Name: "a.log", Text: log})
	if err != nil {
		t.Fatal(err)
	}
	contents, err := bundle.Read(catalog.Readers())
	if err != nil {
		t.Fatal(err)
	}
	return &Trace{Run: contents.Modules[0].Run}
}

func rowsOf(a, b *Trace) Rows {
	for Advance(a, b) {
	}
	return Align(a, b)
}
