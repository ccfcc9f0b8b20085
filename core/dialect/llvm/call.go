package llvm

import (
	"errors"

	"github.com/passlens/passlens/core/dialect/native"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
)

const (
	calleeAttr   = "callee"
	operandsSlot = "callee_operands"

	restOfCall = " (`vararg` `(` $var_callee_type^ `)`)? custom<Bundles> attr-dict `:` custom<Signature>"
)

func callOps() []opspec.Op {
	return []opspec.Op{
		{
			Name:   "llvm.call",
			Traits: ir.Call,
			Format: "custom<Convention> custom<TailCall> custom<Callee>" + restOfCall,
			Custom: callDirectives,
			Verify: opspec.Checks(checkCall, opspec.Locally(checkBundles)),
			Eval:   opspec.Prepared(prepareCall),
		},
		{
			Name: "llvm.invoke",
			Format: "custom<Convention> custom<Callee> `to` $normalDest " + passedFormat("normalDestOperands") +
				" `unwind` $unwindDest " + passedFormat("unwindDestOperands") + restOfCall,
			Custom: callDirectives,
			Passes: opspec.PassesRuns("normalDestOperands", "unwindDestOperands"),
			Verify: opspec.Checks(checkCall, opspec.Locally(checkBundles)),
		},
		{
			Name:   "llvm.call_intrinsic",
			Format: "$intrin `(` $args `)` custom<Bundles> attr-dict `:` custom<Signature>",
			Custom: callDirectives,
			Verify: locally(checkBundles),
		},
		{
			Name:   "llvm.intr.assume",
			Format: "$cond custom<Bundles> `:` type($cond) attr-dict",
			Custom: callDirectives,
			Verify: locally(checkBundles),
			Eval:   doNothing,
		},
		landingPad,
	}
}

// argumentsOf returns the operands that the callee gets. An indirect call has the pointer to it before them.
func argumentsOf(op *ir.Op) []*ir.Value {
	start, end := op.OperandRun(0)
	if isIndirect(op.Def(), op.Attrs()) {
		start = min(start+1, end)
	}
	return op.Operands()[start:end]
}

func isIndirect(def *ir.OpDef, attrs ir.Attrs) bool {
	return def.IsProperty(calleeAttr) && attrs.Get(calleeAttr) == nil
}

func checkCall(symbols opspec.Symbols, op *ir.Op) error {
	if !op.HasAttr(calleeAttr) {
		if t := op.Input(operandsSlot).Type(); !IsPointer(t) && !isForeign(t) {
			return op.Errorf("needs a callee, or a pointer to one as its first operand")
		}
		return nil
	}
	fn := symbols.Symbol(op, op.Attr(calleeAttr))
	switch {
	case fn != nil && !fn.Def().Known, op.Is("llvm.invoke"):
		return nil
	case !fn.Is(Func):
		return op.Errorf("calls %s, but there is no such llvm.func", op.Attr(calleeAttr))
	}
	return checkCallee(op, fn)
}

// checkCallee compares the types of a call with those of a function.
func checkCallee(op, fn *ir.Op) error {
	t := fn.Attr(functionTypeAttr).Type()
	if !isFunction(t) {
		return op.Errorf("calls something that is not a function")
	}
	arguments := ir.TypesOf(argumentsOf(op))
	if isVariadic(t) {
		arguments = arguments[:min(len(arguments), len(inputsOf(t)))]
	}
	if err := opspec.SameTypes(op, "operands", arguments, "the callee's arguments", inputsOf(t)); err != nil {
		return err
	}
	return opspec.SameTypes(op, "results", op.ResultTypes(), "the callee's", resultsOf(t))
}

func prepareCall(op *ir.Op) (opspec.Evaluator, error) {
	count := len(argumentsOf(op))
	isDirect := op.HasAttr(calleeAttr)
	// Which function is meant is found out once for each pointer, and a direct call has only the null one.
	callees := map[uint64]opspec.Evaluator{}
	return func(c *opspec.Call) error {
		var address uint64
		all, arguments := c.In, c.In[:count]
		if !isDirect {
			address, arguments = c.In[0].Bits, c.In[1:][:count]
		}
		if callees[address] == nil {
			eval, err := linkerOf(c).callee(op, address)
			if err != nil {
				return err
			}
			callees[address] = eval
		}
		c.In = arguments
		err := callees[address](c)
		c.In = all
		return err
	}, nil
}

// callee returns the evaluator for the function that a call names, or else for the one at an address.
func (l *linker) callee(call *ir.Op, address uint64) (opspec.Evaluator, error) {
	fn := l.functions[address]
	if call.HasAttr(calleeAttr) {
		fn = l.symbols(call).Resolve(call.Attr(calleeAttr))
	}
	if fn == nil {
		return nil, errors.New("calls something that is not a function")
	}
	if err := checkCallee(call, fn); err != nil {
		return nil, err
	}
	name := ir.SymbolName(fn)
	if fn.Body() == nil {
		if eval := native.Find(name, ir.TypesOf(argumentsOf(call)), call.ResultTypes()); eval != nil {
			return eval, nil
		}
	}
	inputs, _ := Signature(fn)
	symbol := ir.Symbol(name)
	return func(c *opspec.Call) error {
		return c.Give(c.Machine.Function(symbol, c.In[:len(inputs)]))
	}, nil
}
