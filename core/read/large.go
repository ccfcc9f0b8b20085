package read

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"strings"

	"github.com/passlens/passlens/core/syntax"
)

// MaxLogBytes is the size of the largest log. Its lines can still be counted in 32 bits.
const MaxLogBytes = 32 << 30

// headBytes is the size past which a log is not held as text. Its first banner must lie within that.
const headBytes = 16 << 20

var (
	errLogTooLarge  = fmt.Errorf("the log holds more than %d GiB, which is the limit", MaxLogBytes>>30)
	errPackTooLarge = fmt.Errorf("the log takes more than %d MiB even when packed, which is the limit for one that "+
		"cannot be read in place; save it as a plain file in UTF-8", syntax.MaxBytes>>20)
)

// BannerWords are in each line that a compiler puts in front of a print of the IR.
const BannerWords = "IR Dump "

// pastedBannerWords have the space that a web page leaves.
const pastedBannerWords = "IR\u00a0Dump"

// MayBeLog reports whether a text has what may be a banner.
func MayBeLog(text string) bool {
	return strings.Contains(text, BannerWords) || strings.Contains(text, pastedBannerWords)
}

// Stream takes a file that can be read only once, such as a pipe.
func Stream(name string, input io.Reader) (File, error) {
	head, err := readHead(input)
	rest := io.MultiReader(strings.NewReader(head), input)
	file := File{Name: name, Text: head}
	switch {
	case err != nil || len(head) < headBytes:
	case beginsLog(head):
		file.Text = ""
		file.Large, err = pack(rest, new(syntax.MaxBytes))
	default:
		file.Text, err = readInPieces(io.LimitReader(rest, syntax.MaxBytes+1))
	}
	if err != nil {
		return File{}, fmt.Errorf("%s: %w", name, err)
	}
	return file, nil
}

// readInPieces takes twice the size of a large text, where a growing buffer would take five times.
func readInPieces(input io.Reader) (string, error) {
	var pieces []string
	for {
		piece, err := readUpTo(input, headBytes)
		pieces = append(pieces, piece)
		if err != nil || len(piece) < headBytes {
			return strings.Join(pieces, ""), err
		}
	}
}

func readHead(input io.Reader) (string, error) {
	var head strings.Builder
	_, err := io.Copy(&head, io.LimitReader(input, headBytes))
	return head.String(), err
}

// hasBanner is MayBeLog for a text that it does not hold.
func hasBanner(text *io.SectionReader) bool {
	const pieceBytes, overlap = 64 << 10, 16
	piece := make([]byte, pieceBytes+overlap)
	for at := int64(0); at < text.Size(); at += pieceBytes {
		n, _ := text.ReadAt(piece, at) // reading the whole file tells of a fault
		if bytes.Contains(piece[:n], []byte(BannerWords)) || bytes.Contains(piece[:n], []byte(pastedBannerWords)) {
			return true
		}
	}
	return false
}

// beginsLog is false for an archive, which may hold logs, and for bytes that are still compressed.
func beginsLog(head string) bool {
	if isZip(head) || isTar(head) || isCompressed(head) {
		return false
	}
	text, _ := decode(head) // it may end within a character
	return MayBeLog(text)
}

// Bytes returns those of the file, wherever they lie.
func (f File) Bytes() *io.SectionReader {
	if f.Large != nil {
		return io.NewSectionReader(f.Large, 0, f.Large.Size())
	}
	return Section(f.Text)
}

// Section lets bytes in memory be read like those of a file.
func Section(data string) *io.SectionReader {
	return io.NewSectionReader(strings.NewReader(data), 0, int64(len(data)))
}

// Held returns the file with all its bytes in Text.
func (f File) Held() (File, error) {
	if f.Later != nil {
		text, err := f.Later()
		return File{Name: f.Name, Text: text, InFolder: f.InFolder}, err
	}
	if f.Large == nil {
		return f, nil
	}
	if f.Large.Size() > syntax.MaxBytes {
		return f, errTooLarge
	}
	text, err := readUpTo(f.Bytes(), f.Large.Size())
	return File{Name: f.Name, Text: text, InFolder: f.InFolder}, err
}

// largeLog returns the text of a file that is a large log, and otherwise nil. The text stays where it lies if it can be
// read there, and is otherwise packed, which takes from the room. A file that is cut off gives io.ErrUnexpectedEOF too.
func (u *unpacker) largeLog(file File) (*io.SectionReader, error) {
	const magicBytes, glanceBytes = 8, 64 << 10
	size := file.Bytes().Size()
	magic, err := readUpTo(file.Bytes(), magicBytes)
	packed := isCompressed(magic)
	if err != nil || !packed && (file.Large == nil || size <= headBytes) {
		return nil, err
	}
	stream, err := decompressor(magic, bufio.NewReaderSize(file.Bytes(), int(min(size, 1<<20))))
	if err != nil {
		return nil, err
	}
	decoded, _ := decode(magic)
	inPlace := !packed && decoded == magic
	head, _ := readUpTo(stream, glanceBytes) // after a fault the head is short, and reading the whole file tells of it
	if inPlace && !beginsLog(head) && !hasBanner(io.NewSectionReader(file.Large, 0, headBytes)) {
		return nil, nil
	}
	if !inPlace || !beginsLog(head) {
		head, _ = readHead(io.MultiReader(strings.NewReader(head), stream))
		if len(head) < headBytes || !beginsLog(head) {
			return nil, nil
		}
	}
	switch {
	case size > MaxLogBytes:
		return nil, errLogTooLarge
	case inPlace:
		return file.Large, nil
	}
	return pack(io.MultiReader(strings.NewReader(head), stream), &u.room)
}
