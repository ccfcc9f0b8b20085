package funcs

import (
	"github.com/passlens/passlens/core/dialect"
	"github.com/passlens/passlens/core/ir"
)

func init() {
	none, many := dialect.Exactly(0), dialect.AtLeast(0)
	dialect.RegisterChecks(Func, dialect.Counts(none, none), dialect.Needs(ir.StringAttr, dialect.SymbolNameAttr), checkFunc)
	dialect.RegisterChecks(Return, dialect.Counts(many, none), dialect.Inside(Func), checkReturn)
	dialect.RegisterChecks(Call, dialect.Calls("callee"), func(v *dialect.Verifier, op *ir.Op) error {
		return checkCall(op, op.OperandTypes(), Type(v.Symbol(op, op.Attr("callee"))))
	})
	dialect.RegisterChecks("func.call_indirect", dialect.Counts(dialect.AtLeast(1), many), func(_ *dialect.Verifier, op *ir.Op) error {
		return checkCall(op, op.OperandTypes()[1:], op.Operand(0).Type())
	})
	dialect.RegisterChecks("func.constant", dialect.Counts(none, dialect.Exactly(1)), dialect.Calls("value"))
}

func checkFunc(_ *dialect.Verifier, fn *ir.Op) error {
	switch {
	case Type(fn).Kind() != ir.FunctionKind || len(fn.Regions()) != 1:
		return fn.Errorf("needs a function type as '%s', and one region", typeAttr)
	case fn.Body() == nil && dialect.IsPublic(fn):
		return fn.Errorf("has no body, so it must be private")
	case fn.HasAttr(argAttrsAttr) && fn.Attr(argAttrsAttr).Len() != len(Type(fn).Inputs()):
		return fn.Errorf("needs one entry in '%s' for each argument", argAttrsAttr)
	case fn.HasAttr(resultAttrsAttr) && fn.Attr(resultAttrsAttr).Len() != len(Type(fn).Results()):
		return fn.Errorf("needs one entry in '%s' for each result", resultAttrsAttr)
	case fn.Body() == nil:
		return nil
	}
	return dialect.SameTypes(fn, "arguments", ir.TypesOf(fn.Body().Args()), "those that it declares", Type(fn).Inputs())
}

func checkReturn(_ *dialect.Verifier, op *ir.Op) error {
	return dialect.SameTypes(op, "operands", op.OperandTypes(), "the function's results", Type(op.Parent()).Results())
}

func checkCall(op *ir.Op, arguments []*ir.Type, callee *ir.Type) error {
	if callee.Kind() != ir.FunctionKind {
		return op.Errorf("calls something that is not a function")
	}
	if err := dialect.SameTypes(op, "operands", arguments, "the callee's arguments", callee.Inputs()); err != nil {
		return err
	}
	return dialect.SameTypes(op, "results", op.ResultTypes(), "the callee's", callee.Results())
}
