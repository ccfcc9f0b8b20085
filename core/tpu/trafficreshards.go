package tpu

import (
	"slices"
	"strings"

	"github.com/passlens/passlens/core/dialect/funcs"
	"github.com/passlens/passlens/core/dialect/sdy"
	"github.com/passlens/passlens/core/ir"
	shardings "github.com/passlens/passlens/core/sharding"
)

type move struct {
	kind    shardings.Move
	devices int64
}

var exchangesByMove = map[shardings.Move]Exchange{
	shardings.Gathers: AllGather, shardings.Permutes: Permute, shardings.Shuffles: AllToAll, shardings.Reduces: AllReduce,
}

// reshardsOf finds where an op asks for an operand in another sharding than it has.
func (l *trafficLister) reshardsOf(op *ir.Op) (found []Transit) {
	for i, operand := range op.Operands() {
		to, isExplicit := l.askedFor(op, i)
		from := l.survey.Of(operand.ID())
		if to == nil || from.Local || operand.Type().Kind() == ir.TupleKind || from.Sharding == nil && !isExplicit {
			continue
		}
		isAllOpen := to.IsOpen() && len(to.Cutting()) == 0
		asksNothing := to.Kind == shardings.Unknown || to.Kind == shardings.Manual || isAllOpen
		if asksNothing || from.Sharding == nil && operand.Type().NumElements() == 1 {
			continue
		}
		if t, moves := l.reshard(from.Sharding, to, operand.Type()); moves && (isExplicit || t.Like != "") {
			found = append(found, t)
		}
	}
	return found
}

// askedFor returns the sharding that an op gives an operand, or nil. It is explicit if the op is there for nothing else.
func (l *trafficLister) askedFor(op *ir.Op, operand int) (_ *shardings.Sharding, isExplicit bool) {
	target := strings.Trim(op.Attr("call_target_name").Str()+op.Attr("custom_call_target").Str(), `"`)
	isMark := op.Is("sdy.reshard", "sdy.sharding_constraint", "tf.XlaSharding") || target == "Sharding"
	switch {
	case op.NumResults() == 1 && (isMark || target == "xla.sdy.FuncResultSharding" || op.Is("hlo.copy", "mhlo.copy")):
		return l.survey.Of(op.Result(0).ID()).Sharding, isMark
	case op.Is(sdy.ManualComputation, sdy.NamedComputation):
		return l.survey.Read("in_shardings", op.Attr("in_shardings")).Element(operand), false
	case op.Is(funcs.Return) && op.Parent().Is(funcs.Func) && ir.IsPublic(op.Parent()):
		return l.survey.Stated(funcs.ResultAttrs(op.Parent(), operand)).Element(0), false
	}
	return nil, false
}

func (l *trafficLister) reshard(from, to *shardings.Sharding, t *ir.Type) (_ Transit, moves bool) {
	transit := Transit{Kind: Reshard, From: from, To: to, Bytes: -1}
	after := to.LocalType(t)
	if after == nil {
		return transit, true
	}
	transit.Bytes = bytesOfTypes(ir.Types(after))
	if from == nil || from.LocalType(t) == nil {
		return transit, true
	}
	key := [2]*shardings.Sharding{from, to}
	m, isKnown := l.moves[key]
	if !isKnown {
		m.kind, m.devices = shardings.MoveBetween(from, to, max(len(from.Dims), len(to.Dims)))
		l.moves[key] = m
	}
	transit.Bytes = larger(transit.Bytes, bytesOfTypes(ir.Types(from.LocalType(t))))
	transit.Like, transit.Devices = exchangesByMove[m.kind], int(m.devices)
	if m.kind == shardings.Slices {
		transit.Bytes, transit.Devices = 0, 1
	}
	if m.kind == shardings.Gathers && !from.Unnamed {
		stillCuts := func(axis shardings.Axis) bool { return slices.Contains(to.Cutting(), axis) }
		transit.Axes = slices.DeleteFunc(from.Cutting(), stillCuts)
	}
	return transit, m.kind != shardings.Stays
}
