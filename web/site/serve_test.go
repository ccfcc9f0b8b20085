package site

import (
	"archive/zip"
	"bytes"
	"errors"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"
)

func TestListenRefusesAllButLoopback(t *testing.T) {
	for address, want := range map[string]bool{"127.0.0.1:0": true, "localhost:80": true, "[::1]:80": true,
		":0": false, "0.0.0.0:0": false, "[::]:0": false, "localhost.example:80": false} {
		if isLoopback(address) != want {
			t.Errorf("%s: want %v", address, want)
		}
	}
	if _, err := Listen("no address"); err == nil || !strings.Contains(err.Error(), "loopback") {
		t.Errorf("got %v, want a refusal", err)
	}
}

func TestOnlyTheSiteAndThePathAreServed(t *testing.T) {
	home := t.TempDir()
	folder := filepath.Join(home, "dump")
	write := func(name string) error {
		return os.WriteFile(filepath.Join(home, name), []byte("text of "+name), 0o666)
	}
	err := errors.Join(
		os.Mkdir(folder, 0o777),
		write("private.mlir"), write("dump/a.mlir"), write("dump/notes.doc"), write("dump/index.html"),
		os.Symlink(filepath.Join(home, "private.mlir"), filepath.Join(folder, "link.mlir")),
	)
	if err != nil {
		t.Fatal(err)
	}
	get := func(path, host, target string) *httptest.ResponseRecorder {
		request, response := httptest.NewRequest(http.MethodGet, target, nil), httptest.NewRecorder()
		request.Host = host
		Handler(fstest.MapFS{"index.html": {Data: []byte("the page")}}, path).ServeHTTP(response, request)
		return response
	}
	file := filepath.Join(folder, "a.mlir")
	for _, c := range []struct{ path, host, target, want string }{
		{file, "localhost:7277", "/", "the page"},
		{file, "127.0.0.1:7277", "/served", "text of dump/a.mlir"},
		{file, "site.example:7277", "/served", "Passlens answers only to localhost.\n"},
		{file, "localhost", "/served/link.mlir", "404 page not found\n"},
		{folder, "localhost", "/served/%2e%2e/private.mlir", "404 page not found\n"},
		{"", "localhost", "/served", "404 page not found\n"},
	} {
		if got := get(c.path, c.host, c.target).Body.String(); got != c.want {
			t.Errorf("%s%s: got %q, want %q", c.host, c.target, got, c.want)
		}
	}
	response := get(folder, "localhost", "/served")
	archive, err := zip.NewReader(bytes.NewReader(response.Body.Bytes()), int64(response.Body.Len()))
	if err != nil {
		t.Fatal(err)
	}
	sizes := map[string]uint64{}
	for _, member := range archive.File {
		sizes[member.Name] = member.UncompressedSize64
	}
	if want := map[string]uint64{"a.mlir": 19, "index.html": 0, "notes.doc": 0}; !maps.Equal(sizes, want) {
		t.Errorf("got a zip of %v, want %v", sizes, want)
	}
	if policy := response.Header().Get("Content-Security-Policy"); !strings.HasPrefix(policy, "default-src 'self';") {
		t.Errorf("got the policy %q", policy)
	}
}
