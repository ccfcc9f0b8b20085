package site

import (
	"bytes"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/passlens/passlens/web/protocol"
)

// maxSourceBytes is the size of the largest source file, as in the page.
const maxSourceBytes = 16 << 20

// sourceSite is a site with the source files that the served IR names. sources/index.json says which files each path
// of a location may mean, and sources/HEX.txt is the file whose name has those bytes. So none is served as a page.
type sourceSite struct {
	fs.FS
	// folder is absolute, and served are the files or folders of IR.
	folder string
	served []string

	lock sync.Mutex
	// named are the paths in the IR as it was at stamp, and matches their files as of the last index.
	stamp   string
	named   []string
	matches map[string]protocol.PathMatch
}

// WithSources adds to a site those files of a folder that some served IR names, as it is when they are asked for.
func WithSources(site fs.FS, folder string, served []string) (fs.FS, error) {
	folder, err := filepath.Abs(folder)
	if err != nil {
		return nil, err
	}
	root, err := os.OpenRoot(folder)
	if err != nil {
		return nil, err
	}
	return &sourceSite{FS: site, folder: folder, served: served}, root.Close()
}

func (s *sourceSite) Open(name string) (fs.File, error) {
	request, isSource := strings.CutPrefix(name, "sources/")
	if !isSource {
		return s.FS.Open(name)
	}
	// The folder is opened anew each time, since a build may have replaced it.
	root, err := os.OpenRoot(s.folder)
	if err != nil {
		return nil, fs.ErrNotExist
	}
	defer func() { _ = root.Close() }()
	data, err := s.answer(root, request)
	if err != nil {
		return nil, fs.ErrNotExist
	}
	return &heldFile{bytes.NewReader(data), request}, nil
}

func (s *sourceSite) answer(root *os.Root, request string) ([]byte, error) {
	if request == "index.json" {
		return json.Marshal(s.currentMatches(root, true))
	}
	digits, isFile := strings.CutSuffix(request, ".txt")
	name, err := hex.DecodeString(digits)
	if err != nil || !isFile {
		return nil, fs.ErrNotExist
	}
	for _, match := range s.currentMatches(root, false) {
		if slices.Contains(match.Files, string(name)) {
			return readSource(root, string(name))
		}
	}
	return nil, fs.ErrNotExist
}

func readSource(root *os.Root, name string) ([]byte, error) {
	if !isSource(root, name) {
		return nil, fs.ErrNotExist
	}
	file, err := root.Open(name)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	return io.ReadAll(io.LimitReader(file, maxSourceBytes))
}

// isSource is false for a link that leads out of the folder.
func isSource(root *os.Root, name string) bool {
	info, err := root.Stat(name)
	return err == nil && info.Mode().IsRegular() && info.Size() <= maxSourceBytes
}

// currentMatches reads the IR again if it has changed, and then, or if it is told to, searches the folder.
func (s *sourceSite) currentMatches(root *os.Root, searchAnew bool) map[string]protocol.PathMatch {
	s.lock.Lock()
	defer s.lock.Unlock()
	if stamp := stampOfAll(s.served); stamp != s.stamp {
		named := namedPaths{}
		for _, served := range s.served {
			_ = named.addServed(served) // the page tells of a file that cannot be read
		}
		s.stamp, s.named, searchAnew = stamp, slices.Sorted(maps.Keys(named)), true
	}
	if searchAnew {
		s.matches = s.search(root)
	}
	return s.matches
}

// stampOfAll differs when any of the files at or below some paths does.
func stampOfAll(paths []string) string {
	var stamp strings.Builder
	add := func(name string, info fs.FileInfo, err error) {
		if err == nil {
			fmt.Fprintln(&stamp, name, info.Size(), info.ModTime().UnixNano())
		}
	}
	for _, served := range paths {
		info, err := os.Stat(served)
		add(served, info, err)
		_ = fs.WalkDir(os.DirFS(served), ".", func(name string, entry fs.DirEntry, err error) error {
			if err == nil {
				info, err := entry.Info()
				add(name, info, err)
			}
			return nil // a file has nothing below it
		})
	}
	return stamp.String()
}

// search takes a path inside the folder at its word. Any other must agree with a file in more than the name, unless one
// of the two has no more: /usr/lib/config.py does not name private/config.py.
func (s *sourceSite) search(root *os.Root) map[string]protocol.PathMatch {
	matches := protocol.MatchPaths(s.named, filesNamedAsOneOf(root, s.named))
	maps.DeleteFunc(matches, func(_ string, match protocol.PathMatch) bool { return match.NameOnly })
	for _, named := range s.named {
		inside, err := filepath.Rel(s.folder, named)
		if err != nil || !filepath.IsLocal(inside) {
			continue
		}
		delete(matches, named)
		if inside = filepath.ToSlash(inside); isSource(root, inside) {
			matches[named] = protocol.PathMatch{Files: []string{inside}}
		}
	}
	return matches
}

// filesNamedAsOneOf passes over what is hidden.
func filesNamedAsOneOf(root *os.Root, paths []string) (files []string) {
	wanted := map[string]bool{}
	for _, named := range paths {
		wanted[protocol.BaseName(named)] = true
	}
	_ = fs.WalkDir(root.FS(), ".", func(name string, entry fs.DirEntry, err error) error {
		isHidden := name != "." && strings.HasPrefix(path.Base(name), ".")
		switch {
		case entry == nil:
			return err // a folder below that cannot be read has an entry, and the others are still searched
		case isHidden && entry.IsDir():
			return fs.SkipDir
		case !isHidden && wanted[entry.Name()] && isSource(root, name):
			files = append(files, name)
		}
		return nil
	})
	return files
}

// heldFile is a file in memory, and its own fs.FileInfo.
type heldFile struct {
	*bytes.Reader
	name string
}

func (f *heldFile) Stat() (fs.FileInfo, error) { return f, nil }
func (f *heldFile) Name() string               { return f.name }
func (*heldFile) Close() error                 { return nil }
func (*heldFile) Mode() fs.FileMode            { return 0o444 }
func (*heldFile) ModTime() time.Time           { return time.Time{} }
func (*heldFile) IsDir() bool                  { return false }
func (*heldFile) Sys() any                     { return nil }
