package verify

import (
	"fmt"
	"slices"
	"strings"

	"github.com/passlens/passlens/core/analysis"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/syntax"
)

func (v *verifier) dominance(op *ir.Op) error {
	for i := range op.NumOperands() {
		value, user := op.Operand(i), op
		home := value.Block()
		for user.Block().Region() != home.Region() {
			if user = user.Parent(); user == nil || user.Block() == nil {
				return op.Errorf("uses a value of a region that it is not in, as operand #%d", i)
			}
			if user.Has(ir.IsolatedFromAbove) && !user.Contains(home.Parent()) {
				return op.Errorf("uses a value from outside the '%s' that it is in, as operand #%d", user.Name(), i)
			}
		}
		if !v.reaches(value, user) {
			return op.Errorf("uses operand #%d before it is defined%s", i, detour(value, op))
		}
	}
	return nil
}

// detour names a path on which an op is reached without the definition of a value, if blocks are the cause.
func detour(value *ir.Value, user *ir.Op) string {
	const mostBlocks = 12
	path := analysis.Detour(value, user)
	if path == nil || user.Program() == nil {
		return ""
	}
	name := syntax.Names(user.Program().Root())
	names := ir.Map(path, func(block *ir.Block) string { return name(block.ID()) })
	names[0] = "entry"
	if len(names) > mostBlocks {
		names = slices.Replace(names, mostBlocks/2, len(names)-mostBlocks/2, "…")
	}
	return fmt.Sprintf(": the path %s avoids %s, which defines %s",
		strings.Join(names, " → "), name(value.Block().ID()), name(value.ID()))
}

// reaches reports whether value is defined on every path to user, which is in the same region.
func (v *verifier) reaches(value *ir.Value, user *ir.Op) bool {
	home := value.Block()
	if home == user.Block() {
		owner := home.Parent()
		return value.IsArg() || value.Def().IsBefore(user) || owner.Has(ir.GraphRegions) || !owner.Def().Known
	}
	tree := v.dominators[home.Region()]
	if tree == nil {
		tree = analysis.DominatorsOf(home.Region())
		v.dominators[home.Region()] = tree
	}
	return tree.Dominates(home, user.Block())
}
