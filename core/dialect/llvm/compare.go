package llvm

import (
	"slices"

	"github.com/passlens/passlens/core/dialect/arith"
	"github.com/passlens/passlens/core/interp"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
	"github.com/passlens/passlens/core/syntax"
)

const predicateAttr = "predicate"

func compareOps() []opspec.Op {
	const format = "custom<Predicate> $lhs `,` $rhs attr-dict `:` type($lhs)"
	custom := opspec.Directives{"Predicate": quotedPredicate}
	return []opspec.Op{
		{Name: "llvm.icmp", Format: format, Custom: custom, Eval: compareIntegers},
		{Name: "llvm.fcmp", Format: format, Custom: custom, Eval: arith.ByPredicate(arith.ComparingFloats)},
		{Name: "llvm.select", Eval: opspec.Prepared(prepareSelect)},
	}
}

var quotedPredicate = syntax.Part{
	Parse: func(p *syntax.Parser, d *syntax.Draft) {
		enum := opspec.OfDef(d.Def).Attr(predicateAttr).Enum
		d.Set(predicateAttr, ir.Int64(p.Enum(enum)))
	},
	Print: func(p *syntax.Printer, op *ir.Op) { p.Text(" ").Attr(ir.String(wordOf(op, predicateAttr))) },
	Shows: []string{predicateAttr},
	Fits:  func(op *ir.Op) bool { return wordOf(op, predicateAttr) != "" },
}

// relations are in the order of the predicates. Extending by the sign keeps the unsigned order too.
var relations = [...]func(a, b int64) bool{
	func(a, b int64) bool { return a == b },
	func(a, b int64) bool { return a != b },
	func(a, b int64) bool { return a < b },
	func(a, b int64) bool { return a <= b },
	func(a, b int64) bool { return a > b },
	func(a, b int64) bool { return a >= b },
	func(a, b int64) bool { return uint64(a) < uint64(b) },
	func(a, b int64) bool { return uint64(a) <= uint64(b) },
	func(a, b int64) bool { return uint64(a) > uint64(b) },
	func(a, b int64) bool { return uint64(a) >= uint64(b) },
}

const firstUnsignedRelation = 6

var compareIntegers = opspec.Prepared(func(op *ir.Op) (opspec.Evaluator, error) {
	predicate, t := op.Attr(predicateAttr).Int(), op.Operand(0).Type()
	holds := relations[predicate]
	switch {
	case t.IsVector():
		return eachLane(func(c *opspec.Call, i int64) value {
			return interp.Bool(holds(lane(c.In[0], i).Int(), lane(c.In[1], i).Int()))
		}), nil
	case isWide(t):
		signed := predicate < firstUnsignedRelation
		return func(c *opspec.Call) error {
			order := bigOf(t, c.In[0], signed).Cmp(bigOf(t, c.In[1], signed))
			c.Out[0] = interp.Bool(holds(int64(order)+1, 1))
			return nil
		}, nil
	}
	return func(c *opspec.Call) error {
		c.Out[0] = interp.Bool(holds(c.In[0].Int(), c.In[1].Int()))
		return nil
	}, nil
})

func prepareSelect(op *ir.Op) (opspec.Evaluator, error) {
	condition, result := op.Operand(0).Type(), op.Result(0).Type()
	if !condition.IsVector() {
		return arith.Select, nil
	}
	if !result.IsVector() || !slices.Equal(condition.Shape(), result.Shape()) {
		return nil, op.Errorf("needs one i1 for each element of %s as its condition, not %s", result, condition)
	}
	return eachLane(func(c *opspec.Call, i int64) value {
		if lane(c.In[0], i).Bits != 0 {
			return lane(c.In[1], i)
		}
		return lane(c.In[2], i)
	}), nil
}
