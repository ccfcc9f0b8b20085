package tpu

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/passlens/passlens/core/dialect/funcs"
	"github.com/passlens/passlens/core/dialect/llvm"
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

	declared *ir.Type
}

// Parameters lists what a function takes, or for "" the entry function.
func Parameters(snapshot *ir.Snapshot, function string) ([]Parameter, error) {
	_, parameters, err := signature(snapshot, function)
	return parameters, err
}

func signature(snapshot *ir.Snapshot, name string) (main *ir.Op, parameters []Parameter, err error) {
	if main, err = function(snapshot.Thaw().Root(), name); err != nil {
		return nil, nil, err
	}
	parameters = Convention{}.ParametersOf(main)
	return main, parameters, unknownPointer(main, parameters)
}

func unknownPointer(fn *ir.Op, parameters []Parameter) error {
	const why = tensor.Unsupported("takes a pointer, and its text does not tell to what. An earlier step of its lowering does")
	if slices.ContainsFunc(parameters, func(p Parameter) bool { return llvm.IsPointer(p.Type) }) {
		return interp.Because(fn.Errorf("%v", why), why)
	}
	return nil
}

// ParametersOf lists what a function takes from a caller that keeps to the convention.
func (c Convention) ParametersOf(fn *ir.Op) []Parameter { return c.of(fn).parameters(fn) }

func (c Convention) parameters(fn *ir.Op) (parameters []Parameter) {
	for i, whole := range c.supplied(fn) {
		for _, t := range flatTypes(whole) {
			p := Parameter{Name: argumentName(fn, i), Type: t, declared: t}
			switch {
			case tensor.Step(t) > 0:
				p.Type = t.WithElem(t.Quant().Expressed)
			case tf.IsResource(t):
				p.Type, p.Variable = tf.HeldType(fn.Body().Arg(i)), true
			case t.IsMemRef() && t.Elem().IsVector():
				p.Type = asTensor(t)
			}
			parameters = append(parameters, p)
		}
	}
	widen(fn, parameters)
	return parameters
}

// argumentName returns the one that TensorFlow or JAX has recorded, or "".
func argumentName(fn *ir.Op, i int) string {
	if name := fn.Attr("arg_attrs").At(i).Get(tf.IndexPathAttr).At(0).Str(); name != "" {
		return name
	}
	if name := fn.Attr("arg_attrs").At(i).Get("tf._user_specified_name"); name != nil || !fn.Is(funcs.Func) {
		return name.Str()
	}
	return ir.Loc{Attr: fn.Body().Arg(i).Loc()}.Name()
}

// RandomArguments makes up arguments for a program.
func RandomArguments(snapshot *ir.Snapshot, function string, seed uint64) ([]*tensor.Tensor, error) {
	main, parameters, err := signature(snapshot, function)
	arguments, budget := make([]*tensor.Tensor, len(parameters)), int64(interp.DefaultMaxElements)
	for i, p := range parameters {
		if main.Is(llvm.Func) && p.Type.IsMemRef() && !p.Type.IsStatic() {
			return nil, main.Errorf("takes a memref whose sizes its text does not tell, so give the inputs")
		}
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
