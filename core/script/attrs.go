package script

import (
	"fmt"
	"math"
	"math/big"
	"strings"

	"go.starlark.net/starlark"

	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
	"github.com/passlens/passlens/core/syntax"
)

// attrHandle is an attribute that has no like in Starlark.
type attrHandle struct {
	handle
	attr *ir.Attr
}

func (h attrHandle) String() string { return h.attr.Brief() }

func (attrHandle) Type() string { return "attribute" }

func (h attrHandle) Hash() (uint32, error) { return starlark.String(h.attr.Brief()).Hash() }

func attribute(c *call) (starlark.Value, error) {
	var text string
	if err := c.unpack("text", &text); err != nil {
		return nil, err
	}
	attr, err := syntax.ParseAttr(text)
	if err != nil {
		return c.errorf("%v", err)
	}
	return attrHandle{handle{c.run}, attr}, nil
}

func attrsOf(r *run, op *ir.Op) starlark.Value {
	dict := starlark.NewDict(len(op.Attrs()))
	for _, entry := range op.Attrs() {
		value := r.fromAttr(entry.Value)
		if word := opspec.EnumWord(op.Name(), entry.Name, entry.Value); word != "" {
			value = starlark.String(word)
		}
		_ = dict.SetKey(starlark.String(entry.Name), value) // a new dict takes any string
	}
	dict.Freeze() // or a script that writes into it would seem to change the op
	return dict
}

// fromAttr gives one number for elements that are all the same, and a tuple for others.
func (r *run) fromAttr(attr *ir.Attr) starlark.Value {
	const mostElements = 1 << 16
	switch kind := attr.Kind(); {
	case kind == ir.NoAttr:
		return starlark.None
	case kind == ir.UnitAttr:
		return starlark.True
	case kind == ir.StringAttr, kind == ir.SymbolAttr && len(attr.Elems()) == 0:
		return starlark.String(attr.Str())
	case kind == ir.TypeAttr:
		return starlark.String(attr.Type().String())
	case kind == ir.ArrayAttr:
		return starlark.Tuple(ir.Map(attr.Elems(), r.fromAttr))
	case (kind == ir.IntAttr || kind == ir.FloatAttr) && isNumber(attr.Type()):
		return fromNumber(attr)
	case kind != ir.DenseAttr && kind != ir.DenseArrayAttr || !isNumber(attr.Type().Elem()):
	case attr.IsSplat():
		return fromNumber(attr.At(0))
	case attr.Len() <= mostElements:
		elements := make(starlark.Tuple, attr.Len())
		for i := range elements {
			elements[i] = fromNumber(attr.At(i))
		}
		r.thread.Steps += uint64(len(elements))
		return elements
	}
	return attrHandle{handle{r}, attr}
}

func isNumber(t *ir.Type) bool { return (t.IsFloat() || t.IsInt() || t == ir.Index) && t.Width() <= 64 }

func fromNumber(attr *ir.Attr) starlark.Value {
	switch t := attr.Type(); {
	case t == ir.I1:
		return starlark.Bool(attr.Bool())
	case t.IsFloat():
		return starlark.Float(attr.Float())
	case t.IsUnsigned():
		return starlark.MakeUint64(uint64(attr.Int()))
	}
	return starlark.MakeInt64(attr.Int())
}

// bitsFor returns a number as one of a type. An integer wraps around, as the ops do.
func bitsFor(number starlark.Value, t *ir.Type) (uint64, error) {
	if truth, isBool := number.(starlark.Bool); isBool && t == ir.I1 {
		number = starlark.MakeInt(0)
		if truth {
			number = starlark.MakeInt(1)
		}
	}
	whole, isInt := number.(starlark.Int)
	fraction, isFloat := starlark.AsFloat(number)
	switch {
	case isNumber(t) && t.IsFloat() && isFloat:
		return t.FloatToBits(fraction), nil
	case isNumber(t) && isInt:
		mask := new(big.Int).SetUint64(math.MaxUint64 >> (64 - t.Width()))
		return mask.And(mask, whole.BigInt()).Uint64(), nil
	}
	return 0, fmt.Errorf("the %s %.40s is no constant of %s", number.Type(), number, t)
}

// constantOf takes a number for all elements of a type, or one for each.
func constantOf(given starlark.Value, t *ir.Type) (*ir.Attr, error) {
	if ready, isAttr := given.(attrHandle); isAttr {
		return ready.attr, nil
	}
	if !t.IsShaped() {
		bits, err := bitsFor(given, t)
		if err != nil {
			return nil, err
		}
		return ir.Scalar(t, bits), nil
	}
	if !t.IsStatic() || t.IsMemRef() {
		return nil, fmt.Errorf("%s has no constants", t)
	}
	elements, isList := given.(starlark.Sequence)
	if !isList {
		elements = starlark.Tuple{given}
	} else if int64(elements.Len()) != t.NumElements() {
		return nil, fmt.Errorf("%s has %d elements, not %d", t, t.NumElements(), elements.Len())
	}
	raw, err := rawOf(elements, t.Elem())
	if err != nil {
		return nil, err
	}
	return ir.DenseRaw(t, raw), nil
}

func rawOf(elements starlark.Iterable, t *ir.Type) (string, error) {
	var raw []byte
	for element := range starlark.Elements(elements) {
		bits, err := bitsFor(element, t)
		if err != nil {
			return "", err
		}
		raw = ir.AppendElement(raw, t, bits)
	}
	return string(raw), nil
}

// toAttr makes the attribute of a name for an op. Its kind follows from the op's spec, or else from the one that it
// replaces, or else from the value alone.
func toAttr(opName, name string, given starlark.Value, old *ir.Attr) (*ir.Attr, error) {
	spec := &opspec.Attr{Kind: "any"}
	if op := opspec.Find(opName); op != nil && op.Attr(name) != nil {
		spec = op.Attr(name)
	}
	text, isText := starlark.AsString(given)
	list, isList := given.(starlark.Sequence)
	switch ready, isAttr := given.(attrHandle); {
	case isAttr:
		return ready.attr, nil
	case given == starlark.None, given == starlark.False && spec.Kind == "unit":
		return nil, nil
	case given == starlark.True && spec.Kind == "unit":
		return ir.Unit, nil
	case isText:
		return fromWord(spec, text, old)
	case isList && spec.IsDenseArray():
		raw, err := rawOf(list, spec.Number)
		return ir.DenseArrayRaw(spec.Number, raw), err
	case old.Kind() == ir.DenseAttr, !isList && (old.Kind() == ir.IntAttr || old.Kind() == ir.FloatAttr):
		return constantOf(given, old.Type())
	case !isList && spec.Number != nil:
		return constantOf(given, spec.Number)
	}
	return plainAttr(given, 0)
}

func fromWord(spec *opspec.Attr, text string, old *ir.Attr) (*ir.Attr, error) {
	switch {
	case spec.Enum != nil && spec.Number != nil:
		number, found := spec.Enum.Value(text)
		if !found {
			return nil, fmt.Errorf("%s is one of %s, not %q", spec.Name, strings.Join(spec.Enum.Words(), ", "), text)
		}
		return ir.Int(spec.Number, number), nil
	case strings.HasPrefix(spec.Kind, "#") && strings.HasSuffix(spec.Kind, ">"):
		return syntax.ParseAttr(strings.TrimSuffix(spec.Kind, ">") + " " + text + ">")
	case strings.HasPrefix(spec.Kind, "#"):
		return syntax.ParseAttr(spec.Kind + "<" + text + ">")
	case spec.Kind == "symbol" || old.Kind() == ir.SymbolAttr:
		return ir.Symbol(text), nil
	case spec.Kind == "type" || old.Kind() == ir.TypeAttr:
		return syntax.ParseAttr(text)
	}
	return ir.String(text), nil
}

func plainAttr(given starlark.Value, depth int) (*ir.Attr, error) {
	const deepest = 4
	switch given := given.(type) {
	case attrHandle:
		return given.attr, nil
	case starlark.String:
		return ir.String(string(given)), nil
	case starlark.Bool:
		return ir.Bool(bool(given)), nil
	case starlark.Int:
		return constantOf(given, ir.I64)
	case starlark.Float:
		return constantOf(given, ir.F64)
	case starlark.Indexable:
		if depth == deepest {
			break
		}
		elements := make([]*ir.Attr, given.Len())
		for i := range elements {
			var err error
			if elements[i], err = plainAttr(given.Index(i), depth+1); err != nil {
				return nil, err
			}
		}
		return ir.Array(elements...), nil
	}
	return nil, fmt.Errorf("this %s is no attribute; attribute(text) makes any", given.Type())
}
