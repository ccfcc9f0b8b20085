package linalg

import (
	"slices"

	"github.com/passlens/passlens/core/affine"
	"github.com/passlens/passlens/core/dialect/array"
	"github.com/passlens/passlens/core/interp"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
	"github.com/passlens/passlens/core/tensor"
)

// loops is what a run needs to know of a structured op.
type loops struct {
	inputs int
	maps   []affine.Map
	// indexed marks the operands that are tensors or memrefs, and read those of them whose elements the body looks at.
	indexed, read []bool
	// shortcut, if not nil, does what the loops would in one go, or returns false.
	shortcut func(t *turns) bool
}

// turns is one execution of the loops.
type turns struct {
	*loops
	*opspec.Call
	lengths []int64
	// arrays has the indexed operands, with a copy of each output that is a tensor.
	arrays    []array.Array
	arguments []opspec.Value
	indexes   []int64
}

// countersName is that under which a run keeps the counters of the innermost structured op.
const countersName = "linalg counters"

var index = opspec.Op{
	Name:   "linalg.index",
	Verify: opspec.Checks(opspec.Locally(insideStructured)),
	Cost:   opspec.Free,
	Eval: opspec.Prepared(func(op *ir.Op) (opspec.Evaluator, error) {
		loop := op.Attr("dim").Int()
		return array.Do(func(c *opspec.Call) {
			c.Out[0] = interp.Int(ir.Index, (*array.Shared[[]int64](c, countersName))[loop])
		}), nil
	}),
}

// insideStructured lets an op of another dialect pass, since that may be structured too.
func insideStructured(op *ir.Op) error {
	if parent := op.Parent(); parent.Def().Known && parent.Dialect() != op.Dialect() {
		return op.Errorf("must be directly inside a structured op, such as 'linalg.generic'")
	}
	return nil
}

func (n nest) prepare(op *ir.Op) (opspec.Evaluator, error) {
	l := &loops{inputs: n.inputs(op), maps: n.maps(op), indexed: ir.Map(op.OperandTypes(), isIndexed)}
	for i := range op.NumOperands() {
		l.read = append(l.read, l.indexed[i] && BodyReads(op, i))
	}
	if slices.Contains(l.indexed[l.inputs:], false) {
		return nil, tensor.Unsupported("has no kernel for an output that is neither a tensor nor a memref")
	}
	l.shortcut = shortcutFor(op, l)
	return array.Do(l.run), nil
}

func (l *loops) run(c *opspec.Call) {
	t := &turns{loops: l, Call: c, arrays: make([]array.Array, len(c.In))}
	t.arguments = slices.Clone(c.In[:len(c.Op.Body().Args())])
	for i, operand := range c.In {
		if i >= l.inputs {
			t.arrays[i] = array.Destination(c, operand)
		} else if l.indexed[i] {
			t.arrays[i] = array.Of(c, operand)
		}
	}
	shapes := ir.Map(t.arrays, func(a array.Array) []int64 { return a.Shape })
	t.lengths, _ = array.Lengths(l.maps, shapes)
	array.Need(checkReach(l.maps, shapes, t.lengths))
	isEmpty := slices.Contains(t.lengths, 0)
	if !isEmpty && (l.shortcut == nil || !l.shortcut(t)) {
		t.oneByOne()
	}
	for i := range c.Out {
		c.Out[i] = t.arrays[l.inputs+i].Value()
	}
}

func (t *turns) oneByOne() {
	counters := array.Shared[[]int64](t.Call, countersName)
	outer := *counters
	for _, point := range array.Points(t.Call, t.lengths) {
		*counters = point
		for i, yielded := range t.body(point) {
			output := t.inputs + i
			t.arrays[output].Store(t.indexesIn(output, point), yielded)
		}
	}
	*counters = outer
}

// body runs one turn, and returns what it yields.
func (t *turns) body(point []int64) []opspec.Value {
	for i := range t.arguments {
		switch {
		case t.read[i]:
			t.arguments[i] = t.arrays[i].Load(t.indexesIn(i, point))
		case t.indexed[i]:
			t.arguments[i] = opspec.Value{}
		}
	}
	return tensor.Must(t.Machine.Region(t.Op.Region(0), t.arguments))
}

func (t *turns) indexesIn(operand int, point []int64) []int64 {
	var ok bool
	t.indexes, ok = t.maps[operand].Eval(t.indexes[:0], point)
	if !ok {
		tensor.Failf("divides by zero in indexing map #%d", operand)
	}
	return t.indexes
}
