package tpu

import (
	"github.com/passlens/passlens/core/ir"
)

// holdResults counts each as alive until the walk has passed its uses. For an island's result, those outside count.
func (e *estimator) holdResults(op *ir.Op, at walkPlace) {
	core := e.core[0]
	for _, result := range op.Results() {
		bytes := totalBytes(flat(shapeOf(result)), paddedBytes) / int64(at.sharers)
		core.PeakBytes = max(core.PeakBytes, core.liveBytes+bytes)
		if user := result.OnlyUser(); user.Is("tf_executor.yield") {
			result = user.Parent().Result(result.Uses()[0].Index)
		}
		if uses := len(result.Uses()); uses > 0 && !e.isLive(result) {
			e.live[result] = &liveResult{uses, bytes}
			core.liveBytes += bytes
		}
	}
}

func (e *estimator) isLive(v *ir.Value) bool { return e.live[v] != nil }

func (e *estimator) passUses(op *ir.Op) {
	for _, operand := range op.Operands() {
		for _, holder := range e.holdersOf(operand) {
			result := e.live[holder]
			if result == nil {
				continue
			}
			result.readers--
			if result.readers == 0 {
				delete(e.live, holder)
				e.core[0].liveBytes -= result.bytes
			}
		}
	}
}

type liveResult struct {
	readers int
	bytes   int64
}

// passOn counts the results of an op that moves no data as further uses of what its operands hold.
func (e *estimator) passOn(op *ir.Op) {
	var held ir.Set[*ir.Value]
	for _, operand := range op.Operands() {
		held.AddAll(e.holdersOf(operand)...)
	}
	for _, result := range op.Results() {
		e.aliases[result] = held.Items()
		for _, original := range held.Items() {
			if e.live[original] != nil {
				e.live[original].readers += len(result.Uses())
			}
		}
	}
}

// holdersOf returns the values whose memory a value is in.
func (e *estimator) holdersOf(v *ir.Value) []*ir.Value {
	if originals, isAlias := e.aliases[v]; isAlias {
		return originals
	}
	return []*ir.Value{v}
}
