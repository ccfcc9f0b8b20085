package dump

import (
	"errors"
	"fmt"
	"io"
	"iter"
	"sort"
	"strings"
	"unsafe"

	"github.com/passlens/passlens/core/read"
	"github.com/passlens/passlens/core/syntax"
)

// log is the text of a file as its compiler wrote it. It is read a page at a time: once from start to end, and then
// wherever a record is asked for.
type log struct {
	file  read.File
	shelf *shelf
	// pages are those that have been read so far, and then where the next one begins.
	pages []page
	// err is why the file could not be read. After it, nothing more is.
	err error
}

// page is some whole lines. It begins at one offset in the file and at another in the clean text.
type page struct {
	inFile, inText int
	// prefix is what the lines before it had in front of them.
	prefix string
}

const pageBytes = 256 << 10

var errChanged = errors.New("the file has changed since it was opened; open it again")

func newLog(file read.File, shelf *shelf) *log {
	if !strings.Contains(file.Text, "\n") {
		file.Text = strings.ReplaceAll(file.Text, "\r", "\n")
	}
	return &log{file: file, shelf: shelf, pages: make([]page, 1)}
}

func sizeOf(file read.File) int {
	if file.Large != nil {
		return int(file.Large.Size())
	}
	return len(file.Text)
}

// raw returns bytes of the file, or "" if they cannot be read.
func (l *log) raw(start, end int) string {
	if l.file.Large == nil {
		return l.file.Text[start:end]
	}
	if l.err != nil {
		return ""
	}
	bytes := make([]byte, end-start)
	n, err := l.file.Large.ReadAt(bytes, int64(start))
	switch {
	case n == len(bytes):
		return unsafe.String(unsafe.SliceData(bytes), n)
	case errors.Is(err, io.EOF):
		l.err = errChanged
	default:
		l.err = err
	}
	return ""
}

// nextPage returns the clean text of the first page that has not been read, or "" at the end.
func (l *log) nextPage() string {
	number := len(l.pages) - 1
	at := l.pages[number]
	raw := l.wholeLines(at.inFile)
	if raw == "" {
		return ""
	}
	if number == 0 {
		at.prefix = firstPrefix(raw)
		l.pages[0] = at
	}
	text, prefix := clean(raw, at.prefix)
	l.pages = append(l.pages, page{at.inFile + len(raw), at.inText + len(text), prefix})
	l.shelf.pages.Put(pageKey{l, number}, text, len(text))
	return text
}

// wholeLines does not end just behind a banner, since the lines after it tell how they are to be cleaned.
func (l *log) wholeLines(start int) string {
	size := sizeOf(l.file)
	for length := pageBytes; l.err == nil; length *= 2 {
		raw := l.raw(start, min(start+length, size))
		if start+length >= size {
			return raw
		}
		if end := pageEnd(raw); end > 0 {
			return raw[:end]
		}
		if length >= syntax.MaxBytes {
			l.err = fmt.Errorf("a few of its lines hold more than %d MiB, which is the limit", syntax.MaxBytes>>20)
		}
	}
	return ""
}

func pageEnd(raw string) int {
	end := strings.LastIndexByte(raw, '\n') + 1
	for start, tried := end, 0; start > 0 && tried < linesTried; tried++ {
		lineEnd := start
		start = strings.LastIndexByte(raw[:lineEnd-1], '\n') + 1
		if read.MayBeLog(raw[start:lineEnd]) {
			return start
		}
	}
	return end
}

// page returns the clean text of a page that has been read before.
func (l *log) page(number int) string {
	text, known := l.shelf.pages.Get(pageKey{l, number})
	if known {
		return text
	}
	at, next := l.pages[number], l.pages[number+1]
	text, _ = clean(l.raw(at.inFile, next.inFile), at.prefix)
	if len(text) != next.inText-at.inText {
		l.fail(errChanged)
		return ""
	}
	l.shelf.pages.Put(pageKey{l, number}, text, len(text))
	return text
}

func (l *log) fail(err error) {
	if l.err == nil {
		l.err = err
	}
}

// within yields a stretch of the clean text, a page at a time.
func (l *log) within(at extent) iter.Seq[string] {
	return func(yield func(string) bool) {
		number := sort.Search(len(l.pages), func(i int) bool { return l.pages[i].inText > at.start }) - 1
		for start := at.start; start < at.end; number++ {
			page, offset := l.page(number), l.pages[number].inText
			end := min(at.end, offset+len(page))
			if l.err != nil || !yield(page[start-offset:end-offset]) {
				return
			}
			start = end
		}
	}
}
