package sim

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"

	"github.com/passlens/passlens/core/dialect/tf"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/tensor"
)

// Parameter is an argument of the function that Run executes.
type Parameter struct {
	// Name is the one from the model, or "".
	Name string
	// Type is that of the numbers to give. For a variable it is that of its value.
	Type     *ir.Type
	Variable bool
}

// Parameters lists what a program takes.
func Parameters(snapshot *ir.Snapshot) ([]Parameter, error) {
	_, parameters, err := signature(snapshot, "")
	return parameters, err
}

func signature(snapshot *ir.Snapshot, name string) (main *ir.Op, parameters []Parameter, err error) {
	if main, err = function(snapshot.Thaw().Root(), name); err != nil {
		return nil, nil, err
	}
	return main, ParametersOf(main), nil
}

// ParametersOf lists what a function takes.
func ParametersOf(fn *ir.Op) (parameters []Parameter) {
	for i, argument := range fn.Body().Args() {
		name := fn.Attr("arg_attrs").At(i).Get("tf._user_specified_name").Str()
		parameters = append(parameters, Parameter{name, contentType(argument), tf.IsResource(argument.Type())})
	}
	return parameters
}

// RandomArguments makes up arguments for a program. Floats are small and normally distributed, and integers are 0 or 1, so
// that they can serve as indexes. A dynamic dimension gets size 1.
func RandomArguments(snapshot *ir.Snapshot, function string, seed uint64) ([]*tensor.Tensor, error) {
	main, parameters, err := signature(snapshot, function)
	arguments, budget := make([]*tensor.Tensor, len(parameters)), int64(DefaultMaxElements)
	for i, p := range parameters {
		if arguments[i], err = randomTensor(p.Type, seed<<20+uint64(i)); err != nil {
			return nil, main.Errorf("as argument %d %v", i, err)
		}
		if budget -= arguments[i].Len(); budget < 0 {
			return nil, main.Errorf("has arguments beyond the memory budget of %d elements", DefaultMaxElements)
		}
	}
	return arguments, err
}

func randomTensor(t *ir.Type, seed uint64) (*tensor.Tensor, error) {
	if !t.HasRank() || !tensor.Holds(t.Elem()) {
		return nil, fmt.Errorf("needs a %s, which cannot be made up at random", t)
	}
	shape := ir.Map(t.Shape(), func(size int64) int64 { return max(size, -size) })
	if err := tensor.Fits(shape, DefaultMaxElements); err != nil {
		return nil, err
	}
	if t.Elem() == tf.String {
		return tensor.Zeros(tf.String, shape...), nil
	}
	// Weights of this spread keep a deep network's activations in range.
	spread := min(0.5, 1/math.Sqrt(float64(ir.Product(shape[:max(0, len(shape)-1)]))))
	source, numbers := rand.New(rand.NewPCG(seed, 0)), make([]float64, ir.Product(shape))
	for i := range numbers {
		if numbers[i] = spread * source.NormFloat64(); t.Elem().IsInt() {
			numbers[i] = float64(source.IntN(2))
		}
	}
	return tensor.Of(t.Elem(), shape, numbers...), nil
}

// ParseArguments reads {"arguments": [...]}, in which each argument is a number or nested lists.
func ParseArguments(snapshot *ir.Snapshot, function string, data []byte) ([]*tensor.Tensor, error) {
	_, parameters, err := signature(snapshot, function)
	if err != nil {
		return nil, err
	}
	var file struct{ Arguments []json.RawMessage }
	if err := json.Unmarshal(bytes.TrimPrefix(data, []byte("\ufeff")), &file); err != nil {
		return nil, fmt.Errorf(`the inputs are not JSON of the form {"arguments": [...]}: %w`, err)
	}
	if len(file.Arguments) != len(parameters) {
		return nil, fmt.Errorf("the program takes %d arguments, but the inputs have %d", len(parameters), len(file.Arguments))
	}
	arguments := make([]*tensor.Tensor, len(parameters))
	for i, p := range parameters {
		if arguments[i], err = ParseTensor(p.Type, file.Arguments[i]); err != nil {
			return nil, fmt.Errorf("argument %d: %w", i, err)
		}
	}
	return arguments, nil
}

// ParseTensor reads a tensor of a type from a JSON number or nested lists. "NaN" and "Infinity" are written as strings.
func ParseTensor(t *ir.Type, data []byte) (*tensor.Tensor, error) {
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
	if !ir.CompatibleShapes(t, ir.Tensor(t.Elem(), shape...)) {
		return nil, fmt.Errorf("want %s, but got shape %v", t, shape)
	}
	if t.Elem() == tf.String {
		return tensor.OfStrings(tf.String, shape, leaves...), nil
	}
	floats, ints := make([]float64, len(leaves)), make([]int64, len(leaves))
	for i, leaf := range leaves {
		if floats[i], err = strconv.ParseFloat(leaf, 64); err != nil || t.Elem().IsInt() && floats[i] != math.Trunc(floats[i]) {
			return nil, fmt.Errorf("%q is not a number of type %s", leaf, t.Elem())
		}
		var fits bool
		if ints[i], fits = integerOf(leaf, floats[i], t.Elem() == ir.UI64); !fits && t.Elem().IsInt() {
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

// JSON returns a tensor in the form that ParseTensor reads. A list of tensors is a list, and a handle its variable's value.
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
	case t.Elem == tf.String:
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
