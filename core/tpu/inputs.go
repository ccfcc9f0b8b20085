package tpu

import (
	"bytes"
	"encoding/json"
	"fmt"

	"github.com/passlens/passlens/core/dialect/tf"
	"github.com/passlens/passlens/core/interp"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/tensor"
	"github.com/passlens/passlens/core/tensor/literal"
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

// RandomArguments makes up arguments for a program.
func RandomArguments(snapshot *ir.Snapshot, function string, seed uint64) ([]*tensor.Tensor, error) {
	main, parameters, err := signature(snapshot, function)
	arguments, budget := make([]*tensor.Tensor, len(parameters)), int64(interp.DefaultMaxElements)
	for i, p := range parameters {
		if arguments[i], err = literal.Random(p.Type, seed<<20+uint64(i)); err != nil {
			return nil, main.Errorf("as argument %d %v", i, err)
		}
		if budget -= arguments[i].Len(); budget < 0 {
			return nil, main.Errorf("has arguments beyond the memory budget of %d elements", interp.DefaultMaxElements)
		}
	}
	return arguments, err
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
		if arguments[i], err = literal.ParseJSON(p.Type, file.Arguments[i]); err != nil {
			return nil, fmt.Errorf("argument %d: %w", i, err)
		}
	}
	return arguments, nil
}
