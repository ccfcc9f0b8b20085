package generic

import (
	"math"
	"slices"

	"github.com/passlens/passlens/core/analysis"
	"github.com/passlens/passlens/core/dialect"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/pass"
	"github.com/passlens/passlens/core/rewrite"
)

var Inline = pass.Pass{
	Name: "inline", Class: "Inliner", On: pass.Module, Run: inline,
	Summary: "Replace calls by the bodies of their callees",
	Doc: `Works from callees up to callers: it canonicalizes a function, inlines the calls in it, and repeats.
		Private functions that lose their last use are erased. The passes that follow then see through the call:
		its constant arguments fold, and TensorFlow's bridge finds a whole cluster in one region.`,
	Options: []pass.Option{
		{Name: "default-pipeline", Default: "canonicalize", Help: "canonicalize, or empty to simplify nothing"},
		{Name: "max-iterations", Kind: pass.IntOption, Default: "4", Help: "Rounds of simplifying and inlining"},
		{
			Name: "inlining-threshold", Kind: pass.IntOption, Default: "4294967295",
			Help: "Largest callee, in percent of its caller's ops",
		},
	},
	Example: `
func.func @main(%x: i32) -> i32 {
  %one = arith.constant 1 : i32
  %0 = func.call @scale(%x, %one) : (i32, i32) -> i32
  %1 = func.call @scale(%0, %x) : (i32, i32) -> i32
  return %1 : i32
}
func.func private @scale(%x: i32, %factor: i32) -> i32 {
  %0 = arith.muli %x, %factor : i32
  return %0 : i32
}`,
}

const inlineCall = "inline call"

type inliner struct {
	*pass.Context
	symbols *analysis.Symbols
	// callees are those that each function had at the start.
	callees map[*ir.Op][]*ir.Op
	// uses counts the references to each symbol, and counted says how many of them each op of the module makes.
	uses    map[*ir.Op]int
	counted map[*ir.Op]map[*ir.Op]int
}

func inline(c *pass.Context, root *ir.Op) error {
	if simplifier := c.String("default-pipeline"); simplifier != "" && simplifier != "canonicalize" {
		return root.Errorf("cannot be simplified with %q; default-pipeline is canonicalize or empty", simplifier)
	}
	c.Otherwise(root, inlineCall, "it is no call of a function that has a body")
	for _, module := range root.Find(ir.ModuleName) {
		if err := inlineIn(c, module); err != nil {
			return err
		}
	}
	return nil
}

func inlineIn(c *pass.Context, module *ir.Op) error {
	in := &inliner{
		Context: c, symbols: analysis.SymbolsOf(module), callees: map[*ir.Op][]*ir.Op{},
		uses: map[*ir.Op]int{}, counted: map[*ir.Op]map[*ir.Op]int{},
	}
	var functions []*ir.Op
	for op := range module.Body().Ops() {
		in.recount(op)
		if analysis.IsFunction(op) && op.Body() != nil {
			functions = append(functions, op)
			in.callees[op] = ir.Map(in.calls(op), in.symbols.Callee)
		}
	}
	for _, cycle := range analysis.Cycles(functions, func(fn *ir.Op) []*ir.Op { return in.callees[fn] }) {
		if err := in.visit(cycle); err != nil {
			return err
		}
	}
	return nil
}

func (in *inliner) count(user, symbol *ir.Op, more int) {
	in.uses[symbol] += more
	in.counted[user][symbol] += more
}

func (in *inliner) recount(op *ir.Op) {
	for symbol, count := range in.counted[op] {
		in.uses[symbol] -= count
	}
	in.counted[op] = map[*ir.Op]int{}
	if op.Erased() {
		return
	}
	for _, use := range analysis.SymbolUses(op) {
		in.count(op, in.symbols.Lookup(use.Reference.Str()), 1)
	}
}

func (in *inliner) calls(root *ir.Op) (calls []*ir.Op) {
	for op := range root.Walk() {
		if op.Has(ir.Call) && in.symbols.Callee(op).Body() != nil {
			calls = append(calls, op)
		}
	}
	return calls
}

// visit simplifies some functions that call each other, and inlines the calls in them, by turns.
func (in *inliner) visit(cycle []*ir.Op) error {
	for range max(1, in.Int("max-iterations")) {
		cycle = slices.DeleteFunc(cycle, (*ir.Op).Erased)
		for _, fn := range cycle {
			if in.String("default-pipeline") == "" {
				continue
			}
			_, err := rewrite.Greedily(in.Trace, fn, dialect.CanonicalIndex(), rewrite.Config{TopDown: true})
			if err != nil {
				return err
			}
			in.recount(fn)
		}
		var sites []site
		for _, fn := range cycle {
			if !in.eraseIfDead(fn) {
				sites = append(sites, in.sitesIn(fn)...)
			}
		}
		if !in.inlineAll(sites) {
			break
		}
	}
	return nil
}

// sitesIn lists the calls from the last one up if they split blocks, since a split moves all ops behind it.
func (in *inliner) sitesIn(fn *ir.Op) []site {
	sites := ir.Map(in.calls(fn), func(call *ir.Op) site {
		return site{call: call, caller: fn, callee: in.symbols.Callee(call)}
	})
	if slices.ContainsFunc(sites, site.branches) && in.Int("inlining-threshold") >= math.MaxUint32 {
		slices.Reverse(sites)
	}
	return sites
}

// eraseIfDead goes on counting what the function referred to, as MLIR does.
func (in *inliner) eraseIfDead(fn *ir.Op) bool {
	if ir.IsPublic(fn) || in.uses[fn] > 0 {
		return in.Decline(fn, "remove dead function", "it is public, or still referred to")
	}
	in.Rewrite("remove dead function", fn)
	fn.Erase()
	return true
}

// inlineAll also inlines the calls that come in with a body, but no callee inside itself.
func (in *inliner) inlineAll(sites []site) (changed bool) {
	for i := 0; i < len(sites); i++ {
		s := sites[i]
		s.callee = in.symbols.Callee(s.call)
		if s.caller.Erased() || s.callee == nil {
			continue
		}
		s.isLastUse = in.uses[s.callee] == 1 && !ir.IsPublic(s.callee)
		if reason := in.obstacle(s); reason != "" {
			in.Decline(s.call, inlineCall, "%s", reason)
			continue
		}
		in.Rewrite(inlineCall, s.call, s.callee)
		through := append(slices.Clip(s.through), s.callee)
		for _, op := range s.splice() {
			for _, inner := range in.calls(op) {
				sites = append(sites, site{call: inner, caller: s.caller, through: through})
			}
		}
		in.count(s.caller, s.callee, -1)
		for symbol, count := range in.counted[s.callee] {
			in.count(s.caller, symbol, count)
		}
		if s.isLastUse {
			s.callee.Erase()
			in.recount(s.callee)
		}
		changed = true
	}
	return changed
}
