package ops

import (
	"cmp"
	"strings"

	"github.com/passlens/passlens/core/dialect/dim"
	"github.com/passlens/passlens/core/dialect/tf"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
)

// Infer returns a type for each of op's first results, or nil for one of which nothing is known. Only the shapes and
// the subtypes of these types count, and not their elements. It is false if the op has no rule.
func Infer(op *ir.Op, facts opspec.Facts) ([]*ir.Type, bool) {
	switch rule := opspec.Of(op).Infer; {
	case op.NumResults() == 0:
		return nil, false
	case rule != nil:
		return rule(op, facts), true
	case op.Has(ir.SameType | ir.SameTypeResolveRef | ir.SameShape):
		return likeAll(op, facts), true
	case op.Has(ir.Broadcastable):
		return broadcasting(op, facts), true
	}
	return nil, false
}

// MissingAttr returns an attribute for want of which TensorFlow infers no shape for op, or "".
func MissingAttr(op *ir.Op) string {
	for name := range strings.FieldsSeq(opspec.Of(op).InferNeeds) {
		if !op.HasAttr(name) {
			return name
		}
	}
	return ""
}

// The rules that many ops share.
var (
	scalar       = infer(func(query) *ir.Type { return dim.Of() })
	likeAll      = infer(func(q query) *ir.Type { return meetAll(ir.TypesOf(q.Values)...) })
	likeEach     = inferAll(func(q query) []*ir.Type { return ir.TypesOf(q.Values) })
	broadcasting = infer(broadcastShape)
	byShapeAttr  = infer(func(q query) *ir.Type { return q.Attr("shape").Type() })
)

func broadcastShape(q query) *ir.Type { return dim.Broadcast(ir.TypesOf(q.Values)...) }

// like is the rule of an op whose results have the shape of one operand.
func like(name string) opspec.Inferrer {
	return infer(func(q query) *ir.Type { return q.Type(name) })
}

// spelledBy is the rule of an op that is given the shape of its result.
func spelledBy(name string) opspec.Inferrer {
	return infer(func(q query) *ir.Type { return q.AsShape(name) })
}

// held returns the type of what a resource or variant operand holds, or nil.
func held(q query, name string) *ir.Type {
	if subtypes := tf.Subtypes(q.Type(name)); len(subtypes) > 0 {
		return subtypes[0]
	}
	return nil
}

// meetAll returns all that is known of types that must be the same.
func meetAll(types ...*ir.Type) (all *ir.Type) {
	for _, t := range types {
		all = tf.Meet(cmp.Or(all, t), t)
	}
	return all
}
