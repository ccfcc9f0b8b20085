package loops

import (
	"slices"
	"strings"

	"github.com/passlens/passlens/core/dialect/cf"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/pass"
	"github.com/passlens/passlens/core/rewrite"
)

// SCFToCF lowers structured control flow to branches.
var SCFToCF = pass.Pass{
	Name: "convert-scf-to-cf", Class: "SCFToControlFlowPass", On: pass.Any,
	Dialects: []string{"scf"},
	Roots:    []string{scfFor, scfIf, scfParallel, "scf.while", "scf.forall", "scf.index_switch", "scf.execute_region"},
	Summary:  "Turn loops and conditionals into blocks and branches",
	Doc: `A processor knows no loops, only jumps. This pass cuts a block at each structured op, and puts the op's
regions between the halves. A loop gets a header that tests the counter, and a body that branches back to it. What the
loop carried becomes the header's block arguments, which other compilers call phi nodes. Parallel loops become ordinary
ones.`,
	Example: `func.func @sum_below(%n: index) -> index {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %total = scf.for %i = %zero to %n step %one iter_args(%sum = %zero) -> (index) {
    %next = arith.addi %sum, %i : index
    scf.yield %next : index
  }
  return %total : index
}`,
	Run: lowerInside,
}

// lowerInside works from the end of each block, so that a cut moves each op once.
func lowerInside(c *pass.Context, root *ir.Op) error {
	for _, op := range slices.Backward(childrenOf(root)) {
		if err := lowerStructured(c, op); err != nil {
			return err
		}
	}
	return nil
}

func childrenOf(op *ir.Op) (children []*ir.Op) {
	for _, region := range op.Regions() {
		for _, block := range region.Blocks() {
			children = append(children, block.OpList()...)
		}
	}
	return children
}

func lowerStructured(c *pass.Context, op *ir.Op) error {
	var name string
	var lower func(*ir.Op)
	switch {
	case op.Is("scf.forall") && op.NumResults() > 0:
		return op.Errorf("has shared tensors, which branches cannot express; bufferize it first")
	case op.Is("scf.forall"):
		c.Rewrite("turn forall into a parallel loop", op)
		return lowerStructured(c, forallToParallel(op))
	case op.Is(scfParallel):
		c.Rewrite("run parallel loop in order", op)
		return lowerSerialized(c, op)
	case op.Is(scfFor):
		name, lower = "turn loop into header, body and exit", lowerFor
	case op.Is(scfIf):
		rewrite.Fold(c.Trace, op)
		name, lower = "turn if into a conditional branch", lowerIf
	case op.Is("scf.while"):
		name, lower = "turn while into test and body", lowerWhile
	case op.Is("scf.index_switch"):
		name, lower = "turn switch into a branch for each case", lowerSwitch
	case op.Is("scf.execute_region"):
		name, lower = "inline region", lowerRegion
	default:
		return lowerInside(c, op)
	}
	if parent := op.Parent(); parent.Has(ir.SingleBlock) {
		return op.Errorf("cannot become branches inside '%s', which holds only one block; lower that first",
			parent.Name())
	}
	children := childrenOf(op)
	c.Rewrite(name, op)
	lower(op)
	for _, child := range slices.Backward(children) {
		if child.Erased() {
			continue
		}
		if err := lowerStructured(c, child); err != nil {
			return err
		}
	}
	return nil
}

// cut is a block that was split behind an op. Blocks are added between the halves.
type cut struct {
	op   *ir.Op
	rest *ir.Block
	// next is the block in front of which others are added.
	next *ir.Block
}

func cutAfter(op *ir.Op) *cut {
	region := op.Block().Region()
	c := &cut{op: op, rest: ir.NewBlock()}
	c.next = c.rest
	region.Insert(op.Block().Next(), c.rest)
	for op.Next() != nil {
		c.rest.Append(op.Next())
	}
	return c
}

// add puts blocks in front of the second half, and returns the first of them.
func (c *cut) add(blocks ...*ir.Block) *ir.Block {
	c.rest.Region().Insert(c.next, blocks...)
	return blocks[0]
}

// inline adds the blocks of a region, whose yields become branches to a target, and returns its entry.
func (c *cut) inline(region *ir.Region, target *ir.Block) *ir.Block {
	for _, block := range region.Blocks() {
		if yield := block.Last(); yield.Is(scfYield) {
			before(yield).jump(target, yield.Operands()...)
			yield.Erase()
		}
	}
	return c.add(region.Blocks()...)
}

// receiving gives the second half an argument for each result.
func (c *cut) receiving() *ir.Block {
	for _, t := range c.op.ResultTypes() {
		c.rest.AddArg(t)
	}
	return c.rest
}

func (b builder) jump(target *ir.Block, passed ...*ir.Value) *ir.Op {
	branch := b.Op(cf.Branch, passed, nil)
	branch.SetSuccessors(target)
	return branch
}

// fork passes values only to the first target.
func (b builder) fork(condition *ir.Value, ifTrue, ifFalse *ir.Block, passed ...*ir.Value) {
	b.segmented(cf.CondBranch, [][]*ir.Value{{condition}, passed, nil}, nil).SetSuccessors(ifTrue, ifFalse)
}

func lowerFor(loop *ir.Op) {
	halves := cutAfter(loop)
	header, body := halves.add(loop.Body()), halves.add(ir.NewBlock())
	for _, op := range header.OpList() {
		body.Append(op)
	}
	counter, yield := header.Arg(0), body.Last()
	latch := atEnd(body, loop)
	next := latch.binary("arith.addi", counter, loop.Input("step"))
	back := latch.jump(header, append(ir.Values(next), yield.Operands()...)...)
	yield.Erase()
	for _, attr := range loop.Attrs() {
		if strings.HasPrefix(attr.Value.Brief(), "#llvm.") {
			back.SetAttr(attr.Name, attr.Value)
		}
	}
	test := atEnd(header, loop)
	test.fork(test.compare(less, counter, loop.Input("upperBound")), body, halves.rest)
	before(loop).jump(header, append(loop.Inputs("lowerBound")[:1:1], loop.Inputs("initArgs")...)...)
	loop.Replace(header.Args()[1:]...)
}

func lowerIf(op *ir.Op) {
	halves := cutAfter(op)
	join := halves.rest
	if op.NumResults() > 0 {
		join = halves.add(ir.NewBlock(op.ResultTypes()...))
		atEnd(join, op).jump(halves.rest)
		halves.next = join
	}
	then, otherwise := halves.inline(op.Region(0), join), join
	if op.Region(1).Entry() != nil {
		otherwise = halves.inline(op.Region(1), join)
	}
	before(op).fork(op.Input("condition"), then, otherwise)
	op.Replace(join.Args()...)
}

func lowerWhile(loop *ir.Op) {
	halves := cutAfter(loop)
	test, body := halves.add(loop.Body()), loop.Region(1).Entry()
	if body.Len() == 1 && slices.Equal(body.Last().Operands(), body.Args()) {
		body = test // a body that only hands its arguments on needs no block
	} else {
		halves.inline(loop.Region(1), test)
	}
	condition := test.Last()
	passed := condition.Inputs("args")
	before(condition).fork(condition.Input("condition"), body, halves.rest, passed...)
	condition.Erase()
	before(loop).jump(test, loop.Operands()...)
	loop.Replace(passed...)
}

func lowerSwitch(op *ir.Op) {
	halves := cutAfter(op)
	join := halves.receiving()
	targets := ir.Map(op.Regions()[1:], func(region *ir.Region) *ir.Block { return halves.inline(region, join) })
	otherwise := halves.inline(op.Region(0), join)
	var values *ir.Attr
	if len(targets) > 0 {
		values = ir.Dense(ir.Vector(ir.I32, int64(len(targets))), op.Attr("cases").Ints()...)
	}
	b := before(op)
	flag := b.Value("arith.index_cast", op.Operands(), ir.I32)
	passed := ir.Named("case_operand_segments", ir.Segments(make([]int, len(targets))...))
	branch := b.segmented(cf.Switch, [][]*ir.Value{{flag}, nil, nil}, nil, ir.Named("case_values", values), passed)
	branch.SetSuccessors(slices.Insert(targets, 0, otherwise)...)
	op.Replace(join.Args()...)
}

func lowerRegion(op *ir.Op) {
	halves := cutAfter(op)
	join := halves.receiving()
	before(op).jump(halves.inline(op.Region(0), join))
	op.Replace(join.Args()...)
}
