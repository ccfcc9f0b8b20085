// Package device is tf_device, the dialect that places and replicates computations.
package device

import (
	"github.com/passlens/passlens/core/ir"
)

// The ops.
const (
	Launch          = "tf_device.launch"
	LaunchFunc      = "tf_device.launch_func"
	Cluster         = "tf_device.cluster"
	ClusterFunc     = "tf_device.cluster_func"
	Replicate       = "tf_device.replicate"
	ParallelExecute = "tf_device.parallel_execute"
	Return          = "tf_device.return"
)

// NewLaunch builds a launch with an empty block, to which the caller adds ops and a Return.
func NewLaunch(b ir.Builder, device string, results []*ir.Type) *ir.Op {
	launch := b.Op(Launch, nil, results, ir.Named("device", ir.String(device)))
	launch.AddRegion().AddBlock()
	return launch
}

// WrapInLaunch puts a launch in op's place and op inside it. The users of op then use the launch.
func WrapInLaunch(op *ir.Op, device string) *ir.Op {
	launch := NewLaunch(ir.Before(op), device, op.ResultTypes())
	for i, result := range op.Results() {
		result.ReplaceUses(launch.Result(i))
	}
	launch.Body().Append(op)
	EndWith(launch.Body(), op.Results()...)
	return launch
}

// EndWith appends a Return of these values to a block.
func EndWith(block *ir.Block, values ...*ir.Value) *ir.Op {
	return ir.AtEnd(block).Op(Return, values, nil)
}

// WrapsOneOp reports whether a block is one op and a return of exactly that op's results.
func WrapsOneOp(block *ir.Block) bool {
	if block.Len() != 2 || block.Last().NumOperands() != block.First().NumResults() {
		return false
	}
	for i, result := range block.First().Results() {
		if block.Last().Operand(i) != result {
			return false
		}
	}
	return true
}

// Dissolve moves the ops of a launch or cluster in front of it, and replaces it by what it returned.
func Dissolve(op *ir.Op) {
	for _, inner := range op.Body().WithoutTerminator() {
		inner.MoveBefore(op)
	}
	op.Replace(op.Body().Last().Operands()...)
}

// RegionResults returns the results of a parallel_execute that come from region i.
func RegionResults(parallel *ir.Op, i int) []*ir.Value {
	start, end := 0, 0
	for _, region := range parallel.Regions()[:i+1] {
		start, end = end, end+region.Entry().Last().NumOperands()
	}
	return parallel.Results()[start:end:end]
}

// Input is an operand of a replicate: a value for each replica, or a single packed one that all replicas share.
type Input struct {
	Values []*ir.Value
	// Type is that of the block argument.
	Type *ir.Type
}

// NewReplicate builds a replicate whose block has an argument for each input, and no ops yet. Each of the types that
// the block is to return gives n results in a row. The devices may be nil.
func NewReplicate(b ir.Builder, n int, devices *ir.Attr, replicated, packed []Input, returned []*ir.Type) *ir.Op {
	var operands []*ir.Value
	var arguments []*ir.Type
	for _, input := range append(replicated[:len(replicated):len(replicated)], packed...) {
		operands, arguments = append(operands, input.Values...), append(arguments, input.Type)
	}
	replicate := b.Op(Replicate, operands, repeatEach(returned, n), ir.Named("n", ir.Int32(n)), ir.Named("devices", devices),
		ir.Named(ir.OperandSegmentsAttr, ir.Segments(n*len(replicated), len(packed))))
	replicate.AddRegion().AddBlock(arguments...)
	return replicate
}

func repeatEach(types []*ir.Type, n int) (repeated []*ir.Type) {
	for _, t := range types {
		for range n {
			repeated = append(repeated, t)
		}
	}
	return repeated
}

// Replicas returns the n of a replicate.
func Replicas(replicate *ir.Op) int { return int(replicate.Attr("n").Int()) }

// NumReplicated returns how many of a replicate's block arguments have a value for each replica. The packed ones follow.
func NumReplicated(replicate *ir.Op) int {
	return int(replicate.Attr(ir.OperandSegmentsAttr).IntAt(0)) / Replicas(replicate)
}

// OperandIndex returns which of a replicate's operands its block argument i stands for in one replica.
func OperandIndex(replicate *ir.Op, i, replica int) int {
	n, replicated := Replicas(replicate), NumReplicated(replicate)
	if i < replicated {
		return i*n + replica
	}
	return replicated*n + i - replicated
}

// OperandFor returns the value that a replicate's block argument i has in one replica.
func OperandFor(replicate *ir.Op, i, replica int) *ir.Value {
	return replicate.Operand(OperandIndex(replicate, i, replica))
}

// OperandsOf returns the operands behind a replicate's block argument i: one for each replica, or one packed.
func OperandsOf(replicate *ir.Op, i int) (values []*ir.Value) {
	for at := OperandIndex(replicate, i, 0); at <= OperandIndex(replicate, i, Replicas(replicate)-1); at++ {
		values = append(values, replicate.Operand(at))
	}
	return values
}

// AddReplicatedInput gives a replicate one more input with a value for each replica, and returns its block argument.
func AddReplicatedInput(replicate *ir.Op, input Input) *ir.Value {
	count := NumReplicated(replicate)
	replicate.SetInput("replicated_inputs", append(replicate.Inputs("replicated_inputs"), input.Values...)...)
	return replicate.Body().InsertArg(count, input.Type)
}
