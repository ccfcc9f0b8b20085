package bytecode

import (
	"fmt"
	"io"
	"math/bits"
	"strings"

	"github.com/passlens/passlens/core/read"
)

const (
	pageBytes = 64 << 10
	pageCount = 256
)

// pages reads a file in pieces, since a jump in it may be slow.
type pages struct {
	file  *io.SectionReader
	cache [pageCount]page
}

type page struct {
	start int64
	bytes []byte
}

// from returns the bytes from an offset within the file to the end of their page. They last until the next call.
func (p *pages) from(offset int64) []byte {
	start := offset - offset%pageBytes
	cached := &p.cache[offset/pageBytes%pageCount]
	if cached.bytes == nil || cached.start != start {
		size := min(pageBytes, p.file.Size()-start)
		if int64(cap(cached.bytes)) < size {
			cached.bytes = make([]byte, size)
		}
		cached.start, cached.bytes = start, cached.bytes[:size]
		if n, err := p.file.ReadAt(cached.bytes, start); n < len(cached.bytes) {
			panic(&read.Fault{Offset: start + int64(n), Message: fmt.Sprint("the file cannot be read: ", err)})
		}
	}
	return cached.bytes[offset-start:]
}

// span is a range of the file.
type span struct{ at, end int64 }

func (s span) left() int64 { return s.end - s.at }

// cursor reads a span from its start.
type cursor struct {
	span
	d *decoder
	// within says what the span holds. If the index is not negative, it says which of those.
	within string
	index  int
	// extent is that of the attribute or type that is being read, so far.
	extent
	// isTrial makes a fault in this span the end of a [cursor.try].
	isTrial bool
}

func (d *decoder) cursorAt(s span, within string) *cursor {
	return &cursor{span: s, d: d, within: within, index: -1}
}

type mismatch struct{}

func (c *cursor) fail(format string, arguments ...any) { c.failAt(c.at, format, arguments...) }

func (c *cursor) failAt(offset int64, format string, arguments ...any) {
	if c.isTrial {
		panic(mismatch{})
	}
	panic(c.fault(offset, format, arguments...))
}

func (c *cursor) fault(offset int64, format string, arguments ...any) *read.Fault {
	within := c.within
	if c.index >= 0 {
		within = fmt.Sprint(within, " ", c.index)
	}
	return &read.Fault{Offset: offset, Within: within, Message: fmt.Sprintf(format, arguments...)}
}

// try reports whether a function reads just the rest of the span. If not, the cursor stays where it was. It is for
// encodings that differ between the releases of a dialect, which a file does not name.
func (c *cursor) try(reads func(*cursor)) (fits bool) {
	defer func() {
		if failure := recover(); failure != nil && failure != (mismatch{}) {
			panic(failure)
		}
	}()
	trial := *c
	trial.isTrial = true
	reads(&trial)
	trial.finish()
	c.span, c.extent = trial.span, trial.extent
	return true
}

func (c *cursor) finish() {
	if c.left() > 0 {
		c.fail("%d bytes are left over", c.left())
	}
}

func (c *cursor) skip(size uint64) span {
	if size > uint64(c.left()) {
		c.fail("the bytecode is cut off or corrupt: only %d bytes are left here, and it needs %d", c.left(), size)
	}
	c.at += int64(size)
	return span{c.at - int64(size), c.at}
}

func (c *cursor) byte() byte { return c.d.from(c.skip(1).at)[0] }

func (c *cursor) bool() bool { return c.byte() != 0 }

// uint reads a number whose first byte has a trailing zero for each byte that follows.
func (c *cursor) uint() uint64 {
	first := c.byte()
	following := bits.TrailingZeros8(first)
	var rest uint64
	for i := range following {
		rest |= uint64(c.byte()) << (8 * i)
	}
	if first == 0 {
		return rest
	}
	return (rest<<8 | uint64(first)) >> (following + 1)
}

// int reads a number whose lowest bit is its sign.
func (c *cursor) int() int64 {
	value := c.uint()
	return int64(value>>1) ^ -int64(value&1)
}

func (c *cursor) flagged() (value uint64, flag bool) {
	value = c.uint()
	return value >> 1, value&1 != 0
}

// count reads the length of a list that follows.
func (c *cursor) count() int { return c.fitting(c.uint()) }

// fitting checks a count of things that take at least a byte each.
func (c *cursor) fitting(count uint64) int {
	if count > uint64(c.left()) {
		c.fail("a list of %d items cannot lie in the %d bytes that are left", count, c.left())
	}
	return int(count)
}

func list[T any](c *cursor, item func() T) []T { return repeat(c.count(), item) }

// repeat takes memory as the items come, since lists within lists may all claim the same bytes.
func repeat[T any](count int, item func() T) []T {
	items := make([]T, 0, min(count, 64))
	for range count {
		items = append(items, item())
	}
	return items
}

// pick returns the item of a table that an index in the file names.
func pick[T any](c *cursor, table []T, index uint64, what string) *T {
	if index >= uint64(len(table)) {
		c.fail("there is no %s %d, since there are only %d", what, index, len(table))
	}
	return &table[index]
}

func (c *cursor) text(size int64) string { return c.d.textOf(c.skip(uint64(size))) }

func (d *decoder) textOf(s span) string {
	var text strings.Builder
	text.Grow(int(s.left()))
	for s.left() > 0 {
		piece := d.from(s.at)
		piece = piece[:min(int64(len(piece)), s.left())]
		text.Write(piece)
		s.at += int64(len(piece))
	}
	return text.String()
}

func (d *decoder) stored(s span) *io.SectionReader {
	return io.NewSectionReader(d.file, s.at, s.left())
}

// terminated reads a text that ends in a zero.
func (c *cursor) terminated() string {
	var text []byte
	for next := c.byte(); next != 0; next = c.byte() {
		text = append(text, next)
	}
	return string(text)
}

func (c *cursor) blob() span { return c.skip(c.uint()) }

func (c *cursor) align(alignment uint64) {
	const padding = 0xCB
	if bits.OnesCount64(alignment) != 1 || alignment > 1<<31 {
		c.fail("%d is no alignment", alignment)
	}
	for uint64(c.at)%alignment != 0 {
		if c.byte() != padding {
			c.fail("expected padding up to a multiple of %d bytes", alignment)
		}
	}
}
