package generic

import (
	"github.com/passlens/passlens/core/analysis"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/pass"
)

var SymbolDCE = pass.Pass{
	Name: "symbol-dce", Class: "SymbolDCE", On: pass.Module, Run: removeDeadSymbols,
	Summary: "Remove private functions that nothing refers to",
	Doc: `Keeps the public symbols and all that they refer to, directly or not, and erases the rest. Outlining,
		inlining and compilation each leave such functions behind.`,
	Example: `
func.func @main() {
  func.call @used() : () -> ()
  return
}
func.func private @used() { return }
func.func private @forgotten() { return }`,
}

func removeDeadSymbols(c *pass.Context, module *ir.Op) error {
	c.Otherwise(module, "remove dead symbol", "it is no symbol of the outermost module")
	var live ir.Set[*ir.Op]
	for op := range module.Body().Ops() {
		if ir.SymbolName(op) == "" || ir.IsPublic(op) {
			live.Add(op)
		}
	}
	live.AddAll(analysis.SymbolsOf(module).Reachable(live.Items()...)...)
	for op := range module.Body().Ops() {
		if ir.SymbolName(op) == "" {
			continue
		}
		if live.Has(op) {
			c.Decline(op, "remove dead symbol", "it is public, or a public symbol refers to it")
			continue
		}
		c.Rewrite("remove dead symbol", op)
		op.Erase()
	}
	return nil
}
