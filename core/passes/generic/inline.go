package generic

import (
	"slices"

	"github.com/passlens/passlens/core/analysis"
	"github.com/passlens/passlens/core/dialect"
	"github.com/passlens/passlens/core/dialect/funcs"
	"github.com/passlens/passlens/core/dialect/tf"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/pass"
	"github.com/passlens/passlens/core/rewrite"
)

var Inline = pass.Pass{
	Name: "inline", Class: "Inliner", On: pass.Module, Run: inline,
	Summary: "Replace calls by the bodies of their callees",
	Doc: `Works from callees up to callers: it canonicalizes a function, inlines the calls in it, and repeats.
		Private functions that lose their last use are erased. The bridge needs this so that the passes which
		follow see a whole cluster in one region.`,
	Options: []pass.Option{
		{Name: "default-pipeline", Default: "canonicalize", Help: "canonicalize, or empty to leave functions as they are"},
		{Name: "max-iterations", Kind: pass.IntOption, Default: "4", Help: "Rounds of simplifying and inlining for each function"},
		{Name: "inlining-threshold", Kind: pass.IntOption, Default: "4294967295", Help: "Largest callee, in percent of its caller's ops"},
	},
	Example: `
func.func @main(%x: tensor<4xf32>) -> tensor<4xf32> {
  %0 = "tf.StatefulPartitionedCall"(%x) {f = @layer, config = "", config_proto = "", executor_type = ""} : (tensor<4xf32>) -> tensor<4xf32>
  return %0 : tensor<4xf32>
}
func.func private @layer(%x: tensor<4xf32>) -> tensor<4xf32> {
  %0 = "tf.Tanh"(%x) : (tensor<4xf32>) -> tensor<4xf32>
  return %0 : tensor<4xf32>
}`,
}

type inliner struct {
	*pass.Context
	symbols *analysis.Symbols
	// uses counts the references to each symbol, and counted remembers which of them each op of the module made.
	uses    map[*ir.Op]int
	counted map[*ir.Op][]*ir.Op
	started map[*ir.Op]bool
}

func inline(c *pass.Context, module *ir.Op) error {
	if simplifier := c.String("default-pipeline"); simplifier != "" && simplifier != "canonicalize" {
		return module.Errorf("cannot be simplified with %q while inlining; default-pipeline is canonicalize or empty", simplifier)
	}
	c.Otherwise(module, "inline call", "it is no call of a function that has a body")
	in := &inliner{c, analysis.SymbolsOf(module), map[*ir.Op]int{}, map[*ir.Op][]*ir.Op{}, map[*ir.Op]bool{}}
	for op := range module.Body().Ops() {
		in.recount(op)
	}
	for _, fn := range funcs.In(module) {
		if err := in.visit(fn); err != nil {
			return err
		}
	}
	return nil
}

func (in *inliner) recount(op *ir.Op) {
	for _, symbol := range in.counted[op] {
		in.uses[symbol]--
	}
	if in.counted[op] = nil; op.Erased() {
		return
	}
	for _, use := range analysis.SymbolUses(op) {
		symbol := in.symbols.Lookup(use.Reference.Str())
		in.uses[symbol]++
		in.counted[op] = append(in.counted[op], symbol)
	}
}

func (in *inliner) calls(fn *ir.Op) (calls []*ir.Op) {
	for op := range fn.Walk() {
		if op.Has(ir.Call) && in.symbols.Callee(op).Body() != nil {
			calls = append(calls, op)
		}
	}
	return calls
}

func (in *inliner) visit(fn *ir.Op) error {
	if in.started[fn] || fn.Erased() || fn.Body() == nil {
		return nil
	}
	in.started[fn] = true
	for _, callee := range ir.Map(in.calls(fn), in.symbols.Callee) {
		if err := in.visit(callee); err != nil {
			return err
		}
	}
	for round := int64(0); round < max(1, in.Int("max-iterations")) && !fn.Erased(); round++ {
		if in.String("default-pipeline") != "" {
			if _, err := rewrite.Greedily(in.Trace, fn, dialect.CanonicalIndex(), rewrite.Config{TopDown: true}); err != nil {
				return err
			}
		}
		if in.recount(fn); in.eraseIfDead(fn) || !in.inlineCalls(fn) {
			break
		}
	}
	return nil
}

func (in *inliner) eraseIfDead(fn *ir.Op) bool {
	if ir.IsPublic(fn) || in.uses[fn] > 0 {
		in.Decline(fn, "remove dead function", "it is public, or still referred to")
		return false
	}
	in.Rewrite("remove dead function", fn)
	fn.Erase()
	in.recount(fn)
	return true
}

// inlineCalls also inlines the calls that come in with a body, but no callee inside itself.
func (in *inliner) inlineCalls(fn *ir.Op) (changed bool) {
	type site struct {
		call    *ir.Op
		through []*ir.Op
	}
	sites := ir.Map(in.calls(fn), func(call *ir.Op) site { return site{call, []*ir.Op{fn}} })
	for i := 0; i < len(sites); i++ {
		call, callee := sites[i].call, in.symbols.Callee(sites[i].call)
		lastUse := in.uses[callee] == 1 && !ir.IsPublic(callee)
		if reason := in.obstacle(call, callee, sites[i].through, lastUse); reason != "" {
			in.Decline(call, "inline call", "%s", reason)
			continue
		}
		in.Rewrite("inline call", call, callee)
		for _, op := range inlineBody(call, callee, lastUse) {
			for _, inner := range in.calls(op) {
				sites = append(sites, site{inner, append(slices.Clip(sites[i].through), callee)})
			}
		}
		in.uses[callee]--
		in.counted[fn] = append(slices.Delete(in.counted[fn], slices.Index(in.counted[fn], callee), slices.Index(in.counted[fn], callee)+1), in.counted[callee]...)
		for _, symbol := range in.counted[callee] {
			in.uses[symbol]++
		}
		if changed = true; lastUse {
			callee.Erase()
			in.recount(callee)
		}
	}
	return changed
}

func (in *inliner) obstacle(call, callee *ir.Op, through []*ir.Op, lastUse bool) string {
	switch {
	case slices.Contains(through, callee) || slices.ContainsFunc(in.calls(callee), func(op *ir.Op) bool { return in.symbols.Callee(op) == callee }):
		return "the callee is recursive"
	case call.Is("tf.TPUPartitionedCall", "tf.RemoteCall"):
		return "the runtime decides where this call runs"
	case call.Dialect() == "tf_device":
		return "the callee runs on another device"
	case tf.Owns(call) && callee.Attr("tf._noinline").Bool(), callee.HasAttr("no_inline"), call.HasAttr("no_inline"):
		return "the callee asks not to be inlined"
	case len(callee.Region(0).Blocks()) > 1:
		return "the callee has several blocks"
	case call.NumOperands() != len(callee.Body().Args()) || call.NumResults() != len(funcs.Type(callee).Results()):
		return "the call and the callee differ in their number of arguments or results"
	case !tf.Owns(call) && ir.Function(call.OperandTypes(), call.ResultTypes()) != funcs.Type(callee):
		return "the call and the callee differ in their types"
	case !takesInlinedOps(call.Parent()):
		return call.Parent().Name() + " takes no inlined ops"
	case in.Int("inlining-threshold") < 1<<32-1 && size(callee)*100/size(through[0]) > in.Int("inlining-threshold"):
		return "the callee is above inlining-threshold"
	}
	for op := range callee.Walk() {
		if !op.Def().Known && !tf.Owns(op) {
			return "the callee holds " + op.Name() + ", of which nothing is known"
		}
		if op.Is("tf_executor.graph") {
			return "the callee is still an executor graph"
		}
		if tf.Owns(op) && !lastUse && !tf.CanDuplicate(op) {
			return "the callee has other uses, and its " + op.Name() + " must not be copied"
		}
	}
	return ""
}

func takesInlinedOps(parent *ir.Op) bool {
	return parent.Dialect() == "tf_device" ||
		parent.Is(funcs.Func, "tf.IfRegion", "tf.CaseRegion", "tf.WhileRegion", "tf_executor.island", "tfl.while", "tfl.if")
}

func size(fn *ir.Op) (count int64) {
	for range fn.Walk() {
		count++
	}
	return count
}

// inlineBody replaces the call, and returns the ops that came in. Moved ops keep their identity.
func inlineBody(call, callee *ir.Op, move bool) []*ir.Op {
	b, mapping, body := ir.Before(call), ir.Mapping{}, callee.Body()
	for i, argument := range body.Args() {
		if mapping[argument] = tf.CastTo(b, call.Operand(i), argument.Type()); move {
			argument.ReplaceUses(mapping[argument])
		}
	}
	ops := body.WithoutTerminator()
	for i, op := range ops {
		if move {
			op.MoveBefore(call)
		} else {
			ops[i] = b.Clone(op, mapping)
		}
	}
	if call.Is("tf.PartitionedCall", "tf.StatefulPartitionedCall") && tf.Device(call) != "" {
		for _, op := range ops {
			inheritDevice(op, tf.Device(call))
		}
	}
	results := mapping.GetAll(body.Last().Operands())
	for i := range results {
		results[i] = tf.CastTo(b, results[i], call.Result(i).Type())
	}
	call.Replace(results...)
	return ops
}

// inheritDevice fills what the devices of the tf ops in root leave open from that of the call.
func inheritDevice(root *ir.Op, callDevice string) {
	outer, outerParses := tf.ParseDevice(callDevice)
	for op := range root.Walk() {
		switch own, parses := tf.ParseDevice(tf.Device(op)); {
		case !tf.Owns(op) || op.Has(ir.Terminator):
		case tf.Device(op) == "":
			op.SetAttr(tf.DeviceAttr, ir.String(callDevice))
		case parses && outerParses:
			op.SetAttr(tf.DeviceAttr, ir.String(own.Or(outer).String()))
		}
	}
}
