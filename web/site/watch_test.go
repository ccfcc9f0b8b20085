package site

import (
	"bufio"
	"errors"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"
	"time"
)

func TestEachKindOfRewriteIsTold(t *testing.T) {
	home := t.TempDir()
	log, folder := filepath.Join(home, "build.log"), filepath.Join(home, "dump")
	write := func(path, text string) error {
		return errors.Join(os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, []byte(text), 0o666))
	}
	if err := errors.Join(write(log, "1"), write(filepath.Join(folder, "0.mlir"), "1")); err != nil {
		t.Fatal(err)
	}
	changes, err := Watch(t.Context(), log, folder)
	if err != nil {
		t.Fatal(err)
	}
	server := httptest.NewServer(Handler(fstest.MapFS{}, log, changes))
	t.Cleanup(server.Close)
	response, err := (&http.Client{Timeout: time.Minute}).Get(server.URL + "/changes")
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = response.Body.Close() }()
	lines, last := bufio.NewScanner(response.Body), ""
	for _, c := range []struct {
		what   string
		change func() error
	}{
		{"the start", func() error { return nil }},
		{"a rewrite", func() error { return write(log, "22") }},
		{"a rename", func() error { return errors.Join(write(log+".new", "333"), os.Rename(log+".new", log)) }},
		{"a rewrite after that", func() error { return write(log, "") }},
		{"a new inner folder", func() error { return write(filepath.Join(folder, "a", "b", "1.mlir"), "1") }},
		{"a removed folder", func() error { return os.RemoveAll(folder) }},
		{"its return", func() error { return write(filepath.Join(folder, "0.mlir"), "22") }},
	} {
		if err := c.change(); err != nil {
			t.Fatal(err)
		}
		for lines.Scan() && !strings.HasPrefix(lines.Text(), "data:") {
		}
		if lines.Text() == "" || lines.Text() == last {
			t.Fatalf("%s was not told: %v", c.what, lines.Err())
		}
		last = lines.Text()
	}
}
