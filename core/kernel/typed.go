package kernel

import (
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/tensor"
)

// Typed returns r as package tensor has it.
func (r Rescale) Typed() tensor.Rescale { return tensor.Rescale(r) }

// RunOn is Run for typed tensors.
func (c *Call) RunOn(inputs []*tensor.Tensor) ([]*tensor.Tensor, error) {
	known := crossing{}
	c.Inputs = ir.Map(inputs, known.widen)
	results, err := c.Run()
	for i, input := range inputs {
		if input.Variable != nil {
			input.Variable.Value = known.narrow(c.Inputs[i].Variable.Value)
		}
	}
	return ir.Map(results, known.narrow), err
}

// crossing gives the typed tensor from which a wide one was made.
type crossing map[*Tensor]*tensor.Tensor

func (known crossing) widen(t *tensor.Tensor) *Tensor {
	if t == nil {
		return nil
	}
	for wide, typed := range known {
		if t.Variable != nil && typed.Variable == t.Variable {
			return wide
		}
	}
	wide := &Tensor{Elem: t.Elem, Shape: t.Shape, Floats: t.Floats(), Ints: t.Ints(), Strings: t.Strings}
	if t.Variable != nil {
		wide.Variable = &Variable{known.widen(t.Variable.Value)}
	}
	if t.List != nil {
		wide.List = &List{ir.Map(t.List.Items, known.widen), t.List.ItemShape}
	}
	known[wide] = t
	return wide
}

func (known crossing) narrow(t *Tensor) *tensor.Tensor {
	switch {
	case t == nil || known[t] != nil:
		return known[t]
	case t.List != nil:
		list := &tensor.List{Items: ir.Map(t.List.Items, known.narrow), ItemShape: t.List.ItemShape}
		return &tensor.Tensor{Elem: t.Elem, List: list}
	case !Holds(t.Elem):
		return &tensor.Tensor{Elem: t.Elem, Shape: t.Shape}
	case t.Elem == stringType:
		text := tensor.OfStrings(t.Elem, t.Shape, t.Strings...)
		text.Formatted = ir.Map(t.Formatted, known.narrow)
		return text
	case t.Elem.IsFloat():
		return tensor.Of(t.Elem, t.Shape, t.Floats...)
	}
	return tensor.Of(t.Elem, t.Shape, t.Ints...)
}
