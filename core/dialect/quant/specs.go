package quant

import (
	_ "embed"

	"github.com/passlens/passlens/core/dialect"
	"github.com/passlens/passlens/core/dialect/tensorop"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
	"github.com/passlens/passlens/core/syntax"
	"github.com/passlens/passlens/core/tensor"
)

// Dialect returns the dialect.
func Dialect() dialect.Dialect {
	casts := []opspec.Op{
		cast("quant.qcast", tensorop.Eval(tensorop.Quantize)),
		cast("quant.dcast", tensorop.Eval(tensorop.Dequantize)),
		cast("quant.scast", nil),
	}
	return dialect.Dialect{
		Specs:  opspec.Dialect{Name: "quant", Ops: casts},
		Syntax: syntax.Dialect{ParseType: parseType},
	}
}

func cast(name string, eval opspec.Evaluator) opspec.Op {
	return opspec.Op{
		Name:     name,
		Operands: opspec.Named("input"),
		Results:  opspec.Named("result"),
		Traits:   ir.Pure,
		Format:   "$input attr-dict `:` type($input) `to` type($result)",
		Eval:     eval,
	}
}

//go:embed quantfork.tsv
var forkTable string

// Fork returns quantfork, in which TensorFlow keeps the ops that MLIR has dropped.
func Fork() dialect.Dialect {
	ops := []opspec.Op{
		{Name: "quantfork.qcast", Eval: tensorop.Eval(tensorop.Quantize)},
		{Name: "quantfork.dcast", Eval: tensorop.Eval(tensorop.Dequantize)},
		{Name: "quantfork.stats", Eval: tensorop.Eval(withinStatistics)},
	}
	return dialect.Dialect{Specs: opspec.Dialect{Name: "quantfork", Complete: true, Table: forkTable, Ops: ops}}
}

// withinStatistics changes nothing, except in the float model of a quantized program. That keeps to the measured range,
// as it does to the range of the type that will take its place.
func withinStatistics(c *tensorop.Call) *tensor.Tensor {
	x, limits := tensorop.Dequantize(c), c.Op.Attr("layerStats")
	if !c.Unrounded || limits.Kind() != ir.DenseAttr || limits.Len() != 2 || c.Op.HasAttr("axisStats") {
		return x
	}
	low, high := min(limits.FloatAt(0), 0), max(limits.FloatAt(1), 0)
	return c.Map(x, func(value float64) float64 { return min(max(value, low), high) })
}
