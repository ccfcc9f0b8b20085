package generic

import (
	"math"
	"slices"

	"github.com/passlens/passlens/core/dialect/cf"
	"github.com/passlens/passlens/core/dialect/funcs"
	"github.com/passlens/passlens/core/dialect/tf"
	"github.com/passlens/passlens/core/ir"
)

// site is a call that may be inlined.
type site struct {
	call, caller, callee *ir.Op
	// through are the functions by whose inlining the call came to be where it is.
	through []*ir.Op
	// isLastUse lets the callee's ops be moved, which keeps their identity.
	isLastUse bool
}

func (in *inliner) obstacle(s site) string {
	call, callee := s.call, s.callee
	callsBack := func(fn *ir.Op) bool { return fn == callee || fn == s.caller }
	switch threshold := in.Int("inlining-threshold"); {
	case callee == s.caller || slices.Contains(s.through, callee) || slices.ContainsFunc(in.callees[callee], callsBack):
		return "the callee is recursive"
	case !callee.Is(funcs.Func):
		return "Passlens inlines only the body of a " + funcs.Func
	case call.Is("tf.TPUPartitionedCall", "tf.RemoteCall"):
		return "the runtime decides where this call runs"
	case call.Dialect() == "tf_device":
		return "the callee runs on another device"
	case tf.Owns(call) && callee.Attr("tf._noinline").Bool(), callee.HasAttr("no_inline"), call.HasAttr("no_inline"):
		return "the callee asks not to be inlined"
	case call.NumOperands() != len(callee.Body().Args()) || call.NumResults() != len(funcs.Type(callee).Results()):
		return "the call and the callee differ in their number of arguments or results"
	case !tf.Owns(call) && ir.Function(call.OperandTypes(), call.ResultTypes()) != funcs.Type(callee):
		return "the call and the callee differ in their types"
	case !takesInlinedOps(call.Parent()):
		return call.Parent().Name() + " takes no inlined ops"
	case s.branches() && !call.Parent().Is(funcs.Func, "scf.execute_region"):
		return "the callee has several blocks, for which " + call.Parent().Name() + " has no room"
	case threshold < math.MaxUint32 && size(callee)*100/size(s.caller) > threshold:
		return "the callee is above inlining-threshold"
	}
	for op := range callee.Walk() {
		if reason := s.keepsOut(op); reason != "" {
			return reason
		}
	}
	return ""
}

func (s site) branches() bool {
	return s.callee.Region(0).Branches() || !s.callee.Body().Last().Is(funcs.Return)
}

// keepsOut says why one op of the callee must not come to the call's place.
func (s site) keepsOut(op *ir.Op) string {
	switch {
	case !op.Def().Known && !tf.Owns(op):
		return "the callee holds " + op.Name() + ", of which nothing is known"
	case op.Dialect() == "builtin":
		return "the callee holds " + op.Name() + ", whose dialect allows no inlining"
	case op.Is("tf_executor.graph"):
		return "the callee is still an executor graph"
	case tf.Owns(op) && !s.isLastUse && !tf.CanDuplicate(op):
		return "the callee has other uses, and its " + op.Name() + " must not be copied"
	case op.Dialect() != "affine" || s.call.Parent().Is(funcs.Func):
	case s.call.Parent().Dialect() != "affine":
		return "the callee's " + op.Name() + " might lack affine symbols inside " + s.call.Parent().Name()
	case !op.Is("affine.load", "affine.store") || slices.ContainsFunc(s.call.OperandTypes(), isIndex):
		return "the operands of the callee's " + op.Name() + " might not stay affine"
	}
	return ""
}

func isIndex(t *ir.Type) bool { return t == ir.Index }

func takesInlinedOps(parent *ir.Op) bool {
	return slices.Contains([]string{"tf_device", "scf", "affine", "linalg", "memref", "tensor"}, parent.Dialect()) ||
		parent.Is(funcs.Func, "tf.IfRegion", "tf.CaseRegion", "tf.WhileRegion", "tf_executor.island") ||
		parent.Is("tfl.while", "tfl.if")
}

func size(fn *ir.Op) (count int64) {
	for range fn.Region(0).Walk() {
		count++
	}
	return count
}

// splice replaces the call by the callee's body, and returns the ops that came in.
func (s site) splice() (ops []*ir.Op) {
	call, b, branches := s.call, ir.Before(s.call), s.branches()
	body := s.callee.Region(0)
	if !s.isLastUse {
		body = s.callee.Clone(nil).Region(0)
	}
	for i, argument := range body.Entry().Args() {
		argument.ReplaceUses(tf.CastTo(b, call.Operand(i), argument.Type()))
	}
	for _, block := range body.Blocks() {
		ops = append(ops, block.WithoutTerminator()...)
		if last := block.Last(); last.Is(funcs.Return) {
			for i, result := range last.Operands() {
				last.SetOperand(i, tf.CastTo(ir.Before(last).From(call), result, call.Result(i).Type()))
			}
		}
	}
	if call.Is("tf.PartitionedCall", "tf.StatefulPartitionedCall") && tf.Device(call) != "" {
		for _, op := range ops {
			inheritDevice(op, tf.Device(call))
		}
	}
	if branches {
		cf.Splice(call, body, funcs.Return)
		return ops
	}
	for _, op := range body.Entry().WithoutTerminator() {
		op.MoveBefore(call)
	}
	call.Replace(body.Entry().Last().Operands()...)
	body.Entry().Erase()
	return ops
}

// inheritDevice fills what the devices of the tf ops in root leave open from that of the call.
func inheritDevice(root *ir.Op, callDevice string) {
	outer, outerParses := tf.ParseDevice(callDevice)
	for op := range root.Walk() {
		switch own, parses := tf.ParseDevice(tf.Device(op)); {
		case !tf.Owns(op) || op.Has(ir.Terminator):
		case tf.Device(op) == "":
			op.SetAttr(tf.DeviceAttr, ir.String(callDevice))
		case parses && outerParses:
			op.SetAttr(tf.DeviceAttr, ir.String(own.Or(outer).String()))
		}
	}
}
