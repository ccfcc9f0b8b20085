// Package effects tells which resources the values of a TensorFlow program may name, and which ops must keep their order.
package effects

import (
	"cmp"
	"slices"

	"github.com/passlens/passlens/core/analysis"
	"github.com/passlens/passlens/core/dialect/device"
	"github.com/passlens/passlens/core/dialect/executor"
	"github.com/passlens/passlens/core/dialect/tf"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
)

// Access is what an op does to one resource.
type Access struct {
	Resource Resource
	Writes   bool
}

// Effects tells what the ops of one function read and write.
type Effects struct {
	*Aliases
	// private marks the channels of sends and receives, which even an op of unknown effects does not touch.
	private map[Resource]bool
	callees map[*ir.Op]*calleeEffects
}

// calleeEffects is what a function does apart from its handles, of which its caller knows more.
type calleeEffects struct {
	accesses []Access
	pure     bool
}

// EffectsIn analyses a function.
func EffectsIn(fn *ir.Op, symbols *analysis.Symbols) *Effects {
	return &Effects{AliasesIn(fn, symbols), map[Resource]bool{}, map[*ir.Op]*calleeEffects{}}
}

var unknownAccess = Access{UnknownResource, true}

// Accesses returns one entry for each resource that op touches; that for the unknown resource comes first.
func (e *Effects) Accesses(op *ir.Op) []Access {
	accesses := e.collect(nil, op)
	if len(accesses) < 2 {
		return accesses
	}
	slices.SortFunc(accesses, func(a, b Access) int {
		if a.Resource != b.Resource || a.Writes == b.Writes {
			return cmp.Compare(a.Resource, b.Resource)
		} else if a.Writes {
			return -1
		}
		return 1
	})
	return slices.CompactFunc(accesses, func(a, b Access) bool { return a.Resource == b.Resource })
}

func wrapsOps(op *ir.Op) bool {
	return op.Is(device.Launch, device.Cluster, executor.Island, executor.Graph, tf.IfRegion, tf.CaseRegion, tf.WhileRegion)
}

func (e *Effects) mayAct(op *ir.Op) bool {
	if callee := e.symbols.Callee(op); callee.Body() != nil && e.ofCallee(callee).pure {
		return false
	}
	return tf.HasSideEffects(op)
}

func (e *Effects) collect(accesses []Access, op *ir.Op) []Access {
	switch {
	case op.Is(executor.Fetch):
		return append(accesses, unknownAccess)
	case !e.mayAct(op), op.Dialect() == "tf_executor" && !wrapsOps(op):
		return accesses
	case wrapsOps(op):
		for _, region := range op.Regions() {
			for inner := region.Entry().First(); inner.Next() != nil; inner = inner.Next() {
				accesses = e.collect(accesses, inner)
			}
		}
		return accesses
	}
	before := len(accesses)
	accesses = e.collectGlobal(accesses, op)
	for i := range op.NumOperands() {
		if operand := op.Operand(i); tf.IsResource(operand.Type()) {
			accesses = e.access(accesses, operand, !onlyReads(op, i))
		}
	}
	for _, result := range op.Results() {
		if tf.IsResource(result.Type()) && opspec.EffectsOf(op)&opspec.Allocates == 0 {
			accesses = e.access(accesses, result, true)
		}
	}
	if len(accesses) == before && !isDescribed(op) {
		return append(accesses, unknownAccess)
	}
	return accesses
}

func (e *Effects) access(accesses []Access, handle *ir.Value, writes bool) []Access {
	for _, resource := range e.Of(handle) {
		accesses = append(accesses, Access{resource, writes})
	}
	return accesses
}

func onlyReads(op *ir.Op, operand int) bool {
	return opspec.OperandEffects(op, operand) == opspec.Reads
}

// isDescribed reports whether op does nothing but what the tables list, and what it does to its handles.
func isDescribed(op *ir.Op) bool {
	return opspec.EffectsOf(op)&opspec.Unknown == 0 || op.Is("tf.BatchFunction")
}

// collectGlobal adds the accesses that go through no handle.
func (e *Effects) collectGlobal(accesses []Access, op *ir.Op) []Access {
	var callees []*ir.Attr
	switch {
	case !e.mayAct(op) || op.Has(ir.Terminator):
		return accesses
	case wrapsOps(op):
		for _, region := range op.Regions() {
			for inner := range region.Entry().Ops() {
				accesses = e.collectGlobal(accesses, inner)
			}
		}
		return accesses
	case op.Has(ir.Call):
		callees = []*ir.Attr{op.Attr(analysis.CalleeAttr(op))}
	case op.Is("tf.If", "tf.Case"):
		callees = tf.Branches(op)
	case op.Is("tf.While"):
		callees = []*ir.Attr{op.Attr("body")}
	case !isDescribed(op):
		return append(accesses, unknownAccess)
	}
	for _, reference := range callees {
		if callee := e.symbols.Resolve(reference); callee.Body() != nil {
			accesses = append(accesses, e.ofCallee(callee).accesses...)
		}
	}
	for _, effect := range opspec.Of(op).Effects {
		instance, ordered := instanceOf(op)
		if !ordered || effect == tf.MustExecute || effect.Does == opspec.Allocates {
			continue
		}
		resource := e.resource(resourceName{kind: effect.Resource, name: instance})
		e.private[resource] = effect.Resource == "Send" || effect.Resource == "Recv"
		accesses = append(accesses, Access{resource, effect.Does != opspec.Reads})
	}
	return accesses
}

var collectiveOrder = opspec.Effect{Does: opspec.Writes, Resource: "CollectiveReduceOrdering"}

// instanceOf tells apart the things of one kind that ops touch, such as the channels of sends.
func instanceOf(op *ir.Op) (instance string, ordered bool) {
	switch {
	case !op.Has(ir.ResourceInstance):
		return "", true
	case op.Is("tf.RandomUniform", "tf.GlobalIterId", "tf.XlaLaunch"):
		return "", false
	case slices.Contains(opspec.Of(op).Effects, collectiveOrder):
		return "", !slices.ContainsFunc(op.OperandTypes(), tf.IsResource)
	case op.HasAttr("tensor_name"):
		parts := ir.Map([]string{"send_device", "send_device_incarnation", "recv_device", "tensor_name"}, op.Attr)
		return ir.Array(slices.DeleteFunc(parts, func(a *ir.Attr) bool { return a == nil })...).String(), true
	case op.HasAttr("key"):
		return op.Attr("key").Str(), true
	}
	return tf.Device(op), true
}

func (e *Effects) ofCallee(fn *ir.Op) *calleeEffects {
	if known := e.callees[fn]; known != nil {
		return known
	}
	effects := &calleeEffects{pure: true} // a recursive call adds nothing to what is found
	e.callees[fn] = effects
	var accesses ir.Set[Access]
	pure := true
	for op := range fn.Region(0).Walk() {
		pure = pure && (wrapsOps(op) || op.Has(ir.Terminator) || !e.mayAct(op))
		if op.Parent() == fn {
			accesses.AddAll(e.collectGlobal(nil, op)...)
		}
	}
	effects.accesses, effects.pure = accesses.Items(), pure
	return effects
}
