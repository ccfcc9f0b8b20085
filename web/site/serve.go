package site

import (
	"archive/zip"
	"fmt"
	"io"
	"io/fs"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/klauspost/compress/zstd"

	"github.com/passlens/passlens/core/read"
)

// Listen listens on an address, which must be a loopback one.
func Listen(address string) (net.Listener, error) {
	if !isLoopback(address) {
		return nil, fmt.Errorf("%q is not a loopback address; to share the app, host the files that `passlens build` writes", address)
	}
	return net.Listen("tcp", address)
}

func isLoopback(hostPort string) bool {
	host := (&url.URL{Host: hostPort}).Hostname()
	ip, err := netip.ParseAddr(host)
	return host == "localhost" || err == nil && ip.IsLoopback()
}

// Fragment returns the part of the page's address that opens the served paths, of which the last is the one in view.
func Fragment(paths ...string) string {
	var names []string
	for _, path := range paths {
		absolute, _ := filepath.Abs(path) // only for the name of "."
		names = append(names, url.QueryEscape(filepath.Base(absolute)))
	}
	if len(names) == 0 {
		return ""
	}
	return "#served=" + strings.Join(names, "/")
}

// Route is a further thing to serve.
type Route struct {
	Pattern string
	http.Handler
}

// Compared serves the path that the one given to [Handler] is compared with.
func Compared(path string) Route { return pathRoute("GET /compared", path) }

func pathRoute(pattern, path string) Route {
	return Route{pattern, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { servePath(w, r, path) })}
}

const changesPattern = "GET /changes"

// Handler serves a built site. If path is not empty, /served is that file, or a zip of that folder, as it is when asked for.
func Handler(site fs.FS, path string, routes ...Route) http.Handler {
	mux := http.NewServeMux()
	mux.Handle("GET /", http.FileServerFS(site))
	if path != "" {
		routes = append(routes, pathRoute("GET /served", path))
	}
	if !slices.ContainsFunc(routes, func(route Route) bool { return route.Pattern == changesPattern }) {
		mux.HandleFunc(changesPattern, func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusNoContent) })
	}
	for _, route := range routes {
		mux.Handle(route.Pattern, route)
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		// A page elsewhere can point a name of its own at this machine, and so would count as the same origin.
		if !isLoopback(r.Host) {
			http.Error(w, "Passlens answers only to localhost.", http.StatusForbidden)
			return
		}
		w.Header().Set("Content-Security-Policy", "default-src 'self'; script-src 'self' 'wasm-unsafe-eval'; img-src 'self' blob: data:")
		w.Header().Set("Cross-Origin-Resource-Policy", "same-origin")
		w.Header().Set("X-Content-Type-Options", "nosniff")
		w.Header().Set("Cache-Control", "no-cache")
		mux.ServeHTTP(w, r)
	})
}

func servePath(w http.ResponseWriter, r *http.Request, path string) {
	w.Header().Set("Content-Type", "application/octet-stream")
	w.Header().Set("Cache-Control", "no-store") // a date in seconds would not tell two quick rewrites apart
	if info, err := os.Stat(path); err != nil || !info.IsDir() {
		http.ServeFile(w, r, path)
		return
	}
	if err := zipFolder(w, os.DirFS(path)); err != nil {
		panic(http.ErrAbortHandler) // the page must not take a part for the whole
	}
}

// zipFolder stores the regular files that can belong to a dump, and so follows no link out of the folder. Of the
// others it stores the names, for the page to list.
func zipFolder(w io.Writer, folder fs.FS) error {
	archive := zip.NewWriter(w)
	archive.RegisterCompressor(zstd.ZipMethodWinZip, zstd.ZipCompressor(zstd.WithEncoderLevel(zstd.SpeedFastest)))
	err := fs.WalkDir(folder, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		if !read.Wanted(name) {
			if !read.Hidden(name) {
				_, err = archive.CreateHeader(&zip.FileHeader{Name: name})
			}
			return err
		}
		data, err := fs.ReadFile(folder, name)
		if err != nil {
			return err
		}
		header := &zip.FileHeader{Name: name, Method: zip.Store}
		if read.IsReadLater(name, int64(len(data))) {
			header.Method = zstd.ZipMethodWinZip // the page holds it so
		}
		member, err := archive.CreateHeader(header)
		if err == nil {
			_, err = member.Write(data)
		}
		return err
	})
	if err != nil {
		return err
	}
	return archive.Close()
}
