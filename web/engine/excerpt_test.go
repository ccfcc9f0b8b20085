package engine

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/passlens/passlens/core/history"
	"github.com/passlens/passlens/web/protocol"
)

// largeText has loops and blocks, and in every hundredth block something for canonicalize to fold.
func largeText() string {
	const blocks = history.MaxNamed/5 + 100
	var text strings.Builder
	text.WriteString("// A comment.\nfunc.func @main(%x: index, %one: index) -> index {\n  cf.br ^b0\n")
	last := "%x"
	for i := range blocks {
		fmt.Fprintf(&text, "^b%d:\n", i)
		if i%100 == 50 {
			fmt.Fprintf(&text, "  %%twice%d = arith.subi %s, %[2]s : index\n", i, last)
			last = fmt.Sprintf("%%twice%d", i)
		}
		fmt.Fprintf(&text, `  %%v%d = scf.for %%i = %s to %%x step %%one iter_args(%%sum = %%x) -> (index) {
    %%next = arith.muli %%sum, %%i : index
    scf.yield %%next : index
  }
  "test.use"(%%x) : (index) -> ()
  "test.branch"(%%v%[1]d)[^b%[3]d, ^b0] : (index) -> ()
`, i, last, i+1)
		last = fmt.Sprintf("%%v%d", i)
	}
	fmt.Fprintf(&text, "^b%d:\n  return %s : index\n}\n", blocks, last)
	return text.String()
}

// pagesOf turns from the first excerpt to the last.
func pagesOf(t *testing.T, e *Engine, request protocol.PrintRequest) (pages []protocol.Text) {
	for {
		page := must(t, e, protocol.Print, request)
		pages = append(pages, page)
		same(t, page.Excerpt.Page, len(pages))
		if request.Around = page.Excerpt.Later; request.Around == 0 {
			same(t, page.Excerpt.Pages, len(pages))
			return pages
		}
	}
}

var newName = regexp.MustCompile(`%(_\d+|c0\b)`)

// firstLines returns the line on which each op starts.
func firstLines(texts ...protocol.Text) map[int]string {
	byOp := map[int]string{}
	for _, text := range texts {
		lines := strings.Split(text.Text, "\n")
		for span := range slices.Chunk(text.Spans, 3) {
			if _, isKnown := byOp[span[0]]; !isKnown && span[0] != 0 {
				byOp[span[0]] = newName.ReplaceAllString(lines[span[1]-1], "%new")
			}
		}
	}
	return byOp
}

func TestExcerptsAddUpToTheWholeText(t *testing.T) {
	input := largeText()
	e := opened(t, input, "canonicalize")

	pages := pagesOf(t, e, protocol.PrintRequest{})
	var texts []string
	for _, page := range pages {
		texts = append(texts, page.Text)
	}
	if strings.Join(texts, "\n")+"\n" != input {
		t.Error("the excerpts of the input are not its text")
	}

	for _, isDiff := range []bool{false, true} {
		request := protocol.PrintRequest{At: at(1), Diff: isDiff}
		got := firstLines(pagesOf(t, e, request)...)
		request.Whole = true
		whole := must(t, e, protocol.Print, request)
		if whole.Excerpt != nil {
			t.Fatal("the whole text is an excerpt")
		}
		want, compared := firstLines(whole), 0
		for _, op := range must(t, e, protocol.ListChanged, at(1)) {
			if line, isShown := want[int(op)]; isShown {
				same(t, got[int(op)], line)
				compared++
			}
		}
		if compared < 100 {
			t.Errorf("only %d changed ops have a line", compared)
		}
		if !isDiff {
			same(t, got, want)
		}
	}
}

func TestAnExcerptHasTheSelectionAndSaysWhatItLeavesOut(t *testing.T) {
	e := opened(t, largeText(), "canonicalize")
	op := find(t, e, 1, "%v7777")[0]
	text := must(t, e, protocol.Print, protocol.PrintRequest{At: at(1), Around: op})
	if line := firstLines(text)[int(op)]; !strings.Contains(line, "%v7777 = scf.for %i = %v7776 to %x") {
		t.Errorf("the op's line is %q", line)
	}
	if !strings.Contains(text.Text, "\n// … ") || strings.Contains(text.Text, "stub") || strings.Contains(text.Text, "pred") {
		t.Errorf("the excerpt starts with\n%s", text.Text[:400])
	}
}

func TestALargeProgramGetsShortAnswers(t *testing.T) {
	e := opened(t, largeText(), "")
	const usesInABlock, blocks = 3, history.MaxNamed/5 + 100
	x := must(t, e, protocol.Inspect, protocol.Place{Op: find(t, e, 0, "op:func.func")[0]}).Arguments[0]
	same(t, len(x.Ends), protocol.MostRows)
	same(t, len(x.Ends)+x.Unlisted, usesInABlock*blocks+1)

	matches := must(t, e, protocol.Search, protocol.Query{Text: "/./"})
	same(t, len(matches.Ops), mostListed)
	same(t, matches.Count, must(t, e, protocol.Describe, at(0)).Ops)

	tried := must(t, e, protocol.Applicable, protocol.Page{})
	if len(tried.Changing) > 0 || !slices.Contains(tried.Untried, "canonicalize") {
		t.Errorf("the passes that change it are %v", tried.Changing)
	}
}
