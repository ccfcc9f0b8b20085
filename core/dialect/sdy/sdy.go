// Package sdy is Shardy's dialect. It also finds the sharding that a program states for a value, in any notation.
package sdy

import (
	"slices"

	"github.com/passlens/passlens/core/dialect"
	"github.com/passlens/passlens/core/dialect/xla"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
	"github.com/passlens/passlens/core/syntax"
)

// The ops that others tell apart.
const (
	Constant          = "sdy.constant"
	Mesh              = "sdy.mesh"
	ManualComputation = "sdy.manual_computation"
	NamedComputation  = "sdy.named_computation"
	Return            = "sdy.return"
)

const (
	oneSharding = "#sdy.sharding"
	perValue    = "#sdy.sharding_per_value"
	axisList    = "#sdy<axis_ref_list>"
	axisLists   = "#sdy<list_of_axis_ref_lists>"
)

// Dialect returns the dialect. It gains ops too often to be known in full.
func Dialect() dialect.Dialect {
	return dialect.Dialect{
		Specs: opspec.Dialect{
			Name:   "sdy",
			Ops:    slices.Concat(marks(), computations(), collectives()),
			Custom: directives,
			Verify: opspec.Locally(verifyShardings),
		},
		Syntax: syntax.Dialect{Respell: respell},
	}
}

// passing is the spec of an op whose result is its operand. The format is what stands between that and the attributes.
func passing(name, operand, attrs, format string, traits ir.Trait) opspec.Op {
	return opspec.Op{
		Name:     name,
		Operands: opspec.Named(operand + ": =result"),
		Results:  opspec.Named("result"),
		Attrs:    opspec.Attrs(attrs),
		Traits:   traits,
		Format:   format + " attr-dict `:` type($result)",
		Eval:     func(c *opspec.Call) error { return c.Give(c.In, nil) },
		Cost:     opspec.Free,
	}
}

// marks are the ops that compute nothing.
func marks() []opspec.Op {
	return []opspec.Op{
		{
			Name:   Mesh,
			Attrs:  opspec.Attrs("sym_name: name; mesh: #sdy.mesh"),
			Format: "$sym_name `=` $mesh attr-dict",
			Verify: opspec.Checks(opspec.Locally(verifyMesh)),
		},
		{
			Name:    Constant,
			Results: opspec.Named("output: =value"),
			Attrs:   opspec.Attrs("value: elements"),
			// It is not like other constants, since each copy may come to have a sharding of its own.
			Traits: ir.Pure,
			Format: "attr-dict $value",
			Eval:   xla.WithKernel(opspec.Op{}, "constant").Eval,
			Cost:   opspec.Free,
		},
		{
			Name:     "sdy.sharding_group",
			Operands: opspec.Named("input"),
			Attrs:    opspec.Attrs("group_id: i64"),
			Format:   "$input `group_id` `` `=` `` $group_id attr-dict `:` type($input)",
			Eval:     func(*opspec.Call) error { return nil },
			Cost:     opspec.Free,
		},
		passing("sdy.sharding_constraint", "input", "sharding: "+oneSharding, "$input $sharding", 0),
		passing("sdy.reshard", "input", "sharding: "+oneSharding, "$input $sharding", ir.Pure),
		passing("sdy.propagation_barrier", "input", "allowed_direction: i32(NONE,FORWARD,BACKWARD,BOTH)",
			"$input `allowed_direction` `` `=` `` $allowed_direction", ir.Pure),
		passing("sdy.data_flow_edge", "input", "sharding?: "+oneSharding, "$input (`sharding` `` `=` `` $sharding^)?", 0),
		passing("sdy.func_data_flow_edge", "operand", "", "$operand", 0),
	}
}

func computations() []opspec.Op {
	const (
		ins  = "`in_shardings` `` `=` `` custom<Shardings>($in_shardings)"
		outs = "`out_shardings` `` `=` `` custom<Shardings>($out_shardings)"
		body = " custom<Body> attr-dict `:` functional-type(operands, results)"
	)
	return []opspec.Op{
		{
			Name:     ManualComputation,
			Operands: opspec.Named("tensors..."),
			Results:  opspec.Named("results..."),
			Regions:  opspec.Named("body"),
			Attrs: opspec.Attrs("in_shardings: " + perValue + "; out_shardings: " + perValue +
				"; manual_axes: #sdy<manual_axes>"),
			Traits: ir.RecursiveEffects | ir.IsolatedFromAbove | ir.SingleBlock,
			Format: "`(` $tensors `)` " + ins + " " + outs + " `manual_axes` `` `=` `` custom<Axes>($manual_axes)" + body,
			Verify: opspec.Checks(opspec.Locally(verifyComputation)),
		},
		{
			Name:     NamedComputation,
			Operands: opspec.Named("operands..."),
			Results:  opspec.Named("results..."),
			Regions:  opspec.Named("body"),
			Attrs:    opspec.Attrs("name: string; in_shardings?: " + perValue + "; out_shardings?: " + perValue),
			Traits:   ir.RecursiveEffects | ir.IsolatedFromAbove | ir.SingleBlock,
			Format:   "`<` $name `>` `` `(` $operands `)` (" + ins + "^)? (" + outs + "^)?" + body,
			Eval:     func(c *opspec.Call) error { return c.Give(c.Machine.Region(c.Op.Region(0), c.In)) },
			Verify:   opspec.Checks(opspec.Locally(verifyComputation)),
		},
		{
			Name:     Return,
			Operands: opspec.Named("results..."),
			Traits:   ir.Pure | ir.Terminator,
			Format:   "attr-dict ($results^ `:` type($results))?",
		},
	}
}

// collectives are the ops that turn one sharding into another by one kind of exchange, or by none.
func collectives() []opspec.Op {
	const out = "$tensor `out_sharding` `` `=` `` $out_sharding"
	along := func(name, attr, kind string, traits ir.Trait) opspec.Op {
		attrs := attr + ": " + kind + "; out_sharding: " + oneSharding
		return passing(name, "tensor", attrs, "custom<Axes>($"+attr+") "+out, ir.Pure|traits)
	}
	return []opspec.Op{
		along("sdy.all_gather", "gathering_axes", axisLists, ir.Distributed),
		along("sdy.all_reduce", "reduction_axes", axisList, ir.Distributed),
		along("sdy.all_to_all", "params", "#sdy<all_to_all_param_list>", ir.Distributed),
		along("sdy.reduce_scatter", "reduce_scatter_axes", axisLists, ir.Distributed),
		along("sdy.all_slice", "slicing_axes", axisLists, 0),
		along("sdy.sharded_to_unreduced", "axes", axisLists, 0),
		along("sdy.replicated_to_unreduced", "axes", axisList, 0),
		passing("sdy.collective_permute", "tensor", "out_sharding: "+oneSharding, out, ir.Pure|ir.Distributed),
	}
}
