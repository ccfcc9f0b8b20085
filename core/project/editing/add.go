package editing

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/passlens/passlens/core/dialect/executor"
	"github.com/passlens/passlens/core/dialect/funcs"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
	"github.com/passlens/passlens/core/syntax"
)

// Recipe describes a new op.
type Recipe struct {
	Name string
	// Operands need not be all. One that the spec requires is a hole if it is left out.
	Operands []Operand
	// Attrs are texts for [Attr].
	Attrs map[string]string
	// Types lists those of the results, or is empty to have them inferred.
	Types string
}

// Operand is a value, the text of a new constant, or with neither a hole.
type Operand struct {
	Slot   string
	Value  *ir.Value
	Number string
}

// ErrNeedsTypes is the refusal of an op whose results cannot be inferred.
var ErrNeedsTypes = errors.New("the type of its result does not follow from its operands; give it")

// Add makes an op at a spot, or as soon after it as its operands are defined. A terminator replaces the block's own.
func (e *Editor) Add(spot Spot, recipe Recipe) (*ir.Op, error) {
	spec := opspec.Find(recipe.Name)
	if spec == nil || !ir.Lookup(recipe.Name).Known {
		return nil, fmt.Errorf("there is no op %s", recipe.Name)
	}
	given, err := parseTypes(recipe.Types)
	if err != nil {
		return nil, err
	}
	operands, sizes := arrange(spec, recipe.Operands)
	op := newOp(recipe.Name, ir.Map(operands, func(Operand) *ir.Value { return e.hole(spot.Block, ir.F32) }), nil)
	if op.Has(ir.OperandSegments) {
		op.SetAttr(ir.OperandSegmentsAttr, ir.Segments(sizes...))
	}
	addParts(op, given)
	if err := e.place(op, behindOperands(spot, operands)); err != nil {
		return nil, err
	}
	e.Made = append(e.Made, op)
	if err := setAttrs(op, recipe.Attrs); err != nil {
		return nil, err
	}
	joinCluster(op, spot.After)
	if err := e.connectAll(op, operands); err != nil {
		return nil, err
	}
	if err := e.typeResults(op, given); err != nil {
		return nil, err
	}
	if island := op.Parent(); island.Is(executor.Island) && spot.Block.Parent().Is(executor.Graph) {
		rewrap(op)
	}
	if IsExit(op) {
		e.restate(op)
	}
	return op, e.fillRegions(op)
}

func parseTypes(text string) ([]*ir.Type, error) {
	t, err := syntax.ParseType("(" + text + ") -> ()")
	if err != nil {
		return nil, fmt.Errorf("%s is no type, such as f32 or tensor<2x3xi32>", text)
	}
	return t.Inputs(), nil
}

// arrange puts operands into the order of a spec, and counts those of each slot.
func arrange(spec *opspec.Op, given []Operand) (operands []Operand, sizes []int) {
	for _, slot := range spec.Operands {
		own := slices.DeleteFunc(slices.Clone(given), func(o Operand) bool { return o.Slot != slot.Name })
		if slot.Arity == ir.One {
			own = append(own, Operand{})
		}
		if slot.Arity != ir.Variadic {
			own = own[:min(1, len(own))]
		}
		operands, sizes = append(operands, own...), append(sizes, len(own))
	}
	return operands, sizes
}

// addParts gives an op its regions, and results of the given types or of unknown ones.
func addParts(op *ir.Op, types []*ir.Type) {
	spec := opspec.Of(op)
	for _, slot := range spec.Regions {
		if slot.Arity == ir.One {
			op.AddRegion()
		}
	}
	for _, t := range types {
		op.AddResult(t)
	}
	for i, slot := range spec.Results {
		if slot.Arity == ir.One && i >= len(types) {
			op.AddResult(ir.Unknown)
		}
	}
}

// behindOperands moves a spot down past the definitions of some operands.
func behindOperands(spot Spot, operands []Operand) Spot {
	for _, operand := range operands {
		if spot.After == nil || operand.Value.Def() == nil {
			continue
		}
		if def := spot.Block.Ancestor(operand.Value.Def()); def != nil && spot.After.IsBefore(def) {
			spot.After = def
		}
	}
	return spot
}

// place gives a branch a new block for each successor, which ends as the spot's block did.
func (e *Editor) place(op *ir.Op, spot Spot) error {
	old := spot.Block.Last()
	switch {
	case op.Is(funcs.Func, ir.ModuleName):
		return errors.New("a function has a command of its own, and a module is not added in the graph")
	case spot.Block.Parent().Has(ir.SymbolTable) && opspec.Of(op).Attr(ir.SymbolNameAttr) == nil:
		return errors.New("ops go inside a function; add one, or select one")
	case opspec.Of(op).Attr(ir.SymbolNameAttr) != nil && ir.SymbolTableOf(spot.Block.Parent()) != nil:
		ir.SymbolTableOf(spot.Block.Parent()).Body().Prepend(op)
		return nil
	case !op.Has(ir.Terminator):
		spot.put(op)
		return nil
	}
	var successors []*ir.Block
	for _, slot := range opspec.Of(op).Successors {
		if slot.Arity == ir.One && old != nil {
			successors = append(successors, spot.Block.Region().AddBlock())
			successors[len(successors)-1].Append(old.Clone(nil))
		}
	}
	op.SetSuccessors(successors...)
	if old.Has(ir.Terminator) {
		old.Erase()
	}
	spot.Block.Append(op)
	return nil
}

func setAttrs(op *ir.Op, texts map[string]string) error {
	for _, name := range slices.Sorted(maps.Keys(texts)) {
		if op.Has(ir.ConstantLike) && name == "value" {
			if err := checkNumber(texts[name], op.Result(0).Type()); err != nil {
				return err
			}
		}
		value, err := Attr(op, name, texts[name])
		if err != nil {
			return fmt.Errorf("cannot read %s as '%s'", texts[name], name)
		}
		op.SetAttr(name, value)
	}
	return opspec.HasParts(op)
}

// checkNumber checks the value of a constant against its type, unless the text has its own.
func checkNumber(text string, t *ir.Type) (err error) {
	switch {
	case t == nil || strings.Contains(text, ":"):
	case t != ir.Unknown:
		_, err = literal(text, t)
	case text != "true" && text != "false":
		err = ErrNeedsTypes
	}
	return err
}

// connectAll takes the values first, since the types of the numbers and the holes follow from theirs.
func (e *Editor) connectAll(op *ir.Op, operands []Operand) error {
	for i, operand := range operands {
		if operand.Value == nil {
			continue
		}
		if err := e.Connect(op, i, operand.Value); err != nil {
			return err
		}
	}
	if callee := calleeOf(op); callee != nil {
		for range len(funcs.Type(callee).Inputs()) - op.NumOperands() {
			op.AddOperands(e.hole(op.Block(), ir.F32))
		}
	}
	for i, operand := range operands {
		if operand.Number == "" || operand.Value != nil {
			continue
		}
		if err := e.SetNumber(op, i, operand.Number); err != nil {
			return err
		}
	}
	e.fitHoles(op)
	return nil
}

// Insert adds an op that takes a value, and gives the value's other users the op's first result.
func (e *Editor) Insert(value *ir.Value, recipe Recipe) error {
	spot := Spot{Block: value.Block()}
	if value.Def() != nil {
		spot = Behind(value.Def())
		if drawn := Drawn(value.Def()); drawn != value.Def() {
			value = drawn.Result(value.Index())
		}
	}
	uses := value.Uses()
	op, err := e.Add(spot, recipe)
	if err != nil {
		return err
	}
	if op.NumResults() == 0 {
		return op.Errorf("has no result to give to the users")
	}
	for _, use := range uses {
		if err := e.Connect(use.Op, use.Index, op.Result(0)); err != nil {
			return err
		}
	}
	return nil
}
