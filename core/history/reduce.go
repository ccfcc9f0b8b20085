package history

import (
	"errors"
	"slices"

	"github.com/passlens/passlens/core/dialect/executor"
	"github.com/passlens/passlens/core/dialect/funcs"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/pass"
	"github.com/passlens/passlens/core/rewrite"
	"github.com/passlens/passlens/core/verify"
)

// Reduce shrinks the IR before a failed pass, as long as it stays valid and the pass fails with the same message.
// It runs the pass at most tries times. The fault is that of the IR returned.
func (s *Step) Reduce(tries int) (*ir.Snapshot, *ir.Error, error) {
	if s.Pass == nil || s.Fault() == nil {
		return nil, nil, errors.New("only a pass that fails can be reduced")
	}
	r := &reducer{pass: s.Pass, best: s.Before, fault: s.Fault(), tries: tries}
	for previous := (*ir.Snapshot)(nil); previous != r.best; {
		previous = r.best
		for _, shrink := range []func(*ir.Op){dropResults, dropOp, unwrap, dropArguments, dropAttrs} {
			r.sweep(shrink)
		}
	}
	return r.best, r.fault, nil
}

type reducer struct {
	pass  *pass.Step
	best  *ir.Snapshot
	fault *ir.Error
	tries int
}

// sweep shrinks all ops at once, and where that loses the failure, each half of them. Users come before producers.
func (r *reducer) sweep(shrink func(*ir.Op)) {
	ids := ir.Map(slices.Collect(r.best.Root.Walk()), func(node *ir.Node) ir.ID { return node.ID })
	slices.Reverse(ids)
	var bisect func(ids []ir.ID)
	bisect = func(ids []ir.ID) {
		if r.tries > 0 && !r.try(ids, shrink) && len(ids) > 1 {
			bisect(ids[:len(ids)/2])
			bisect(ids[len(ids)/2:])
		}
	}
	bisect(ids)
}

// try returns false if the shrunk program is of no use.
func (r *reducer) try(ids []ir.ID, shrink func(*ir.Op)) bool {
	program := r.best.Thaw()
	ops := make([]*ir.Op, program.MaxOpID()+1)
	for op := range program.Root().Walk() {
		ops[op.ID()] = op
	}
	for _, id := range ids {
		if op := ops[id]; op != nil && !op.Erased() {
			shrink(op)
		}
	}
	if program.Changes() == 0 {
		return true
	}
	if r.tries--; verify.Program(program) != nil {
		return false
	}
	shrunk := program.Freeze()
	fault, _ := errors.AsType[*ir.Error](r.pass.Run(shrunk.Thaw(), rewrite.Trace{}))
	if fault == nil || fault.Message != r.fault.Message {
		return false
	}
	r.best, r.fault = shrunk, fault
	return true
}

// dropOp erases an op. Its users lose their control edges from it, and get arguments of the function for its data.
func dropOp(op *ir.Op) {
	fn := op.Enclosing(funcs.Func)
	if op.Parent() == nil || op.Has(ir.Terminator) || fn == nil && !op.Unused() {
		return
	}
	for _, result := range op.Results() {
		if result.Type() == executor.ControlType {
			for _, user := range result.Users() {
				user.EraseOperands(func(i int) bool { return user.Operand(i) == result })
			}
		} else if !result.Unused() {
			result.ReplaceUses(fn.Body().AddArg(result.Type()))
			funcs.SyncType(fn)
		}
	}
	op.Erase()
}

// dropResults takes from a function all its results, and from an op that yields its results those that are unused.
func dropResults(op *ir.Op) {
	switch body := op.Body(); {
	case body == nil || body.Last() == nil:
	case op.Is(funcs.Func):
		if len(funcs.Type(op).Results()) > 0 {
			funcs.EraseResults(op, func(int) bool { return true })
		}
	case len(op.Regions()) == 1:
		unused := ir.Map(op.Results(), func(v *ir.Value) bool { return v.Unused() && v.Type() != executor.ControlType })
		if drop := func(i int) bool { return i < len(unused) && unused[i] }; slices.Contains(unused, true) && body.Last().NumOperands() > 0 {
			body.Last().EraseOperands(drop)
			op.EraseResults(drop)
		}
	}
}

// unwrap puts the content of an op that only yields its results in the op's place.
func unwrap(op *ir.Op) {
	body := op.Body()
	if body == nil || len(op.Regions()) != 1 || len(body.Args()) > 0 || op.Has(ir.IsolatedFromAbove) || body.Last() == nil ||
		len(body.Last().Successors()) > 0 || !slices.Equal(body.Last().OperandTypes(), op.ResultTypes()) {
		return
	}
	yielded := body.Last().Operands()
	for _, inner := range body.WithoutTerminator() {
		inner.MoveBefore(op)
	}
	op.Replace(yielded...)
}

func dropArguments(op *ir.Op) {
	if op.Is(funcs.Func) && op.Body() != nil && slices.ContainsFunc(op.Body().Args(), (*ir.Value).Unused) {
		unused := ir.Map(op.Body().Args(), (*ir.Value).Unused)
		funcs.EraseArgs(op, func(i int) bool { return unused[i] })
	}
}

// dropAttrs removes the attributes that are not part of the op's definition.
func dropAttrs(op *ir.Op) {
	for _, attr := range op.Attrs() {
		if !op.Def().IsProperty(attr.Name) || attr.Name == "arg_attrs" || attr.Name == "res_attrs" {
			op.RemoveAttr(attr.Name)
		}
	}
}
