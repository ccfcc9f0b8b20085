package script

import (
	"errors"
	"fmt"
	"sync"

	"go.starlark.net/starlark"

	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
)

type valueHandle struct {
	handle
	value *ir.Value
}

func (r *run) value(value *ir.Value) starlark.Value {
	if value == nil {
		return starlark.None
	}
	return valueHandle{handle{r}, value}
}

func (h valueHandle) String() string { return h.run.nameOf(h.value.ID(), "a new value") }

func (valueHandle) Type() string { return "value" }

func (h valueHandle) Hash() (uint32, error) { return uint32(h.value.ID()), nil }

func (valueHandle) AttrNames() []string { return namesOf(valueMembers()) }

var errValueGone = errors.New("the op of this value has been erased")

func (h valueHandle) Attr(name string) (starlark.Value, error) {
	if h.value.Block() == nil {
		return nil, errValueGone
	}
	return memberOf(h.run, valueMembers(), h.value, name), nil
}

// Unpack takes an argument, for which an op stands for its one result.
func (h *valueHandle) Unpack(v starlark.Value) error {
	switch given := v.(type) {
	case valueHandle:
		*h = given
	case opHandle:
		if given.op.NumResults() != 1 {
			return fmt.Errorf("%s has %d results, so it does not stand for a value", given, given.op.NumResults())
		}
		*h = valueHandle{given.handle, given.op.Result(0)}
	default:
		return fmt.Errorf("got %s, want a value", v.Type())
	}
	if h.value.Block() == nil {
		return errValueGone
	}
	return nil
}

func valuesIn(list starlark.Iterable) (values []*ir.Value, _ error) {
	for element := range starlark.Elements(list) {
		var value valueHandle
		if err := value.Unpack(element); err != nil {
			return nil, err
		}
		values = append(values, value.value)
	}
	return values, nil
}

var valueMembers = sync.OnceValue(func() []member[*ir.Value] {
	return []member[*ir.Value]{
		field("type", "Its type, as text such as \"i32\"", func(_ *run, v *ir.Value) starlark.Value {
			return starlark.String(v.Type().String())
		}),
		field("op", "The op that defines it; None for an argument", func(r *run, v *ir.Value) starlark.Value {
			return r.op(v.Def())
		}),
		field("block", "The block in which it is defined", func(r *run, v *ir.Value) starlark.Value {
			return r.block(v.Block())
		}),
		field("users", "The ops that use it, one for each use", func(r *run, v *ir.Value) starlark.Value {
			return listOf(r, v.Users(), r.op)
		}),
		field("constant", "Its number if a constant defines it, or else None", func(r *run, v *ir.Value) starlark.Value {
			return r.fromAttr(opspec.Constant(v))
		}),
		method("replace_uses", "value", "Makes all its users use another value", replaceUses),
	}
})
