// Package calibrate measures the ranges of a float model on the simulator, so that it can be quantized without training.
package calibrate

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/passlens/passlens/core/analysis"
	"github.com/passlens/passlens/core/dialect/executor"
	"github.com/passlens/passlens/core/dialect/tf"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/pass"
	"github.com/passlens/passlens/core/tensor"
	"github.com/passlens/passlens/core/tpu"
)

const statistics, recording = "quantfork.stats", "record a range"

// Pass takes its samples from its step.
var Pass = pass.Pass{
	Name: "tfl-calibrate", Class: "CalibratePass", On: pass.Module, Run: run,
	Summary: "Measure the range of every float value on sample inputs",
	Doc: `Runs the model on the simulator, once for each sample, and records the lowest and the highest number of each
		value in a quantfork.stats op. From those, tfl-prepare-quantize chooses scales for a model that was not trained
		with fake quantization. The samples should be like the real inputs: a number beyond a range will be clipped.`,
	Options: []pass.Option{
		{Name: "function", Help: "The function or signature to run, if it is not the entry function"},
		{Name: "random", Kind: pass.IntOption, Default: "0", Help: "Without samples, measure on this many random ones"},
	},
	ExampleOptions: "random=4",
	Example: `
func.func @main(%x: tensor<1x2xf32>) -> tensor<1x2xf32> {
  %w = arith.constant dense<[[0.5, -1.0], [0.25, 0.125]]> : tensor<2x2xf32>
  %b = arith.constant dense<[0.1, -0.2]> : tensor<2xf32>
  %0 = "tfl.fully_connected"(%x, %w, %b) {fused_activation_function = "NONE", keep_num_dims = false, weights_format = "DEFAULT"} : (tensor<1x2xf32>, tensor<2x2xf32>, tensor<2xf32>) -> tensor<1x2xf32>
  return %0 : tensor<1x2xf32>
}`,
}

// span is the range of the finite numbers that a value has had. It is empty while low is above high.
type span struct{ low, high float64 }

type spans map[ir.ID]span

func run(c *pass.Context, module *ir.Op) error {
	snapshot, measured := module.Program().Freeze(), spans{}
	for _, function := range functionsToRun(module, c.String("function")) {
		if err := measured.measure(c, snapshot, function); err != nil {
			return located(module, err)
		}
	}
	for _, op := range slices.Collect(module.Walk()) {
		shapeConstant(c, op)
		measured.record(c, op)
	}
	return nil
}

// functionsToRun has the chosen function, or else the entry function and each signature of the same type. Keras saves
// one model under two.
func functionsToRun(module *ir.Op, chosen string) []string {
	names, entry := []string{chosen}, analysis.SymbolsOf(module).Lookup(tpu.EntryName(module))
	if chosen != "" || entry == nil {
		return names
	}
	for _, fn := range tpu.Functions(module) {
		isSignature := fn != entry && fn.HasAttr(tf.ExportedNamesAttr) && fn.Body() != nil
		if isSignature && fn.Attr("function_type") == entry.Attr("function_type") {
			names = append(names, ir.SymbolName(fn))
		}
	}
	return names
}

func (s spans) measure(c *pass.Context, snapshot *ir.Snapshot, function string) error {
	samples, err := samplesOf(c, snapshot, function)
	if err != nil {
		return err
	}
	options := tpu.Options{Function: function, F32: true, Observe: s.observe}
	for sample, err := range samples {
		if err == nil {
			_, err = tpu.Run(context.Background(), snapshot, sample, options)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// shapeConstant mends what legalization leaves of a transposed weight: without a shape it would get no scales.
func shapeConstant(c *pass.Context, op *ir.Op) {
	value := op.Attr("value")
	if !op.Is("tfl.pseudo_const") || value.Kind() != ir.DenseAttr || op.Result(0).Type().IsStatic() {
		return
	}
	if !op.Result(0).AnyUse(func(use ir.Use) bool { return use.Op.Has(ir.Terminator | ir.Call) }) {
		c.Rewrite("give a constant its shape", op)
		op.Result(0).SetType(value.Type())
	}
}

func located(module *ir.Op, err error) error {
	if errors.As(err, new(*ir.Error)) {
		return err
	}
	return module.Errorf("cannot be calibrated: %v", err)
}

// observe takes arguments from the ops that use them, since no op gives them.
func (s spans) observe(e tpu.Execution) {
	if e.Holder != nil || e.Err != nil || len(e.Inputs) != e.Op.NumOperands() || len(e.Results) != e.Op.NumResults() {
		return
	}
	for i, operand := range e.Op.Operands() {
		if operand.IsArg() || len(operand.Def().Regions()) > 0 || operand.Def().Has(ir.Call) {
			s.widen(operand, e.Inputs[i])
		}
	}
	for i, result := range e.Op.Results() {
		s.widen(result, e.Results[i])
	}
}

func (s spans) widen(value *ir.Value, t *tensor.Tensor) {
	if !needsRange(value) || t == nil || !t.HasNumbers() {
		return
	}
	known, isKnown := s[value.ID()]
	if !isKnown {
		known = span{math.Inf(1), math.Inf(-1)}
	}
	for i := range t.Len() {
		if x := t.At(i); math.Abs(x) <= math.MaxFloat32 {
			known = span{min(known.low, x), max(known.high, x)}
		}
	}
	s[value.ID()] = known
}

// needsRange is false for a constant, whose own numbers give its scale.
func needsRange(value *ir.Value) bool {
	isFloats := value.Type().IsTensor() && value.Type().Elem() == ir.F32
	return isFloats && (value.IsArg() || !value.Def().Has(ir.ConstantLike))
}

// record puts the ranges of the values that an op defines into the program.
func (s spans) record(c *pass.Context, op *ir.Op) {
	for _, region := range op.Regions() {
		for _, block := range region.Blocks() {
			start := ir.AtStart(block)
			for _, argument := range block.Args() {
				s.recordValue(c, op, argument, start)
			}
		}
	}
	recorded := false
	for _, result := range op.Results() {
		recorded = s.recordValue(c, op, result, ir.After(op)) || recorded
	}
	if !recorded {
		c.Decline(op, recording, "it has no result that is a computed tensor of f32")
	}
}

func (s spans) recordValue(c *pass.Context, owner *ir.Op, value *ir.Value, b ir.Builder) (isAnswered bool) {
	known, wasMeasured := s[value.ID()]
	switch {
	case !needsRange(value):
		return false
	case owner.Is(statistics) || value.AnyUse(func(use ir.Use) bool { return use.Op.Is(statistics) }):
		c.Decline(owner, recording, "it has a range already")
	case b.Block().Parent().Is(executor.Graph):
		c.Decline(owner, recording, "only islands may stand in a graph")
	case value.Unused():
		c.Decline(owner, recording, "its result is not used")
	case !wasMeasured || known.low > known.high:
		c.Decline(owner, recording, "no sample gave it a finite number")
	default:
		c.Rewrite(recording, owner)
		limits := ir.Named("layerStats", ir.DenseVector(ir.F32, known.low, known.high))
		stats := b.From(owner).Op(statistics, []*ir.Value{value}, ir.Types(value.Type()), limits)
		value.ReplaceUsesExcept(stats.Result(0), stats)
	}
	return true
}
