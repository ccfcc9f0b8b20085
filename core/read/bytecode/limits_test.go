package bytecode_test

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"io"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/passlens/passlens/core/read"
	"github.com/passlens/passlens/core/read/bytecode"
	"github.com/passlens/passlens/core/syntax"
)

// numbers writes each in the longest form that the format has.
func numbers(values ...int) (data []byte) {
	for _, value := range values {
		data = binary.LittleEndian.AppendUint64(append(data, 0), uint64(value))
	}
	return data
}

// sketch is a file of version 0 with one op, "a.a", whose attribute "a" is the last of some builtin ones. Those are
// counted from firstAttr.
type sketch struct {
	attrs, types [][]byte
	// blob, if any, is the resource "a", and regions is what follows the op's attributes.
	blob, regions []byte
}

const firstAttr = 3

func (s sketch) file() string {
	const hasAttrs, hasRegions = 0x01, 0x10
	unknown, name, dict := numbers(15), numbers(2, 1), numbers(1, 1, 1, firstAttr+len(s.attrs)-1)
	attrs := append([][]byte{unknown, name, dict}, s.attrs...)
	sizes := numbers(len(attrs), len(s.types))
	for _, entry := range slices.Concat(attrs, s.types) {
		sizes = append(sizes, numbers(0, 1, len(entry)<<1|1)...)
	}
	mask := byte(hasAttrs)
	if s.regions != nil {
		mask |= hasRegions
	}
	sections := [][]byte{
		append(numbers(2, 2, 8), "builtin\x00a\x00"...), numbers(2, 0, 1, 1, 1, 1),
		slices.Concat(slices.Concat(attrs, s.types)...), sizes,
		slices.Concat(numbers(1<<1, 0), []byte{mask}, numbers(0, 2), s.regions),
	}
	if s.blob != nil {
		value := append(numbers(1, len(s.blob)), s.blob...)
		sections = append(sections, value, append(numbers(0, 0, 1, 1, len(value)), 0))
	}
	data := []byte("ML\xefR\x01test\x00")
	for id, section := range sections {
		data = slices.Concat(data, []byte{byte(id)}, numbers(len(section)), section)
	}
	return string(data)
}

// arrays returns attributes of which each is an array of some copies of the one before.
func arrays(levels, copies int) [][]byte {
	attrs := [][]byte{numbers(7)}
	for i := range levels {
		attrs = append(attrs, append(numbers(0, copies), bytes.Repeat(numbers(firstAttr+i), copies)...))
	}
	return attrs
}

// byteVector returns the types i8 and tensor<size x i8>.
func byteVector(size int) [][]byte { return [][]byte{numbers(0, 8<<2), numbers(13, 1, size<<1, 0)} }

func TestASmallFileCannotAskForMuch(t *testing.T) {
	unit := arrays(0, 0)
	level := slices.Concat(numbers(1<<1, 1, 0, 1<<1, 0), []byte{0x10}, numbers(0))
	for want, s := range map[string]sketch{
		"in attribute 3: attribute 3 is a part of itself": {attrs: [][]byte{numbers(0, 1, firstAttr)}},
		"stands for more than":                            {attrs: arrays(100, 2)},
		"in attribute 49: this is nested more than 256":   {attrs: arrays(300, 1)},
		"in the ops: this is nested more than 256":        {attrs: unit, regions: bytes.Repeat(level, 300)},
		"cannot lie in the 0 bytes":                       {attrs: [][]byte{numbers(0, 1<<30)}},
		"too small for 1073741824 more values":            {attrs: unit, regions: numbers(1<<1, 1, 1<<30)},
		"2 bytes do not fit tensor<536870912xi8>": {
			attrs: [][]byte{append(numbers(18, 1, 2), 1, 2)}, types: byteVector(1 << 29),
		},
	} {
		if _, err := load(s.file()); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestWeightsStayInTheFile(t *testing.T) {
	const size = 16 << 20
	weights := bytes.Repeat([]byte{1, 2, 3, 0xFE}, size/4)
	for want, s := range map[string]sketch{
		`dense<"0x010203FE01`:      {attrs: [][]byte{append(numbers(18, 1, size), weights...)}, types: byteVector(size)},
		`a: "0x01000000010203FE01`: {attrs: [][]byte{numbers(16, 1, 0)}, types: byteVector(size), blob: weights},
	} {
		data := s.file()
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		file := read.File{Large: io.NewSectionReader(strings.NewReader(data), 0, int64(len(data)))}
		root := must(must(bytecode.Open(file, nil)).Load(read.Ends{})).Root()
		brief := syntax.Print(root, syntax.Options{Elide: 100})
		if runtime.ReadMemStats(&after); after.TotalAlloc-before.TotalAlloc > size/4 || len(brief) > 200 {
			t.Errorf("opening took %d bytes, and the text has %d", after.TotalAlloc-before.TotalAlloc, len(brief))
		}
		text := syntax.Print(root, syntax.Options{})
		if !strings.Contains(text, want) || !strings.Contains(text, fmt.Sprintf(`%X"`, weights)) {
			t.Errorf("the whole text is %.200s", text)
		}
	}
}
