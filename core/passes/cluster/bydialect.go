package cluster

import (
	"fmt"
	"slices"

	"github.com/passlens/passlens/core/analysis"
	"github.com/passlens/passlens/core/dialect/funcs"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/pass"
	"github.com/passlens/passlens/core/passes/internal/move"
)

var GroupByDialect = pass.Pass{
	Name: "tf-group-by-dialect", Class: "GroupByDialectPass", On: pass.Module, Run: groupByDialect,
	Summary: "Move each run of ops of one dialect into a function",
	Doc: `Each function that it makes holds one dialect, and names it in an attribute, so that a backend that knows
		only that dialect can take it whole. Ops of func, glue and ml_program stay where they are.`,
	Example: `
func.func @main(%x: tensor<4xf32>) -> tensor<4xf32> {
  %0 = "tf.Square"(%x) : (tensor<4xf32>) -> tensor<4xf32>
  %1 = "tf.Tanh"(%0) : (tensor<4xf32>) -> tensor<4xf32>
  %2 = arith.addf %1, %x : tensor<4xf32>
  return %2 : tensor<4xf32>
}`,
}

type dialectGrouper struct {
	*pass.Context
	symbols *analysis.Symbols
	// count numbers the functions. The start of each block takes a number too, as in TensorFlow.
	count int
}

func groupByDialect(c *pass.Context, module *ir.Op) error {
	c.Otherwise(module, "group by dialect", "it is glue, or goes where the op or function around it goes")
	g := &dialectGrouper{Context: c, symbols: analysis.SymbolsOf(module)}
	for _, fn := range funcs.In(module) {
		if !fn.HasAttr("dialect") {
			g.visit(fn.Region(0), "func", "glue", "ml_program")
		}
	}
	return nil
}

func (g *dialectGrouper) visit(region *ir.Region, staying ...string) {
	for _, block := range region.Blocks() {
		var run []*ir.Op
		finish := func() {
			if len(run) == 0 {
				g.count++
			} else if !slices.Contains(staying, run[0].Dialect()) {
				g.outline(run)
			}
			run = nil
		}
		for _, op := range block.OpList() {
			for _, inner := range op.Regions() {
				g.visit(inner, op.Dialect(), "func")
			}
			if len(run) == 0 || op.Dialect() != run[0].Dialect() {
				finish()
			}
			run = append(run, op)
		}
		finish()
	}
}

func (g *dialectGrouper) outline(run []*ir.Op) {
	g.Rewrite("outline a dialect's ops", run...)
	name := run[0].Dialect()
	wrapper := move.IntoDeviceOp(ir.Before(run[0]), "tf_device.cluster", run)
	inputs := ir.Captures(wrapper.Region(0))
	fn := move.Outline(ir.AtEnd(g.symbols.Module().Body()).From(run[0]), fmt.Sprint(name, g.count), wrapper.Region(0), inputs)
	fn.SetAttrs(fn.Attrs().Without("sym_visibility").With("dialect", ir.String(name)))
	g.symbols.Insert(fn)
	wrapper.Replace(ir.Before(wrapper).Op(funcs.Call, inputs, wrapper.ResultTypes(), ir.Named("callee", funcs.Ref(fn))).Results()...)
	g.count++
}
