//go:build !wasm

package site

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/fsnotify/fsnotify"

	"github.com/passlens/passlens/core/read"
)

const (
	// quiet is how long a path must be left alone before it counts as written.
	quiet = 250 * time.Millisecond
	// patrol is how often the paths are looked at without notice, which network drives and removed folders do not give.
	patrol = 2 * time.Second
)

// watcher tells pages when the served paths have been rewritten. It answers with a stream of events.
type watcher struct {
	paths  []string
	notify *fsnotify.Watcher

	mutex  sync.Mutex
	stamps []string
	// changed is closed, and replaced, when the stamps change.
	changed chan struct{}
	done    <-chan struct{}
}

// Watch serves the changes of the served path, and of the compared one if there is one, until a context ends.
func Watch(ctx context.Context, paths ...string) (Route, error) {
	notify, err := fsnotify.NewWatcher()
	if err != nil {
		return Route{}, fmt.Errorf("cannot watch files: %w", err)
	}
	w := &watcher{notify: notify, changed: make(chan struct{}), done: ctx.Done()}
	for _, path := range paths {
		absolute, _ := filepath.Abs(path) // it fails only where the path itself cannot be opened
		w.paths = append(w.paths, absolute)
	}
	w.stamps = w.look()
	go w.run()
	return Route{changesPattern, w}, nil
}

func (w *watcher) run() {
	defer func() { _ = w.notify.Close() }()
	timer := time.NewTimer(patrol)
	last := w.stamps
	for {
		select {
		case <-w.done:
			return
		case <-w.notify.Errors: // the patrol makes up for lost events
		case event := <-w.notify.Events:
			if w.concerns(event.Name) {
				timer.Reset(quiet)
			}
		case <-timer.C:
			start := time.Now()
			stamps := w.look()
			if slices.Equal(stamps, last) {
				w.publish(stamps)
				timer.Reset(max(patrol, 20*time.Since(start)))
			} else {
				timer.Reset(quiet / 2) // it has to hold still
			}
			last = stamps
		}
	}
}

func (w *watcher) concerns(name string) bool {
	return slices.ContainsFunc(w.paths, func(path string) bool {
		return name == path || strings.HasPrefix(name, path+string(filepath.Separator))
	})
}

// look returns a stamp of each path, which is empty if that is not there. It also renews the watches. Those are on
// folders, since a file that is replaced by another takes its watch with it.
func (w *watcher) look() (stamps []string) {
	for _, path := range w.paths {
		_ = w.notify.Add(filepath.Dir(path)) // without it, there is still the patrol
		stamps = append(stamps, w.stamp(path))
	}
	return stamps
}

func (w *watcher) stamp(path string) string {
	info, err := os.Stat(path)
	if err != nil {
		return ""
	}
	if !info.IsDir() {
		return fmt.Sprint(info.Size(), " ", info.ModTime().UnixNano())
	}
	sum := sha256.New()
	_ = fs.WalkDir(os.DirFS(path), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			_ = w.notify.Add(filepath.Join(path, name))
		} else if info, err := os.Stat(filepath.Join(path, name)); err == nil && read.Wanted(name) {
			_, _ = fmt.Fprintln(sum, name, info.Size(), info.ModTime().UnixNano())
		}
		return nil // a file that goes meanwhile changes the next stamp
	})
	return fmt.Sprintf("%x", sum.Sum(nil))
}

func (w *watcher) publish(stamps []string) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	if !slices.Equal(stamps, w.stamps) {
		close(w.changed)
		w.stamps, w.changed = stamps, make(chan struct{})
	}
}

// news is an event of the stream. Its mark tells these paths from others that the same address may serve later.
type news struct {
	Mark  string        `json:"mark"`
	Paths []watchedPath `json:"paths"`
}

type watchedPath struct {
	Name  string `json:"name"`
	Stamp string `json:"stamp"`
}

func (w *watcher) news() (news, <-chan struct{}) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	latest := news{Mark: fmt.Sprintf("%x", sha256.Sum256([]byte(strings.Join(w.paths, "\x00"))))[:16]}
	for i, path := range w.paths {
		latest.Paths = append(latest.Paths, watchedPath{filepath.Base(path), w.stamps[i]})
	}
	return latest, w.changed
}

func (w *watcher) ServeHTTP(response http.ResponseWriter, request *http.Request) {
	response.Header().Set("Content-Type", "text/event-stream")
	for {
		latest, changed := w.news()
		text, _ := json.Marshal(latest) // strings cannot fail
		_, _ = fmt.Fprintf(response, "retry: 1000\ndata: %s\n\n", text)
		if http.NewResponseController(response).Flush() != nil {
			return
		}
		select {
		case <-changed:
		case <-w.done:
			return
		case <-request.Context().Done():
			return
		}
	}
}
