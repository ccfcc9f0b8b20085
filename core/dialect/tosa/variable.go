package tosa

import (
	"github.com/passlens/passlens/core/dialect/array"
	"github.com/passlens/passlens/core/interp"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
	"github.com/passlens/passlens/core/syntax"
	"github.com/passlens/passlens/core/tensor"
)

const variableName = "tosa.variable"

var variableOps = []opspec.Op{
	{
		Name: variableName, Format: "$name attr-dict custom<Contents>", Eval: func(*opspec.Call) error { return nil },
		Custom: opspec.Directives{"Contents": syntax.Part{
			Parse: parseContents, Print: printContents, Shows: []string{"var_shape", "type", "initial_value"},
		}},
	},
	{Name: "tosa.variable_read", Eval: array.Do(readVariable)},
	{Name: "tosa.variable_write", Eval: array.Do(writeVariable)},
}

// parseContents reads `= value` or `: type`.
func parseContents(p *syntax.Parser, d *syntax.Draft) {
	var t *ir.Type
	if p.Accept("=") {
		value := p.Attr()
		d.Set("initial_value", value)
		t = value.Type()
	} else {
		p.Expect(":")
		t = p.Type()
	}
	if !t.HasRank() {
		p.Reject(d, "needs a ranked type")
	}
	d.Set("type", ir.OfType(t.Elem()))
	d.Set("var_shape", ir.DenseVector(ir.Index, t.Shape()...))
}

func printContents(p *syntax.Printer, op *ir.Op) {
	if value := op.Attr("initial_value"); value != nil {
		p.Text(" = ").Attr(value)
	} else {
		p.Text(" : ").Type(ir.Tensor(op.Attr("type").Type(), op.Attr("var_shape").Ints()...))
	}
}

func variableOf(c *opspec.Call) *opspec.Value {
	return array.Shared[opspec.Value](c, variableName+" "+c.Op.Attr("name").Str())
}

func writeVariable(c *opspec.Call) { *variableOf(c) = c.In[0] }

func readVariable(c *opspec.Call) {
	variable := variableOf(c)
	if variable.Object == nil {
		*variable = tensor.Must(interp.Constant(c, initialValue(c.Op)))
	}
	c.Out[0] = array.Value(array.NeedType(array.Tensor(*variable), array.Out(c)))
}

func initialValue(user *ir.Op) *ir.Attr {
	for around := user.Parent(); around != nil; around = around.Parent() {
		for _, variable := range around.Find(variableName) {
			if value := variable.Attr("initial_value"); value != nil && variable.Attr("name") == user.Attr("name") {
				return value
			}
		}
	}
	tensor.Failf("reads a variable that has no value yet")
	return nil
}
