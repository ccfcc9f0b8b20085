package tpu

import (
	"cmp"

	"github.com/passlens/passlens/core/dialect/funcs"
	"github.com/passlens/passlens/core/ir"
	shardings "github.com/passlens/passlens/core/sharding"
)

const (
	outputShardingAttr     = "mhlo.spmd_output_sharding"
	parameterShardingsAttr = "mhlo.spmd_parameters_shardings"
)

// outline is a tensor among the arguments or results of a function, with the sharding that is stated for it, or nil.
type outline struct {
	typ      *ir.Type
	sharding *shardings.Sharding
}

// outlinesOf describes the tensors in values of some types, each of which has one sharding or a tuple of them.
func outlinesOf(types []*ir.Type, shardingOf func(i int) *shardings.Sharding) (outlines []outline) {
	for i, whole := range types {
		stated := shardingOf(i)
		for at, t := range leafTypes(whole) {
			if !isToken(t) {
				outlines = append(outlines, outline{t, stated.Element(at)})
			}
		}
	}
	return outlines
}

func shardingIn(attr *ir.Attr) *shardings.Sharding {
	return xlaShardingOf(ir.MakeAttrs(ir.Named("sharding", attr)))
}

func argumentOutlines(fn *ir.Op) []outline {
	return outlinesOf(funcs.Type(fn).Inputs(), func(i int) *shardings.Sharding {
		return cmp.Or(xlaShardingFor(fn.Body().Arg(i)), shardingIn(fn.Parent().Attr(parameterShardingsAttr).At(i)))
	})
}

func resultOutlines(fn *ir.Op) []outline {
	types, returned := funcs.Type(fn).Results(), ReturnOf(fn).Operands()
	return outlinesOf(types, func(i int) *shardings.Sharding {
		ofModule := shardingIn(fn.Parent().Attr(outputShardingAttr))
		if len(types) > 1 {
			ofModule = ofModule.Element(i)
		}
		stated := cmp.Or(ofModule, xlaShardingOf(fn.Attr("res_attrs").At(i).Entries()))
		if stated == nil && i < len(returned) {
			return xlaShardingFor(returned[i])
		}
		return stated
	})
}
