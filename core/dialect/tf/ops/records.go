package ops

import (
	"errors"

	"github.com/passlens/passlens/core/dialect/tf"
	"github.com/passlens/passlens/core/opspec"
	"github.com/passlens/passlens/core/tensor"
)

// recordOps are the prints and the summaries. They write no files: the run keeps what they are given.
func recordOps(s *specs) {
	s.add("SummaryWriter", spec{
		Eval: eval(func(*call) *tensor.Tensor { return tf.Handle(&tensor.Variable{}) }),
		Cost: opspec.Free,
	})
	s.add("CreateSummaryFileWriter CreateSummaryDbWriter FlushSummaryWriter CloseSummaryWriter WriteGraphSummary", spec{
		Eval: func(*opspec.Call) error { return nil },
		Cost: opspec.Free,
	})
	s.add("WriteScalarSummary", spec{Eval: writeSummary("value")})
	s.add("WriteHistogramSummary", spec{Eval: writeSummary("values")})
	s.add("WriteImageSummary WriteAudioSummary WriteSummary", spec{Eval: writeSummary("tensor")})
	s.add("PrintV2", spec{Eval: func(c *opspec.Call) error { return record(c, "print", "input") }})
	s.add("Print", spec{
		Infer: like("input"),
		Eval:  func(c *opspec.Call) error { return c.Give(c.Inputs("input"), record(c, "print", "data")) },
	})
}

func writeSummary(operand string) opspec.Evaluator {
	return func(c *opspec.Call) error {
		tag, isTensor := c.Input("tag").Object.(*tensor.Tensor)
		if !isTensor || len(tag.Strings) != 1 {
			return errors.New("needs one string as its tag")
		}
		return record(c, "summary "+tag.Strings[0], operand)
	}
}

// record hands the run each operand of a name.
func record(c *opspec.Call, label, operands string) error {
	for _, value := range c.Inputs(operands) {
		written, isTensor := value.Object.(*tensor.Tensor)
		if !isTensor || c.Machine == nil {
			return tensor.Unsupported("can only write tensors, and only in a run")
		}
		if err := c.Machine.Record(label, written); err != nil {
			return err
		}
	}
	return nil
}
