package tpu

import (
	"path"

	"github.com/passlens/passlens/core/dialect/funcs"
	"github.com/passlens/passlens/core/dialect/tf"
	"github.com/passlens/passlens/core/interp"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/tensor"
)

// binding is what a run passes for a global tensor or an asset of a SavedModel.
type binding struct{ passed, first *tensor.Tensor }

func boundInput(fn *ir.Op, i int) *ir.Attr { return fn.Attr("arg_attrs").At(i).Get(tf.BoundInputAttr) }

func isInitializer(fn *ir.Op) bool { return fn.HasAttr("tf_saved_model.initializer_type") }

// supplied returns the types of the arguments that the caller gives. Those that are bound come last.
func (c Convention) supplied(fn *ir.Op) []*ir.Type {
	count := c.given
	for count > 0 && boundInput(fn, count-1) != nil {
		count--
	}
	return c.typ.Inputs()[:count]
}

// bind fills in the bound ones among a function's arguments.
func (t thread) bind(fn *ir.Op, arguments []interp.Value) error {
	for i := range arguments {
		reference := boundInput(fn, i)
		if reference == nil {
			continue
		}
		global := t.code.Symbols.Resolve(reference)
		if !global.Is(tf.GlobalTensor, tf.Asset) {
			return t.code.Faultf(fn, "has argument %d bound to %s, which is no global tensor or asset", i, reference)
		}
		if t.bindings[global] == nil {
			made, err := tensor.Try(func() *binding { return t.newBinding(global) })
			if err != nil {
				return t.code.Fault(global, err)
			}
			t.bindings[global] = made
		}
		arguments[i] = interp.Value{Object: t.bindings[global].passed}
	}
	return nil
}

func (t thread) newBinding(global *ir.Op) *binding {
	if global.Is(tf.Asset) {
		return &binding{passed: tensor.OfStrings(tf.String, nil, path.Clean(global.Attr("filename").Str()))}
	}
	value := global.Attr("value")
	if value == nil {
		tensor.Unsupportedf("has no value, since saved_model.pb came without the folder variables; " +
			"open the folder that holds both, or a zip of it")
	}
	t.onHost.Reserve(value.Type().Shape()...)
	first := tensor.FromAttr(value)
	return &binding{tf.Handle(&tensor.Variable{Value: first}), first}
}

// initialize runs the functions with which a SavedModel sets up its tables and its other state.
func (t thread) initialize(main *ir.Op) error {
	for op := range main.Parent().Body().Ops() {
		if !op.Is(tf.SessionInitializer) {
			continue
		}
		for _, fn := range ir.Map(op.Attr("initializers").Elems(), t.code.Symbols.Resolve) {
			if !fn.Is(funcs.Func) || fn.Body() == nil || len(Convention{}.ParametersOf(fn)) > 0 {
				return t.code.Faultf(op, "needs functions that have a body and only bound arguments")
			}
			arguments := make([]interp.Value, len(fn.Body().Args()))
			if err := t.bind(fn, arguments); err != nil {
				return err
			}
			if _, err := t.interpreter().Call(op, fn, arguments); err != nil {
				return err
			}
		}
	}
	return nil
}

// reportBindings notes the global tensors that the run has written.
func (m *machine) reportBindings() {
	for global, b := range m.bindings {
		if b.first != nil && b.passed.Variable.Value != b.first {
			m.report.Named[ir.SymbolName(global)] = b.passed.Variable.Value
		}
	}
}
