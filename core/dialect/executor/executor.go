// Package executor is tf_executor, the dialect of TensorFlow's dataflow graphs.
package executor

import (
	"github.com/passlens/passlens/core/ir"
)

// The ops.
const (
	Graph          = "tf_executor.graph"
	Fetch          = "tf_executor.fetch"
	Island         = "tf_executor.island"
	Yield          = "tf_executor.yield"
	Switch         = "tf_executor.Switch"
	SwitchN        = "tf_executor._SwitchN"
	Merge          = "tf_executor.Merge"
	Enter          = "tf_executor.Enter"
	Exit           = "tf_executor.Exit"
	LoopCond       = "tf_executor.LoopCond"
	ControlTrigger = "tf_executor.ControlTrigger"
	Source         = "tf_executor.NextIteration.Source"
	Sink           = "tf_executor.NextIteration.Sink"
)

// ControlType orders two nodes without carrying data; TokenType ties a Source to its Sink.
var (
	ControlType = ir.DialectType("tf_executor.control")
	TokenType   = ir.DialectType("tf_executor.token")
)

// NewIsland builds an island with an empty block, to which the caller adds ops and a Yield.
func NewIsland(b ir.Builder, outputs []*ir.Type, controls []*ir.Value) *ir.Op {
	island := b.Op(Island, controls, withControl(outputs))
	island.AddRegion().AddBlock()
	return island
}

// Wrap puts an op that stands directly in a graph into an island of its own, and returns that.
func Wrap(op *ir.Op) *ir.Op {
	island := NewIsland(ir.Before(op), op.ResultTypes(), nil)
	op.ReplaceUses(Outputs(island)...)
	island.Body().Append(op)
	ir.AtEnd(island.Body()).Op(Yield, op.Results(), nil)
	return island
}

func withControl(types []*ir.Type) []*ir.Type {
	return append(types[:len(types):len(types)], ControlType)
}

// Control returns a node's control result, which is its last.
func Control(node *ir.Op) *ir.Value { return node.Result(node.NumResults() - 1) }

// Outputs returns a node's results less the control.
func Outputs(node *ir.Op) []*ir.Value {
	return node.Results()[: node.NumResults()-1 : node.NumResults()-1]
}

// DataOperands returns the operands that come before the controls.
func DataOperands(op *ir.Op) []*ir.Value {
	operands := op.Operands()
	for i, operand := range operands {
		if operand.Type() == ControlType {
			return operands[:i:i]
		}
	}
	return operands
}

// Wrapped returns the one op of an island that yields exactly that op's results, or nil.
func Wrapped(island *ir.Op) *ir.Op {
	if !island.Is(Island) {
		return nil
	}
	return onlyOp(island)
}

func onlyOp(island *ir.Op) *ir.Op {
	if island.Body() == nil || island.Body().Len() != 2 {
		return nil
	}
	op, yield := island.Body().First(), island.Body().Last()
	if yield.NumOperands() != op.NumResults() {
		return nil
	}
	for i, result := range op.Results() {
		if yield.Operand(i) != result {
			return nil
		}
	}
	return op
}

// DropControlUses takes a control out of the operands of every node that waits for it.
func DropControlUses(control *ir.Value) {
	for _, user := range control.Users() {
		operands := user.Operands()
		user.EraseOperands(func(i int) bool { return operands[i] == control })
	}
}

// DissolveIsland moves the ops of an island in front of anchor, and makes the users of its outputs use what it yielded.
func DissolveIsland(island, anchor *ir.Op) {
	for _, op := range island.Body().WithoutTerminator() {
		op.MoveBefore(anchor)
	}
	for i, output := range Outputs(island) {
		output.ReplaceUses(island.Body().Last().Operand(i))
	}
}
