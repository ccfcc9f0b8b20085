package read

import (
	"fmt"
	"io"
	"regexp"

	"github.com/passlens/passlens/core/syntax"
)

// XLA writes the whole program after each pass, so its dump of a model is hundreds of files of many megabytes.
var xlaPass = regexp.MustCompile(`module_\d+\.[^/]*\.\d{4,}\.[^/]*\.after_[^/]*\.txt$`)

var errDumpTooLarge = fmt.Errorf("the dump holds more than %d GiB, which is the limit", MaxLogBytes>>30)

// IsReadLater reports whether a file of a folder or a zip is not held, but read whenever its text is wanted.
func IsReadLater(name string, size int64) bool {
	const small = 64 << 10
	return small < size && size <= syntax.MaxBytes && xlaPass.MatchString(name)
}

// keepForLater takes such a file.
func (u *unpacker) keepForLater(name string, size int64, open func() (io.ReadCloser, error)) error {
	if u.laterBytes += size; u.laterBytes > MaxLogBytes {
		return errDumpTooLarge
	}
	later := func() (string, error) {
		file, err := open()
		if err != nil {
			return "", err
		}
		defer func() { _ = file.Close() }()
		data, err := readUpTo(file, size)
		if err != nil {
			return "", err
		}
		return decode(data)
	}
	return u.keep(File{Name: name, Later: later, InFolder: true}, "")
}
