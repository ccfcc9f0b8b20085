package funcs

import (
	"github.com/passlens/passlens/core/analysis"
	"github.com/passlens/passlens/core/dialect"
	"github.com/passlens/passlens/core/dialect/native"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
	"github.com/passlens/passlens/core/rewrite"
	"github.com/passlens/passlens/core/syntax"
)

// Dialect returns the dialect.
func Dialect() dialect.Dialect {
	ops := []opspec.Op{function, returnOp, call, indirectCall, constant}
	return dialect.Dialect{
		Specs:     opspec.Dialect{Name: "func", Complete: true, Ops: ops, Materialize: materialize},
		Canonical: []rewrite.Pattern{rewrite.On("call directly", callDirectly, indirectCall.Name)},
		Syntax:    syntax.Dialect{Closed: true, OnceStandard: "func return call call_indirect"},
	}
}

const signatureAttrs = "arg_attrs?: array; res_attrs?: array"

var function = opspec.Op{
	Name:           Func,
	Regions:        opspec.Named("body"),
	Attrs:          opspec.Attrs("sym_name: name; sym_visibility?: string; function_type: type; no_inline?: unit; " + signatureAttrs),
	Traits:         ir.IsolatedFromAbove,
	Format:         "custom<Function>",
	Custom:         opspec.Directives{"Function": Syntax},
	DefaultDialect: "func",
	Verify:         opspec.Checks(opspec.Locally(checkFunc)),
}

func checkFunc(fn *ir.Op) error {
	switch {
	case Type(fn).Kind() != ir.FunctionKind:
		return fn.Errorf("needs a function type as '%s'", typeAttr)
	case fn.Body() == nil && ir.IsPublic(fn):
		return fn.Errorf("has no body, so it must be private")
	case fn.HasAttr(argAttrsAttr) && fn.Attr(argAttrsAttr).Len() != len(Type(fn).Inputs()):
		return fn.Errorf("needs one entry in '%s' for each argument", argAttrsAttr)
	case fn.HasAttr(resultAttrsAttr) && fn.Attr(resultAttrsAttr).Len() != len(Type(fn).Results()):
		return fn.Errorf("needs one entry in '%s' for each result", resultAttrsAttr)
	case fn.Body() == nil:
		return nil
	}
	return opspec.SameTypes(fn, "arguments", ir.TypesOf(fn.Body().Args()), "those that it declares", Type(fn).Inputs())
}

// ReturnFormat is that of a terminator which only hands its operands on.
const ReturnFormat = "attr-dict (operands^ `:` type(operands))?"

var returnOp = opspec.Op{
	Name:     Return,
	Operands: opspec.Named("operands..."),
	Traits:   ir.Pure | ir.Terminator,
	Format:   ReturnFormat,
	Verify:   opspec.Checks(opspec.Inside(Func), opspec.Locally(checkReturn)),
}

func checkReturn(op *ir.Op) error {
	return opspec.SameTypes(op, "operands", op.OperandTypes(), "the function's results", Type(op.Parent()).Results())
}

// CallFormat is that of an op which calls the function in its attribute callee.
const CallFormat = "$callee `(` operands `)` attr-dict `:` functional-type(operands, results)"

var call = opspec.Op{
	Name:     Call,
	Operands: opspec.Named("operands..."),
	Results:  opspec.Named("results..."),
	Attrs:    opspec.Attrs("callee: symbol; no_inline?: unit; " + signatureAttrs),
	Traits:   ir.Call,
	Format:   CallFormat,
	Eval:     opspec.Prepared(prepareCall),
	Verify: opspec.Checks(Exist("callee"), func(symbols opspec.Symbols, op *ir.Op) error {
		return checkCall(op, op.OperandTypes(), Type(symbols.Symbol(op, op.Attr("callee"))))
	}),
}

func prepareCall(op *ir.Op) (opspec.Evaluator, error) {
	callee := op.Attr("callee")
	if eval := native.Find(callee.Str(), op.OperandTypes(), op.ResultTypes()); eval != nil {
		if fn := analysis.SymbolsOf(op).Resolve(callee); fn != nil && fn.Body() == nil {
			return eval, nil
		}
	}
	return func(c *opspec.Call) error { return c.Give(c.Machine.Function(callee, c.In)) }, nil
}

var indirectCall = opspec.Op{
	Name:     "func.call_indirect",
	Operands: opspec.Named("callee: function; arguments..."),
	Results:  opspec.Named("results..."),
	Attrs:    opspec.Attrs(signatureAttrs),
	Traits:   ir.Call,
	Format:   "$callee `(` $arguments `)` attr-dict `:` type($callee) custom<TypesOfCallee>",
	Custom:   opspec.Directives{"TypesOfCallee": syntax.Implied(takeTypesOfCallee)},
	Eval: func(c *opspec.Call) error {
		callee, _ := c.Input("callee").Object.(functionValue)
		return c.Give(c.Machine.Function(callee.symbol, c.Inputs("arguments")))
	},
	Verify: opspec.Checks(opspec.Locally(func(op *ir.Op) error {
		return checkCall(op, ir.TypesOf(op.Inputs("arguments")), op.Input("callee").Type())
	})),
}

func takeTypesOfCallee(_ *syntax.Parser, d *syntax.Draft) {
	callee := d.TypesOf("callee")[0]
	d.SetTypes("arguments", callee.Inputs()...)
	d.SetTypes("results", callee.Results()...)
}

func checkCall(op *ir.Op, arguments []*ir.Type, callee *ir.Type) error {
	if callee.Kind() != ir.FunctionKind {
		return op.Errorf("calls something that is not a function")
	}
	if err := opspec.SameTypes(op, "operands", arguments, "the callee's arguments", callee.Inputs()); err != nil {
		return err
	}
	return opspec.SameTypes(op, "results", op.ResultTypes(), "the callee's", callee.Results())
}

var constant = opspec.Op{
	Name:       "func.constant",
	Results:    opspec.Named("function"),
	Attrs:      opspec.Attrs("value: symbol"),
	Traits:     ir.Pure | ir.ConstantLike,
	Format:     "attr-dict $value `:` type($function)",
	NameResult: func(*ir.Op, int) string { return "f" },
	Verify:     opspec.Checks(Exist("value")),
	Eval: func(c *opspec.Call) error {
		c.Out[0].Object = functionValue{c.Op.Attr("value"), c.Op.Result(0).Type()}
		return nil
	},
	Cost: opspec.Free,
}

// functionValue is a function as the value of a running program.
type functionValue struct {
	symbol *ir.Attr
	typ    *ir.Type
}

func (f functionValue) Type() *ir.Type { return f.typ }

// Exist checks that these attributes name functions, each by a symbol or by an array of them.
func Exist(names ...string) opspec.Check {
	return func(symbols opspec.Symbols, op *ir.Op) error {
		for _, name := range names {
			for _, reference := range References(op.Attr(name)) {
				if reference.Kind() != ir.SymbolAttr {
					return op.Errorf("needs a symbol as '%s'", name)
				}
				if !symbols.Symbol(op, reference).Is(Func) {
					return op.Errorf("refers to %s as '%s', but there is no such function", reference, name)
				}
			}
		}
		return nil
	}
}

// References returns the members of an array, or else the attribute itself.
func References(attr *ir.Attr) []*ir.Attr {
	if attr.Kind() == ir.ArrayAttr {
		return attr.Elems()
	}
	return []*ir.Attr{attr}
}
