package sim

import (
	"github.com/passlens/passlens/core/dialect/tf"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/tensor"
)

// Record is something that a program printed or wrote to a summary.
type Record struct {
	// Label is "print", or like "summary loss".
	Label  string
	Tensor *tensor.Tensor
	Op     ir.ID
}

// The operands that all ops which write a summary have in common.
const (
	summaryTag   = 2
	summaryValue = 3
)

func init() {
	handle(func(_ thread, _ *frame, _ *ir.Op, _ []*tensor.Tensor) ([]*tensor.Tensor, error) {
		return []*tensor.Tensor{tf.Handle(&tensor.Variable{})}, nil
	}, "tf.SummaryWriter")
	handle(func(_ thread, _ *frame, _ *ir.Op, _ []*tensor.Tensor) ([]*tensor.Tensor, error) {
		return nil, nil
	}, "tf.CreateSummaryFileWriter", "tf.CreateSummaryDbWriter", "tf.FlushSummaryWriter", "tf.CloseSummaryWriter",
		"tf.WriteGraphSummary")
	handle(writeSummary(summaryTag, summaryValue),
		"tf.WriteScalarSummary", "tf.WriteHistogramSummary", "tf.WriteImageSummary", "tf.WriteAudioSummary")
	handle(writeSummary(summaryValue, summaryTag), "tf.WriteSummary") // It has the two the other way round.
	handle(printOperands, "tf.PrintV2", "tf.Print")
}

func writeSummary(tag, value int) handler {
	return func(t thread, _ *frame, op *ir.Op, inputs []*tensor.Tensor) ([]*tensor.Tensor, error) {
		if len(inputs) <= max(tag, value) || len(inputs[tag].Strings) != 1 {
			return nil, t.fault(op, "needs a writer, a step, a value and one string as its tag")
		}
		t.record(op, "summary "+inputs[tag].Strings[0], inputs[value])
		t.spend(op, inputs[value:value+1], nil)
		return nil, nil
	}
}

// printOperands prints the operands that the op does not pass on.
func printOperands(t thread, _ *frame, op *ir.Op, inputs []*tensor.Tensor) ([]*tensor.Tensor, error) {
	passed := min(op.NumResults(), len(inputs))
	for _, input := range inputs[passed:] {
		t.record(op, "print", input)
	}
	t.spend(op, inputs[passed:], nil)
	return inputs[:passed], nil
}

func (m *machine) record(op *ir.Op, label string, held *tensor.Tensor) {
	m.report.Records = append(m.report.Records, Record{label, held, op.ID()})
	m.memory.hold(value{held})
}
