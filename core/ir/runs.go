package ir

import "slices"

// Arity is how many values a run has.
type Arity uint8

// The arities.
const (
	One Arity = iota
	Optional
	Variadic
)

// Run is a named operand or result, or several in a row.
type Run struct {
	Name  string
	Arity Arity
}

// The attributes that give the length of each run, on an op that has several of open length.
const (
	OperandSegmentsAttr = "operandSegmentSizes"
	ResultSegmentsAttr  = "resultSegmentSizes"
)

// Segments returns the value of such an attribute.
func Segments(sizes ...int) *Attr { return DenseArray(I32, sizes...) }

// span returns where run k lies among total values. On an op that is not valid, it still lies within them.
func span(runs []Run, k, total int, sizes *Attr) (start, end int) {
	open := 0
	for _, run := range runs {
		if run.Arity != One {
			open++
		}
	}
	for i, run := range runs[:k+1] {
		size := 1
		switch {
		case run.Arity == One:
		case sizes.Len() == len(runs):
			size = int(sizes.IntAt(i))
		default:
			size = (total - len(runs) + open) / open
		}
		start, end = end, min(end+max(size, 0), total)
	}
	return start, end
}

// OperandRun returns the range of the operands in run k of the op's definition.
func (op *Op) OperandRun(k int) (start, end int) {
	if !op.def.Has(OperandSegments) {
		return span(op.def.Operands, k, len(op.operands), nil)
	}
	return span(op.def.Operands, k, len(op.operands), op.Attr(OperandSegmentsAttr))
}

// ResultRun is OperandRun for results.
func (op *Op) ResultRun(k int) (start, end int) {
	if !op.def.Has(ResultSegments) {
		return span(op.def.Results, k, len(op.results), nil)
	}
	return span(op.def.Results, k, len(op.results), op.Attr(ResultSegmentsAttr))
}

// RunIndex returns the index of the run of a name, or -1.
func RunIndex(runs []Run, name string) int {
	return slices.IndexFunc(runs, func(run Run) bool { return run.Name == name })
}

func (op *Op) runNamed(runs []Run, name string) int {
	k := RunIndex(runs, name)
	if k < 0 {
		panic("the spec of " + op.Name() + " has nothing called " + name)
	}
	return k
}

// InputRange returns the range of the operands that the op's spec gives this name. A wrong name is a panic.
func (op *Op) InputRange(name string) (start, end int) {
	return op.OperandRun(op.runNamed(op.def.Operands, name))
}

// Input returns the operand of a name, or nil if it is left out or op is nil.
func (op *Op) Input(name string) *Value {
	if op == nil {
		return nil
	}
	if start, end := op.InputRange(name); start < end {
		return op.Operand(start)
	}
	return nil
}

// Inputs returns the run of operands of a name.
func (op *Op) Inputs(name string) []*Value {
	start, end := op.InputRange(name)
	return op.Operands()[start:end:end]
}

// SetInput replaces the operands of a name, and keeps the lengths of the runs in step.
func (op *Op) SetInput(name string, values ...*Value) {
	k := op.runNamed(op.def.Operands, name)
	start, end := op.OperandRun(k)
	if len(values) == 1 && end-start == 1 {
		op.SetOperand(start, values[0])
		return
	}
	op.SetOperands(slices.Replace(op.Operands(), start, end, values...)...)
	if op.Has(OperandSegments) {
		sizes := op.Attr(OperandSegmentsAttr).Ints()
		sizes[k] = int64(len(values))
		op.SetAttr(OperandSegmentsAttr, DenseArray(I32, sizes...))
	}
}

// Output returns the result of a name, or nil if it is left out.
func (op *Op) Output(name string) *Value {
	if values := op.Outputs(name); len(values) > 0 {
		return values[0]
	}
	return nil
}

// Outputs returns the run of results of a name.
func (op *Op) Outputs(name string) []*Value {
	start, end := op.ResultRun(op.runNamed(op.def.Results, name))
	return op.results[start:end:end]
}
