package literal

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/tensor"
)

var npyHeader = regexp.MustCompile(
	`'descr': *'([<>|]?)(\w+)', *'fortran_order': *(True|False), *'shape': *\(([\d, ]*)\)`)

// NumPy has no bf16 of its own, and saves that of ml_dtypes as two bytes of no type.
var npyTypes = map[string]*ir.Type{
	"b1": ir.I1, "i1": ir.I8, "i2": ir.I16, "i4": ir.I32, "i8": ir.I64,
	"u1": ir.UI8, "u2": ir.UI16, "u4": ir.UI32, "u8": ir.UI64,
	"f2": ir.F16, "f4": ir.F32, "f8": ir.F64, "V2": ir.BF16, "bfloat16": ir.BF16,
}

// ParseNPY reads a tensor of a type from a NumPy file, and converts its elements to that type.
func ParseNPY(t *ir.Type, data []byte) (*tensor.Tensor, error) {
	stored, err := readNPY(data)
	if err != nil {
		return nil, err
	}
	elem := t.Elem()
	convertible := tensor.Holds(elem) && !tensor.IsText(elem) && (elem.IsFloat() || !stored.Elem.IsFloat())
	if !convertible || !fitsShape(t, stored.Shape) {
		return nil, fmt.Errorf("want %s, but the .npy file holds %s", t, stored.Type())
	}
	return converted(stored, elem)
}

// IsNPY reports whether some bytes begin as a .npy file does.
func IsNPY(data []byte) bool { return bytes.HasPrefix(data, []byte("\x93NUMPY")) }

func readNPY(data []byte) (*tensor.Tensor, error) {
	if len(data) < 12 || !IsNPY(data) {
		return nil, errors.New("this is not a .npy file")
	}
	end := 10 + int(binary.LittleEndian.Uint16(data[8:]))
	if data[6] > 1 {
		end = 12 + int(binary.LittleEndian.Uint32(data[8:]))
	}
	end = min(end, len(data))
	header := npyHeader.FindStringSubmatch(string(data[:end]))
	if header == nil || npyTypes[header[2]] == nil {
		return nil, errors.New("the .npy file must hold bools, integers or floats")
	}
	bigEndian, elem, fortran := header[1] == ">", npyTypes[header[2]], header[3] == "True"
	var shape []int64
	for field := range strings.FieldsSeq(strings.ReplaceAll(header[4], ",", " ")) {
		size, _ := strconv.ParseInt(field, 10, 64) // Too many digits give the largest number, which does not fit below.
		shape = append(shape, size)
	}
	stored, raw, width := ir.Tensor(elem, shape...), data[end:], elem.ByteWidth()
	if tensor.Fits(shape, maxElements) != nil || int64(len(raw)) != ir.Product(shape)*int64(width) {
		return nil, fmt.Errorf("the .npy file does not hold the %s that its header announces", stored)
	}
	ordered := make([]byte, 0, len(raw))
	for i := range ir.Product(shape) {
		at := i
		if fortran {
			at = columnMajor(i, shape)
		}
		ordered = append(ordered, raw[int(at)*width:][:width]...)
		if bigEndian {
			slices.Reverse(ordered[len(ordered)-width:])
		}
	}
	return tensor.FromBytes(elem, shape, string(ordered)), nil
}

// columnMajor returns where the element that is number i in row-major order lies when the first index varies fastest.
func columnMajor(i int64, shape []int64) (at int64) {
	for _, size := range slices.Backward(shape) {
		at = at*size + i%size
		i /= size
	}
	return at
}

// converted gives t another element type. It rounds floats, but refuses a number that is out of the type's range.
func converted(t *tensor.Tensor, elem *ir.Type) (*tensor.Tensor, error) {
	var result *tensor.Tensor
	if elem.IsFloat() {
		floats := make([]float64, t.Len())
		for i := range floats {
			floats[i] = t.At(int64(i))
		}
		result = tensor.Of(elem, t.Shape, floats...)
	} else {
		result = tensor.Of(elem, t.Shape, t.Ints()...)
	}
	for i := range t.Len() {
		was, is := t.At(i), result.At(i)
		overflows := math.Abs(was) <= math.MaxFloat64 && !(math.Abs(is) <= math.MaxFloat64)
		if overflows || !elem.IsFloat() && was != is {
			return nil, fmt.Errorf("%s is beyond the range of %s", ElementText(t, i), elem)
		}
	}
	return result, nil
}
