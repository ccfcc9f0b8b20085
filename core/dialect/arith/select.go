package arith

import (
	"github.com/passlens/passlens/core/interp"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
	"github.com/passlens/passlens/core/syntax"
)

var selectOp = opspec.Op{
	Name:     "arith.select",
	Operands: opspec.Named("condition: like(i1); true_value: =result; false_value: =result"),
	Results:  opspec.Named("result"),
	Traits:   ir.Pure | ir.InfersType,
	Format:   "$condition `,` $true_value `,` $false_value attr-dict `:` custom<Condition> type($result)",
	Custom:   opspec.Directives{"Condition": conditionType},
	Verify:   opspec.Checks(opspec.Locally(verifySelect)),
	Eval:     Select,
	Cost:     selectCost,
}

func verifySelect(op *ir.Op) error {
	condition, result := op.Input("condition").Type(), op.Output("result").Type()
	if condition.IsShaped() && result != ir.Unknown && condition != result.WithElem(ir.I1) {
		return op.Errorf("needs i1 or one i1 for each element of %s as its condition, not %s", result, condition)
	}
	return nil
}

// selectCost is nothing for a plain i1, which hands one value on whole.
func selectCost(op *ir.Op, inputs, results []*ir.Type) opspec.Work {
	if op.Input("condition").Type() == ir.I1 {
		return opspec.Work{}
	}
	return opspec.Work{Reads: inputs, Writes: results}
}

// Select evaluates an op whose operands are a condition and the two values between which it chooses.
func Select(c *opspec.Call) error {
	if c.In[0].Object != nil {
		return selectEach(c)
	}
	return choose(c.Op, interp.Types{}, c.In, c.Out)
}

var selectEach = interp.Elementwise(choose)

func choose(_ *ir.Op, _ interp.Types, in, out []opspec.Value) error {
	out[0] = in[2]
	if in[0].Bits != 0 {
		out[0] = in[1]
	}
	return nil
}

// conditionType is ` vector<4xi1>,` for a condition that is no plain i1.
var conditionType = syntax.Part{
	Parse: func(p *syntax.Parser, d *syntax.Draft) {
		condition := ir.I1
		if p.Foresees(func() bool { return p.Type() != nil && p.At(",") }) {
			condition = p.Type()
			p.Expect(",")
		}
		d.SetTypes("condition", condition)
	},
	Print: func(p *syntax.Printer, op *ir.Op) {
		if t := op.Input("condition").Type(); t != ir.I1 {
			p.Text(" ").Type(t).Text(",")
		}
	},
}
