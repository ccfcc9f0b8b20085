package bufferize

import (
	"slices"

	"github.com/passlens/passlens/core/dialect/funcs"
	"github.com/passlens/passlens/core/ir"
)

const accessAttr = "bufferization.access"

// accessWords has the values of that attribute, by access.
func accessWords() []string { return []string{"none", "read", "write", "read-write"} }

// summary is what the callers of a function need to know of it.
type summary struct {
	// access and aliases have an entry for each argument: what the function does to it, and the results that may lie
	// in its buffer.
	access  []access
	aliases [][]int
	// same has, for each result, the argument whose very buffer it always is, or -1.
	same []int
	// twins has the pairs of results that may lie in one buffer.
	twins [][2]int
}

// calleesFirst returns the ops of a module, each function behind those that it calls unless they call it too.
func (z *bufferizer) calleesFirst(module *ir.Op) []*ir.Op {
	var seen ir.Set[*ir.Op]
	var ordered, others []*ir.Op
	var visit func(fn *ir.Op)
	visit = func(fn *ir.Op) {
		if !fn.Is(funcs.Func) || !seen.Add(fn) {
			return
		}
		for _, call := range fn.Find(funcs.Call) {
			if hasTensors(call) {
				visit(z.calleeOf(call))
			}
		}
		ordered = append(ordered, fn)
	}
	for op := range module.Body().Ops() {
		switch {
		case op.Is(funcs.Func):
			visit(op)
		case op.Has(ir.SymbolTable):
			z.Otherwise(op, "bufferize", "bufferize-function-boundaries leaves nested modules alone")
		default:
			others = append(others, op)
		}
	}
	return append(ordered, others...)
}

func (z *bufferizer) calleeOf(call *ir.Op) *ir.Op { return z.tableOf(call).Callee(call) }

func returnsOf(fn *ir.Op) (returns []*ir.Op) {
	for _, block := range fn.Region(0).Blocks() {
		if block.Last().Is(funcs.Return) {
			returns = append(returns, block.Last())
		}
	}
	return returns
}

func (a *analysis) summarize(fn *ir.Op) *summary {
	inputs, results := funcs.Type(fn).Inputs(), funcs.Type(fn).Results()
	s := &summary{
		access: make([]access, len(inputs)), aliases: make([][]int, len(inputs)),
		same: slices.Repeat([]int{-1}, len(results)),
	}
	returns := returnsOf(fn)
	for i, input := range inputs {
		if !input.IsTensor() {
			continue
		}
		s.access[i] = a.accessToArgument(fn, i)
		for k, result := range results {
			shares := func(op *ir.Op) bool { return a.bufferOf(op.Operand(k)) == a.bufferOf(fn.Body().Arg(i)) }
			if !result.IsTensor() || fn.Body() != nil && !slices.ContainsFunc(returns, shares) {
				continue
			}
			s.aliases[i] = append(s.aliases[i], k)
			differs := func(op *ir.Op) bool { return !a.areSame(op.Operand(k), fn.Body().Arg(i)) }
			if fn.Body() != nil && !slices.ContainsFunc(returns, differs) {
				s.same[k] = i
			}
		}
	}
	for _, op := range returns {
		last := map[*buffer]int{}
		for _, use := range tensorUses(op) {
			if earlier, isShared := last[a.bufferOf(use.Value())]; isShared {
				s.twins = append(s.twins, [2]int{earlier, use.Index})
			}
			last[a.bufferOf(use.Value())] = use.Index
		}
	}
	return s
}

// joinTwins makes one buffer of the results of a call that the function may return in one.
func (a *analysis) joinTwins(call *ir.Op) {
	if s := a.summaries[a.calleeOf(call)]; s != nil {
		for _, pair := range s.twins {
			a.join(a.bufferOf(call.Result(pair[0])), a.bufferOf(call.Result(pair[1])))
		}
	}
}

func (a *analysis) accessToArgument(fn *ir.Op, i int) (does access) {
	if declared := funcs.ArgAttrs(fn, i).Get(accessAttr); declared != nil {
		return access(max(0, slices.Index(accessWords(), declared.Str())))
	}
	if fn.Body() == nil {
		return reads | writes
	}
	if a.isRead(fn.Body().Arg(i)) {
		does = reads
	}
	if len(a.bufferOf(fn.Body().Arg(i)).writes) > 0 {
		does |= writes
	}
	return does
}

func (s *summary) annotate(fn *ir.Op) {
	funcs.UpdateArgAttrs(fn, func(i int, attrs ir.Attrs) ir.Attrs {
		if !funcs.Type(fn).Inputs()[i].IsTensor() {
			return attrs
		}
		return attrs.With(accessAttr, ir.String(accessWords()[s.access[i]]))
	})
	if slices.ContainsFunc(s.same, func(argument int) bool { return argument >= 0 }) {
		returnsOf(fn)[0].SetAttr("__equivalent_func_args__", ir.IntArray(s.same...))
	}
}

// callAccess assumes the worst of a function that is not summed up yet, as in a recursion.
func callAccess(a *analysis, use ir.Use) access {
	if s := a.summaries[a.calleeOf(use.Op)]; s != nil && !a.skipped {
		return s.access[use.Index]
	}
	return reads | writes
}

func callAliases(a *analysis, use ir.Use) []alias {
	s := a.summaries[a.calleeOf(use.Op)]
	if s == nil || a.skipped {
		return anyAlias(use)
	}
	results := s.aliases[use.Index]
	return ir.Map(results, func(k int) alias {
		isSame := len(results) == 1 && s.same[k] == use.Index
		return alias{use, use.Op.Result(k), isSame, isSame}
	})
}
