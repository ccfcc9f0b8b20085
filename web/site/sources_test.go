package site

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"testing/iotest"

	"github.com/google/go-cmp/cmp"

	"github.com/passlens/passlens/web/protocol"
	"github.com/passlens/passlens/web/ui/host"
)

// sourceServer has the folder src of a home, and serves the home's run.log.
type sourceServer struct {
	*testing.T
	home    string
	handler http.Handler
}

func newSourceServer(t *testing.T, files ...string) *sourceServer {
	s := &sourceServer{T: t, home: t.TempDir()}
	for _, name := range files {
		s.write(name, "text of "+name)
	}
	site, err := WithSources(fstest.MapFS{}, filepath.Join(s.home, "src"), []string{filepath.Join(s.home, "run.log")})
	s.check(err)
	s.handler = Handler(site, "")
	return s
}

func (s *sourceServer) check(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

func (s *sourceServer) write(name, text string) {
	path := filepath.Join(s.home, name)
	s.check(errors.Join(os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, []byte(text), 0o666)))
}

func (s *sourceServer) get(path string) *httptest.ResponseRecorder {
	response := httptest.NewRecorder()
	s.handler.ServeHTTP(response, httptest.NewRequest(http.MethodGet, "http://localhost/"+path, nil))
	return response
}

// given returns those of some files that the server gives out.
func (s *sourceServer) given(names ...string) []string {
	return slices.DeleteFunc(names, func(name string) bool {
		return s.get(host.ServedSourcePath(name).Path).Code != http.StatusOK
	})
}

func (s *sourceServer) expect(got []string, want ...string) {
	s.Helper()
	if !slices.Equal(got, want) {
		s.Errorf("got %q, want %q", got, want)
	}
}

func locating(paths ...string) (text string) {
	for _, path := range paths {
		text += `#loc = loc("` + path + `":1:2)` + "\n"
	}
	return text
}

func TestOnlySourcesThatTheIRNamesAreGivenOut(t *testing.T) {
	s := newSourceServer(t, "src/model.py", "src/keys.py", "src/a/util.py", "src/b/util.py", "src/private/config.py",
		"src/.env", "src/page.html", "src/a/own.py", "src/b/own.py", "outside.py", "elsewhere/deep.py")
	s.check(os.Symlink(filepath.Join(s.home, "outside.py"), filepath.Join(s.home, "src/link.py")))
	s.check(os.Symlink("../elsewhere", filepath.Join(s.home, "src/linked")))
	s.check(os.Symlink("model.py", filepath.Join(s.home, "src/inner.py")))
	s.write("run.log", `keys.py:1:2: remark: "keys.py":1:2 memref.alloc("keys.py":1:2) loc("keys.py")`+"\n"+locating(
		"/ci/job/model.py", `C:\\job\\a\\util.py`, "/usr/lib/config.py", "../outside.py", "link.py", "inner.py", ".env",
		"page.html", "linked/deep.py", s.home+"/outside.py", s.home+"/src/linked/deep.py", s.home+"/src/b/own.py"))
	s.expect(s.given("model.py", "keys.py", "a/util.py", "b/util.py", "private/config.py", ".env", "link.py", "inner.py",
		"../outside.py", s.home+"/outside.py", "linked/deep.py", "a/../keys.py", "./model.py", "a/own.py", "b/own.py", ""),
		"model.py", "a/util.py", "inner.py", "b/own.py")

	page := s.get(host.ServedSourcePath("page.html").Path)
	if kind := page.Header().Get("Content-Type"); page.Body.String() != "text of src/page.html" || !strings.HasPrefix(kind, "text/plain") {
		t.Errorf("got %q as %s", page.Body, kind)
	}
	for _, path := range []string{"sources/", "sources/model.py", "sources/keys.py", "sources/%2e%2e/outside.py"} {
		if response := s.get(path); response.Code == http.StatusOK {
			t.Errorf("%s gives %q", path, response.Body)
		}
	}
}

func TestHLONamesSourcesInItsTableAndItsMetadata(t *testing.T) {
	s := newSourceServer(t, "src/model.py", "src/old.py", "src/keys.py")
	s.write("run.log", `HloModule m

FileNames
1 "/ci/job/model.py"

FunctionNames
1 "keys.py"

ENTRY e {
  c = f32[] constant(1), metadata={op_name="keys.py" source_file="old.py" source_line=3}
}`)
	s.expect(s.given("model.py", "old.py", "keys.py"), "model.py", "old.py")
}

func TestSourcesFollowARewrittenLog(t *testing.T) {
	s := newSourceServer(t, "src/old.py", "src/a/new.py", "src/b/new.py")
	s.expect(s.given("old.py"))
	s.write("run.log", locating("old.py"))
	s.expect(s.given("old.py", "a/new.py"), "old.py")
	s.write("run.log", locating("new.py", "gone.py"))
	s.expect(s.given("old.py", "a/new.py"), "a/new.py")

	var index map[string]protocol.PathMatch
	s.check(json.Unmarshal(s.get("sources/index.json").Body.Bytes(), &index))
	if diff := cmp.Diff(map[string]protocol.PathMatch{"new.py": {Files: []string{"a/new.py", "b/new.py"}}}, index); diff != "" {
		t.Error(diff)
	}

	// A file that turns into a link after it was listed.
	listed := filepath.Join(s.home, "src/a/new.py")
	s.check(errors.Join(os.Remove(listed), os.Symlink(filepath.Join(s.home, "run.log"), listed)))
	s.expect(s.given("a/new.py"))
}

func TestPathsAreFoundHoweverTheIRIsPacked(t *testing.T) {
	text := locating("model.py")
	pack := func(write func(io.Writer) (io.Writer, io.Closer), content string) string {
		var packed bytes.Buffer
		member, archive := write(&packed)
		_, err := io.WriteString(member, content)
		if err = errors.Join(err, archive.Close()); err != nil {
			t.Fatal(err)
		}
		return packed.String()
	}
	gz := func(out io.Writer) (io.Writer, io.Closer) {
		w := gzip.NewWriter(out)
		return w, w
	}
	zipped := func(out io.Writer) (io.Writer, io.Closer) {
		w := zip.NewWriter(out)
		member, _ := w.Create("dump/a.mlir.gz")
		return member, w
	}
	tarred := func(out io.Writer) (io.Writer, io.Closer) {
		w := tar.NewWriter(out)
		_ = w.WriteHeader(&tar.Header{Name: "a.mlir", Size: int64(len(text))})
		return w, w
	}
	project := func(fields map[string]any) string {
		rest, _ := json.Marshal(fields)
		return `{"format": "passlens-project", ` + string(rest[1:])
	}
	whole := pack(gz, text+strings.Repeat("more\n", 100))
	for kind, content := range map[string]string{
		"gzip": whole, "cut off": whole[:len(whole)-6], "zip": pack(zipped, whole), "tar.gz": pack(gz, pack(tarred, text)),
		"UTF-16":            "\xff\xfe" + strings.Join(strings.Split(text, ""), "\x00") + "\x00",
		"project":           project(map[string]any{"text": text}),
		"project of a dump": project(map[string]any{"files": []map[string][]byte{{"data": []byte(whole)}}}),
	} {
		s := newSourceServer(t, "src/model.py")
		s.write("run.log", content)
		if len(s.given("model.py")) == 0 {
			t.Errorf("%s: the source is not given out", kind)
		}
	}
	s := newSourceServer(t, "src/model.py")
	s.write("run.log/0_cse.mlir", text)
	s.expect(s.given("model.py"), "model.py")
}

func TestPathsAreFoundWhereverABufferEnds(t *testing.T) {
	const line = ` loc(fused["f(x)"("a \22b\22.py":1:2 to :5), callsite("name" at "c.py":3)]) "d.py":1:1`
	for padding := 64<<10 - 8; padding < 64<<10+2; padding++ {
		named := namedPaths{}
		if err := named.addText(iotest.HalfReader(strings.NewReader(strings.Repeat("x", padding) + line))); err != nil {
			t.Fatal(err)
		}
		if got := slices.Sorted(maps.Keys(named)); !slices.Equal(got, []string{`a "b".py`, "c.py"}) {
			t.Errorf("after %d bytes: got %q", padding, got)
		}
	}
}
