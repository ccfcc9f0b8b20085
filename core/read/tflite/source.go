package tflite

import (
	"encoding/binary"
	"fmt"
	"io"
	"strings"

	"github.com/passlens/passlens/core/read"
)

const (
	pageBytes = 16 << 10
	maxPages  = 512
)

// source reads a file where it lies, and checks each offset. Its methods panic with a *read.Fault, which catch turns
// into an error.
type source struct {
	file  *io.SectionReader
	pages map[int64][]byte
	// allowance is how many more bytes may be decoded. Offsets may lead to one part again and again, so without it a
	// small file could stand for a huge model.
	allowance int64
	places    []place
}

// place is a numbered part of the file, such as tensor 3.
type place struct {
	what  string
	index int
}

func newSource(file *io.SectionReader) *source {
	const perByte, spare = 32, 1 << 20
	return &source{file: file, pages: map[int64][]byte{}, allowance: perByte*file.Size() + spare}
}

// enter names the part that is being read, until the function that it returns is called.
func (s *source) enter(what string, index int) (leave func()) {
	s.places = append(s.places, place{what, index})
	return func() { s.places = s.places[:len(s.places)-1] }
}

func (s *source) failf(at int64, format string, arguments ...any) {
	const mostPlaces = 4
	var within []string
	for _, p := range s.places[max(0, len(s.places)-mostPlaces):] {
		within = append(within, fmt.Sprint(p.what, " ", p.index))
	}
	panic(&read.Fault{Offset: at, Within: strings.Join(within, ", "), Message: fmt.Sprintf(format, arguments...)})
}

func (s *source) spend(at, bytes int64) {
	s.allowance -= bytes
	if s.allowance < 0 {
		s.failf(at, "the file refers to the same parts so often that the model would be many times its size")
	}
}

// span is a range of bytes that is known to lie within the file.
type span struct{ at, size int64 }

// span checks a range. From is where the file refers to it.
func (s *source) span(from, at, size int64) span {
	end := s.file.Size()
	if at < 0 || size < 0 {
		s.failf(from, "an offset or a size is out of range; the file is corrupt")
	}
	if at > end || size > end-at {
		const message = "%d bytes are expected at byte %d, but the file ends at byte %d; it is cut off or corrupt"
		s.failf(from, message, size, at, end)
	}
	return span{at, size}
}

func (s *source) section(of span) *io.SectionReader {
	return io.NewSectionReader(s.file, of.at, of.size)
}

// bytes returns those of a range, which the caller must not change.
func (s *source) bytes(of span) []byte {
	s.spend(of.at, of.size)
	start := of.at % pageBytes
	if of.size == 0 {
		return nil
	}
	if start+of.size > pageBytes {
		return s.fetch(of)
	}
	return s.page(of.at - start)[start : start+of.size]
}

func (s *source) page(at int64) []byte {
	if s.pages[at] == nil {
		if len(s.pages) == maxPages {
			clear(s.pages)
		}
		s.pages[at] = s.fetch(span{at, min(pageBytes, s.file.Size()-at)})
	}
	return s.pages[at]
}

func (s *source) fetch(of span) []byte {
	data := make([]byte, of.size)
	if n, err := s.file.ReadAt(data, of.at); n < len(data) {
		s.failf(of.at+int64(n), "the file cannot be read: %v", err)
	}
	return data
}

// number is how an integer is stored. A float is read as the integer of its bits.
type number struct {
	bytes  int64
	signed bool
}

var (
	i8, i32, i64 = number{1, true}, number{4, true}, number{8, true}
	u8, u16, u32 = number{1, false}, number{2, false}, number{4, false}
)

func (n number) decode(data []byte) int64 {
	var word [8]byte
	copy(word[:], data[:n.bytes])
	value := int64(binary.LittleEndian.Uint64(word[:]))
	if unused := 64 - 8*n.bytes; n.signed {
		return value << unused >> unused
	}
	return value
}

func (s *source) int(at int64, n number) int64 { return n.decode(s.bytes(s.span(at, at, n.bytes))) }

func (s *source) ints(of span, n number) []int64 {
	data := s.bytes(of)
	values := make([]int64, of.size/n.bytes)
	for i := range values {
		values[i] = n.decode(data[int64(i)*n.bytes:])
	}
	return values
}
