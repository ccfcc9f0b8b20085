package llvm

import (
	"errors"
	"slices"

	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
	"github.com/passlens/passlens/core/syntax"
)

const positionAttr = "position"

func aggregateOps() []opspec.Op {
	custom := opspec.Directives{"InsertExtractValueElementType": syntax.PartOf(typeAtPosition)}
	return []opspec.Op{
		{Name: "llvm.extractvalue", Custom: custom, Verify: locally(checkPosition("res")), Eval: extractValue},
		{Name: "llvm.insertvalue", Custom: custom, Verify: locally(checkPosition("value")), Eval: insertValue},
	}
}

func typeAtPosition(names ...string) syntax.Part {
	return syntax.Implied(func(p *syntax.Parser, d *syntax.Draft) {
		container := d.TypesOf("container")[0]
		member := memberType(container, d.Attrs.Get(positionAttr).Ints()...)
		if member == nil {
			p.Reject(d, "has a position that is not in %s", container)
		}
		d.SetTypes(names[0], member)
	})
}

func checkPosition(slot string) func(*ir.Op) error {
	return func(op *ir.Op) error {
		container, have := op.Input("container").Type(), opspec.TypeNamed(op, slot)
		switch want := memberType(container, op.Attr(positionAttr).Ints()...); {
		case isForeign(container):
		case want == nil || !isAggregate(container):
			return op.Errorf("has a position that is not in %s", container)
		case ir.TypesDiffer(have, want):
			return op.Errorf("has %s for a position at which %s has %s", have, container, want)
		}
		return nil
	}
}

var errNoMember = errors.New("gets a value that has no member at its position")

var extractValue = opspec.Prepared(func(op *ir.Op) (opspec.Evaluator, error) {
	position := op.Attr(positionAttr).Ints()
	return func(c *opspec.Call) error {
		v := c.In[0]
		for _, i := range position {
			members := Members(v)
			if uint64(i) >= uint64(len(members)) {
				return errNoMember
			}
			v = members[i]
		}
		c.Out[0] = v
		return nil
	}, nil
})

var insertValue = opspec.Prepared(func(op *ir.Op) (opspec.Evaluator, error) {
	position := op.Attr(positionAttr).Ints()
	return func(c *opspec.Call) (err error) {
		c.Out[0], err = replaced(c.In[0], position, c.In[1])
		return err
	}, nil
})

// replaced copies only the aggregates on the way to the position.
func replaced(container value, position []int64, member value) (value, error) {
	if len(position) == 0 {
		return member, nil
	}
	i, members := position[0], slices.Clone(Members(container))
	if uint64(i) >= uint64(len(members)) {
		return value{}, errNoMember
	}
	var err error
	members[i], err = replaced(members[i], position[1:], member)
	return aggregateOf(container.Object.Type(), members...), err
}
