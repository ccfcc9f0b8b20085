package controlflow

import (
	"slices"
	"strings"

	"github.com/passlens/passlens/core/analysis"
	"github.com/passlens/passlens/core/dialect/funcs"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/pass"
)

var GuaranteeAllFuncsOneUse = pass.Pass{
	Name: "tf-guarantee-all-funcs-one-use", Class: "GuaranteeAllFuncsOneUsePass",
	On: pass.Module, Run: copyForEachUse,
	Roots:   []string{"func.func"},
	Summary: "Give each use of a function its own copy",
	Doc: `With one caller, a function can be specialized for that caller: shape inference may refine its arguments,
		and variable lifting may change its signature. Recursion cannot be unfolded in this way, and is an error.`,
	Example: `
func.func @main() {
  func.call @layer() : () -> ()
  func.call @layer() : () -> ()
  return
}
func.func private @layer() { return }`,
}

// maxCopies stops a call graph that doubles at each level from filling the memory.
const maxCopies = 10_000

func copyForEachUse(c *pass.Context, module *ir.Op) error {
	c.OtherwiseRoots(module, "copy function", "at most one op in a function refers to it")
	symbols, finished := analysis.SymbolsOf(module), map[*ir.Op]bool{}
	for _, fn := range funcs.In(module) {
		if err := refuseRecursion(fn, nil, symbols, finished); err != nil {
			return err
		}
	}
	// Copies bring new uses of their callees, which the next round sees.
	for copies, before := 0, -1; copies > before; {
		before = copies
		uses := symbols.UsesByName()
		for _, fn := range funcs.In(module) {
			own := slices.DeleteFunc(uses[funcs.Name(fn)], func(use analysis.SymbolUse) bool { return use.User.Enclosing(funcs.Func) == nil })
			name := funcs.Name(fn)
			for i, use := range own {
				if i > 0 && use.User != own[i-1].User {
					if copies++; copies > maxCopies {
						return fn.Errorf("would take the module past %d copies of functions", maxCopies)
					}
					c.Rewrite("copy function", use.User, fn)
					clone := fn.Clone(nil)
					ir.SetPrivate(clone)
					name = funcs.Name(symbols.Insert(clone))
				}
				use.Retarget(name)
			}
		}
	}
	return nil
}

func refuseRecursion(fn *ir.Op, path []*ir.Op, symbols *analysis.Symbols, finished map[*ir.Op]bool) error {
	if at := slices.Index(path, fn); at >= 0 {
		return fn.Errorf("is recursive (%s), so its uses cannot each get a copy", strings.Join(ir.Map(append(path[at:], fn), funcs.Name), " -> "))
	}
	if finished[fn] {
		return nil
	}
	for _, callee := range symbols.Referenced(fn) {
		if err := refuseRecursion(callee, append(path, fn), symbols, finished); err != nil {
			return err
		}
	}
	finished[fn] = true
	return nil
}
