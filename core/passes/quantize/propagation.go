package quantize

import (
	"slices"

	"github.com/passlens/passlens/core/dialect/quant"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/pass"
)

// target is what a function is being quantized for.
type target struct {
	casts
	rulesOf func(*ir.Op) rules
	signed  bool
	bits    int
	// perChannel lets a weight have a scale for each output channel.
	perChannel bool
	// inferRanges takes parameters from the values of weights, and inferOutputs from ops with a known output range.
	inferRanges, inferOutputs bool
	float32Scales             bool
}

// state is what is known of one value's parameters.
type state struct {
	params *ir.Type
	// given is set if casts in the IR state the parameters already.
	given bool
	// conflicts are other parameters that the value's producer or its users need.
	conflicts []conflict
}

// conflict calls for a requantization: in front of the casts if there are no users, and otherwise behind them for those.
type conflict struct {
	params *ir.Type
	users  []ir.Use
}

// propagation carries parameters from the values that have them to those that do not, by the rules of each op.
type propagation struct {
	*pass.Context
	target
	// states are keyed by the quantized form of a value if it has one, so that its producer and its users share one.
	states   map[*ir.Value]*state
	operands map[ir.Use]*state
	results  map[*ir.Value]*state
	produced []*ir.Value
	// weights has the constants that get parameters from their own values, and axes those that are an op's weight operand.
	weights  map[*ir.Op]bool
	axes     map[*ir.Op]int
	worklist []*ir.Op
	done     map[*ir.Op]bool
}

func propagate(c *pass.Context, fn *ir.Op, t target) {
	p := &propagation{Context: c, target: t, states: map[*ir.Value]*state{}, operands: map[ir.Use]*state{},
		results: map[*ir.Value]*state{}, weights: map[*ir.Op]bool{}, axes: map[*ir.Op]int{}, done: map[*ir.Op]bool{}}
	for _, op := range fn.Find(constant) {
		p.classifyConstant(op)
	}
	for _, argument := range fn.Body().Args() {
		p.addResult(argument)
	}
	for op := range fn.WalkPost() {
		if hasIntegerKernel(op) || t.rulesOf(op).sameScale {
			p.addOp(op)
		}
	}
	for len(p.worklist) > 0 {
		op := p.worklist[len(p.worklist)-1]
		if p.worklist = p.worklist[:len(p.worklist)-1]; !p.done[op] {
			p.done[op] = p.visit(op)
		}
	}
	for _, value := range p.produced {
		p.materialize(value, p.results[value])
	}
}

// classifyConstant notes a weight. Any other use takes its parameters from its user, and so gets a copy of its own.
func (p *propagation) classifyConstant(op *ir.Op) {
	value := op.Result(0)
	if !isFloat(value) || !isFinite(op.Attr("value")) {
		return
	}
	uses := usesAfterFolding(value)
	for _, use := range uses {
		if r := p.rulesOf(use.Op); !r.isBias(use.Index) && !r.sameScale && !use.Op.Is(p.quantize) {
			p.weights[op] = true
			if _, known := p.axes[op]; !known {
				if axis, isWeight := r.weightAxes[use.Index]; isWeight {
					p.axes[op] = axis
				}
			}
		} else if len(uses) > 1 {
			p.Rewrite("copy a shared constant", op)
			use.Set(ir.Before(op).Clone(op, nil).Result(0))
		}
	}
}

// usesAfterFolding has TensorFlow's order, where trying to fold a commutative op moves its use to the front.
func usesAfterFolding(constant *ir.Value) (uses []ir.Use) {
	for _, use := range constant.Uses() {
		if use.Op.Has(ir.Commutative) {
			uses = slices.Insert(uses, 0, use)
		} else {
			uses = append(uses, use)
		}
	}
	return uses
}

func (p *propagation) stateOf(value *ir.Value) *state {
	if p.states[value] == nil {
		p.states[value] = &state{params: paramsOf(value), given: paramsOf(value) != nil}
	}
	return p.states[value]
}

func (p *propagation) addResult(value *ir.Value) {
	p.results[value], p.produced = p.stateOf(p.quantizedForm(value)), append(p.produced, value)
}

func (p *propagation) addOp(op *ir.Op) {
	p.worklist = append(p.worklist, op)
	for i, operand := range op.Operands() {
		if operand.Def().Is(p.dequantize) {
			operand = operand.Def().Operand(0)
		}
		p.operands[ir.Use{Op: op, Index: i}] = p.stateOf(operand)
	}
	for _, result := range op.Results() {
		p.addResult(result)
	}
}

func (p *propagation) operand(op *ir.Op, i int) *state { return p.operands[ir.Use{Op: op, Index: i}] }

// visit applies op's rules, and reports whether all could be.
func (p *propagation) visit(op *ir.Op) (complete bool) {
	if op.Is(constant) {
		if p.inferRanges && p.weights[op] && p.results[op.Result(0)].params == nil {
			p.setResult(op.Result(0), p.weightParams(op))
		}
		return true
	}
	if !hasIntegerKernel(op) && !p.rulesOf(op).sameScale {
		return true
	}
	r := p.rulesOf(op)
	if r.sameScale && !p.shareScale(op) {
		return p.Decline(op, "share one scale", "none of its operands and results has parameters")
	}
	if r.fixedOutput != nil && p.inferOutputs && isFloat(op.Result(0)) {
		q := quant.ForRanges(quant.Storage{Bits: p.bits, Signed: p.signed}, op.Result(0).Type().Elem(), -1, quant.Range{})
		if q.Scales[0], q.ZeroPoints[0] = r.fixedOutput(p.bits); !p.signed {
			q.ZeroPoints[0] += 128
		}
		p.setResult(op.Result(0), ir.QuantType(q))
	}
	complete = true
	for _, bias := range r.biases {
		complete = p.setBias(op, bias) && complete
	}
	return complete
}

func (p *propagation) shareScale(op *ir.Op) bool {
	params := p.commonParams(op)
	if params == nil {
		return false
	}
	for i, operand := range op.Operands() {
		if isFloat(operand) {
			p.setOperand(op, i, params)
		}
	}
	for _, result := range op.Results() {
		if isFloat(result) {
			p.setResult(result, params)
		}
	}
	return true
}

// commonParams prefers given parameters to inferred ones, and of those a sole operand's, a sole result's, then the first.
func (p *propagation) commonParams(op *ir.Op) *ir.Type {
	var operands []*state
	for i := range op.NumOperands() {
		operands = append(operands, p.operand(op, i))
	}
	results := ir.Map(op.Results(), func(result *ir.Value) *state { return p.results[result] })
	candidates := slices.Concat(operands, results)
	if len(operands) != 1 && len(results) == 1 {
		candidates = slices.Concat(results, operands)
	}
	for _, given := range []bool{true, false} {
		for _, s := range candidates {
			if s.params != nil && s.given == given {
				return s.params
			}
		}
	}
	return nil
}

func (p *propagation) setResult(value *ir.Value, params *ir.Type) {
	switch s := p.results[value]; {
	case params == nil || s.params == params:
	case s.params != nil:
		s.conflicts = append(s.conflicts, conflict{params: params})
	default:
		s.params = params
		for _, use := range value.Uses() {
			p.worklist = append(p.worklist, use.Op)
		}
	}
}

func (p *propagation) setOperand(op *ir.Op, i int, params *ir.Type) {
	s, use := p.operand(op, i), ir.Use{Op: op, Index: i}
	switch at := slices.IndexFunc(s.conflicts, func(c conflict) bool { return c.params == params }); {
	case s.params == params:
	case s.params == nil:
		if s.params = params; !use.Value().IsArg() {
			p.worklist = append(p.worklist, use.Value().Def())
		}
	case at < 0:
		s.conflicts = append(s.conflicts, conflict{params, []ir.Use{use}})
	case s.conflicts[at].users != nil:
		s.conflicts[at].users = append(s.conflicts[at].users, use)
	}
}

// materialize writes what was inferred for a value into the IR.
func (p *propagation) materialize(value *ir.Value, s *state) {
	if s.params == nil {
		return
	}
	if !s.given && value.Type().Elem() == s.params.Quant().Expressed {
		p.Rewrite("give a value its scale", value.Def())
		p.interpose(ir.AfterValue(value), value, s.params, volatile)
	}
	forProducer := func(c conflict) bool { return c.users == nil }
	switch {
	case len(s.conflicts) == 0:
	case !slices.ContainsFunc(s.conflicts, forProducer):
		p.requantizeForUsers(p.quantizedForm(value), s.conflicts)
	case !slices.ContainsFunc(s.conflicts, func(c conflict) bool { return !forProducer(c) }) && isFloat(value):
		p.Rewrite("requantize a result", value.Def())
		first := p.cast(ir.AfterValue(value), value, s.conflicts[0].params)
		value.ReplaceUsesExcept(first, first.Def())
	}
}

func (p *propagation) requantizeForUsers(value *ir.Value, conflicts []conflict) {
	dequantize := value.OnlyUser()
	if !value.HasOneUse() || !dequantize.Is(p.dequantize) {
		return
	}
	p.Rewrite("requantize for a user", value.Def())
	reuse, b := len(dequantize.Result(0).Uses()) <= len(conflicts), ir.AfterValue(value)
	for i, c := range conflicts {
		requantized := p.cast(b, value, c.params)
		if i == 0 && reuse {
			dequantize.SetOperand(0, requantized)
			continue
		}
		own := b.Value(p.dequantize, ir.Values(requantized), dequantize.Result(0).Type())
		for _, use := range c.users {
			use.Set(own)
		}
	}
}
