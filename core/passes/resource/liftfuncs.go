package resource

import (
	"slices"

	"github.com/passlens/passlens/core/dialect/funcs"
	"github.com/passlens/passlens/core/dialect/tf"
	"github.com/passlens/passlens/core/ir"
)

// argumentUse is how a group of functions with the same arguments use the handle at one place.
type argumentUse struct {
	index         int
	held          *ir.Type
	used, written bool
}

// argumentUses returns the handles that all of the functions only read, write and return.
func argumentUses(functions []*ir.Op) (uses []argumentUse) {
	for i, argument := range functions[0].Body().Args() {
		use, plain := argumentUse{index: i}, tf.IsResource(argument.Type())
		for _, fn := range functions {
			if plain = plain && tf.IsResource(fn.Body().Arg(i).Type()); !plain {
				break
			}
			v := variableIn(fn, fn.Body().Arg(i))
			plain = !slices.ContainsFunc(v.handle.Users(), func(op *ir.Op) bool {
				return op.Parent() != fn || !op.Is(tf.ReadVariable, tf.AssignVariable, funcs.Return)
			})
			if len(v.reads)+len(v.writes) > 0 {
				use.held, use.used, use.written = v.held, true, use.written || len(v.writes) > 0
			}
		}
		if plain {
			uses = append(uses, use)
		}
	}
	return uses
}

func unusedAmong(uses []argumentUse) func(int) bool {
	return func(i int) bool {
		return slices.ContainsFunc(uses, func(use argumentUse) bool { return use.index == i && !use.used })
	}
}

// passValues makes a function take values where it took handles. In a loop's body each final value is returned in the
// place of its handle; other functions that write return it behind their results.
func passValues(fn *ir.Op, uses []argumentUse, isLoopBody, returnsWrites bool) {
	body := fn.Body()
	for _, use := range uses {
		if !use.used {
			continue
		}
		v := variableIn(fn, body.Arg(use.index))
		v.handle.SetType(use.held)
		if final := v.takeOut(body, v.handle); isLoopBody {
			body.Last().SetOperand(use.index, final)
		} else if use.written && returnsWrites {
			body.Last().AddOperands(final)
		}
	}
	if funcs.SyncType(fn); isLoopBody {
		funcs.EraseResults(fn, unusedAmong(uses))
	}
	funcs.EraseArgs(fn, unusedAmong(uses))
}

// readAround makes op, whose arguments start at operand first, pass values and assign what comes back.
func readAround(op *ir.Op, first int, uses []argumentUse) {
	before, after := ir.Before(op), ir.After(op)
	for _, use := range uses {
		if !use.used {
			continue
		}
		handle := op.Operand(first + use.index)
		if op.SetOperand(first+use.index, tf.Read(before, handle, use.held)); op.Is("tf.While") {
			op.Result(use.index).SetType(use.held)
		}
		if use.written && op.Is("tf.While") {
			tf.Assign(after, handle, op.Result(use.index))
		} else if use.written {
			tf.Assign(after, handle, op.AddResult(use.held))
		}
	}
	unused := unusedAmong(uses)
	if op.EraseOperands(func(i int) bool { return unused(i - first) }); op.Is("tf.While") {
		op.EraseResults(unused)
	}
}

func (l *lifter) liftOutOfBranches(op *ir.Op) error {
	functions := ir.Map(tf.Branches(op), l.symbols.Resolve)
	for _, fn := range functions {
		if err := l.liftInside(fn.Body()); err != nil {
			return err
		}
	}
	isLoop, first := op.Is("tf.While"), 1
	if isLoop {
		first = 0
		if slices.ContainsFunc(argumentUses(functions[:1]), func(use argumentUse) bool { return use.written }) {
			return op.Errorf("writes a variable in its condition")
		}
	}
	uses := argumentUses(functions)
	l.Rewrite("pass values instead of handles", op)
	for i, fn := range functions {
		passValues(fn, uses, isLoop && i == 1, !isLoop)
	}
	readAround(op, first, uses)
	return nil
}

// liftedCallee is a copy of a function that takes values. The original stays for its callers outside of clusters.
type liftedCallee struct {
	fn   *ir.Op
	uses []argumentUse
	// returned says which argument each of the original's results hands back, or -1.
	returned []int
}

func (l *lifter) liftOutOfCall(call *ir.Op) error {
	callee := l.symbols.Callee(call)
	if callee.Body() == nil || callee.Region(0).Branches() {
		return call.Errorf("calls a function that is not one block")
	}
	if _, started := l.callees[callee]; !started {
		l.callees[callee] = nil
		if err := l.liftInside(callee.Body()); err != nil {
			return err
		}
		l.Rewrite("copy callee to take values", callee)
		lifted, err := l.copyTakingValues(callee)
		if l.callees[callee] = lifted; err != nil {
			return err
		}
	}
	lifted := l.callees[callee]
	if lifted == nil {
		return nil
	}
	l.Rewrite("pass values instead of handles", call)
	for i, argument := range lifted.returned {
		if argument >= 0 {
			call.Result(i).ReplaceUses(call.Operand(argument))
		}
	}
	call.EraseResults(func(i int) bool { return lifted.returned[i] >= 0 })
	call.SetAttr("f", funcs.Ref(lifted.fn))
	readAround(call, 0, lifted.uses)
	return nil
}

// copyTakingValues returns nil for a function that needs no copy.
func (l *lifter) copyTakingValues(callee *ir.Op) (*liftedCallee, error) {
	lifted := &liftedCallee{uses: argumentUses([]*ir.Op{callee})}
	for _, value := range callee.Body().Last().Operands() {
		switch {
		case !tf.IsResource(value.Type()):
			lifted.returned = append(lifted.returned, -1)
		case !value.IsArg():
			return nil, callee.Errorf("returns a handle that is none of its arguments")
		default:
			lifted.returned = append(lifted.returned, value.Index())
		}
	}
	if len(lifted.uses) == 0 {
		return nil, nil
	}
	lifted.fn = callee.Clone(nil)
	lifted.fn.SetAttr(ir.SymbolNameAttr, ir.String(funcs.Name(callee)+"_resource_lifted"))
	ir.SetPrivate(lifted.fn)
	l.symbols.Insert(lifted.fn)
	funcs.EraseResults(lifted.fn, func(i int) bool { return lifted.returned[i] >= 0 })
	passValues(lifted.fn, lifted.uses, false, true)
	return lifted, nil
}
