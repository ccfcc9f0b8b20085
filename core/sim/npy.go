package sim

import (
	"encoding/binary"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/passlens/passlens/core/dialect/tf"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/kernel"
)

var npyHeader = regexp.MustCompile(`'descr': *'[<|](\w+)', *'fortran_order': *False, *'shape': *\(([\d, ]*)\)`)

var npyTypes = map[string]*ir.Type{
	"b1": ir.I1, "i1": ir.I8, "i2": ir.I16, "i4": ir.I32, "i8": ir.I64, "u1": ir.UI8, "u2": ir.UI16, "u4": ir.UI32, "u8": ir.UI64,
	"f2": ir.F16, "f4": ir.F32, "f8": ir.F64,
}

// ParseNPY reads a tensor of a type from a NumPy file, and converts its elements to that type.
func ParseNPY(t *ir.Type, data []byte) (*kernel.Tensor, error) {
	if len(data) < 12 || string(data[:6]) != "\x93NUMPY" {
		return nil, errors.New("this is not a .npy file")
	}
	end := 10 + int(binary.LittleEndian.Uint16(data[8:]))
	if data[6] > 1 {
		end = 12 + int(binary.LittleEndian.Uint32(data[8:]))
	}
	end = min(end, len(data))
	header := npyHeader.FindStringSubmatch(string(data[:end]))
	if header == nil || npyTypes[header[1]] == nil {
		return nil, errors.New("the .npy file must hold little-endian numbers in C order")
	}
	var shape []int64
	for field := range strings.FieldsSeq(strings.ReplaceAll(header[2], ",", " ")) {
		size, _ := strconv.ParseInt(field, 10, 64) // Too many digits give the largest number, which does not fit below.
		shape = append(shape, size)
	}
	stored := ir.Tensor(npyTypes[header[1]], shape...)
	switch {
	case kernel.Fits(shape, DefaultMaxElements) != nil || int64(len(data)-end) != ir.Product(shape)*int64(stored.Elem().ByteWidth()):
		return nil, fmt.Errorf("the .npy file does not hold the %s that its header announces", stored)
	case !ir.CompatibleShapes(t, stored) || !kernel.Holds(t.Elem()) || t.Elem() == tf.String || t.Elem().IsInt() && stored.Elem().IsFloat():
		return nil, fmt.Errorf("want %s, but the .npy file holds %s", t, stored)
	}
	elements := ir.DenseRaw(stored, string(data[end:]))
	if t.Elem().IsFloat() {
		return kernel.Of(t.Elem(), shape, elements.Floats()...), nil
	}
	return kernel.Of(t.Elem(), shape, elements.Ints()...), nil
}
