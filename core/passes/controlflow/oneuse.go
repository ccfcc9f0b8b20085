package controlflow

import (
	"slices"
	"strings"

	"github.com/passlens/passlens/core/analysis"
	"github.com/passlens/passlens/core/dialect"
	"github.com/passlens/passlens/core/dialect/funcs"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/pass"
)

func init() {
	pass.Register(pass.Pass{
		Name: "tf-guarantee-all-funcs-one-use", Class: "GuaranteeAllFuncsOneUsePass", On: pass.Module, Run: copyForEachUse,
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
	})
}

// maxCopies stops a call graph that doubles at each level from filling the memory.
const maxCopies = 10_000

func copyForEachUse(c *pass.Context, module *ir.Op) error {
	symbols, copies := analysis.SymbolsOf(module), 0
	finished := map[*ir.Op]bool{}
	var callersFirst []*ir.Op
	var visit func(fn *ir.Op, path []*ir.Op) error
	visit = func(fn *ir.Op, path []*ir.Op) error {
		if at := slices.Index(path, fn); at >= 0 {
			return fn.Errorf("is recursive (%s), so its uses cannot each get a copy", strings.Join(ir.Map(append(path[at:], fn), funcs.Name), " -> "))
		}
		if finished[fn] {
			return nil
		}
		for _, callee := range symbols.Referenced(fn) {
			if err := visit(callee, append(path, fn)); err != nil {
				return err
			}
		}
		finished[fn], callersFirst = true, slices.Insert(callersFirst, 0, fn)
		return nil
	}
	for _, fn := range funcs.In(module) {
		if err := visit(fn, nil); err != nil {
			return err
		}
	}
	uses := symbols.UsesByName()
	for _, fn := range callersFirst {
		own := slices.DeleteFunc(uses[dialect.SymbolName(fn)], func(use analysis.SymbolUse) bool { return use.User.Enclosing(funcs.Func) == nil })
		if !fn.Is(funcs.Func) || len(own) < 2 {
			continue
		}
		for _, use := range own[1:] {
			if copies++; copies > maxCopies {
				return fn.Errorf("would take the module past %d copies of functions", maxCopies)
			}
			c.Rewrite("copy function", use.User, fn)
			clone := fn.Clone(nil)
			dialect.SetPrivate(clone)
			use.Retarget(funcs.Name(symbols.Insert(clone)))
			for _, inner := range analysis.SymbolUses(clone) {
				uses[inner.Reference.Str()] = append(uses[inner.Reference.Str()], inner)
			}
		}
	}
	return nil
}
