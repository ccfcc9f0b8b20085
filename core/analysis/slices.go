package analysis

import (
	"slices"

	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
)

// Slice is the part of a function that a value may depend on, or may affect.
type Slice struct {
	Ops    []*ir.Op
	Values []*ir.Value
}

// Sources returns all that a value may depend on: through operands, arguments of blocks, regions, the conditions that
// choose between those, and memory. A call counts as depending on all its operands.
func Sources(value *ir.Value) Slice { return flowAround(value, true).from(value) }

// Consequences is the reverse of Sources.
func Consequences(value *ir.Value) Slice { return flowAround(value, false).from(value) }

// flowNode is an op, a value, or the fact that a block is run.
type flowNode struct {
	op    *ir.Op
	value *ir.Value
	block *ir.Block
}

// flow is the graph of what depends on what, in one direction.
type flow struct {
	isBackward bool
	next       map[flowNode][]flowNode
	memory     *memoryFlow
}

func flowAround(value *ir.Value, isBackward bool) *flow {
	root := value.Block().Parent()
	for !root.Has(ir.IsolatedFromAbove) && root.Parent() != nil {
		root = root.Parent()
	}
	f := &flow{isBackward: isBackward, next: map[flowNode][]flowNode{}, memory: memoryFlowIn(root, isBackward)}
	for op := range root.Walk() {
		f.addOp(op)
		for _, region := range op.Regions() {
			f.addChoices(region)
		}
	}
	return f
}

func (f *flow) add(cause, effect flowNode) {
	if f.isBackward {
		cause, effect = effect, cause
	}
	f.next[cause] = append(f.next[cause], effect)
}

// pass notes that an op hands each of some values on, as the one at its place in another list.
func (f *flow) pass(from, to []*ir.Value) {
	for i := range min(len(from), len(to)) {
		f.add(flowNode{value: from[i]}, flowNode{value: to[i]})
	}
}

func (f *flow) addOp(op *ir.Op) {
	node := flowNode{op: op}
	for _, operand := range f.handOn(op) {
		f.add(flowNode{value: operand}, node)
	}
	for _, result := range op.Results() {
		f.add(node, flowNode{value: result})
	}
	// A value is the same whether or not its op runs, but a write happens only if it does.
	if f.memory.writes[op] || len(op.Successors())+len(op.Regions()) > 0 && op.NumResults() == 0 {
		f.add(flowNode{block: op.Block()}, node)
	}
	for _, successor := range op.Successors() {
		f.add(node, flowNode{block: successor})
	}
	for _, region := range op.Regions() {
		if entry := region.Entry(); entry != nil && !op.Has(ir.IsolatedFromAbove) {
			f.add(flowNode{block: op.Block()}, flowNode{block: entry})
			f.add(node, flowNode{block: entry})
			for _, argument := range entry.Args() {
				f.add(node, flowNode{value: argument})
			}
		}
	}
}

// handOn follows the operands that an op only passes along, and returns the others.
func (f *flow) handOn(op *ir.Op) (others []*ir.Value) {
	owner := op.Parent()
	switch {
	case opspec.Of(op).Passes != nil:
		for i, successor := range op.Successors() {
			f.pass(opspec.Passed(op, i), successor.Args())
		}
		return opspec.Unpassed(op)
	case len(carriedBy(op)) > 0:
		return f.carry(op)
	case op.Next() != nil || owner == nil || len(op.Successors()) > 0 || owner.Has(ir.IsolatedFromAbove):
	case len(carriedBy(owner)) > 0:
		f.pass(op.Operands(), ir.Map(carriedBy(owner), func(c opspec.Carried) *ir.Value { return c.Argument }))
	case op.NumOperands() == owner.NumResults() && !mayRepeat(owner):
		f.pass(op.Operands(), owner.Results())
	default:
		f.add(flowNode{op: op}, flowNode{op: owner})
	}
	return op.Operands()
}

// carriedBy returns the values that a loop of one region carries, if its results are just those.
func carriedBy(op *ir.Op) []opspec.Carried {
	describe := opspec.Of(op).Loop
	if describe == nil || len(op.Regions()) != 1 {
		return nil
	}
	carried := describe(op).Carried
	if len(carried) != op.NumResults() || len(carried) != op.Body().Last().NumOperands() {
		return nil
	}
	return carried
}

func (f *flow) carry(loop *ir.Op) (bounds []*ir.Value) {
	bounds = loop.Operands()
	for i, carried := range carriedBy(loop) {
		f.pass(ir.Values(carried.First, carried.Argument), ir.Values(carried.Argument, loop.Result(i)))
		if at := slices.Index(bounds, carried.First); at >= 0 {
			bounds = slices.Delete(bounds, at, at+1)
		}
	}
	return bounds
}

// addChoices makes the arguments of a block depend on the conditions that decide by which edge it is entered: those
// from its immediate dominator on.
func (f *flow) addChoices(region *ir.Region) {
	if len(region.Blocks()) < 2 {
		return
	}
	tree, predecessors := DominatorsOf(region), Predecessors(region)
	for _, join := range region.Blocks() {
		if len(join.Args()) == 0 || len(predecessors[join]) < 2 {
			continue
		}
		var between ir.Set[*ir.Block]
		between.AddAll(predecessors[join]...)
		for i := 0; i < between.Len(); i++ {
			block := between.Items()[i]
			if block != tree.Immediate(join) {
				between.AddAll(predecessors[block]...)
			}
			f.addCondition(block.Last(), join)
		}
	}
}

func (f *flow) addCondition(branch *ir.Op, join *ir.Block) {
	if len(branch.Successors()) < 2 {
		return
	}
	for _, condition := range opspec.Unpassed(branch) {
		for _, argument := range join.Args() {
			f.add(flowNode{value: condition}, flowNode{value: argument})
		}
	}
}

func (f *flow) from(start *ir.Value) (slice Slice) {
	var reached ir.Set[flowNode]
	reached.Add(flowNode{value: start})
	for i := 0; i < reached.Len(); i++ {
		node := reached.Items()[i]
		reached.AddAll(f.next[node]...)
		for _, op := range f.memory.take(node.op) {
			reached.Add(flowNode{op: op})
		}
		if node.op != nil {
			slice.Ops = append(slice.Ops, node.op)
		}
		if node.value != nil {
			slice.Values = append(slice.Values, node.value)
		}
	}
	return slice
}
