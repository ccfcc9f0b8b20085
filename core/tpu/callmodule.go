package tpu

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/passlens/passlens/core/analysis"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/nested"
	"github.com/passlens/passlens/core/tensor"
	"github.com/passlens/passlens/core/verify"
)

const xlaCallModule = "tf.XlaCallModule"

// namedEntry returns the function of an XlaCallModule whose module a pass has moved out of its string, or nil.
func namedEntry(op *ir.Op) *ir.Attr {
	if op.Attr("module").Str() != "" {
		return nil
	}
	return op.Attr("_entry_function")
}

// calledModule returns the verified program of an XlaCallModule.
func calledModule(op *ir.Op) (*program, error) {
	snapshot, err := nested.Read(op.Def(), op.Attrs())
	if snapshot == nil {
		return nil, cmp.Or[error](err, tensor.Unsupported("has no module"))
	}
	module := snapshot.Thaw()
	if err := verify.Program(module); err != nil {
		return nil, fmt.Errorf("holds a program that is not valid: %s", err.Error())
	}
	p := &program{compile: op, symbols: analysis.SymbolsOf(module.Root()), isForeign: true}
	if p.main, err = entryFunction(module.Root()); err != nil {
		return nil, errors.New("holds a program without a function @main")
	}
	return p, nil
}

func (e *estimator) walkCalledModule(op *ir.Op, at walkPlace) error {
	at.site = cmp.Or(at.site, op)
	p, err := calledModule(op)
	if err != nil {
		return at.site.Errorf("%v", err)
	}
	at.symbols = p.symbols
	return e.walk(p.main, at)
}

func callModule(t thread, c *call) ([]*tensor.Tensor, error) {
	arguments := c.inputs("args")
	if entry := namedEntry(c.op); entry != nil {
		results, err := t.interpreter().CallSymbol(c.op, entry, valuesOf(arguments))
		if err != nil {
			return nil, err
		}
		return tensorsOf(c.op.Results(), ir.Map(results, t.Own)), nil
	}
	p := t.modules[c.op]
	if p == nil {
		var err error
		if p, err = calledModule(c.op); err != nil {
			return nil, err
		}
		t.modules[c.op] = p
	}
	parameters := p.main.Body().Args()
	platforms := c.op.Attr("platforms").Strings()
	if len(platforms) > 1 && len(parameters) == len(arguments)+1 && parameters[0].Type().Elem().IsInt() {
		arguments = slices.Concat([]*tensor.Tensor{t.platformIndex(platforms, parameters[0].Type())}, arguments)
	}
	fits := func(parameter *ir.Value, argument *tensor.Tensor) bool {
		return parameter.Type().Elem() == argument.Elem && ir.CompatibleShapes(parameter.Type(), argument.Type())
	}
	if !slices.EqualFunc(parameters, arguments, fits) {
		return nil, fmt.Errorf("holds a program that takes (%s), and not its operands", ir.JoinTypes(ir.TypesOf(parameters)))
	}
	t.code.Symbols = p.symbols
	if t.holder == nil {
		t.code.Site, t.holder = c.op, c.op
	}
	return t.function(p.main, p.main, arguments)
}

// platformIndex is the first argument of a program for several platforms. It picks the first if the thread's is none.
func (t thread) platformIndex(platforms []string, declared *ir.Type) *tensor.Tensor {
	own := "CPU"
	if t.onCore {
		own = "TPU"
	}
	return tensor.Scalar(declared.Elem(), int64(max(0, slices.Index(platforms, own))))
}
