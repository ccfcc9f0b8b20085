package editing

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/passlens/passlens/core/dialect/executor"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
	"github.com/passlens/passlens/core/syntax"
)

// fillRegions gives each region of a new op a block with the arguments and the terminator that it needs.
func (e *Editor) fillRegions(op *ir.Op) error {
	if op.Has(ir.ImplicitBody) {
		return implyBody(op)
	}
	for i, region := range op.Regions() {
		block := region.AddBlock(argumentsOf(op)...)
		name := terminatorOf(op, i)
		if name == "" {
			continue
		}
		end := newOp(name, nil, nil)
		addParts(end, nil)
		for _, inner := range end.Regions() {
			inner.AddBlock()
		}
		block.Append(end)
		if end.Is("scf.condition") {
			end.AddOperands(e.hole(block, ir.I1))
		}
		switch arguments := block.Args(); {
		case carries(op):
			end.AddOperands(arguments[max(0, len(arguments)-op.NumResults()):]...)
		case op.Is("linalg.generic"):
			end.AddOperands(arguments[len(op.Inputs("inputs")):]...)
		case op.Is("tensor.generate", "tensor.pad"):
			end.AddOperands(e.hole(block, op.Result(0).Type().Elem()))
		default:
			end.AddOperands(ir.Map(resultsOf(op), func(t *ir.Type) *ir.Value { return e.hole(block, t) })...)
		}
	}
	return nil
}

func argumentsOf(op *ir.Op) []*ir.Type {
	indexes := func(count int) []*ir.Type { return slices.Repeat(ir.Types(ir.Index), max(0, count)) }
	switch {
	case op.Is("scf.for"):
		return append(op.OperandTypes()[:1], op.ResultTypes()...)
	case op.Is("affine.for"):
		return append(indexes(1), op.ResultTypes()...)
	case op.Is("scf.parallel"):
		return indexes(len(op.Inputs("step")))
	case op.Is("scf.forall"):
		return append(indexes(op.Attr("staticStep").Len()), op.ResultTypes()...)
	case op.Is("tensor.generate", "tensor.pad"):
		return indexes(op.Result(0).Type().Rank())
	case op.Dialect() == "linalg":
		return ir.Map(op.OperandTypes(), (*ir.Type).Elem)
	case op.Has(ir.Loop):
		return op.OperandTypes()
	}
	return nil
}

func terminatorOf(op *ir.Op, region int) string {
	switch {
	case op.Has(ir.NoTerminator):
		return ""
	case op.Is("scf.while") && region == 0:
		return "scf.condition"
	case op.Is(executor.Graph):
		return executor.Fetch
	}
	name := opspec.Of(op).Terminator
	for _, short := range []string{".yield", ".Yield", ".return"} {
		if ir.Lookup(op.Dialect() + short).Known {
			name = cmp.Or(name, op.Dialect()+short)
		}
	}
	return name
}

// implyBody gives a named op of linalg the body and the attributes that its text would.
func implyBody(op *ir.Op) error {
	spec := opspec.Of(op)
	if opspec.SlotIndex(spec.Operands, "outputs") < 0 || spec.CheckCounts(op) != nil {
		return op.Errorf("has a body that only its text can give")
	}
	if len(op.Inputs("inputs")) == 0 || len(op.Inputs("outputs")) == 0 {
		return op.Errorf("needs its inputs, and an output to fill")
	}
	var arguments []string
	list := func(slot string) string {
		first, values := len(arguments), op.Inputs(slot)
		var names []string
		for i, v := range values {
			names = append(names, fmt.Sprintf("%%v%d", first+i))
			arguments = append(arguments, names[i]+": "+v.Type().String())
		}
		return strings.Join(names, ", ") + " : " + ir.JoinTypes(ir.TypesOf(values))
	}
	text := op.Name() + " ins(" + list("inputs") + ") outs(" + list("outputs") + ")"
	if op.NumResults() > 0 {
		text += " -> " + ir.JoinTypes(op.ResultTypes())
	}
	program, err := syntax.Parse("func.func @f(" + strings.Join(arguments, ", ") + ") {\n" + text + "\nreturn\n}")
	if err != nil || len(program.Root().Find(op.Name())) != 1 {
		return op.Errorf("needs its inputs and one output, of types that fit")
	}
	model := program.Root().Body().First().Body().First()
	for _, block := range slices.Clone(op.Region(0).Blocks()) {
		block.Erase()
	}
	model.Region(0).CloneInto(op.Region(0), ir.Mapping{})
	for inner := range op.Body().Ops() {
		forget(inner)
	}
	op.SetAttrs(ir.MakeAttrs(slices.Concat(model.Attrs(), op.Attrs())...))
	return nil
}

// forget takes from copied ops the places and origins that they had in another text.
func forget(copied *ir.Op) {
	for op := range copied.Walk() {
		op.SetLoc(ir.Loc{})
		op.SetOrigin(0)
	}
}
