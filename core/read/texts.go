package read

import (
	"archive/tar"
	"archive/zip"
	"bufio"
	"errors"
	"io"
	"io/fs"
	"path"
)

// Texts streams the text of a file, or of each wanted member of an archive, to visit. It holds none of it.
func Texts(file *io.SectionReader, visit func(io.Reader) error) error {
	if magic, _ := readUpTo(io.NewSectionReader(file, 0, file.Size()), 4); isZip(magic) {
		archive, err := zip.NewReader(file, file.Size())
		if err != nil {
			return err
		}
		archive.RegisterDecompressor(zipMethodOfZstd, zstdInZip)
		return FolderTexts(archive, visit)
	}
	stream, head, err := unpacking(file)
	if err != nil || !isTar(head) {
		return visitText(stream, err, visit)
	}
	for archive := tar.NewReader(stream); ; {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err == nil && header.Typeflag == tar.TypeReg && Wanted(path.Clean(header.Name)) {
			err = visitMember(archive, visit)
		}
		if err != nil {
			return err
		}
	}
}

// FolderTexts is Texts for the wanted regular files of a folder. A fault in one does not keep it from the others.
func FolderTexts(folder fs.FS, visit func(io.Reader) error) error {
	var faults error
	err := fs.WalkDir(folder, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() || !Wanted(name) {
			return err
		}
		file, err := folder.Open(name)
		if err == nil {
			err = errors.Join(visitMember(file, visit), file.Close())
		}
		faults = errors.Join(faults, err)
		return nil
	})
	return errors.Join(err, faults)
}

func visitMember(file io.Reader, visit func(io.Reader) error) error {
	stream, _, err := unpacking(file)
	return visitText(stream, err, visit)
}

func visitText(stream io.Reader, err error, visit func(io.Reader) error) error {
	if err != nil {
		return err
	}
	return visit(decoding(stream))
}

// unpacking undoes a file's compression, and also returns the first bytes of the result.
func unpacking(file io.Reader) (stream io.Reader, head string, err error) {
	const glanceBytes, bufferBytes = 512, 64 << 10
	glance := func(r io.Reader) (*bufio.Reader, string) {
		buffered := bufio.NewReaderSize(r, bufferBytes)
		start, _ := buffered.Peek(glanceBytes) // a file may be shorter
		return buffered, string(start)
	}
	packed, magic := glance(file)
	stream, err = decompressor(magic, packed)
	if err != nil {
		return nil, "", err
	}
	stream, head = glance(stream)
	return stream, head, nil
}
