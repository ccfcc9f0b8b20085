package match

import (
	"slices"

	"github.com/passlens/passlens/core/ir"
)

// ValueAnchor describes a result or a block argument.
type ValueAnchor struct {
	Owner Anchor `json:"owner"`
	// Index is its place among the Count values that the owner defines: results, then block arguments.
	Index int `json:"index"`
	Count int `json:"count"`
	// Label is its name in the input, and Role a hash of what yields and uses it. Each is empty if another had it too.
	Label string `json:"label,omitempty"`
	Role  string `json:"role,omitempty"`
}

// ValueAnchor describes a value of the snapshot.
func (x *Index) ValueAnchor(id ir.ID) ValueAnchor {
	owner := x.Owner(id)
	values := Values(owner)
	at := slices.IndexFunc(values, func(value ir.Definition) bool { return value.ID == id })
	anchor := ValueAnchor{Owner: x.Anchor(owner), Index: at, Count: len(values)}
	labels, roles := x.describeValues(owner)
	if only(labels, labels[at]) >= 0 {
		anchor.Label = labels[at]
	}
	if only(roles, roles[at]) >= 0 {
		anchor.Role = roles[at]
	}
	return anchor
}

// only returns the index of a word that is in a list just once, or -1.
func only(words []string, word string) int {
	at := slices.Index(words, word)
	if word == "" || at < 0 || slices.Contains(words[at+1:], word) {
		return -1
	}
	return at
}

func (x *Index) describeValues(owner *ir.Node) (labels, roles []string) {
	uses := map[ir.ID]hash{}
	for _, v := range x.flow {
		for i, operand := range v.Operands {
			if x.Owner(operand) == owner {
				uses[operand] += v.content.and(hash(i))
			}
		}
	}
	yielded := passedOn(owner)
	for i, value := range Values(owner) {
		role := uses[value.ID].and(hashText(value.Type.String()))
		if i < len(yielded) && x.owners[yielded[i]] != nil {
			role = role.and(x.owners[yielded[i]].content)
		}
		labels, roles = append(labels, x.Source().Name(value.ID)), append(roles, role.String())
	}
	return labels, roles
}

// FindValue returns the value that an anchor describes.
func (x *Index) FindValue(anchor ValueAnchor) (ir.ID, error) {
	owner, err := x.Find(anchor.Owner)
	if err != nil {
		return 0, err
	}
	return x.FindValueOf(owner, anchor)
}

// FindValueOf is FindValue for an owner that is known.
func (x *Index) FindValueOf(owner *ir.Node, anchor ValueAnchor) (ir.ID, error) {
	values := Values(owner)
	labels, roles := x.describeValues(owner)
	byLabel, byRole := only(labels, anchor.Label), only(roles, anchor.Role)
	inPlace := len(values) == anchor.Count && anchor.Index >= 0 && anchor.Index < len(values)
	// The order of a plain op's results is part of its meaning. Arguments, and what a region yields, come and go.
	hasFixedOrder := len(owner.Regions) == 0 || anchor.Owner.Program == x.program
	switch {
	case inPlace && hasFixedOrder:
		return values[anchor.Index].ID, nil
	case byRole >= 0 && (byLabel == byRole || byLabel < 0):
		return values[byRole].ID, nil
	case inPlace && byRole < 0 && (byLabel == anchor.Index || len(values) == 1):
		return values[anchor.Index].ID, nil
	}
	return 0, ErrDoubt
}
