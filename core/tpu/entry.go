package tpu

import (
	"errors"
	"slices"

	"github.com/passlens/passlens/core/dialect/funcs"
	"github.com/passlens/passlens/core/dialect/tf"
	"github.com/passlens/passlens/core/interp"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/tensor"
)

// function returns the function of a name, or for "" the entry function.
func function(root *ir.Op, name string) (*ir.Op, error) {
	if name == "" {
		return entryFunction(root)
	}
	for _, fn := range funcs.In(root) {
		if funcs.Name(fn) == name && fn.Body() != nil {
			return fn, nil
		}
	}
	return nil, root.Errorf("has no function @%s to run", name)
}

// EntryName returns the name of the function that Run executes unless it is told another, or "".
func EntryName(root *ir.Op) string {
	main, err := entryFunction(root)
	if err != nil {
		return ""
	}
	return funcs.Name(main)
}

// entryFunction returns @main, or else the only public function.
func entryFunction(root *ir.Op) (*ir.Op, error) {
	var public []*ir.Op
	for _, fn := range funcs.In(root) {
		switch {
		case fn.Body() == nil:
		case funcs.Name(fn) == "main":
			return fn, nil
		case fn.Attr("sym_visibility").Str() != "private":
			public = append(public, fn)
		}
	}
	if len(public) != 1 {
		return nil, root.Errorf("has no function @main to run")
	}
	return public[0], nil
}

// ErrArguments is the cause of the error for arguments that do not fit the function.
var ErrArguments = errors.New("the arguments do not fit")

// bindArguments checks the arguments against the function's types, puts those of resources into new variables, and
// quantizes those that need it.
func bindArguments(main *ir.Op, arguments []*tensor.Tensor, unrounded bool) ([]*tensor.Tensor, error) {
	parameters := main.Body().Args()
	if len(arguments) != len(parameters) {
		return nil, interp.Because(main.Errorf("takes %d arguments, but got %d", len(parameters), len(arguments)), ErrArguments)
	}
	inputs := slices.Clone(arguments)
	for i, parameter := range parameters {
		want := contentType(parameter)
		if !tf.CastCompatible(asTensor(want), inputs[i].Type()) {
			fault := main.Errorf("takes %s as argument %d, but got %s", want, i, inputs[i].Type())
			return nil, interp.Because(fault, ErrArguments)
		}
		if tf.IsResource(parameter.Type()) {
			inputs[i] = tf.Handle(&tensor.Variable{Value: inputs[i]})
		} else if tensor.Step(parameter.Type()) > 0 && !unrounded {
			inputs[i] = tensor.Quantize(inputs[i], parameter.Type().Elem())
		}
	}
	return inputs, nil
}

// contentType returns the type of the numbers that stand for an argument.
func contentType(parameter *ir.Value) *ir.Type {
	t := parameter.Type()
	if tensor.Step(t) > 0 {
		return t.WithElem(t.Quant().Expressed)
	}
	if tf.IsResource(t) {
		return tf.HeldType(parameter)
	}
	return t
}

// asTensor returns the type of the tensor that a value of a type is given as.
func asTensor(t *ir.Type) *ir.Type {
	if t.IsTensor() {
		return t
	}
	return ir.Tensor(t.Elem(), t.Shape()...)
}
