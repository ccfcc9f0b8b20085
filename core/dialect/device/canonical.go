package device

import (
	"slices"

	"github.com/passlens/passlens/core/dialect/tf"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/rewrite"
)

var canonical = []rewrite.Pattern{
	rewrite.On("drop empty launch", dropEmptyLaunch, Launch),
	rewrite.On("bypass cluster", bypassCluster, Cluster),
}

func dropEmptyLaunch(r *rewrite.Rewriter, launch *ir.Op) bool {
	if launch.Body().Len() != 1 || CheckReturn(launch) != nil {
		return r.Decline("the launch has ops, or does not return its results")
	}
	return r.Replace(launch.Body().Last().Operands()...)
}

func bypassCluster(r *rewrite.Rewriter, cluster *ir.Op) bool {
	if err := CheckReturn(cluster); err != nil {
		return r.Decline("%s", err)
	}
	end := cluster.Body().Last()
	passesThrough := make([]bool, end.NumOperands())
	for i, value := range end.Operands() {
		// Only strings are taken out, since a TPU cannot hold them. One that is written to a variable must stay a result.
		passesThrough[i] = value.Type().Elem() == tf.String && !cluster.Region(0).Defines(value) &&
			!cluster.Result(i).AnyUse(func(use ir.Use) bool { return use.Op.Is(tf.AssignVariable) })
	}
	if !slices.Contains(passesThrough, true) {
		return r.Decline("no result is a string from outside")
	}
	for i, value := range end.Operands() {
		if passesThrough[i] {
			cluster.Result(i).ReplaceUses(value)
		}
	}
	end.EraseOperands(func(i int) bool { return passesThrough[i] })
	cluster.EraseResults(func(i int) bool { return passesThrough[i] })
	return true
}
