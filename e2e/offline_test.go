package e2e

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
)

func TestTheFirstGraphIsSmallAndTheSiteWorksOffline(t *testing.T) {
	server := httptest.NewServer(http.StripPrefix("/some/path", http.FileServer(http.Dir(siteDir))))
	defer server.Close()
	p := newTab(t, browser, chromedp.WithNewBrowserContext())
	p.load(server.URL + "/some/path/#example=mlp_train")
	total := 0
	for _, file := range eval[[]struct {
		Name         string
		TransferSize int
	}](p, `() => performance.getEntries().filter((entry) => "transferSize" in entry).map((entry) => entry.toJSON())`) {
		if total += file.TransferSize; !strings.HasPrefix(file.Name, server.URL+"/some/path/") {
			t.Errorf("the page asked for %s", file.Name)
		}
	}
	if t.Logf("the first graph took %d bytes", total); total < 1e6 || total > 5e6 {
		t.Error("want between 1 and 5 MB")
	}

	p.until("the offline copy", func() bool { return eval[bool](p, `() => navigator.serviceWorker.controller !== null`) })
	server.Close()
	p.load(server.URL + "/some/path/#example=branch&step=0&tab=text")
	p.expect(".cm-content", "func.func @main")
}
