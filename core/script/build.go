package script

import (
	"errors"
	"fmt"
	"strings"

	"go.starlark.net/starlark"

	"github.com/passlens/passlens/core/internal/spelling"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
	"github.com/passlens/passlens/core/pattern"
	"github.com/passlens/passlens/core/syntax"
)

// checkName finds a misspelt op. One of a dialect that Passlens knows only in part, or not at all, may have any name.
func checkName(name string) error {
	if opspec.Find(name) != nil {
		return nil
	}
	stranger := ir.NewOp(ir.State{Def: ir.Lookup(name)})
	if strings.Contains(name, ".") && opspec.Stranger(stranger) == nil {
		return nil
	}
	known := ir.Map(ir.KnownOps(), func(def *ir.OpDef) string { return def.Name })
	return fmt.Errorf("unknown op %s%s", name, spelling.Suggest(name, known))
}

func build(c *call) (starlark.Value, error) {
	var before opHandle
	var state ir.State
	var name string
	var operands, successors starlark.Iterable = starlark.Tuple{}, starlark.Tuple{}
	var types starlark.Value
	attrs := new(starlark.Dict)
	err := c.unpack("before", &before, "name", &name, "operands?", &operands, "type?", &types, "attrs?", &attrs,
		"successors?", &successors)
	if err != nil {
		return nil, err
	}
	if err := checkName(name); err != nil {
		return c.errorf("%w", err)
	}
	state.Def = ir.Lookup(name)
	if state.Operands, err = valuesIn(operands); err != nil {
		return c.errorf("%w", err)
	}
	err = errors.Join(fillTypes(&state, types), fillAttrs(&state, attrs), fillSuccessors(&state, successors, before.op))
	if err == nil {
		err = c.begin("rewrite", before.op)
	}
	if err != nil {
		return c.errorf("%v", err)
	}
	op := ir.Before(before.op).Op(name, state.Operands, state.Types, state.Attrs...)
	op.SetSuccessors(state.Successors...)
	if lack, lacks := errors.AsType[*ir.Error](opspec.HasParts(op)); lacks {
		op.Erase()
		return c.errorf("%s", lack.Message)
	}
	return c.op(op), nil
}

// fillTypes takes a type, a list of them, or nil for the one that follows from the operands.
func fillTypes(state *ir.State, given starlark.Value) error {
	if given == nil {
		return inferTypes(state)
	}
	list, isList := given.(starlark.Iterable)
	if !isList {
		list = starlark.Tuple{given}
	}
	for element := range starlark.Elements(list) {
		t, err := typeFrom(element)
		if err != nil {
			return err
		}
		state.Types = append(state.Types, t)
	}
	return nil
}

func inferTypes(state *ir.State) error {
	spec := opspec.Find(state.Def.Name)
	if spec != nil && !spec.Unregistered && len(spec.Results) == 0 {
		return nil
	}
	if spec != nil {
		if t := pattern.ResultType(spec, state.Operands); t != nil {
			state.Types = ir.Types(t)
			return nil
		}
	}
	return fmt.Errorf("the type of %s does not follow from its operands; give it as type=", state.Def.Name)
}

func typeFrom(given starlark.Value) (*ir.Type, error) {
	text, isText := starlark.AsString(given)
	if !isText {
		return nil, fmt.Errorf("a type is a text such as \"i32\", not this %s", given.Type())
	}
	t, err := syntax.ParseType(text)
	if unparsed, is := errors.AsType[*ir.Error](err); is {
		return nil, fmt.Errorf("%q is no type: %s", text, unparsed.Message)
	}
	return t, err
}

func fillAttrs(state *ir.State, given *starlark.Dict) error {
	for key, value := range given.Entries() {
		name, isText := starlark.AsString(key)
		if !isText {
			return fmt.Errorf("the name of an attribute is a text, not this %s", key.Type())
		}
		attr, err := toAttr(state.Def.Name, name, value, nil)
		if name == "value" && state.Def.Has(ir.ConstantLike) && len(state.Types) == 1 {
			attr, err = constantOf(value, state.Types[0])
		}
		if err != nil {
			return err
		}
		state.Attrs = state.Attrs.With(name, attr)
	}
	return nil
}

func fillSuccessors(state *ir.State, given starlark.Iterable, before *ir.Op) error {
	for element := range starlark.Elements(given) {
		var successor blockHandle
		if err := successor.Unpack(element); err != nil {
			return err
		}
		if before.Block() == nil || successor.block.Region() != before.Block().Region() {
			return errors.New("an op can branch only to blocks of its own region")
		}
		state.Successors = append(state.Successors, successor.block)
	}
	return nil
}

func constant(c *call) (starlark.Value, error) {
	var before opHandle
	var number, typeText starlark.Value
	if err := c.unpack("before", &before, "number", &number, "type", &typeText); err != nil {
		return nil, err
	}
	t, err := typeFrom(typeText)
	if err == nil {
		err = c.begin("rewrite", before.op)
	}
	if err != nil {
		return c.errorf("%w", err)
	}
	value, err := makeConstant(before.op, number, t)
	if err != nil {
		return c.errorf("%w", err)
	}
	return c.value(value), nil
}

func makeConstant(before *ir.Op, number starlark.Value, t *ir.Type) (*ir.Value, error) {
	attr, err := constantOf(number, t)
	if err != nil {
		return nil, err
	}
	made := materialize(before.Dialect(), ir.Before(before), attr, t)
	if made == nil {
		return nil, fmt.Errorf("no op is known that makes this constant of %s", t)
	}
	return made.Result(0), nil
}

// materialize makes a constant as a dialect does, or with that dialect's op for constants, or else as arith does.
func materialize(dialect string, b ir.Builder, value *ir.Attr, t *ir.Type) *ir.Op {
	if made := opspec.Materialize(dialect, b, value, t); made != nil {
		return made
	}
	own := opspec.Find(dialect + ".constant")
	if own != nil && own.Traits&ir.ConstantLike != 0 && own.Attr("value") != nil && own.Attr("value").Allows(value) {
		return b.Op(own.Name, nil, ir.Types(t), ir.Named("value", value))
	}
	return opspec.Materialize("arith", b, value, t)
}
