package xla

import (
	"slices"

	"github.com/passlens/passlens/core/analysis"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/tensor"
)

// compiler turns a computation into steps on registers. It fails on what it does not know.
type compiler struct {
	jitter tensor.Jitter
	// initial has a word for each register. The first is always 0, for the operands that a step lacks.
	initial []uint64
	steps   []step
	visits  int
}

type step struct {
	name     string
	compute  tensor.WordFunc
	operands [3]int
	result   int
}

// maxVisits ends the inlining of functions that call themselves, or each other many times over.
const maxVisits = 1000

func compileScalar(f *scalarFunc, body *ir.Block, jitter tensor.Jitter) *scalarFunc {
	k := compiler{jitter: jitter, initial: []uint64{0}}
	arguments := ir.Map(body.Args(), func(*ir.Value) []int { return k.register(0) })
	results := slices.Concat(k.inline(body, arguments)...)
	registers, steps := k.initial, k.steps
	if len(steps) == 1 && len(arguments) == 2 && slices.Equal(results, []int{steps[0].result}) {
		if read := steps[0].operands; read == [3]int{1, 2} || read == [3]int{2, 1} {
			f.only = steps[0].name
		}
	}
	out := make([]uint64, len(f.results))
	f.arguments, f.out = registers[1:1+len(arguments)], out
	f.run = func() {
		for i := range steps {
			s := &steps[i]
			registers[s.result] = s.compute(registers[s.operands[0]], registers[s.operands[1]], registers[s.operands[2]])
		}
		for i, register := range results {
			out[i] = registers[register]
		}
	}
	return f
}

func (k *compiler) register(word uint64) []int {
	k.initial = append(k.initial, word)
	return []int{len(k.initial) - 1}
}

// inline adds the steps of a block. A value is a list of registers, which has several for a tuple.
func (k *compiler) inline(body *ir.Block, arguments [][]int) [][]int {
	values := map[*ir.Value][]int{}
	for i, argument := range body.Args() {
		values[argument] = arguments[i]
	}
	find := func(v *ir.Value) []int {
		if values[v] == nil && v.Def().Has(ir.ConstantLike) {
			values[v] = k.add(v.Def(), nil)[0]
		}
		if t := v.Type(); values[v] == nil || t.Kind() != ir.TupleKind && (t.NumElements() != 1 || t.Quant() != nil) {
			tensor.Fail(tensor.ErrMisfit)
		}
		return values[v]
	}
	for _, op := range body.WithoutTerminator() {
		for i, registers := range k.add(op, ir.Map(op.Operands(), find)) {
			values[op.Result(i)] = registers
		}
	}
	if len(body.Successors()) > 0 {
		tensor.Fail(tensor.ErrMisfit)
	}
	return ir.Map(body.Last().Operands(), find)
}

// add adds the steps of an op, and returns its results.
func (k *compiler) add(op *ir.Op, operands [][]int) [][]int {
	if k.visits++; k.visits > maxVisits {
		tensor.Fail(tensor.ErrMisfit)
	}
	if callee := op.Attr(analysis.CalleeAttr(op)); callee != nil {
		return k.inline(Computation{Symbol: callee}.body(op), operands)
	}
	if !Owns(op) {
		tensor.Fail(tensor.ErrMisfit)
	}
	in := tensor.Must(InstructionOf(op))
	f := formulas[in.Name]
	switch in.Name {
	case "call", "composite", "fusion":
		return k.inline(in.Computations[0].body(op), operands)
	case "constant":
		return [][]int{k.register(in.literal(&tensor.Math{MaxElements: 1}).Word(0))}
	case "broadcast_in_dim", "copy", "reshape":
		return operands
	case "tuple":
		return [][]int{slices.Concat(operands...)}
	case "get_tuple_element":
		if len(operands[0]) == len(op.Operand(0).Type().Params()) {
			return [][]int{{operands[0][in.number("index")]}}
		}
	case "bitcast_convert":
		f = formula{arity: 1, custom: bitcastWords}
	}
	s := signature{in, k.jitter, ir.Map(op.OperandTypes(), (*ir.Type).Elem), in.Results[0].Elem()}
	next := step{name: in.Name, compute: f.onWords(s), result: k.register(0)[0]}
	copy(next.operands[:], slices.Concat(operands...))
	k.steps = append(k.steps, next)
	return [][]int{{next.result}}
}
