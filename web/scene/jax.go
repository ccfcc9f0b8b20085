package scene

import (
	"slices"
	"strings"

	"github.com/passlens/passlens/core/ir"
)

// WithoutJit drops the "jit(f)/" that JAX puts before the name of every op of f.
func WithoutJit(name string) string {
	if first, rest, isNested := strings.Cut(name, "/"); isNested && strings.HasPrefix(first, "jit(") {
		return rest
	}
	return name
}

// scopeOf returns the scopes of a name, with the slash after the last.
func scopeOf(name string) string { return name[:strings.LastIndexByte(name, '/')+1] }

func sharedScope(a, b string) string {
	length := 0
	for length < min(len(a), len(b)) && a[length] == b[length] {
		length++
	}
	return scopeOf(a[:length])
}

// dropSharedScopes takes off the scopes that all ops in any scope are in, as "jit(f)/while/body/" in a loop's body.
func dropSharedScopes(ops []scoped) {
	shared, isFirst := "", true
	for _, s := range ops {
		switch scope := scopeOf(s.name); {
		case scope == "":
		case isFirst:
			shared, isFirst = scope, false
		default:
			shared = sharedScope(shared, scope)
		}
	}
	for i := range ops {
		ops[i].name = strings.TrimPrefix(ops[i].name, shared)
	}
}

// joinScopesOfUsers puts the ops that XLA has made without a name, and constants, where all their users are.
func joinScopesOfUsers(ops []scoped) {
	usedIn := map[ir.ID]string{}
	for i, s := range slices.Backward(ops) {
		isAdrift := s.op.Loc.Name() == "" || isConstant(s.op)
		if isAdrift && len(s.op.Results) == 1 {
			ops[i].name = usedIn[s.op.Results[0].ID]
		}
		for user := range s.op.Walk() {
			for _, operand := range user.Operands {
				scope := scopeOf(ops[i].name)
				if known, isUsed := usedIn[operand]; isUsed {
					scope = sharedScope(known, scope)
				}
				usedIn[operand] = scope
			}
		}
	}
}

// jaxArgumentName returns what Python calls an argument of a function that JAX has traced, or "".
func jaxArgumentName(fn *ir.Node, i int) string {
	if fn.Attrs.Get("res_attrs").At(0).Get("jax.result_info") == nil || len(fn.Regions) != 1 || isEmpty(fn) ||
		i >= len(fn.Regions[0][0].Args) {
		return ""
	}
	return ir.Loc{Attr: fn.Regions[0][0].Args[i].Loc}.Name()
}
