package tpu

import (
	"regexp"
	"strconv"

	"github.com/passlens/passlens/core/analysis"
	"github.com/passlens/passlens/core/ir"
)

var knownTripCount = regexp.MustCompile(`known_trip_count\W+n\W+(\d+)`)

// tripCount returns the number of a loop's turns, if XLA has noted it, or if the loop counts up between constants.
func (rs roles) tripCount(loop *ir.Op, symbols *analysis.Symbols) (turns float64, isKnown bool) {
	if found := knownTripCount.FindStringSubmatch(loop.Attr("backend_config").Str()); found != nil {
		turns, err := strconv.ParseFloat(found[1], 64)
		return turns, err == nil
	}
	in := rs.roleOf(loop).in
	if in == nil || in.Name != "while" || len(in.Computations) != 2 {
		return 0, false
	}
	var parts [2]*ir.Block
	for i, computation := range in.Computations {
		if fn := symbols.Resolve(computation.Symbol); fn != nil && IsFunction(fn) {
			parts[i] = fn.Body()
		} else if computation.Region != nil {
			parts[i] = computation.Region.Entry()
		}
		if parts[i] == nil || parts[i].Last() == nil || parts[i].Last().NumOperands() == 0 {
			return 0, false
		}
	}
	first, next := rs.unpacked(loop.Operands()), rs.unpacked(parts[1].Last().Operands())
	return countedLoop{rs, first, next, parts[0], parts[1]}.turns()
}

// countedLoop has the first values of a loop's state, and those that its body gives.
type countedLoop struct {
	roles
	first, next     []*ir.Value
	condition, body *ir.Block
}

// turns knows the form of JAX's scan and fori_loop: for i := start; i < limit; i += step.
func (l countedLoop) turns() (turns float64, isKnown bool) {
	test := l.madeBy(l.condition.Last().Operand(0), "compare", 2)
	if test == nil || l.roleOf(test).in.Attrs.Get("comparison_direction").Str() != "LT" {
		return 0, false
	}
	counter := l.placeIn(l.condition, test.Operand(0))
	if counter < 0 {
		return 0, false
	}
	sum := l.madeBy(l.next[counter], "add", 2)
	if sum == nil || l.placeIn(l.body, sum.Operand(0)) != counter {
		return 0, false
	}
	bound := test.Operand(1)
	if at := l.placeIn(l.condition, bound); at >= 0 && l.placeIn(l.body, l.next[at]) == at {
		bound = l.first[at]
	}
	start, limit, step := l.integer(l.first[counter]), l.integer(bound), l.integer(sum.Operand(1))
	if start == nil || limit == nil || step.Int() <= 0 {
		return 0, false
	}
	return float64(max(0, (limit.Int()-start.Int()+step.Int()-1)/step.Int())), true
}

// placeIn returns which part of the state a value is on entering a block, or -1.
func (l countedLoop) placeIn(block *ir.Block, v *ir.Value) int {
	place := v.Index()
	if picker := l.madeBy(v, "get_tuple_element", 1); picker != nil && len(block.Args()) == 1 {
		v, place = picker.Operand(0), int(l.roleOf(picker).in.Attrs.Get("index").Int())
	}
	if !v.IsArg() || v.Block() != block || place < 0 || place >= min(len(l.first), len(l.next)) {
		return -1
	}
	return place
}

// madeBy returns the op that gives a value if that is an instruction of a name, with so many operands or for -1 any.
func (rs roles) madeBy(v *ir.Value, name string, operands int) *ir.Op {
	if v.IsArg() {
		return nil
	}
	op := v.Def()
	if in := rs.roleOf(op).in; in == nil || in.Name != name || operands >= 0 && op.NumOperands() != operands {
		return nil
	}
	return op
}

// unpacked returns the parts of a state that is one tuple.
func (rs roles) unpacked(state []*ir.Value) []*ir.Value {
	if len(state) == 1 && rs.madeBy(state[0], "tuple", -1) != nil {
		return state[0].Def().Operands()
	}
	return state
}

// integer returns the number that a value is, or nil.
func (rs roles) integer(v *ir.Value) *ir.Attr {
	isConstant := rs.madeBy(v, "constant", 0) != nil || v.Def().Is("sdy.constant")
	if !isConstant || v.Def().Attr("value").At(0).Kind() != ir.IntAttr {
		return nil
	}
	return v.Def().Attr("value").At(0)
}
