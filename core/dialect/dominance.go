package dialect

import "github.com/passlens/passlens/core/ir"

func (v *Verifier) dominance(op *ir.Op) error {
	for i := range op.NumOperands() {
		value, user := op.Operand(i), op
		home := value.Block()
		for user.Block().Region() != home.Region() {
			if user = user.Parent(); user == nil || user.Block() == nil {
				return op.Errorf("uses a value of a region that it is not in, as operand #%d", i)
			}
			if user.Has(ir.IsolatedFromAbove) {
				return op.Errorf("uses a value from outside the '%s' that it is in, as operand #%d", user.Name(), i)
			}
		}
		if !v.reaches(value, user) {
			return op.Errorf("uses operand #%d before it is defined", i)
		}
	}
	return nil
}

// reaches reports whether value is defined on every path to user, which is in the same region.
func (v *Verifier) reaches(value *ir.Value, user *ir.Op) bool {
	home := value.Block()
	if home == user.Block() {
		owner := home.Parent()
		return value.IsArg() || value.Def().IsBefore(user) || owner.Has(ir.GraphRegions) || !owner.Def().Known
	}
	tree := v.dominators[home.Region()]
	if tree == nil {
		tree = findDominators(home.Region())
		v.dominators[home.Region()] = tree
	}
	return tree.dominates(home, user.Block())
}

// dominators holds the immediate dominator of each block that can be reached.
type dominators map[*ir.Block]*dominatorNode

type dominatorNode struct {
	postorder    int
	parent       *dominatorNode
	predecessors []*dominatorNode
}

// findDominators is the iterative algorithm of Cooper, Harvey and Kennedy.
func findDominators(region *ir.Region) dominators {
	tree := dominators{}
	var order []*dominatorNode
	var visit func(*ir.Block) *dominatorNode
	visit = func(block *ir.Block) *dominatorNode {
		if tree[block] == nil {
			node := &dominatorNode{}
			if tree[block] = node; block.Last() != nil {
				for _, successor := range block.Last().Successors() {
					next := visit(successor)
					next.predecessors = append(next.predecessors, node)
				}
			}
			node.postorder, order = len(order), append(order, node)
		}
		return tree[block]
	}
	entry := visit(region.Entry())
	entry.parent = entry
	for changed := true; changed; {
		changed = false
		for i := len(order) - 2; i >= 0; i-- {
			var parent *dominatorNode
			for _, predecessor := range order[i].predecessors {
				if predecessor.parent != nil {
					parent = commonDominator(predecessor, parent)
				}
			}
			changed = changed || parent != order[i].parent
			order[i].parent = parent
		}
	}
	return tree
}

func commonDominator(a, b *dominatorNode) *dominatorNode {
	for b != nil && a != b {
		if a.postorder < b.postorder {
			a = a.parent
		} else {
			b = b.parent
		}
	}
	return a
}

// dominates holds for any block that cannot be reached.
func (tree dominators) dominates(a, b *ir.Block) bool {
	return tree[b] == nil || tree[a] != nil && commonDominator(tree[a], tree[b]) == tree[a]
}
