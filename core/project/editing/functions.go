package editing

import (
	"errors"
	"slices"
	"strings"

	"github.com/passlens/passlens/core/analysis"
	"github.com/passlens/passlens/core/dialect/funcs"
	"github.com/passlens/passlens/core/ir"
)

// AddFunction appends one that takes nothing and returns nothing to the module that is or holds an op.
func (e *Editor) AddFunction(near *ir.Op, name string) error {
	name = strings.TrimPrefix(strings.TrimSpace(name), "@")
	module := ir.SymbolTableOf(near)
	switch {
	case module == nil || module.Body() == nil:
		return errors.New("there is no module to hold a function")
	case name == "":
		return errors.New("a function needs a name")
	case analysis.SymbolsOf(module).Lookup(name) != nil:
		return errors.New("there is a @" + name + " already")
	}
	fn := funcs.New(ir.AtEnd(module.Body()).From(newOp(funcs.Func, nil, nil)), name, nil, nil)
	fn.Region(0).AddBlock().Append(newOp(funcs.Return, nil, nil))
	e.Made = append(e.Made, fn)
	return nil
}

// AddArgument appends one to the first block of an op. The calls of a function get a hole for it.
func (e *Editor) AddArgument(op *ir.Op, t *ir.Type) (*ir.Value, error) {
	if op.Body() == nil || op.Has(ir.SymbolTable) {
		return nil, op.Errorf("has no body that could take an argument")
	}
	if carries(op) && len(OpenSlots(op)) > 0 {
		e.addResult(op, nil, ir.Placeholder(t))
		return op.Body().Arg(len(op.Body().Args()) - 1), nil
	}
	for _, call := range callersOf(op) {
		call.AddOperands(e.hole(call.Block(), t))
	}
	argument := op.Body().AddArg(t)
	e.declareArguments(op)
	return argument, nil
}

// RemoveArgument leaves holes where it was used. A loop stops carrying the value.
func (e *Editor) RemoveArgument(argument *ir.Value) error {
	block, index := argument.Block(), argument.Index()
	op := block.Parent()
	if !argument.IsArg() || !block.IsEntry() {
		return op.Errorf("can lose only an argument of the first block of a region")
	}
	if carries(op) {
		result := index - len(block.Args()) + op.NumResults()
		if result < 0 {
			return op.Errorf("needs its counter")
		}
		e.removeResult(op, result)
		return nil
	}
	isIt := func(i int) bool { return i == index }
	e.disconnect(argument)
	for _, call := range callersOf(op) {
		call.EraseOperands(isIt)
	}
	if op.Is(funcs.Func) && len(funcs.Type(op).Inputs()) == len(block.Args()) {
		funcs.EraseArgs(op, isIt)
	} else {
		block.EraseArgs(isIt)
	}
	return nil
}

// declareArguments keeps the type of a function in step with its body, and the holes of its calls with that.
func (e *Editor) declareArguments(fn *ir.Op) {
	if fn.Is(funcs.Func) {
		funcs.SetType(fn, ir.TypesOf(fn.Body().Args()), resultsOf(fn))
		e.waiting = append(e.waiting, callersOf(fn)...)
	}
}

// declareResult gives a function or an op another type for one result.
func (e *Editor) declareResult(owner *ir.Op, result int, t *ir.Type) {
	results := slices.Clone(resultsOf(owner))
	if result >= len(results) || results[result] == t {
		return
	}
	e.waiting = append(e.waiting, exitsOf(owner)...)
	if !owner.Is(funcs.Func) {
		e.Retype(owner.Result(result), t)
		return
	}
	results[result] = t
	funcs.SetType(owner, funcs.Type(owner).Inputs(), results)
	for _, call := range callersOf(owner) {
		e.Retype(call.Result(result), t)
	}
}

// SetAttr takes the short spellings of [Attr]. References follow a symbol that gets another name.
func (e *Editor) SetAttr(op *ir.Op, name, text string) error {
	value, err := Attr(op, name, text)
	if err != nil {
		return err
	}
	if name == ir.SymbolNameAttr && op.Parent().Has(ir.SymbolTable) && value.Str() != "" {
		for _, use := range analysis.SymbolsOf(op.Parent()).UsesByName()[ir.SymbolName(op)] {
			use.Retarget(value.Str())
		}
	}
	op.SetAttr(name, value)
	e.Revisit(op)
	return nil
}

// Revisit is for an op whose attributes have changed. The users of a constant may take a shape from it.
func (e *Editor) Revisit(op *ir.Op) {
	e.waiting = append(e.waiting, op)
	if op.Has(ir.ConstantLike) {
		e.Touch(op)
		e.waiting = slices.Concat(e.waiting, op.Users(), Drawn(op).Users())
	}
}
