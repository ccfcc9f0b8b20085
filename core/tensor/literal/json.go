// Package literal reads and writes tensors as users give them: as JSON, as NumPy files, or made up at random.
package literal

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/tensor"
)

// maxElements bounds a tensor that a few bytes announce.
const maxElements = 1 << 27

// ParseJSON reads a tensor of a type from a JSON number or nested lists. "NaN" and "Infinity" are written as strings.
func ParseJSON(t *ir.Type, data []byte) (*tensor.Tensor, error) {
	if !tensor.Holds(t.Elem()) {
		return nil, fmt.Errorf("the simulator has no tensors of %s", t.Elem())
	}
	if !json.Valid(data) {
		return nil, errors.New("want a number or nested lists, as in JSON")
	}
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	leaves, shape, err := readLists(decoder, nil)
	if err != nil {
		return nil, err
	}
	if len(leaves) == 0 && t.NumElements() == 0 {
		shape = t.Shape()
	}
	if !fitsShape(t, shape) {
		return nil, fmt.Errorf("want %s, but got shape %v", t, shape)
	}
	if tensor.IsText(t.Elem()) {
		return tensor.OfStrings(t.Elem(), shape, leaves...), nil
	}
	floats, ints := make([]float64, len(leaves)), make([]int64, len(leaves))
	for i, leaf := range leaves {
		if floats[i], err = strconv.ParseFloat(leaf, 64); err != nil || tensor.IsInteger(t.Elem()) && floats[i] != math.Trunc(floats[i]) {
			return nil, fmt.Errorf("%q is not a number of type %s", leaf, t.Elem())
		}
		var fits bool
		if ints[i], fits = integerOf(leaf, floats[i], t.Elem() == ir.UI64); !fits && tensor.IsInteger(t.Elem()) {
			return nil, fmt.Errorf("%s is beyond the range of %s", leaf, t.Elem())
		}
	}
	switch {
	case t.Elem().IsFloat():
		return converted(tensor.Of(ir.F64, shape, floats...), t.Elem())
	case t.Elem() == ir.UI64:
		return tensor.Of(ir.UI64, shape, ints...), nil
	}
	return converted(tensor.Of(ir.I64, shape, ints...), t.Elem())
}

// fitsShape reports whether a value of a type may have a shape. That of a scalar is empty.
func fitsShape(t *ir.Type, shape []int64) bool {
	if !t.IsShaped() {
		return len(shape) == 0
	}
	return ir.CompatibleShapes(t, ir.Tensor(t.Elem(), shape...))
}

// integerOf returns the 64 bits of a whole number, of which text has all digits and near the nearest float.
func integerOf(text string, near float64, unsigned bool) (bits int64, fits bool) {
	if strings.ContainsAny(text, ".eE") {
		text = strconv.FormatFloat(near, 'f', 0, 64)
	}
	if unsigned {
		n, err := strconv.ParseUint(text, 10, 64)
		return int64(n), err == nil
	}
	n, err := strconv.ParseInt(text, 10, 64)
	return n, err == nil
}

// readLists appends the text of each leaf of the next value, and returns the shape of its lists.
func readLists(decoder *json.Decoder, leaves []string) (_ []string, shape []int64, err error) {
	token, err := decoder.Token()
	switch {
	case err != nil:
		return nil, nil, err
	case token == true:
		return append(leaves, "1"), nil, nil
	case token == false:
		return append(leaves, "0"), nil, nil
	case token == nil || token == json.Delim('{'):
		return nil, nil, errors.New("want a number or nested lists")
	case token != json.Delim('['):
		return append(leaves, fmt.Sprint(token)), nil, nil
	}
	var count int64
	for ; decoder.More(); count++ {
		var inner []int64
		if leaves, inner, err = readLists(decoder, leaves); err != nil {
			return nil, nil, err
		}
		if count > 0 && !slices.Equal(inner, shape) {
			return nil, nil, errors.New("its lists are not all of one length")
		}
		shape = inner
	}
	_, err = decoder.Token()
	return leaves, slices.Insert(shape, 0, count), err
}

// JSON returns a tensor in the form that ParseJSON reads. A list of tensors is a list, and a handle its variable's value.
func JSON(t *tensor.Tensor) json.RawMessage {
	switch {
	case t == nil || t.Elem == ir.None:
		return []byte("null")
	case t.Variable != nil:
		return JSON(t.Variable.Value)
	case t.List != nil:
		items := ir.Map(t.List.Items, func(item *tensor.Tensor) []byte { return JSON(item) })
		return fmt.Appendf(nil, "[%s]", bytes.Join(items, []byte(",")))
	}
	return appendLists(nil, t, t.Shape, 0)
}

func appendLists(text []byte, t *tensor.Tensor, shape []int64, at int64) []byte {
	if len(shape) == 0 {
		return appendLeaf(text, t, at)
	}
	text = append(text, '[')
	for i := range shape[0] {
		if i > 0 {
			text = append(text, ',')
		}
		text = appendLists(text, t, shape[1:], at*shape[0]+i)
	}
	return append(text, ']')
}

// ElementText returns element i of a tensor as JSON.
func ElementText(t *tensor.Tensor, i int64) string { return string(appendLeaf(nil, t, i)) }

func appendLeaf(text []byte, t *tensor.Tensor, i int64) []byte {
	switch {
	case tensor.IsText(t.Elem):
		quoted, _ := json.Marshal(t.Strings[i])
		return append(text, quoted...)
	case t.Elem == ir.I1:
		return strconv.AppendBool(text, t.Int(i) != 0)
	case t.Elem == ir.UI64:
		return strconv.AppendUint(text, uint64(t.Int(i)), 10)
	case tensor.IsInteger(t.Elem):
		return strconv.AppendInt(text, t.Int(i), 10)
	case math.IsNaN(t.At(i)):
		return append(text, `"NaN"`...)
	case math.IsInf(t.At(i), 1):
		return append(text, `"Infinity"`...)
	case math.IsInf(t.At(i), -1):
		return append(text, `"-Infinity"`...)
	}
	return strconv.AppendFloat(text, t.At(i), 'g', -1, max(t.Elem.Width(), 32))
}
