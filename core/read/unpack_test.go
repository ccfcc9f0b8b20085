package read

import (
	"archive/zip"
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"strings"
	"testing"

	"github.com/passlens/passlens/core/syntax"
)

func TestDecompressTrustsNoTrailer(t *testing.T) {
	pack := func(text string) string {
		var packed bytes.Buffer
		packer := gzip.NewWriter(&packed)
		if _, err := io.WriteString(packer, text); errors.Join(err, packer.Close()) != nil {
			t.Fatal(err)
		}
		return packed.String()
	}
	long := strings.Repeat("ab", 40)
	for name, c := range map[string]struct {
		data, want string
		err        error
	}{
		"plain":            {"ab", "ab", nil},
		"whole":            {pack(long), long, nil},
		"joined":           {pack(long) + pack("c"), long + "c", nil},
		"cut off":          {strings.TrimSuffix(pack(long), "\x50\x00\x00\x00"), long, io.ErrUnexpectedEOF},
		"too long":         {pack(long + long), "", errTooLarge},
		"too long, joined": {pack(long) + pack(long), "", errTooLarge},
	} {
		if got, err := decompress(c.data, 100); got != c.want || !errors.Is(err, c.err) {
			t.Errorf("%s: got %q and %v, want %q and %v", name, got, err, c.want, c.err)
		}
	}
}

func TestAZipIsRefusedByTheSizesThatItClaims(t *testing.T) {
	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	for _, name := range []string{"a.mlir", "b.mlir"} {
		if _, err := archive.CreateRaw(&zip.FileHeader{Name: name, UncompressedSize64: syntax.MaxBytes/2 + 1}); err != nil {
			t.Fatal(err)
		}
	}
	if err := archive.Close(); err != nil {
		t.Fatal(err)
	}
	if _, err := Files(File{Name: "x.zip", Text: packed.String()}); !errors.Is(err, errTooLarge) {
		t.Errorf("got %v, want %v", err, errTooLarge)
	}
}
