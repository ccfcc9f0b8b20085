package analysis

import "github.com/passlens/passlens/core/ir"

// callGraph is what constant propagation knows of the functions inside its root.
type callGraph struct {
	// callees has the function of each call, if that has a body inside the root.
	callees map[*ir.Op]*ir.Op
	// exposed are the functions that more than the calls in sight may call.
	exposed map[*ir.Op]bool
	// callers and returns have those of each function that can run.
	callers, returns map[*ir.Op]*ir.Set[*ir.Op]
}

// IsFunction reports whether op is a function of any dialect.
func IsFunction(op *ir.Op) bool {
	return op.HasAttr("function_type") && len(op.Regions()) == 1 && ir.SymbolName(op) != ""
}

func callGraphOf(root *ir.Op) *callGraph {
	g := &callGraph{
		callees: map[*ir.Op]*ir.Op{}, exposed: map[*ir.Op]bool{},
		callers: map[*ir.Op]*ir.Set[*ir.Op]{}, returns: map[*ir.Op]*ir.Set[*ir.Op]{},
	}
	for op := range root.Walk() {
		if IsFunction(op) {
			g.callers[op], g.returns[op] = &ir.Set[*ir.Op]{}, &ir.Set[*ir.Op]{}
			g.exposed[op] = g.exposed[op] || ir.IsPublic(op) || !op.Parent().Has(ir.SymbolTable)
		}
		if op.Has(ir.SymbolTable) && op.Body() != nil {
			g.readUses(op)
		}
	}
	return g
}

func (g *callGraph) readUses(module *ir.Op) {
	symbols := SymbolsOf(module)
	for _, use := range SymbolUses(module) {
		switch fn := symbols.Resolve(use.Reference); {
		case fn == nil || !IsFunction(fn) || fn.Body() == nil:
		case use.Attr == CalleeAttr(use.User) && len(use.User.Successors()) == 0:
			g.callees[use.User] = fn
		default:
			g.exposed[fn] = true
		}
	}
}

// followCalls visits a function, a call or a return, and reports whether op is one.
func (s *solver) followCalls(op *ir.Op) bool {
	g := s.calls
	var callee *ir.Op
	if op.Has(ir.Call) {
		callee = g.callees[op]
	}
	switch {
	case len(op.Regions()) == 1 && g.callers[op] != nil:
		if g.exposed[op] {
			s.enterAll(op)
		}
	case callee != nil:
		s.enter(callee.Body(), ifAsMany(op.Operands(), callee.Body().Args()), op)
		if g.callers[callee].Add(op) {
			for _, exit := range g.returns[callee].Items() {
				s.hand(ifAsMany(exit.Operands(), op.Results()), op.Results(), exit)
			}
		}
	case op.Next() == nil && len(op.Successors()) == 0 && g.returns[op.Parent()] != nil:
		g.returns[op.Parent()].Add(op)
		for _, call := range g.callers[op.Parent()].Items() {
			s.hand(ifAsMany(op.Operands(), call.Results()), call.Results(), op)
		}
	default:
		return false
	}
	return true
}

func ifAsMany(values, receivers []*ir.Value) []*ir.Value {
	if len(values) != len(receivers) {
		return nil
	}
	return values
}
