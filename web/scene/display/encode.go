package display

import (
	"errors"
	"strings"
	"unsafe"
)

const formatVersion = 3

type header struct {
	Version               uint32
	Width, Height         float32
	HasBlocks, IsOverview bool
}

// Encode returns the picture as bytes for Decode. They are its arrays as they lie in memory, so they suit the way
// from a worker to its page, and are no file format.
func (p *Picture) Encode() []byte {
	lengths := make([]uint32, len(p.Texts))
	for i, text := range p.Texts {
		lengths[i] = uint32(len(text))
	}
	data := make([]byte, 0, 1024+len(bytesOf(p.Boxes))+len(bytesOf(p.Edges))+len(bytesOf(p.Points)))
	data = appendArray(data, []header{{formatVersion, p.Width, p.Height, p.HasBlocks, p.IsOverview}})
	data = appendArray(data, p.Boxes)
	data = appendArray(data, p.Edges)
	data = appendArray(data, p.Points)
	data = appendArray(data, p.Aliases)
	data = appendArray(data, p.Legend)
	data = appendArray(data, lengths)
	return appendArray(data, []byte(strings.Join(p.Texts, "")))
}

var errDamaged = errors.New("the picture is cut off, or comes from another version of Passlens")

// Decode reads what Encode wrote.
func Decode(data []byte) (*Picture, error) {
	r := &reader{rest: data}
	head := readArray[header](r)
	if len(head) != 1 || head[0].Version != formatVersion {
		return nil, errDamaged
	}
	p := &Picture{Width: head[0].Width, Height: head[0].Height, HasBlocks: head[0].HasBlocks, IsOverview: head[0].IsOverview,
		Boxes: readArray[Box](r), Edges: readArray[Edge](r),
		Points: readArray[Point](r), Aliases: readArray[Alias](r), Legend: readArray[LegendEntry](r)}
	lengths, texts := readArray[uint32](r), string(readArray[byte](r))
	if r.short {
		return nil, errDamaged
	}
	p.Texts = make([]string, len(lengths))
	for i, length := range lengths {
		if int(length) > len(texts) {
			return nil, errDamaged
		}
		p.Texts[i], texts = texts[:length], texts[length:]
	}
	return p, nil
}

// bytesOf views an array without pointers as bytes.
func bytesOf[T any](items []T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(items))), len(items)*int(unsafe.Sizeof(*new(T))))
}

func appendArray[T any](data []byte, items []T) []byte {
	return append(append(data, bytesOf([]uint32{uint32(len(items))})...), bytesOf(items)...)
}

type reader struct {
	rest  []byte
	short bool
}

func readArray[T any](r *reader) []T {
	var count [1]uint32
	read := copy(bytesOf(count[:]), r.rest)
	r.rest = r.rest[read:]
	if r.short = r.short || read < 4 || int(count[0])*int(unsafe.Sizeof(*new(T))) > len(r.rest); r.short || count[0] == 0 {
		return nil
	}
	items := make([]T, count[0])
	r.rest = r.rest[copy(bytesOf(items), r.rest):]
	return items
}
