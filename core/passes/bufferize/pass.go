// Package bufferize gives tensors memory. An analysis decides for each tensor operand whether its op may use the
// tensor's own buffer; copies are put in where it may not; and each op is then rewritten by itself.
package bufferize

import (
	"slices"

	"github.com/passlens/passlens/core/dialect/funcs"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/pass"
)

// The ways to choose the layout of a buffer that nothing else decides.
const (
	inferredLayout = "infer-layout-map"
	plainLayout    = "identity-layout-map"
	anyLayout      = "fully-dynamic-layout-map"
)

var OneShot = pass.Pass{
	Name: "one-shot-bufferize", Class: "OneShotBufferizePass", On: pass.Module, Run: run,
	Dialects: []string{"tensor", "linalg", "bufferization"},
	Summary:  "Give tensors memory, and copy only where that is needed",
	Doc: `A tensor is a value and never changes; a memref is memory that ops overwrite. This pass turns the one into the
		other. An op may write its result straight into the buffer of its operand, unless a later op still reads the old
		contents, or the buffer is a constant or a read-only argument. Then it gets a new buffer, and "Why not?" on the
		op names the read that would have been spoilt. Nothing is freed.`,
	Options: []pass.Option{
		flag("bufferize-function-boundaries", "Also turn the arguments and results of functions into buffers"),
		{
			Name: "function-boundary-type-conversion", Default: inferredLayout,
			Help: "Their layout: identity-layout-map, fully-dynamic-layout-map, or infer-layout-map for results",
		},
		{
			Name: "unknown-type-conversion", Default: anyLayout,
			Help: "The layout of a tensor from an op that stays: identity-layout-map or fully-dynamic-layout-map",
		},
		flag("allow-unknown-ops", "Leave ops on tensors that cannot be bufferized, and do not fail"),
		flag("allow-return-allocs-from-loops", "Let a loop hand another buffer to its next turn than it was given"),
		flag("copy-before-write", "Skip the analysis, and copy before each write"),
		{Name: "no-analysis-func-filter", Kind: pass.ListOption, Help: "Functions in which to copy before each write"},
		{Name: "dialect-filter", Kind: pass.ListOption, Help: "Bufferize only the ops of these dialects"},
		{Name: "analysis-heuristic", Default: "bottom-up", Help: "The order of decisions: bottom-up or top-down"},
		{Name: "buffer-alignment", Kind: pass.IntOption, Default: "64", Help: "Of new buffers, in bytes; 0 for none"},
		{
			Name: "check-parallel-regions", Kind: pass.BoolOption, Default: "true",
			Help: "Give each turn of a parallel loop its own copy of an outer buffer that it writes",
		},
		flag("test-analysis-only", "Only mark each operand with whether it stays in place"),
	},
	ExampleOptions: "bufferize-function-boundaries function-boundary-type-conversion=identity-layout-map",
	Example: `
func.func @main(%t: tensor<4xf32>, %x: f32, %i: index) -> (tensor<4xf32>, f32) {
  %first = tensor.insert %x into %t[%i] : tensor<4xf32>
  %old = tensor.extract %t[%i] : tensor<4xf32>
  %second = tensor.insert %old into %first[%i] : tensor<4xf32>
  return %second, %old : tensor<4xf32>, f32
}`,
}

func flag(name, help string) pass.Option {
	return pass.Option{Name: name, Kind: pass.BoolOption, Default: "false", Help: help}
}

// bufferizer is what the three phases share.
type bufferizer struct {
	*pass.Context
	models   map[string]*model
	dialects []string
	// boundaries says that the ops of functions are bufferized too.
	boundaries bool
	tables     map[*ir.Op]*symbolTable
	summaries  map[*ir.Op]*summary
	// called has the functions to which a call has been rewritten, so that their signatures are settled.
	called map[*ir.Op]bool
}

func run(c *pass.Context, module *ir.Op) error {
	if err := checkOptions(c, module); err != nil {
		return err
	}
	z := &bufferizer{
		Context: c, models: allModels(), dialects: c.List("dialect-filter"),
		boundaries: c.Bool("bufferize-function-boundaries"),
		tables:     map[*ir.Op]*symbolTable{}, summaries: map[*ir.Op]*summary{}, called: map[*ir.Op]bool{},
	}
	c.Otherwise(module, "bufferize", "it neither takes nor gives a tensor")
	units := []*ir.Op{module}
	if z.boundaries {
		units = z.calleesFirst(module)
	}
	analyses := make([]*analysis, len(units))
	for i, unit := range units {
		analyses[i] = z.newAnalysis(unit)
		if err := analyses[i].run(); err != nil {
			return err
		}
	}
	if c.Bool("test-analysis-only") {
		for _, a := range analyses {
			a.annotate()
		}
		return nil
	}
	for _, a := range analyses {
		if err := a.insertCopies(); err != nil {
			return err
		}
	}
	for _, unit := range units {
		if err := z.rewriteAll(unit); err != nil {
			return err
		}
	}
	return nil
}

func checkOptions(c *pass.Context, module *ir.Op) error {
	for _, choice := range [][]string{
		{"function-boundary-type-conversion", inferredLayout, plainLayout, anyLayout},
		{"unknown-type-conversion", plainLayout, anyLayout},
		{"analysis-heuristic", "bottom-up", "top-down"},
	} {
		if name, allowed := choice[0], choice[1:]; !slices.Contains(allowed, c.String(name)) {
			return module.Errorf("cannot be bufferized with %s=%s; the choices are %v", name, c.String(name), allowed)
		}
	}
	if c.Bool("copy-before-write") && c.Bool("test-analysis-only") {
		return module.Errorf("has no analysis for test-analysis-only to show, since copy-before-write skips it")
	}
	if c.Int("buffer-alignment") < 0 {
		return module.Errorf("cannot be bufferized with a negative buffer-alignment")
	}
	return nil
}

// isAllowed reports whether the options let the pass touch an op.
func (z *bufferizer) isAllowed(op *ir.Op) bool {
	if op.Dialect() == "func" && !z.boundaries {
		return false
	}
	return len(z.dialects) == 0 || slices.Contains(z.dialects, op.Dialect())
}

// modelOf returns nil for an op that stays on tensors.
func (z *bufferizer) modelOf(op *ir.Op) *model {
	if m := z.models[op.Name()]; m != nil && op.Is(op.Name()) && z.isAllowed(op) {
		return m
	}
	return nil
}

// hasTensors reports whether an op takes or gives a tensor, or one of its blocks does.
func hasTensors(op *ir.Op) bool {
	types := slices.Concat(op.OperandTypes(), op.ResultTypes())
	if op.Is(funcs.Func) {
		types = slices.Concat(funcs.Type(op).Inputs(), funcs.Type(op).Results())
	}
	for _, region := range op.Regions() {
		for _, block := range region.Blocks() {
			types = append(types, ir.TypesOf(block.Args())...)
		}
	}
	return slices.ContainsFunc(types, (*ir.Type).IsTensor)
}

func isTensor(v *ir.Value) bool { return v.Type().IsTensor() }

// tensorUses returns the operands of an op that are tensors.
func tensorUses(op *ir.Op) (uses []ir.Use) {
	for i := range op.NumOperands() {
		if isTensor(op.Operand(i)) {
			uses = append(uses, ir.Use{Op: op, Index: i})
		}
	}
	return uses
}

// ownerOf returns the op whose result a value is, or that holds its block.
func ownerOf(v *ir.Value) *ir.Op {
	if v.IsArg() {
		return v.Block().Parent()
	}
	return v.Def()
}
