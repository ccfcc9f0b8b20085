package opspec

import (
	"slices"

	"github.com/passlens/passlens/core/ir"
)

// Folded is what one result of an op folds to: a value that exists already, or a constant.
type Folded struct {
	Value *ir.Value
	Attr  *ir.Attr
	// Change is in place of both, and of all other results. It simplifies the op where it stands.
	Change func()
	// Law, in the first result, may say why the fold is right, as in "x + 0 = x".
	Law string
}

// Folder tries to fold op, whose constant operands are given, with nil for the others. It changes nothing. It
// returns an entry for each result, or why it does not fold.
type Folder func(op *ir.Op, constants []*ir.Attr) ([]Folded, error)

// Declined is a reason why an op does not fold.
type Declined string

func (d Declined) Error() string { return string(d) }

// ErrNoFolder is the reason for an op that has no rule for folding.
const ErrNoFolder = Declined("the op has no rule for folding")

// Materializer makes the constant op that a dialect uses for value, or returns nil.
type Materializer func(b ir.Builder, value *ir.Attr, t *ir.Type) *ir.Op

// KeepsConstants reports whether constants inside op stay there.
func KeepsConstants(op *ir.Op) bool {
	return op.Has(ir.IsolatedFromAbove|ir.KeepsConstants) || !op.Def().Known || op.Parent() == nil
}

// Materialize makes a constant as a dialect does, or returns nil if it cannot.
func Materialize(dialect string, b ir.Builder, value *ir.Attr, t *ir.Type) *ir.Op {
	if d := dialects[dialect]; d != nil && d.Materialize != nil {
		return d.Materialize(b, value, t)
	}
	return nil
}

// IsConstant reports whether all that op does is to give a constant.
func IsConstant(op *ir.Op) bool { return op != nil && (op.Has(ir.ConstantLike) || Of(op).Gives != nil) }

// Constant returns the attribute that value is a constant of, or nil.
func Constant(value *ir.Value) *ir.Attr {
	switch def := value.Def(); {
	case def.Has(ir.ConstantLike):
		return def.Attr("value")
	case def != nil && Of(def).Gives != nil:
		return Of(def).Gives(def)
	}
	return nil
}

// Fold tries the op's own folder, then its traits, and then its dialect's folder. It answers as a Folder does.
func Fold(op *ir.Op) ([]Folded, error) {
	// A terminator with thousands of operands is tried again whenever one of them changes.
	if Of(op).Fold == nil && DialectOf(op).Fold == nil && !op.Has(ir.Commutative|ir.Idempotent|ir.Involution) {
		return nil, ErrNoFolder
	}
	constants := make([]*ir.Attr, op.NumOperands())
	for i := range constants {
		constants[i] = Constant(op.Operand(i))
	}
	return Foresee(op, constants)
}

// FoldWith is Foresee, but makes a change in place at once, and then returns no results and no error.
func FoldWith(op *ir.Op, constants []*ir.Attr) ([]Folded, error) {
	results, err := Foresee(op, constants)
	if len(results) > 0 && results[0].Change != nil {
		results[0].Change()
		return nil, nil
	}
	return results, err
}

// Foresee is Fold for a caller that knows the values of operands that are not constant ops.
func Foresee(op *ir.Op, constants []*ir.Attr) ([]Folded, error) {
	var reason error = ErrNoFolder
	for _, folder := range [...]Folder{Of(op).Fold, foldByTraits, DialectOf(op).Fold} {
		if folder == nil {
			continue
		}
		results, err := folder(op, constants)
		if err == nil {
			return results, nil
		}
		if reason == ErrNoFolder {
			reason = err
		}
	}
	return nil, reason
}

func foldByTraits(op *ir.Op, constants []*ir.Attr) ([]Folded, error) {
	first := op.Operand(0)
	twice := op.NumOperands() == 1 && first.Def().Name() == op.Name()
	switch {
	case op.Has(ir.Commutative) && constantComesEarly(constants):
		var variables, fixed []*ir.Value
		for i, operand := range op.Operands() {
			if constants[i] == nil {
				variables = append(variables, operand)
			} else {
				fixed = append(fixed, operand)
			}
		}
		reorder := func() { op.SetOperands(append(variables, fixed...)...) }
		return []Folded{{Change: reorder, Law: "constants go to the right"}}, nil
	case op.Has(ir.Idempotent) && (twice || op.NumOperands() == 2 && first == op.Operand(1)):
		return []Folded{{Value: first}}, nil
	case op.Has(ir.Involution) && twice:
		return []Folded{{Value: first.Def().Operand(0)}}, nil
	}
	return nil, ErrNoFolder
}

func constantComesEarly(constants []*ir.Attr) bool {
	first := slices.IndexFunc(constants, func(a *ir.Attr) bool { return a != nil })
	return first >= 0 && slices.Contains(constants[first:], nil)
}
