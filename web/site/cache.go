//go:build !release

package site

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/passlens/passlens"
)

// Files returns the site. The first call for a version builds it into the user's cache, which takes go and npm.
func Files(progress io.Writer) (fs.FS, error) {
	version, _, err := survey(passlens.Files)
	if err != nil {
		return nil, err
	}
	cache, err := os.UserCacheDir()
	if err != nil {
		return nil, err
	}
	cache = filepath.Join(cache, "passlens")
	folder := filepath.Join(cache, version)
	if err = os.Chtimes(folder, time.Time{}, time.Now()); errors.Is(err, fs.ErrNotExist) {
		_, _ = fmt.Fprintln(progress, "Building the site, once, into", folder)
		prune(cache)
		err = buildInto(folder, progress)
	}
	return os.DirFS(folder), err
}

// buildInto makes the folder appear whole or not at all.
func buildInto(folder string, progress io.Writer) error {
	if err := os.MkdirAll(filepath.Dir(folder), 0o777); err != nil {
		return err
	}
	work, err := os.MkdirTemp(filepath.Dir(folder), "building-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(work) }()
	root, out := filepath.Join(work, "source"), filepath.Join(work, "site")
	if err := errors.Join(os.CopyFS(root, passlens.Files), os.Mkdir(out, 0o777)); err != nil {
		return err
	}
	if err := build(root, out, progress); err != nil {
		return err
	}
	if err := os.Rename(out, folder); !errors.Is(err, fs.ErrExist) { // another process may have been quicker
		return err
	}
	return nil
}

// prune removes the sites that no binary has used for a week. What it cannot remove only takes room.
func prune(cache string) {
	entries, _ := os.ReadDir(cache)
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > 7*24*time.Hour {
			_ = os.RemoveAll(filepath.Join(cache, entry.Name()))
		}
	}
}
