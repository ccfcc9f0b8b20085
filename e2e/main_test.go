// Package e2e drives the built site in Chromium, as a user would. PASSLENS_CHROMIUM names the browser if it is not on PATH.
package e2e

import (
	"context"
	"errors"
	"log"
	"net/http/httptest"
	"os"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/passlens/passlens/core/catalog"
	"github.com/passlens/passlens/web/site"
)

var (
	siteDir, siteURL string
	browser          context.Context
)

func TestMain(m *testing.M) {
	catalog.Install()
	if err := runAll(m); err != nil {
		log.Fatal(err)
	}
}

// runAll builds the site and starts the browser once for all tests.
func runAll(m *testing.M) (err error) {
	if siteDir, err = os.MkdirTemp("", "passlens-e2e-"); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(siteDir)) }()
	if err := site.Write(siteDir, os.Stderr); err != nil {
		return err
	}
	server := httptest.NewServer(site.Handler(os.DirFS(siteDir), ""))
	defer server.Close()
	siteURL = server.URL + "/"

	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.DisableGPU, chromedp.Flag("enable-unsafe-swiftshader", true),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0), chromedp.Flag("disable-component-update", true), chromedp.Flag("disable-quic", true))
	if path := os.Getenv("PASSLENS_CHROMIUM"); path != "" {
		options = append(options, chromedp.ExecPath(path))
	}
	allocator, stop := chromedp.NewExecAllocator(context.Background(), options...)
	defer stop()
	browser, stop = chromedp.NewContext(allocator)
	defer stop()
	if err := chromedp.Do(browser); err != nil {
		return err
	}
	m.Run()
	return nil
}
