package e2e

import (
	"bufio"
	"fmt"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/passlens/passlens/web/site"
)

// largeLog writes some passes of a megabyte each. Pass n gives an op the attribute `mark = n`.
func largeLog(t *testing.T, passes int) string {
	path := filepath.Join(t.TempDir(), "large.log")
	file, err := os.Create(path)
	if err != nil {
		t.Fatal(err)
	}
	log := bufio.NewWriter(file)
	comments := strings.Repeat("  // "+strings.Repeat("x", 1018)+"\n", 1024)
	for n := 1; n <= passes; n++ {
		_, _ = fmt.Fprintf(log, "%smodule {\n%s  \"my.op\"() {mark = %d} : () -> ()\n}\n\n\n", // Flush tells of a fault
			banner("After", "P", fmt.Sprint("pass-", n)), comments, n)
	}
	if err := log.Flush(); err != nil {
		t.Fatal(err)
	}
	if err := file.Close(); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestALogTooLargeToStoreIsAskedForAgain(t *testing.T) {
	path := largeLog(t, 520)
	p := open(t, "#example=cse")
	p.drop(path)
	p.expect("#notice", "large.log is too large to autosave")
	p.click(step, "pass-3")
	p.expect("#dock", "mark changed on 1 op")
	p.expect("#passes", "Counting changes", "~1")

	p.fill("#search", "mark=40")
	p.expect("#bar", "First in pass-40")
	p.press(kb.Enter)
	p.expect(inspector+" [data-attr=mark]", "39", "40")

	if strings.Contains(p.text(inspector), "Read all steps") {
		t.Error("the page offers to read more steps than it can hold")
	}

	p.do(chromedp.Reload())
	p.expect("#dialog", "Open large.log again")
	p.drop(path)
	p.expect(inspector+" [data-attr=mark]", "39", "40")
}

func TestALargeServedLogIsReadWhereItLies(t *testing.T) {
	path := largeLog(t, 140)
	server := httptest.NewServer(site.Handler(os.DirFS(siteDir), path))
	defer server.Close()
	p := newTab(t, browser, chromedp.WithNewBrowserContext())
	p.load(server.URL + "/" + site.Fragment(path) + "&step=130")
	p.click("#dock .member", "my.op")
	p.expect(inspector+" [data-attr=mark]", "129", "130")
}
