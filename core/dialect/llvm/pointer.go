package llvm

import (
	"fmt"
	"math"
	"slices"

	"github.com/passlens/passlens/core/interp"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
	"github.com/passlens/passlens/core/syntax"
)

const (
	elemTypeAttr = "elem_type"
	indicesAttr  = "rawConstantIndices"
	indicesSlot  = "dynamicIndices"
	// byOperand marks the constant indices for which there is an operand.
	byOperand = math.MinInt32
)

var elementPointer = opspec.Op{
	Name:   "llvm.getelementptr",
	Traits: ir.View,
	Custom: opspec.Directives{"GEPIndices": syntax.PartOf(indexList)},
	Verify: locally(checkIndexCount, checkIndices),
	Eval:   opspec.Prepared(prepareElementPointer),
}

func indexList(...string) syntax.Part {
	parse := func(p *syntax.Parser, d *syntax.Draft) {
		var indices []int64
		d.Bind(indicesSlot)
		for more := !p.At("]"); more; more = p.Accept(",") {
			index := int64(byOperand)
			if p.AtOperand() {
				d.Bind(indicesSlot, p.Operand())
			} else {
				index = p.Int()
			}
			if index != int64(int32(index)) {
				p.Reject(d, "has the index %d, which does not fit 32 bits", index)
			}
			indices = append(indices, index)
		}
		d.Set(indicesAttr, ir.DenseArray(ir.I32, indices...))
	}
	show := func(p *syntax.Printer, op *ir.Op) {
		operands := op.Inputs(indicesSlot)
		for i, index := range op.Attr(indicesAttr).Ints() {
			if index != byOperand {
				p.Comma(i).Int(index)
				continue
			}
			p.Comma(i).Value(operands[0])
			operands = operands[1:]
		}
	}
	return syntax.Part{Parse: parse, Print: show, Fits: func(op *ir.Op) bool { return checkIndexCount(op) == nil }}
}

func checkIndexCount(op *ir.Op) error {
	open := slices.DeleteFunc(op.Attr(indicesAttr).Ints(), func(index int64) bool { return index != byOperand })
	return opspec.Exactly(len(open)).Check(op, "operands as indices", op.NumOperands()-1)
}

func checkIndices(op *ir.Op) error {
	t, indices := op.Attr(elemTypeAttr).Type(), op.Attr(indicesAttr).Ints()
	for i := 1; i < len(indices) && !isForeign(t); i++ {
		switch {
		case isArray(t):
			t = t.Params()[0]
		case t.IsVector():
			t = t.Elem()
		case !IsStruct(t):
			return op.Errorf("has index #%d for %s, which has no members", i, t)
		case memberType(t, indices[i]) == nil:
			return op.Errorf("needs the constant number of a member of %s as index #%d", t, i)
		default:
			t = memberType(t, indices[i])
		}
	}
	return nil
}

// offsets works out what an op adds to its base: a constant, and a multiple of each further operand.
func offsets(op *ir.Op) (constant int64, strides []int64, err error) {
	l, err := layoutOf(op.Attr(elemTypeAttr).Type())
	if err != nil {
		return 0, nil, err
	}
	for i, index := range op.Attr(indicesAttr).Ints() {
		switch {
		case i == 0:
		case IsStruct(l.typ):
			constant += l.offsets[index]
			l = l.members[index]
			continue
		case isArray(l.typ):
			l = l.members[0]
		default:
			l, _ = layoutOf(l.typ.Elem()) // A vector has a layout only if its elements do.
		}
		if index == byOperand {
			strides = append(strides, l.size)
		} else {
			constant += index * l.size
		}
	}
	return constant, strides, nil
}

func prepareElementPointer(op *ir.Op) (opspec.Evaluator, error) {
	constant, strides, err := offsets(op)
	if err != nil {
		return nil, err
	}
	result := op.Result(0).Type()
	for _, t := range op.OperandTypes() {
		if isWide(t) || t.IsVector() && !ir.CompatibleShapes(t, result) {
			return nil, op.Errorf("cannot give %s from %s", result, t)
		}
	}
	if result.IsVector() {
		return eachLane(func(c *opspec.Call, i int64) value {
			address := lane(c.In[0], i).Int() + constant
			for k, stride := range strides {
				address += lane(c.In[k+1], i).Int() * stride
			}
			return value{Bits: uint64(address)}
		}), nil
	}
	return func(c *opspec.Call) error {
		address := c.In[0].Int() + constant
		for k, stride := range strides {
			address += c.In[k+1].Int() * stride
		}
		c.Out[0] = value{Bits: uint64(address)}
		return nil
	}, nil
}

func stackOps() []opspec.Op {
	return []opspec.Op{
		{
			Name: "llvm.alloca",
			Format: "(`inalloca` $inalloca^)? $arraySize `x` $elem_type attr-dict custom<NoZeroAlignment> `:` " +
				"functional-type(operands, results)",
			Custom: opspec.Directives{"NoZeroAlignment": syntax.Implied(dropZeroAlignment)},
			Eval:   opspec.Prepared(prepareAlloca),
		},
		{Name: "llvm.intr.stacksave", Eval: saveStack},
		{Name: "llvm.intr.stackrestore", Eval: restoreStack},
	}
}

func dropZeroAlignment(_ *syntax.Parser, d *syntax.Draft) {
	if d.Attrs.Get("alignment").IntOr(-1) == 0 {
		d.Set("alignment", nil)
	}
}

func prepareAlloca(op *ir.Op) (opspec.Evaluator, error) {
	l, err := layoutOf(op.Attr(elemTypeAttr).Type())
	return func(c *opspec.Call) error {
		count := c.In[0].Int()
		if count < 0 || count > math.MaxInt64/max(l.size, 1) {
			return fmt.Errorf("asks for %d elements", count)
		}
		memory, err := interp.SpaceOf(c).Allocate(interp.Stack, count*l.size)
		if err == nil {
			c.Out[0] = value{Bits: memory.Address()}
		}
		return err
	}, err
}

// saveStack gives the height of the stack, which is no pointer into any allocation.
func saveStack(c *opspec.Call) error {
	c.Out[0] = value{Bits: uint64(interp.SpaceOf(c).Mark())}
	return nil
}

func restoreStack(c *opspec.Call) error {
	space := interp.SpaceOf(c)
	space.Unwind(int(min(c.In[0].Bits, uint64(space.Mark()))))
	return nil
}
