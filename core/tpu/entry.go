package tpu

import (
	"errors"
	"slices"
	"strings"

	"github.com/passlens/passlens/core/dialect/funcs"
	"github.com/passlens/passlens/core/dialect/llvm"
	"github.com/passlens/passlens/core/dialect/tf"
	"github.com/passlens/passlens/core/interp"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/tensor"
)

// IsFunction reports whether a run can start at an op that has a body.
func IsFunction(op *ir.Op) bool { return op.Is(funcs.Func, llvm.Func) }

// Functions lists those of a module.
func Functions(module *ir.Op) []*ir.Op {
	return slices.DeleteFunc(module.Body().OpList(), func(op *ir.Op) bool { return !IsFunction(op) })
}

// IsPublic reports whether a function may be called from outside its module.
func IsPublic(fn *ir.Op) bool {
	linkage := fn.Attr("linkage").String()
	isLocal := strings.Contains(linkage, "<private>") || strings.Contains(linkage, "<internal>")
	return fn.Attr("sym_visibility").Str() != "private" && !isLocal && !strings.HasPrefix(funcs.Name(fn), wrapperPrefix)
}

// function returns the function of a name, or for "" the entry function.
func function(root *ir.Op, name string) (*ir.Op, error) {
	if name == "" {
		return entryFunction(root)
	}
	for _, fn := range Functions(root) {
		if funcs.Name(fn) == name && fn.Body() != nil {
			return fn, nil
		}
	}
	if fn := exported(root, name); fn != nil {
		return fn, nil
	}
	return nil, root.Errorf("has no function @%s to run%s", name, listSignatures(root))
}

const defaultSignature = "serving_default"

// exported returns the function of a model's signature, or nil.
func exported(root *ir.Op, signature string) *ir.Op {
	for _, fn := range Functions(root) {
		if slices.Contains(fn.Attr(tf.ExportedNamesAttr).Strings(), signature) && fn.Body() != nil {
			return fn
		}
	}
	return nil
}

func listSignatures(root *ir.Op) string {
	var names []string
	for _, fn := range Functions(root) {
		if !isInitializer(fn) {
			names = append(names, fn.Attr(tf.ExportedNamesAttr).Strings()...)
		}
	}
	if names == nil {
		return ""
	}
	return "; its signatures are " + strings.Join(names, ", ")
}

// EntryName returns the name of the function that Run executes unless it is told another, or "".
func EntryName(root *ir.Op) string {
	main, err := entryFunction(root)
	if err != nil {
		return ""
	}
	return funcs.Name(main)
}

// entryFunction returns @main, or else the default signature, or else the only public function.
func entryFunction(root *ir.Op) (*ir.Op, error) {
	var public []*ir.Op
	for _, fn := range Functions(root) {
		switch {
		case fn.Body() == nil:
		case funcs.Name(fn) == "main":
			return fn, nil
		case IsPublic(fn) && !isInitializer(fn):
			public = append(public, fn)
		}
	}
	if fn := exported(root, defaultSignature); fn != nil {
		return fn, nil
	}
	if len(public) != 1 {
		return nil, root.Errorf("has no function @main to run%s", listSignatures(root))
	}
	return public[0], nil
}

// ErrArguments is the cause of the error for arguments that do not fit the function.
var ErrArguments = errors.New("the arguments do not fit")

// bindArguments checks the arguments against the function's types, puts those of resources into new variables, and
// quantizes those that need it.
func bindArguments(main *ir.Op, c Convention, arguments []*tensor.Tensor, unrounded bool) ([]*tensor.Tensor, error) {
	parameters := c.parameters(main)
	if len(arguments) != len(parameters) {
		return nil, interp.Because(main.Errorf("takes %d arguments, but got %d", len(parameters), len(arguments)), ErrArguments)
	}
	inputs := slices.Clone(arguments)
	for i, parameter := range parameters {
		want, declared := parameter.Type, parameter.declared
		if !tf.CastCompatible(asTensor(want), inputs[i].Type()) {
			fault := main.Errorf("takes %s as argument %d, but got %s", want, i, inputs[i].Type())
			return nil, interp.Because(fault, ErrArguments)
		}
		if parameter.Variable {
			inputs[i] = tf.Handle(&tensor.Variable{Value: inputs[i]})
		} else if tensor.Step(declared) > 0 && !unrounded {
			inputs[i] = tensor.Quantize(inputs[i], declared.Elem())
		}
	}
	return inputs, nil
}

// asTensor returns the type of the tensor that a value of a type is given as.
func asTensor(t *ir.Type) *ir.Type {
	switch {
	case t.IsTensor():
		return t
	case t.IsShaped() && !t.HasRank():
		return ir.Unranked(t.Elem())
	}
	return ir.Tensor(t.Elem().Elem(), slices.Concat(t.Shape(), vectorShape(t))...)
}

// vectorShape returns that of the elements of a memref of vectors.
func vectorShape(t *ir.Type) []int64 {
	if !t.IsMemRef() {
		return nil
	}
	return t.Elem().Shape()
}
