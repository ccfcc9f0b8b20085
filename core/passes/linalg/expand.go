package linalg

import (
	"slices"

	"github.com/passlens/passlens/core/affine"
	"github.com/passlens/passlens/core/dialect/affine/formula"
	"github.com/passlens/passlens/core/dialect/linalg"
	"github.com/passlens/passlens/core/dialect/slicing"
	tensors "github.com/passlens/passlens/core/dialect/tensor"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
	"github.com/passlens/passlens/core/rewrite"
)

// expansion splits the loops of a structured op as a reshape splits the dimensions of one operand. The reshape then
// moves to the other operands, where it may meet one that undoes it.
type expansion struct {
	op      *ir.Op
	operand int
	reshape *ir.Op
	// loops has the new loops that each old one becomes, and lengths has the length of each new one.
	loops   slicing.Groups
	lengths []slicing.Entry
}

func expandProducer(r *rewrite.Rewriter, expand *ir.Op) bool {
	result := expand.Operand(0)
	op := result.Def()
	if !linalg.IsStructured(op) {
		return r.Decline("its operand does not come from a structured op")
	}
	e := &expansion{op: op, operand: linalg.NumInputs(op) + result.Index(), reshape: expand}
	if obstacle := e.obstacle(op); obstacle != "" {
		return r.Decline("%s", obstacle)
	}
	var needed ir.Set[*ir.Op]
	for _, size := range expand.Inputs("output_shape") {
		if !canPrecede(size, op, &needed) {
			return r.Decline("a size of its result is not known before the structured op runs")
		}
	}
	for _, each := range needed.Items() {
		each.MoveBefore(op)
	}
	expanded := e.carryOut(slicing.OutputShape(expand))
	return r.Replace(tensors.Cast(r.Builder, expanded.Result(result.Index()), expand.Result(0).Type()))
}

// canPrecede reports whether a value is there before an op, once some ops that it adds to a list are moved.
func canPrecede(v *ir.Value, op *ir.Op, moved *ir.Set[*ir.Op]) bool {
	def := v.Def()
	if v.Block() != op.Block() {
		return v.Block().Ancestor(op) != nil
	}
	if def == nil || def.IsBefore(op) || moved.Has(def) {
		return true
	}
	isLate := func(operand *ir.Value) bool { return !canPrecede(operand, op, moved) }
	isMovable := def != op && len(def.Regions()) == 0 && opspec.EffectsOf(def) == 0
	return isMovable && !slices.ContainsFunc(def.Operands(), isLate) && moved.Add(def)
}

func expandConsumer(r *rewrite.Rewriter, op *ir.Op) bool {
	obstacle := "no input comes from a tensor.collapse_shape"
	for input := range linalg.NumInputs(op) {
		collapse := op.Operand(input).Def()
		if !collapse.Is(tensors.Collapse) {
			continue
		}
		e := &expansion{op: op, operand: input, reshape: collapse}
		if obstacle = e.obstacle(collapse); obstacle == "" {
			e.carryOut(slicing.Sizes(r.Builder, collapse.Operand(0)))
			return true
		}
	}
	return r.Decline("%s", obstacle)
}

// obstacle says why the op cannot be expanded, or returns "". The producer is the earlier of it and the reshape.
func (e *expansion) obstacle(producer *ir.Op) string {
	s := linalg.Of(e.op)
	switch operands := s.Operands(); {
	case !hasOneUse(producer):
		return "the " + producer.Name() + " has other users, which need its result as it is"
	case slices.ContainsFunc(operands, func(operand linalg.Access) bool { return !operand.IsProjection() }):
		return "a map of the structured op does more than pick counters"
	case len(operands[e.operand].Map.Results) == 0:
		return "the reshaped tensor has no dimension to split"
	}
	for loop := range s.Reduces {
		of, axis := s.Measure(loop)
		isDynamic := of.Type().Dim(axis) == ir.Dynamic
		for _, operand := range s.Operands() {
			at := slices.IndexFunc(operand.Map.Results, affine.Dim(loop).Equal)
			if at >= 0 && isDynamic != (operand.Value.Type().Dim(at) == ir.Dynamic) {
				return "one operand knows a size that another lacks"
			}
		}
	}
	return ""
}

// split works out the new loops, given the sizes of the expanded operand.
func (e *expansion) split(b ir.Builder, sizes []slicing.Entry) {
	s := linalg.Of(e.op)
	lengths := ir.Map(s.Lengths(b), func(length slicing.Entry) []slicing.Entry { return []slicing.Entry{length} })
	for axis, group := range slicing.GroupsOf(e.reshape) {
		lengths[s.Operands()[e.operand].Map.Results[axis].Value] = sizes[group[0]:][:len(group)]
	}
	e.loops = slicing.GroupsSized(ir.Map(lengths, func(parts []slicing.Entry) int { return len(parts) })...)
	e.lengths = slices.Concat(lengths...)
}

// expanded returns the new loops that index an operand, and how those group its new dimensions.
func (e *expansion) expanded(operand linalg.Access) (loops []int64, groups slicing.Groups) {
	counts := ir.Map(operand.Map.Results, func(index *affine.Expr) int {
		loops = append(loops, e.loops[index.Value]...)
		return len(e.loops[index.Value])
	})
	return loops, slicing.GroupsSized(counts...)
}

// carryOut replaces the op, and returns the new one.
func (e *expansion) carryOut(sizes []slicing.Entry) *ir.Op {
	b, old := ir.Before(e.op), linalg.Of(e.op)
	e.split(b, sizes)
	var operands []linalg.Access
	for i, operand := range old.Operands() {
		loops, groups := e.expanded(operand)
		value := operand.Value
		if i == e.operand && e.reshape.Is(tensors.Collapse) {
			value = e.reshape.Operand(0)
		} else if len(loops) > len(groups) {
			own := ir.Map(loops, func(loop int64) slicing.Entry { return e.lengths[loop] })
			value = groups.BuildExpand(b, value, value.Type().WithShape(slicing.ShapeOf(own)...), own)
		}
		operands = append(operands, linalg.Access{Value: value, Map: affine.Projection(len(e.lengths), loops...)})
	}
	wider := linalg.Structured{Inputs: operands[:len(old.Inputs)], Outputs: operands[len(old.Inputs):]}
	for loop, reduces := range old.Reduces {
		wider.Reduces = append(wider.Reduces, slices.Repeat([]bool{reduces}, len(e.loops[loop]))...)
	}
	expanded := e.build(b, wider)
	results := slices.Clone(expanded.Results())
	for i, output := range old.Outputs {
		if _, groups := e.expanded(output); results[i].Type() != output.Value.Type() {
			results[i] = groups.BuildCollapse(b, results[i], output.Value.Type())
		}
	}
	e.op.Replace(results...)
	return expanded
}

func (e *expansion) build(b ir.Builder, wider linalg.Structured) *ir.Op {
	if !e.op.Is("linalg.fill", "linalg.copy", "linalg.transpose") {
		e.recount()
		generic := wider.Build(b)
		takeBody(generic, e.op, upTo(e.op.NumOperands()))
		return generic
	}
	named := e.op.Clone(nil)
	named.SetOperands(wider.Inputs[0].Value, wider.Outputs[0].Value)
	named.Result(0).SetType(named.Operand(1).Type())
	if named.Is("linalg.transpose") {
		order, _ := wider.Inputs[0].Inverse().Positions()
		named.SetAttr("permutation", ir.DenseArray(ir.I64, order...))
	}
	return b.Insert(named)
}

// recount makes the body compute each old counter from those of the loops that it becomes.
func (e *expansion) recount() {
	step := affine.Dim(0).Plus(affine.Dim(1).Times(affine.Sym(0)))
	for _, index := range linalg.Counters(e.op) {
		b, loops := ir.Before(index), e.loops[index.Attr("dim").Int()]
		counter := func(loop int64) slicing.Entry { return slicing.Given(linalg.Counter(b, int(loop))) }
		inner := ir.Map(loops[1:], counter)
		joined := counter(loops[0])
		for i, loop := range loops[1:] {
			joined = formula.Evaluate(b, step, []slicing.Entry{inner[i], joined}, e.lengths[loop])
		}
		index.Replace(joined.In(b))
	}
}
