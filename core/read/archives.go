package read

import (
	"archive/tar"
	"archive/zip"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"
)

func isZip(data string) bool { return strings.HasPrefix(data, "PK\x03\x04") }

func isTar(data string) bool {
	const magicAt = 257
	magic := data[min(len(data), magicAt):]
	return strings.HasPrefix(magic, "ustar\x00") || strings.HasPrefix(magic, "ustar  \x00")
}

func (u *unpacker) zip(data string) error {
	archive, err := zip.NewReader(strings.NewReader(data), int64(len(data)))
	if err != nil {
		return fmt.Errorf("the zip ends at byte %d without its directory, so it is cut off or corrupt (%w)", len(data), err)
	}
	archive.RegisterDecompressor(zipMethodOfZstd, zstdInZip)
	return u.folder(archive)
}

// tar takes the members in the order of their names, as a folder gives them.
func (u *unpacker) tar(name, data string) error {
	first := len(u.files)
	err := u.members(tar.NewReader(strings.NewReader(data)))
	slices.SortStableFunc(u.files[first:], func(a, b File) int { return strings.Compare(a.Name, b.Name) })
	return u.bear(name, err)
}

func (u *unpacker) members(archive *tar.Reader) error {
	for {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		name := path.Clean(header.Name)
		if header.Typeflag != tar.TypeReg || !u.wants(name) {
			continue
		}
		if header.Size > int64(u.room) {
			return errTooLarge
		}
		text, cutOff := readUpTo(archive, header.Size)
		if err := errors.Join(u.add(File{Name: name, Text: text, InFolder: true}), cutOff); err != nil {
			return err
		}
	}
}
